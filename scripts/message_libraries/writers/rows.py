"""Ragas and DeepEval save the conversation as a row, in each way that they can."""

import json
from pathlib import Path

from deepeval.dataset import ConversationalGolden, EvaluationDataset, Golden
from deepeval.test_case import LLMTestCase, ToolCall, Turn
from deepeval.test_case.api import create_api_test_case
from ragas import EvaluationDataset as RagasDataset
from ragas import MultiTurnSample, SingleTurnSample
from ragas import messages as ragas

QUESTION, ANSWER = "What is the toll at Aldermoor?", "The toll is $63.40, and a permit is $19."
PASSAGES = ["Aldermoor's bridge opened last spring.", 'The "car" toll,\nin all seasons: $63.40.']
REFERENCE = "The toll is $63.40. A permit is $19."

single = RagasDataset(
    [SingleTurnSample(user_input=QUESTION, retrieved_contexts=PASSAGES, response=ANSWER, reference=REFERENCE)]
)
turns = [
    ragas.HumanMessage(content=QUESTION),
    ragas.AIMessage(content="", tool_calls=[ragas.ToolCall(name="toll", args={"bridge": "Aldermoor"})]),
    ragas.ToolMessage(content='{"toll": 63.40}'),
    ragas.AIMessage(content=ANSWER),
]
for name, dataset in {
    "ragas": single,
    "ragas-turns": RagasDataset([MultiTurnSample(user_input=turns)]),
}.items():
    dataset.to_csv(f"{name}.csv")
    dataset.to_jsonl(f"{name}.jsonl")
    dataset.to_pandas().to_csv(f"{name}-pandas.csv")
    dataset.to_pandas().to_json(f"{name}-records.json", orient="records")
    dataset.to_pandas().to_json(f"{name}-columns.json")
single.to_hf_dataset().to_csv("ragas-datasets.csv")
Path("ragas-dict.json").write_text(json.dumps(single.to_hf_dataset().to_dict()))

used = [ToolCall(name="toll", input_parameters={"bridge": "Aldermoor"}, output={"toll": 63.4})]
row = {"input": QUESTION, "actual_output": ANSWER, "expected_output": REFERENCE}
said = [
    Turn(role="user", content=QUESTION),
    Turn(role="assistant", content=ANSWER, retrieval_context=PASSAGES),
]
goldens = {
    "deepeval": Golden(**row, retrieval_context=PASSAGES, context=[REFERENCE]),
    "deepeval-tools": Golden(**row, tools_called=used),
    "deepeval-turns": ConversationalGolden(scenario="A driver asks.", turns=said, context=[REFERENCE]),
}
for name, golden in goldens.items():
    for kind in ("json", "jsonl", "csv"):
        EvaluationDataset([golden]).save_as(kind, ".", name)
case = create_api_test_case(LLMTestCase(**row, retrieval_context=PASSAGES), index=0)
Path("deepeval-run.json").write_text(
    json.dumps({"testCases": [case.model_dump(by_alias=True, exclude_none=True)]})
)
