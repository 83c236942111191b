import hmac
import math
from decimal import localcontext
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.sources.capture_bodies import capture_text
from ledger.sources.limits import CaptureLimits
from projections.events.evidence import Block, SourceBlocks, SourceCited, SourceQueried, SourceSearched
from projections.evidence.v1.bm25 import Index
from projections.evidence.v1.captures import BlockTree
from projections.evidence.v1.terms import terms
from projections.ruleset import Refused
from tests.support.memory_run import MemoryRun


def captured(*blocks, limits=None, **altered):
    run = MemoryRun()
    content, capture = capture_text("\n\n".join(blocks), limits)
    run.add(content)
    run.index -= 1
    run.add(capture.model_copy(update=altered))
    return run


def find(blocks, claim, **options):
    run = captured(*blocks, **options)
    return run.add(SourceSearched(capture=run.index, claim=claim))


def attest(source, claim, **options):
    run = captured("Opening words.", source, **options)
    return run.add(SourceQueried(capture=run.index, claim=claim))


def test_a_leaf_is_the_salt_kind_place_and_text():
    salt = hmac.digest(bytes(32), bytes(8), "sha256")
    content = SourceBlocks(seed="00" * 32, blocks=(Block(place="line 1", text="é"),))
    assert BlockTree(content).root() == sha256(b"\0" + salt + "paragraph\nline 1\né".encode()).digest()


@pytest.mark.parametrize(
    "altered", [{"count": 3}, {"root": "0" * 64}, {"losses": ("size_cap",)}, {"complete": False}]
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_a_capture_that_disagrees_with_its_blocks_is_refused(altered):
    with pytest.raises(Refused):
        captured("a", "b", **altered)


def test_what_names_no_capture_or_block_is_refused():
    run = captured("a")
    for body in (
        capture_text("a").captured,
        SourceQueried(capture=run.index - 1, claim="a"),
        SourceSearched(capture=10**30, claim="a"),
        SourceSearched(capture=run.index, claim="a", limit=11),
        SourceQueried(capture=run.index, claim="a" * 10_001),
        SourceCited(capture=run.index, block=-1),
    ):
        with pytest.raises(Refused):
            run.add(body)


def test_scores_are_bm25_whatever_the_decimal_context():
    texts = ["surf surf moon", "moon", "sun wind rain surf moon"]
    with localcontext(prec=2):
        ranked = Index(texts).rank(["surf"], 3)
    idf = math.log(1 + 1.5 / 2.5)
    expected = [idf * n * 2.2 / (n + 1.2 * (0.25 + 0.75 * length / 3)) for n, length in ((2, 3), (1, 5))]
    assert [each.block for each in ranked] == [0, 2]
    assert [each.score / 1e6 for each in ranked] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("block", "claim"),
    [
        ("Москва является столицей России.", "столица Россия"),
        ("北京是中华人民共和国的首都。", "共和国的首都"),
        ("我有一只猫。", "猫"),
        ("กรุงเทพเป็นเมืองหลวง", "เมืองหลวง"),
        ("القاهرة عاصمة مصر", "عَاصِمَة"),
        ("दिल्ली भारत की राजधानी है", "राजधानी"),
        ("Un CAFÉ à Straße", "cafe strasse"),
        ("It cost 7 in all", "٧"),
        ("We sold 1,250,000", "1250000"),
        ("Serial " + "9" * 3000, "9" * 3000),
        ("To be or not to be", "not to be"),
    ],
    ids=range(11),
)
def test_terms_cover_every_script_and_numbers_of_any_length(block, claim):
    assert [match.block for match in find(["Something else.", block, "Ещё 别的"], claim).matches] == [1]


def test_a_repeated_block_takes_one_place():
    assert [match.block for match in find(["Tides"] * 4 + ["Tides turn twice"], "tides").matches] == [0, 4]


def test_five_thousand_blocks_are_searched_whole():
    run = captured(*(f"Gauge {n} read {n % 7} metres." for n in range(5000)))
    index = run.index
    assert run.add(SourceSearched(capture=index, claim="gauge 4999")).matches[0].block == 4999
    assert run.add(SourceQueried(capture=index, claim="Gauge 4999 read 1 metres.")).block == 4999


def test_absence_is_proven_only_of_a_whole_capture_and_a_claim_with_terms():
    blocks = ["tide", "moon"]
    assert find(blocks, "tide").proven is None
    assert find(blocks, "giraffe").proven is True
    assert find(blocks, "?!").proven is False
    assert find(blocks, "moon", limits=CaptureLimits(max_blocks=1)).proven is False
    assert find(blocks, "tide red green blue black white pink grey brown teal").matches == ()


def cases(table):
    return [tuple(part.strip() for part in line.split("=>")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("source", "claim"),
    cases("""
        It did not rain. The price is $25. Few came. => the price is $25
        The plan costs $1.5 million a year. => The plan costs 1,500,000
        The lock isn’t open. => The lock is not open
        Heron is also a tide model. => Heron is a tide model
        Heron is a fast, open-source tide model written in C. => Heron is a tide model
        Heron, a tide model, runs daily. => Heron is a tide model
        Heron (since 2019) uses SQLite. => Heron uses SQLite
        Heron uses Fortran and SQLite for storage. => Heron uses SQLite
        Heron is a model, not a gauge. => Heron is a model
        If it rains, the lock may not open. => If it rains, the lock may not open.
        The port said revenue rose 12%. => Revenue rose 12%
        In 2024 revenue rose 12%. => Revenue rose 12%
        Captain Heron won gold. => Heron won gold
        The toll is $3.50. => The toll is $3.5
        The crew had 3 boats. => The crew had three boats
        北京是中国的首都。上海不是。 => 北京是中国的首都
        Москва — столица России. => Москва — столица России.
    """),
)
def test_a_claim_that_the_source_states_is_supported(source, claim):
    verdict = attest(source, claim)
    assert (verdict.status, verdict.block) == ("supported", 1)


@pytest.mark.parametrize(
    ("source", "claim"),
    cases("""
        The price is 99. => The price is 25
        The price is 250. => The price is 25
        The price is 25 million. => The price is 25
        The level is -5. => The level is 5
        Heron is a model. => Heron isn't a model
        Heron doesn't use SQLite. => Heron uses SQLite
        Heron uses SQLite. => Heron does not use SQLite
        The lock can't open. => The lock can open
        No dogs are allowed. => Dogs are allowed
        Река не замерзает зимой. => Река замерзает зимой
        上海不是首都。 => 上海是首都
        เขาไม่ชอบแมว => เขาชอบแมว
        大桥长36公里。 => 大桥长63公里
    """),
)
def test_another_figure_or_a_negation_contradicts(source, claim):
    assert attest(source, claim).status == "contradicted"


@pytest.mark.parametrize(
    ("source", "claim"),
    cases("""
        It is not true that the dam is safe. => The dam is safe
        It is false that Dr. Heron is a pilot. => Heron is a pilot
        Critics deny that the dam is safe. => The dam is safe
        If the dam is safe, we stay. => The dam is safe
        The dam is safe only in summer. => The dam is safe
        The dam is safe? => The dam is safe
        That the dam is safe is a myth. => The dam is safe
        The dam was safe. => The dam is safe
        The rival of Heron is a model. => Heron is a model
        North Avon is a port. => Avon is a port
        Heron is a model railway. => Heron is a model
        Heron is a former pilot. => Heron is a pilot
        Heron is a friend of a pilot. => Heron is a pilot
        Heron is a cause of floods. => Heron is the cause of floods
        Heron is not a fast model. => Heron is not a model
        Heron uses Fortran and rejects SQLite. => Heron uses SQLite
        Heron uses Fortran and Egret uses SQLite. => Heron uses Egret
        Heron beat Egret. => Egret beat Heron
        Heron won. Gold went to Egret. => Heron won gold
        More than 25 boats sank. => 25 boats sank
        The trip takes 25-30 days. => The trip takes 25
        The price is €25. => The price is $25
        The range is 11.42 metres. => The range is 11.4 metres
        Few boats sank. => A few boats sank
        Up to 40% of boats sank. => 40% of boats sank
        As many as 25 boats sank. => 25 boats sank
        Freight revenue rose 12%. => Revenue rose 12%
        The port's revenue rose 12%. => Revenue rose 12%
        Critics say the dam is safe. => The dam is safe
        The dam is safe, its owner claims. => The dam is safe
        Heron 3.10 came out in May. => Heron 3.1 came out in May
        Gate 007 is open. => Gate 7 is open
        東京は日本の首都ではない。 => 東京は日本の首都
    """),
)
def test_what_cannot_be_read_safely_is_only_related(source, claim):
    assert attest(source, claim).status == "related"


@pytest.mark.parametrize(
    ("source", "claim", "status"),
    [
        ("The port raised $490\nmillion in May.", "The port raised $490 million", "supported"),
        ("The port raised $490\nmillion in May.", "The port raised $490", "contradicted"),
        ("Dues rose 5 per\ncent.", "Dues rose 5%", "supported"),
        ("Heron is a fast,\nopen tide model.", "Heron is a tide model", "supported"),
        ("The break-\nwater is long.", "The breakwater is long", "supported"),
        ("The deep-\nwater berth is long.", "The deep-water berth is long", "supported"),
    ],
)
def test_where_a_line_wraps_changes_nothing(source, claim, status):
    assert attest(source, claim).status == status


def test_silence_is_unsupported_only_if_the_capture_is_complete():
    assert attest("Tides turn.", "Giraffes hum").status == "unsupported"
    assert attest("Giraffes hum.", "Giraffes hum", limits=CaptureLimits(max_blocks=1)).status == "unknown"
    assert attest("Tides turn.", "...").status == "unknown"


WORDS = [
    "the",
    "a",
    "not",
    "is",
    "uses",
    "does",
    "and",
    "5",
    "-7%",
    "$",
    "x",
    "猫",
    ",",
    ".",
    "?",
    "(",
    ")",
    "\n",
]
PHRASES = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join) | st.text(max_size=20)


@given(PHRASES, PHRASES)
def test_any_block_supports_itself_and_no_claim_raises(text, claim):
    block = " ".join(f"Heron {text}".split())
    assert attest(block, block).status == "supported"
    assert attest(block, claim).outcome and attest(block, f"Heron {claim}").outcome


@given(PHRASES)
def test_a_text_has_the_terms_of_its_parts_between_spaces_as_the_index_assumes(text):
    assert terms(text) == [term for part in text.split(" ") for term in terms(part)]
