"""Records events as they are given. The API would turn away some that the rules have a verdict for."""

import json
from itertools import count

from projections.evidence.captures import BlockTree

from ledger import ConflictError
from projections.events.claims import ClaimsSubmitted
from projections.events.conversation import MessageRecorded, ResultServed, receipt_id
from projections.events.encoding import encode, salted
from projections.events.evidence import Block, SourceBlocks, SourceCaptured, SourceQueried, SourceSearched
from projections.events.lifecycle import StatementAssessed, StatementSubmitted
from projections.events.standing import AnswerServed, CallRequested, RulesDeclared

URL = "https://harbour.invalid/report"


def text(value):
    return value if isinstance(value, str | None) else json.dumps(value)


class Book:
    """One ledger in the making."""

    def __init__(self, log, data):
        self.log, self.data, self.refusals, self._numbers = log, data, [], count()

    def run(self):
        return self.log.run(f"run {next(self._numbers)}")

    def scene(self, rules=None):
        scene = Scene(self)
        return scene.add(RulesDeclared(rules=text(rules))) if rules else scene


class Scene:
    """One run. Its methods can be chained, and `index` is that of the last input."""

    def __init__(self, book):
        self._book, self._run = book, book.run()

    def add(self, *bodies):
        last = self._run._commit(*bodies)[-1]
        self.id, self.index = last.run, last.event.index
        return self

    def refuses(self, body):
        """A refusal leaves no event, so it is kept beside the ledger. Nothing may follow it in the run."""
        try:
            self.add(body)
        except ConflictError:
            stored = salted(encode(body), bytes(16)).decode()
            self._book.refusals.append({"run": self.id, "type": body.TYPE, "body": stored})
        else:
            raise AssertionError(f"the {body.TYPE} was not refused")

    def user(self, *messages, role="user"):
        return self.add(*(MessageRecorded(role=role, text=message) for message in messages))

    def call(self, arguments, sources=None, tool="tool"):
        return self.add(CallRequested(tool=tool, arguments=text(arguments), sources=text(sources)))

    def serve(self, result, arguments="{}", tool="tool", declare=None, marks=None, failed=False):
        given = {"arguments": arguments, "result": result, "declare": declare, "marks": marks}
        self.add(ResultServed(tool=tool, failed=failed, **{key: text(each) for key, each in given.items()}))
        self.receipt = receipt_id(self.id, self.index)
        return self

    def answer(self, *answers):
        return self.add(*(AnswerServed(text=answer) for answer in answers))

    def submission(self, *claims):
        return ClaimsSubmitted(receipt=self.receipt, claims=json.dumps(claims))

    def check(self, *claims):
        return self.add(self.submission(*claims))

    def capture(self, *texts):
        content = SourceBlocks(seed="00" * 32, blocks=[Block(place="line 1", text=each) for each in texts])
        root = BlockTree(content).root().hex()
        self.add(content, SourceCaptured(via="url", url=URL, count=len(texts), root=root, complete=True))
        self.captured = self.index
        return self

    def attest(self, *claims):
        return self.add(*(SourceQueried(capture=self.captured, claim=claim) for claim in claims))

    def find(self, claim, limit=3):
        return self.add(SourceSearched(capture=self.captured, claim=claim, limit=limit))

    def submit(self, *statements):
        fields = {"source_url": URL, "submitted_by": "writer"}
        self.claims = [f"c{number}" for number in range(len(statements))]
        pairs = zip(self.claims, statements, strict=True)
        return self.add(*(StatementSubmitted(claim=claim, statement=said, **fields) for claim, said in pairs))

    def assess(self, **fields):
        return self.add(*(StatementAssessed(claim=claim, **fields) for claim in self.claims))


def around(limit):
    """A limit may be inclusive or not, and count an end or not."""
    return range(limit - 2, limit + 3)


def words(number):
    """So many different words, which no rule knows."""
    return [
        f"z{'aeiou'[n % 5]}{'bklmt'[n // 5 % 5]}o{'bklmt'[n // 25 % 5]}{'aiu'[n // 125 % 3]}"
        for n in range(number)
    ]
