"""What a reader sees apart stays apart, and what a reader sees is captured or counted as lost."""

import io
from html import escape

import pypdf
import pytest
from pypdf.annotations import FreeText
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

from ledger.sources.capture_bodies import capture_text
from tests.support.sites import pdf


def texts(source, media_type="text/html"):
    return [block.text for block in capture_text(source, media_type=media_type).blocks.blocks]


INLINE = [
    ("30<sup><a href='#n'>2</a></sup> crates", "30[^2] crates"),
    ("30<a href='#n'><sup>2</sup></a> crates", "30[^2] crates"),
    ("30<sup><a href='/notes'><span>[</span>2<span>]</span></a></sup> crates", "30[^2] crates"),
    ("30<a href='#n'>2</a> crates", "30[^2] crates"),
    ("in 2019.<a href='#n'>4</a> Then", "in 2019.[^4] Then"),
    ("see page <a href='#p4'>4</a> now", "see page 4 now"),
    ("30<sup><b>2</b></sup> crates", "30² crates"),
    ("30<span style='vertical-align: super'>2</span> crates", "30² crates"),
    ("30<sup>1,2</sup> crates", "30^1,2 crates"),
    ("$5<sup>m</sup> each", "$5^m each"),
    ("the 3<sup>rd</sup> crate of H<sub>2</sub>O", "the 3rd crate of H2O"),
    ("10<sup>-6</sup> or 10<sup>&minus;6</sup>", "10⁻⁶ or 10⁻⁶"),
    ("101<sub>2</sub> is five", "101₂ is five"),
    ("now <del>8</del><ins>9</ins> pounds", "now ~~8~~ 9 pounds"),
    ("now <s>£8</s>£9.", "now ~~£8~~ £9."),
    ("now 9<strike>8</strike>.", "now 9 ~~8~~."),
    ("now <span style='text-decoration:line-through'>8</span>9", "now ~~8~~ 9"),
    ("now <span class='was'>8</span><span class='is'>9</span>", "now 8 9"),
    ("now $19<small>99</small>", "now $19 99"),
    ("now 8<img src='to.png'>9", "now 8 9"),
    ("now <b>1</b>2 and <span>3</span><span>4</span>", "now 12 and 34"),
    ("now <span class='whole'>19.</span><span class='cents'>99</span>", "now 19.99"),
]


@pytest.mark.parametrize("media_type", ["text/html", "text/markdown"])
@pytest.mark.parametrize(("markup", "text"), INLINE)
def test_numbers_are_joined_only_where_a_reader_sees_them_joined(markup, text, media_type):
    assert texts(markup, media_type) == [text]


def test_a_markdown_link_to_a_note_is_a_mark():
    assert texts("30[2](#n) crates", "text/markdown") == ["30[^2] crates"]


def test_each_paragraph_within_a_deletion_is_struck():
    assert texts("<del><p>One.</p><p>Two.</p></del><p>Three.") == ["~~One.~~", "~~Two.~~", "Three."]


@pytest.mark.parametrize(
    ("markup", "claim", "supported"),
    [
        ("A berth is 30<sup><a href='#n'>2</a></sup> pounds.", "A berth is 30 pounds.", True),
        ("A berth is 30<sup><a href='#n'>2</a></sup> pounds.", "A berth is 302 pounds.", False),
        ("A berth is 30 pounds<sup>4</sup>.", "A berth is 30 pounds.", True),
        ("It opened in 2019.<sup>4</sup> It shut.", "It opened in 2019.4", False),
        ("A berth is 30 metres<sup>2</sup>.", "A berth is 30 metres.", False),
        ("A berth is <del>8</del><ins>9</ins> pounds.", "A berth is 9 pounds.", True),
        ("A berth is <del>8</del><ins>9</ins> pounds.", "A berth is 8 pounds.", False),
        ("A berth is <del>8</del><ins>9</ins> pounds.", "A berth is 89 pounds.", False),
        ("<del>It rained. A berth is free. It shut.</del>", "A berth is free.", False),
        ("A berth is <del>not</del> free.", "A berth is free.", True),
        ("The trace is 10<sup>-6</sup> grams.", "The trace is 10^-6 grams.", True),
        ("The trace is 10<sup>-6</sup> grams.", "The trace is 10⁶ grams.", False),
        ("The trace is 10<sup>-6</sup> grams.", "The trace is 10-6 grams.", False),
        ("The trace is 10<sup>-6</sup> grams.", "The trace is 10", False),
    ],
)
def test_a_page_supports_the_figure_that_it_shows_and_no_other(log, markup, claim, supported):
    run = log.run("page")
    status = run.attest(run.capture(text=f"<p>{markup}</p>", media_type="text/html"), claim).status
    assert (status == "supported") == supported


@pytest.mark.parametrize(
    "page",
    [
        "<iframe srcdoc='<p>Towage &amp;lt; 40</p>'>No frames</iframe>",
        "<x-fee><template shadowrootmode='open'><p>Towage &lt; 40</p></template></x-fee>",
        "<p><![CDATA[Towage < 40]]></p><script>//<![CDATA[\nx()\n//]]></script>",
        "<svg><text><![CDATA[Towage < 40]]></text></svg>",
        "<script>a = '<![CDATA['</script><p>Towage &lt; 40</p><script>b = ']]>'</script>",
        "<label>Towage <input value='< 40'><input type=hidden value=token></label>",
    ],
)
def test_text_in_frames_shadow_roots_cdata_and_fields_is_read(page):
    assert texts(f"<h1>Fees</h1>{page}<template><p>Unused</p></template><p>End") == [
        "Fees",
        "Towage < 40",
        "End",
    ]


def test_frames_nested_too_deep_to_read_are_a_loss():
    page = "<p>Towage"
    for _ in range(6):
        page = f'<p>Frame</p><iframe srcdoc="{escape(page)}"></iframe>'
    assert capture_text(page, media_type="text/html").captured.losses == ("unparsed",)


def entries(**given):
    def typed(value):
        if not isinstance(value, str):
            return value
        return NameObject(value) if value.startswith("/") else TextStringObject(value)

    return DictionaryObject({NameObject(f"/{key}"): typed(value) for key, value in given.items()})


def filled(**form):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(["Berth permit."])))
    widgets = [
        entries(Subtype="/Widget", FT="/Tx", T="f1", TU="Fee", V="Towage 40 €"),
        entries(Subtype="/Widget", FT="/Btn", T="Paid", V="/Yes"),
        entries(Subtype="/Widget", FT="/Tx", T="Empty"),
    ]
    fields = [writer.add_annotation(0, widget).indirect_reference for widget in widgets]
    writer.add_annotation(0, FreeText(text="Waived in May.", rect=(0, 0, 9, 9)))
    fields.append(writer._add_object(entries(FT="/Tx", T="Clerk", V="Night desk")))
    writer.root_object[NameObject("/AcroForm")] = entries(Fields=ArrayObject(fields), **form)
    writer.write(data := io.BytesIO())
    return capture_text(data.getvalue())


def test_what_is_typed_into_a_pdf_is_read():
    content, captured = filled()
    assert captured.complete and [(block.place, block.text) for block in content.blocks] == [
        *[("page 1", "Berth permit."), ("page 1, note", "Waived in May.")],
        *[("page 1, form", "Fee: Towage 40 €"), ("page 1, form", "Paid: Yes"), ("form", "Clerk: Night desk")],
    ]


def test_a_form_that_is_kept_as_xml_is_a_loss():
    assert filled(XFA=ArrayObject()).captured.losses == ("unparsed",)
