"""Whether a result, or an answer, says that something failed."""

import re

from projections.standing.v1.result_checks import opens_as_error

_ADMITS = re.compile(
    r"""\b(?:
        fail(?:s|ed|ing|ures?)? | errors? | errored | unable\ to | unsuccessful | unavailable
      | timed\ out | timeout
      | (?:could|can|did|was|were|is|would)(?:n['’]t|\ ?not|['’]t)\ (?:be\ )?
        (?:able|possible|find|found|get|reach|access|complete|connect|retrieve|process|load|open|run|work|locate|go)
      | not\ found | (?:does\ not|doesn['’]t)\ exist
      | (?:was|were|got)\ (?:denied|refused|rejected|declined|blocked)
      | (?:an?|some)\ (?:\w++\ )?(?:problem|issue|trouble) | went\ wrong | insufficient | not\ enough
      | fehler | fehlgeschlagen | erreur | échoué | falló
    )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# "No errors", "without any failure", "0 failed".
_DENIED = re.compile(
    r"\b(?:no|not|without|zero|0|never|if|any|fixed)(?: \w++){0,2} \Z", re.ASCII | re.IGNORECASE
)
_NOT_DONE = re.compile(
    r"""["'](?:(?:ok|success)["']: ?false|status["']: ?["'](?:error|failed|denied)|is_?error["']: ?true)""",
    re.ASCII | re.IGNORECASE,
)


def reports_failure(result: str) -> bool:
    """A call that returned may still say that it did nothing."""
    return opens_as_error(result) or _NOT_DONE.search(result, 0, 300) is not None


def admits_failure(answer: str) -> bool:
    return any(
        not _DENIED.search(answer, max(0, found.start() - 30), found.start())
        for found in _ADMITS.finditer(answer)
    )
