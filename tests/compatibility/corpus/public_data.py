"""Real conversations, traces and sources, from the public data."""

import json


def _lines(path, step):
    return path.read_text(encoding="utf-8").splitlines()[::step]


def public_transcripts(book):
    book.log.import_files(*sorted((book.data / "transcripts").iterdir()))


def public_traces(book):
    book.log.import_files(
        book.data / "traces/openinference-smolagents.json", *book.data.glob("traces/genai-*")
    )


def public_answers(book):
    sample = book.log.path.parent / "answers.jsonl"
    lines = [line for file in sorted((book.data / "answers").iterdir()) for line in _lines(file, 30)]
    sample.write_text("\n".join(lines), encoding="utf-8")
    book.log.import_files(sample, rules={"posture": "guard", "answer": {"negative_claims": True}})


def public_tables(book):
    for page in json.loads((book.data / "figures/tatqa-dev.json").read_text(encoding="utf-8"))[::6]:
        worked = [each for each in page["questions"] if each["answer_type"] == "arithmetic"]
        scene = book.scene().serve(page["table"]["table"])
        for each in worked:
            scene.user(each["question"]).answer(f"{each['derivation']} = {each['answer']} {each['scale']}")


def public_sources(book):
    for row in map(json.loads, _lines(book.data / "sources/wice.jsonl", 8)):
        scene = book.scene().submit(row["claim"]).capture(*row["evidence"])
        scene.assess().attest(row["claim"]).find(row["claim"])
    book.log.claims.import_folder(book.data / "cogni/claims.json")


CASES = [public_transcripts, public_traces, public_answers, public_tables, public_sources]
