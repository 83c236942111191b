"""Imported conversations, and traces with and without their content."""

import json

from tests.support.transcripts import export, fare_chat, model_span, root, save, tool_span


def transcripts(log):
    log.import_files(save({"messages": fare_chat()}), rules={"answer": {"required_tools": ["fare"]}})


def traces(log):
    chat = fare_chat()
    spans = root(), model_span(2, chat[:1], chat[1:2]), tool_span(3), model_span(4, chat[:1], chat[3:])
    log.receive_spans(json.dumps(export(*spans)))
    log.settle_traces(quiet=0, patience=0)
