// `vercel.mjs FOLDER [INTEGRATION]` holds the conversation with the Vercel AI SDK that is installed in the folder.
import { createRequire } from "node:module";

const [folder, integration] = process.argv.slice(2);
const load = (name) => import(createRequire(`${folder}/`).resolve(name));
const [ai, { createOpenAI }, { z }] = await Promise.all(["ai", "@ai-sdk/openai", "zod"].map(load));
const { BatchSpanProcessor, NodeTracerProvider } = await load("@opentelemetry/sdk-trace-node");
const { OTLPTraceExporter } = await load("@opentelemetry/exporter-trace-otlp-http");

const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
provider.register();

const ids = { sessionId: "thread-7", userId: "customer-9" };
const common = { model: createOpenAI().chat("clerk"), stopWhen: ai.stepCountIs(5) };
if (integration) {
  // From version 7 on, tracing is a package of its own.
  ai.registerTelemetry(new (await load("@ai-sdk/otel"))[integration]({ runtimeContext: true }));
  const includeRuntimeContext = { sessionId: true, userId: true };
  Object.assign(common, { runtimeContext: ids, telemetry: { includeRuntimeContext } });
} else {
  common.experimental_telemetry = { isEnabled: true, metadata: ids };
}

const toll = ai.tool({ inputSchema: z.object({ bridge: z.string() }), execute: () => ({ toll: 63.4 }) });
const ask = ai.tool({
  inputSchema: z.object({ input: z.string() }),
  execute: async ({ input }) => (await ai.generateText({ ...common, prompt: input, tools: { toll } })).text,
});
const messages = [];
for (const content of ["What is the toll?", "Say it again."]) {
  messages.push({ role: "user", content });
  const reply = await ai.generateText({ ...common, system: "You keep a bridge.", messages, tools: { ask } });
  messages.push(...(reply.responseMessages ?? reply.response.messages));
}
await provider.shutdown();
