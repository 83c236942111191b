// The Vercel AI SDK and OpenAI's Agents SDK hold the conversation, and save it their own ways.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(`${process.argv[3]}/`);
const { generateText, streamText, stepCountIs, tool, readUIMessageStream, simulateReadableStream } = require("ai");
const { MockLanguageModelV3 } = require("ai/test");
const agents = require("@openai/agents");
const { OpenAI } = require("openai");
const { z } = require("zod");

const question = "What is the toll at Aldermoor?";
const answer = "The toll is $63.40, and a permit is $19.";
const schema = z.object({ bridge: z.string() });
const execute = async () => ({ toll: 63.4 });
const save = (name, value) => writeFileSync(`${name}.json`, JSON.stringify(value));

const call = { type: "tool-call", toolCallId: "c", toolName: "toll", input: '{"bridge": "Aldermoor"}' };
const served = ({ prompt }) => prompt.at(-1).role === "tool";
const ending = (options) => ({
  finishReason: { unified: served(options) ? "stop" : "tool-calls" },
  usage: { inputTokens: {}, outputTokens: {} },
});
const deltas = [
  { type: "text-start", id: "t" },
  { type: "text-delta", id: "t", delta: answer },
  { type: "text-end", id: "t" },
];
const model = new MockLanguageModelV3({
  doGenerate: async (options) => ({
    content: [{ type: "reasoning", text: "Is it $88?" }, served(options) ? { type: "text", text: answer } : call],
    warnings: [],
    ...ending(options),
  }),
  doStream: async (options) => ({
    stream: simulateReadableStream({
      chunks: [...(served(options) ? deltas : [call]), { type: "finish", ...ending(options) }],
    }),
  }),
});
const request = { model, prompt: question, tools: { toll: tool({ inputSchema: schema, execute }) }, stopWhen: stepCountIs(3) };
save("vercel-model", [{ role: "user", content: question }, ...(await generateText(request)).response.messages]);
let shown;
for await (shown of readUIMessageStream({ stream: streamText(request).toUIMessageStream() }));
save("vercel-ui", [{ id: "u", role: "user", parts: [{ type: "text", text: question }] }, shown]);

agents.setTracingDisabled(true);
const client = new OpenAI({ baseURL: process.argv[2], apiKey: "none" });
const toll = agents.tool({ name: "toll", description: "The toll of a bridge.", parameters: schema, execute });
for (const [name, Model] of [["responses", agents.OpenAIResponsesModel], ["chat", agents.OpenAIChatCompletionsModel]]) {
  const agent = new agents.Agent({ name: "clerk", model: new Model(client, "m"), tools: [toll] });
  save(`openai-agents-js-${name}`, (await agents.run(agent, question)).history);
}
