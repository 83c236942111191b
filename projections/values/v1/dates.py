"""Dates: in figures in any order, or with a month's name in one of the languages listed here."""

import re
from decimal import Decimal

from projections import unicode14
from projections.events.quotes import ValueKind
from projections.values.v1.patterns import any_case
from projections.values.v1.readings import ONE, Clock, Day, Name, Quantity, Reading, Value

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero gennaio janeiro januari stycznia ocak января يناير जनवरी",
    "february feb februar février févr febrero febbraio fevereiro februari lutego şubat февраля فبراير फरवरी",
    "march mar märz mars marzo março maart marts maret marca mart марта مارس मार्च",
    "april apr avril abril aprile kwietnia nisan апреля أبريل अप्रैल",
    "may mai mayo maggio maio mei maj maja mayıs мая مايو मई",
    "june jun juni juin junio giugno junho czerwca haziran июня يونيو जून",
    "july jul juli juillet julio luglio julho lipca temmuz июля يوليو जुलाई",
    "august aug août agosto augustus augusti agustus sierpnia ağustos августа أغسطس अगस्त",
    "september sep sept septembre septiembre settembre setembro września eylül сентября سبتمبر सितंबर",
    "october oct oktober okt octobre octubre ottobre outubro października ekim октября أكتوبر अक्टूबर",
    "november nov novembre noviembre novembro listopada kasım ноября نوفمبر नवंबर",
    "december dec dezember dez décembre déc diciembre dicembre dezembro desember grudnia aralık декабря"
    " ديسمبر दिसंबर",
)
_MONTHS = {
    unicode14.fold(name): month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()
}
_FIRST_TWENTY = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: day for day, word in enumerate(_FIRST_TWENTY.split(), 1)} | {"thirtieth": 30}
_DAY_WORDS = {
    **ORDINALS,
    **{f"twenty-{word}": 20 + day for word, day in ORDINALS.items() if day < 10},
    "thirty-first": 31,
}

_LETTER = "A-Za-z\xc0-\u017f\u0400-\u045f\u0621-\u064a\u0900-\u0963"
_MONTH = f"(?P<month>[{_LETTER}]{{2,12}}+)"
_FIGURE = "(?:3[01]|[12][0-9]|0?[1-9])(?![0-9])"
_DAY = rf"(?:{_FIGURE}(?:st|nd|rd|th|er|°)?|(?:{'|'.join(_DAY_WORDS)})\b)"
_YEAR = "(?:1[5-9]|2[01])[0-9]{2}"
_ENDS = f"(?![{_LETTER}0-9%]|[.,:][0-9])"
# A web server's log joins the time to the year: "04/Mar/2031:14:30:00".
_YEAR_ENDS = f"(?:{_ENDS}|(?=(?::[0-9]{{2}}){{3}}))"
_THEN_YEAR = rf"(?:(?:,? (?:of |de |del |')?|[-/,])?(?P<year>{_YEAR}|(?<=')[0-9]{{2}}){_YEAR_ENDS})?"
# After a month that is written in full, a point ends the sentence.
_POINT = r"(?:(?<![a-z]{5})(?<!may)(?<!june)(?<!july)\.)"
_LINK = "(?:-| (?:-|to|through|until|and|or|&|bis|au|al) (?:the )?)"


_TOKEN_ENDS = "(?:(?=T[0-9])|(?![0-9A-Za-z]|[._][0-9A-Za-z]|-(?![0-9]{4}[-/]|[0-9]{1,2}[./])[0-9A-Za-z]))"
_YEAR_FIRST = any_case(r"([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})" + _TOKEN_ENDS)
_YEAR_LAST = any_case(r"([0-9]{1,2})([-/.]|\. )([0-9]{1,2})\2([0-9]{4}|[0-9]{2})" + _TOKEN_ENDS)
_EAST_ASIAN = any_case("(?:([0-9]{4}) ?[年년] ?)?([0-9]{1,2}) ?[月월](?: ?([0-9]{1,2}) ?[日号일])?")
_DAY_FIRST = any_case(
    rf"(?P<day>{_DAY})(?:\.?{_LINK}(?P<last>{_DAY}))?(?:\.? (?:day of |of |de )?|[-/.])?{_MONTH}"
    rf"(?:-(?P<short>[0-9]{{2}}){_ENDS}|(?:\.(?= [0-9]))?{_THEN_YEAR})"
)
_MONTH_BEFORE = any_case(
    rf"(?<![{_LETTER}0-9_]){_MONTH}(?:{_POINT}? (?:the |of |de | )?|[-/]|{_POINT}|, (?=[0-9]{{4}}))?\Z"
)
_AFTER_MONTH = any_case(
    rf"(?P<day>{_DAY}){_ENDS}(?! ?[ap]\.?m\b)"
    rf"(?:{_LINK}(?P<last>{_DAY}){_ENDS}(?:(?<=[a-z])(?! of)|(?<=-..)|(?<=-.)|(?! [{_LETTER}])))?{_THEN_YEAR}"
)
_YEAR_THEN_MONTH = any_case(
    rf"(?P<year>{_YEAR})(?:, |[-/ ]){_MONTH}"
    rf"(?:[-/ ](?P<day>{_DAY}){_ENDS}(?!,? [0-9]{{4}})|(?![-/. ]{{1,2}}[0-9]))"
)
_LONE_YEAR = any_case(_YEAR + _ENDS)
_ANOTHER_DAY = any_case(rf"\.? {_DAY}{_ENDS}(?! ?[ap]\.?m\b)")
_GOES_ON = any_case(f"[0-9_]|-[{_LETTER}0-9]")
_VERB = re.compile("may [a-z]")
_TWO_FIGURES = re.compile(r"([0-9]{1,4})([-/])([0-9]{1,4})")
_FISCAL = any_case(r"(?:[fc]y|[qh][1-4]) ?'?((?:19|20)?[0-9]{2})(?![0-9A-Za-z%]|[-.,_][0-9])")
_WITHOUT_YEAR = any_case(r"([0-9]{1,2})\.([0-9]{1,2})\.(?![0-9])")
_SHORT_RANGE = any_case(r"([0-9]{1,2}/[0-9]{1,2})-([0-9]{1,2}/[0-9]{1,2})(?![0-9A-Za-z/])")
_GERMAN_LEAD = any_case(r"\b(?:am|vom|bis|zum|ab|den|dem) \Z")
# As Python prints a date or a time.
_CONSTRUCTOR = re.compile(r"\bdate(?:time)?\(\Z", re.ASCII)
_CONSTRUCTED = re.compile(r"([0-9]{4}), ([0-9]{1,2}), ([0-9]{1,2})(?:, ([0-9]{1,2}), ([0-9]{1,2}))?(?=[,)])")
_INSIDE = re.compile(rf"(?<![0-9])({_YEAR})([-_.]?)([0-9]{{2}})\2([0-9]{{2}})(?![0-9])")


def _days(*candidates: tuple[int, int, int]) -> tuple[Day, ...]:
    return tuple(dict.fromkeys(Day(*each) for each in candidates if 1 <= each[1] <= 12 and each[2] <= 31))


def _years(written: str | None) -> tuple[int, ...]:
    if not written:
        return (0,)
    return (int(written),) if len(written) == 4 else (2000 + int(written), 1900 + int(written))


def _day(written: str) -> int:
    return _DAY_WORDS.get(written.lower()) or int(written.lower().rstrip("stndrhe°"))


def _date(start: int, end: int, readings: tuple[Reading, ...]) -> list[Value]:
    return [Value(start, end, ValueKind.DATE, readings)] if readings else []


def in_figures(text: str, at: int) -> list[Value]:
    if found := _YEAR_FIRST.match(text, at):
        year, _, month, day = found.groups()
        return _date(at, found.end(), _days((int(year), int(month), int(day))))
    if (found := _CONSTRUCTED.match(text, at)) and _CONSTRUCTOR.search(text, max(0, at - 10), at):
        day_of = _date(at, found.end(3), _days((int(found[1]), int(found[2]), int(found[3]))))
        if day_of and found[4]:
            day_of.append(
                Value(found.start(4), found.end(), ValueKind.TIME, (Clock(*map(int, found.group(4, 5))),))
            )
        return day_of
    if found := _YEAR_LAST.match(text, at):
        first, second = int(found[1]), int(found[3])
        orders = ((second, first),) if "." in found[2] else ((first, second), (second, first))
        days = _days(*((year, month, day) for year in _years(found[4]) for month, day in orders if day))
        if days and len(found[4]) == 2 and found[2] != "/":
            # As likely a version or a code.
            return [Value(at, found.end(), ValueKind.IDENTIFIER, (Name(found[0]), *days))]
        return _date(at, found.end(), days)
    if (found := _YEAR_THEN_MONTH.match(text, at)) and (named := _MONTHS.get(unicode14.fold(found["month"]))):
        year = int(found["year"])
        if "A" <= found["month"][0] <= "Z":
            return _date(at, found.end(), (Day(year, named, _day(found["day"] or "0")),))
    if found := _EAST_ASIAN.match(text, at):
        return _date(at, found.end(), _days((int(found[1] or 0), int(found[2]), int(found[3] or 0))))
    if found := _SHORT_RANGE.match(text, at):
        ends = [(found.span(end), short_date(found[end])) for end in (1, 2)]
        if all(days for _, days in ends):
            return [Value(*span, ValueKind.DATE, (*days, Name(text[slice(*span)]))) for span, days in ends]
    if (found := _WITHOUT_YEAR.match(text, at)) and _GERMAN_LEAD.search(text, max(0, at - 5), at):
        return _date(at, found.end(), _days((0, int(found[2]), int(found[1]))))
    return []


def fiscal_year(text: str, start: int) -> Value | None:
    """The year of "FY31", "FY2031" or "Q1'31"."""
    found = _FISCAL.match(text, start)
    if not found or (found[0][0] in "QqHh" and "'" not in found[0]):
        return None
    year = Quantity(Decimal(_years(found[1])[0]), ONE)
    return Value(start, found.end(), ValueKind.DATE, (year, Name(found[0].lower())))


def with_month(text: str, at: int, floor: int) -> list[Value]:
    """The date, or the two ends of a range of days, whose first day or lone year is at `at`."""
    before = _MONTH_BEFORE.search(text, max(floor, at - 18), at)
    if before and (month := _MONTHS.get(unicode14.fold(before["month"]))):
        if found := _AFTER_MONTH.match(text, at):
            return _spanned(before.start(), found, month, _years(found["year"]))
        if found := _LONE_YEAR.match(text, at):
            return _date(before.start(), found.end(), (Day(int(found[0]), month, 0),))
    found = _DAY_FIRST.match(text, at)
    if not found or not (month := _MONTHS.get(unicode14.fold(found["month"]))):
        return []
    if not (year := found["year"] or found["short"]):
        # "2 may be late" has no date, and that of "Gate 2 May 20" is not the second.
        verb = found["day"].isdigit() and _VERB.match(text, found.start("month"))
        if verb or _ANOTHER_DAY.match(text, found.end()) or _GOES_ON.match(text, found.end()):
            return []
    return _spanned(at, found, month, _years(year))


def _spanned(start: int, found: re.Match[str], month: int, years: tuple[int, ...]) -> list[Value]:
    def days(group: str) -> tuple[Day, ...]:
        return tuple(Day(year, month, _day(found[group])) for year in years)

    if not found["last"]:
        return _date(start, found.end(), days("day"))
    first = _date(start, found.end("day"), days("day"))
    last = _date(found.start("last"), found.end(), days("last"))
    if _day(found["last"]) > _day(found["day"]):
        return first + last
    # The month belongs only to the day that stands next to it.
    return last if "month" in found.re.groupindex else first


def short_date(token: str) -> tuple[Day, ...]:
    """What "3/4", "2031-03" or "03/2031" means if it is a date."""
    found = _TWO_FIGURES.fullmatch(token)
    if not found:
        return ()
    first, second = int(found[1]), int(found[3])
    if len(found[1]) == 4 or len(found[3]) == 4:
        return _days((max(first, second), min(first, second), 0))
    if not (found[2] == "/" and first and second):
        return ()
    # A card expires "08/31".
    expiry = _days((2000 + second, first, 0)) if len(token) == 5 and second > 20 else ()
    return _days((0, first, second), (0, second, first)) + expiry


def inside(token: str) -> tuple[Day, ...]:
    """The date within a token such as "sales_2031-03-04.csv" or "20310304"."""
    found = _INSIDE.search(token)
    return _days((int(found[1]), int(found[3]), int(found[4]))) if found else ()
