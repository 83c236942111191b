"""Messages as text, and the record as the tests compare it."""

import json


def call(id, name, arguments="{}", more=""):
    params = f'{{"name":"{name}","arguments":{arguments}{more}}}'
    return f'{{"jsonrpc":"2.0","id":{json.dumps(id)},"method":"tools/call","params":{params}}}'


def request(id, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params})


def reply(id, result):
    return f'{{"jsonrpc":"2.0","id":{json.dumps(id)},"result":{result}}}'


def block(text):
    return json.dumps({"type": "text", "text": text})


def texts(*words, more=""):
    return f'{{"content":[{",".join(map(block, words))}]{more}}}'


def bodies(log, kind, run=None):
    """Of the only run, unless one is named."""
    (run,) = [run] if run else [each.name for each in log.runs()]
    return [event.body for event in log.events(run) if event.type == kind]


def at_most(path, bound):
    return {"op": "<=", "left": path, "right": bound, "scope": "marginal"}
