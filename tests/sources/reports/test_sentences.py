import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger import InputError
from ledger.sources.reports.copies import html_copy, markdown_copy
from ledger.sources.reports.document import parse
from ledger.sources.reports.notes import Note
from ledger.sources.reports.sentences import sentences_of
from projections.events.reports import ReportFormat

SITE = "https://example.com/"


def read(text, form="markdown"):
    """`@` stands for the site."""
    return sentences_of(parse(text.replace("@", SITE), ReportFormat(form), "report"))


def claims(text, form="markdown"):
    found = read(text, form)
    return [(each.text, source.url.removeprefix(SITE)) for each in found for source in each.sources]


@pytest.mark.parametrize(
    "text",
    [
        "Fares [rose 12%](@a).",
        "[Fares rose 12%](@a).",
        "Fares [rose][r] 12%.\n\n[r]: @a",
        "[Fares] rose 12%.\n\n[fares]: @a",
        "Fares rose [12](@a)%.",
        "Fares rose 12%.[^n]\n\n[^n]: Ferry Board, [Annual report](@a), p. 4.",
        "Fares rose 12%[^n].\n\n[^n]: See @a.",
        "Fares rose 12%.^[<@a>]",
        "Fares rose 12% [1].\n\n[1]: @a",
        "Fares rose 12% [[1]](@a).",
        "Fares rose 12% [1](@a).",
        "Fares rose 12%.[7](@a)",
        "Fares rose 12% [2].\n\n## References\n\n2. [Annual report](@a)",
        "Fares rose 12%.<sup>1</sup>\n\n**Sources:**\n\n[1] Annual report, @a",
        "Fares rose 12% ([Ferry News](@a), 2024).",
        "Fares rose 12% (see [the 2024 table 3](@a)).",
        "Fares rose 12%. [Ferry News](@a)",
        "Fares rose 12%. Source: [Q3 results](@a).",
        "Fares rose 12% @a.",
        'Fares **rose**\n<a href="@a">12%</a>.',
        "> - Fares [rose](@a) ~~10%~~ 12%.",
    ],
)
def test_each_way_of_citing_gives_the_same_claim(text):
    assert claims(text) == [("Fares rose 12%.", "a")]
    assert [each.lack for each in read(text)] == [None]


@pytest.mark.parametrize(
    "text",
    [
        '<nav><a href="@home">Home page here</a></nav><p>Fares <a href="@a">rose</a> 12%.',
        '<p>Fares rose 12%.<sup><a href="#n" id="b">1</a></sup><ol><li id="n"><a href="#b">↩</a> @a</ol>',
        '<p>Fares rose 12%.<a href="#_ftn1" name="_ftnref1"><span>[1]</span></a></p>'
        '<div><p><a href="#_ftnref1" name="_ftn1">[1]</a> <a href="@a">Annual report</a></p></div>',
        '<p>Fares rose 12% (<a href="#lee">Lee, 2020</a>).<h2>Bibliography</h2><p id="lee">Lee. @a',
        '<body><script>"@x"</script></body></html><div>Fares <a href="@a">rose</a> 12%.</div>',
        '<table><tr><td><h1>Title</h1><p>Fares <a href="@a">rose</a> 12%.</p></td></tr></table>',
    ],
)
def test_html_is_read_as_editors_save_it(text):
    assert claims(text, "html") == [("Fares rose 12%.", "a")]


def test_a_citation_belongs_to_its_own_sentence():
    text = "Dr. Lee spoke.[^a] “We will reopen.”[^b] Nobody did. [412](@c) ships cost $[5](@d).\n\n"
    assert claims(text + "[^a]: @a\n[^b]: @b") == [
        ("Dr. Lee spoke.", "a"),
        ("“We will reopen.”", "b"),
        ("412 ships cost $5.", "c"),
        ("412 ships cost $5.", "d"),
    ]


@pytest.mark.parametrize("marks", ["[1][2]", " [1, 2]", " [1-2]", " [1], [2]"])
def test_several_marks_are_several_claims(marks):
    assert claims(f"Tides rose{marks}.\n\n[1]: @a\n[2]: @b") == [("Tides rose.", "a"), ("Tides rose.", "b")]


def test_a_footnote_after_an_initial_ends_its_sentence():
    assert claims("They lack vitamin D.[^a] Few know.\n\n[^a]: @a") == [("They lack vitamin D.", "a")]


def test_linked_words_that_say_something_stay_in_the_claim():
    assert claims("Fares moved ([up 12%](@a)). It is 10<sup>2</sup> [wide](@b).") == [
        ("Fares moved (up 12%).", "a"),
        ("It is 10² wide.", "b"),
    ]


def test_a_row_is_read_with_its_headings():
    table = "| Port | Ships | Source |\n|-|-|-|\n| Ayr | 412 | [Log](@a) |\n| Wick | 9 | |"
    assert [(each.line, each.text, each.sources, each.lack) for each in read(table)] == [
        (3, "Port: Ayr; Ships: 412", ((f"{SITE}a", "Log"),), None),
        (4, "Port: Wick; Ships: 9", (), "no-citation"),
    ]


def test_a_sentence_has_the_line_on_which_it_starts():
    text = "---\nyear: 2024\n---\n# Ports\n\nOne [go](@a). Two\n[go](@b).\nSix [go](@c).\n\n- Ten [go](@d).\n"
    assert [each.line for each in read(text)] == [6, 6, 8, 10]
    page = '<h1>Ports</h1>\n<!-- a\nnote -->\n<p>One\n<a href="@a">go</a>.\nTwo <a href="@b">go</a>.'
    assert [each.line for each in read(page, "html")] == [4, 6]


@pytest.mark.parametrize(
    ("text", "lack"),
    [
        ("Staff grew by 30.", "no-citation"),
        ("Traffic doubled.", "no-citation"),
        ("Two thirds agreed.", "no-citation"),
        ("It says so.[^b]\n\n[^b]: Smith, *Ports*, 1999.", "no-address"),
        ("It says so.[^undefined]", "no-address"),
        ("It [says][undefined] so.", "no-address"),
        ("It says so [3].", "no-address"),
        ("It [says](notes.md) so.", "no-address"),
        ("Source: [Chart data](@a)", "no-sentence"),
        ("## Sources\n\n- [The annual report of the board](@a)", "no-sentence"),
    ],
)
def test_what_cannot_be_checked_is_listed(text, lack):
    assert [(each.sources, each.lack) for each in read(text)] == [((), lack)]


@pytest.mark.parametrize(
    "text",
    [
        "# 2. Results in 2024",
        "Table 2 has the COVID-19 data for Q3.",
        "```\nx = 5  # @a\n```",
        "Call `@api` or [write](mailto:desk), as [above](#top).",
        "![A chart of 2024](@chart.png)",
        "<!-- [An old claim of 5](@a). -->",
    ],
)
def test_what_claims_nothing_is_passed_over(text):
    assert read(text) == []


@pytest.mark.parametrize(("text", "form"), [("> " * 150 + "[a](@a)", "markdown"), ("<div>" * 400, "html")])
def test_a_report_that_cannot_be_read_whole_is_refused(text, form):
    with pytest.raises(InputError, match="report: its"):
        read(text, form)


PARTS = [
    *("Fares rose", " 12%", ". ", "\n", "\n\n", "- ", "> ", "# References\n", "1. ", "(", ")", "[1]", "\x01"),
    *(
        "[a b c](@a)",
        "[^n]",
        "\n[^n]: @n\n",
        '<a href="@b">',
        '<a href="#n">1',
        "</a>",
        '<p id="n">',
        "<sup>",
    ),
    *(
        "<table>",
        "<tr>",
        "<td>",
        "<th>",
        "</table>",
        "<li>",
        "<code>",
        "<br>",
        "<!--",
        "-->",
        "<del>",
        "&#1;",
    ),
]


@given(st.lists(st.sampled_from(PARTS), max_size=25), st.sampled_from(ReportFormat), st.booleans())
def test_any_report_is_read_and_written_back_with_all_its_notes(parts, form, as_html):
    document = parse("".join(parts).replace("@", SITE), form, "report")
    noted = [(each, [Note("1", "NOTE", "good", ())]) for each in sentences_of(document)]
    assert all(each.text for each, _ in noted)
    copy = html_copy(document, "report", [], noted) if as_html else markdown_copy(document, [], noted)
    assert copy.count("NOTE") == len(noted)
