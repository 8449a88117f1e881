import pymupdf
import pytest
from PIL import Image

from tests import pdfs
from tests.pdfs import put
from tests.reading import layer_text, transcript_of

SECRET = (117, 88, 162, 104)


@pytest.mark.parametrize(
    "text",
    [
        "The ﬁrst ofﬁce ﬂoor",
        "今年の売上は12%増えました。" * 5,
        "Выручка выросла на 12 процентов",
        "הדוח השנתי של החברה",
        "ההכנסות גדלו ב 12.5 אחוזים בשנת 2024",
        "ارتفعت إيرادات شركتنا في عام 2024",
        "The word שלום עולם is a greeting in two parts",
    ],
)
def test_text_comes_out_as_it_would_be_typed(pdf, text):
    def paint(page):
        direction = "rtl" if "\u0590" < text[0] < "\u0700" else "ltr"
        page.insert_htmlbox((72, 72, 540, 300), f'<p dir="{direction}">{text}</p>')

    assert layer_text(pdfs.drawn_pdf(pdf, paint)) == text.replace("ﬁ", "fi").replace("ﬂ", "fl")


@pytest.mark.parametrize("unit", ["line", "letter"])
@pytest.mark.parametrize("offset", [0, 0.3, 0.8])
def test_false_bold_is_read_once(pdf, unit, offset):
    text = "Committee will meet 1100"

    def paint(page):
        x = 72
        for piece in [text] if unit == "line" else text:
            put(page, piece, x, 100, size=14)
            put(page, piece, x + offset, 100, size=14)
            x += pymupdf.get_text_length(piece, fontsize=14)

    assert layer_text(pdfs.drawn_pdf(pdf, paint)) == text


def test_a_footnote_mark_does_not_become_a_digit(pdf):
    markup = "We employ 566,000<sup>1</sup> people on 40 m<sup>2</sup> each"
    pdfs.drawn_pdf(pdf, lambda page: page.insert_htmlbox((72, 72, 540, 300), markup))
    assert layer_text(pdf) == "We employ 566,000 1 people on 40 m2 each"


def test_filled_fields_are_read_beside_their_labels(pdf):
    def paint(page):
        for row, label in enumerate(("Vessel", "Home port", "Insured", "For sale")):
            put(page, label, 72, 100 + 24 * row)
        for row, value in enumerate(("Petrel", "Ansel", True, False)):
            width = 100 if isinstance(value, str) else 14
            pdfs.add_field(
                page, f"f{row}", value, (200, 89 + 24 * row, 200 + width, 103 + 24 * row)
            )

    text = layer_text(pdfs.drawn_pdf(pdf, paint))
    assert text.splitlines() == ["Vessel\tPetrel", "Home port\tAnsel", "Insured\t☒", "For sale\t☐"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_field_with_a_malformed_style_does_not_cost_its_page(pdf, rotation):
    def paint(page):
        put(page, "Insured", 72, 100)
        pdfs.add_field(page, "tick", True, (200, 89, 214, 103))
        page.parent.xref_set_key(page.first_widget.xref, "DA", "(/Helv 12,5 Tf)")
        page.set_rotation(rotation)

    assert layer_text(pdfs.drawn_pdf(pdf, paint)).split() == ["Insured", "☒"]


def secret(page, **options):
    put(page, "hunter2", 120, 100, **options)


def box(page, fill, **options):
    page.draw_rect(SECRET, None, fill, **options)


def annotation(page):
    square = page.add_rect_annot(SECRET)
    square.set_colors(stroke=(0, 0, 0), fill=(0, 0, 0))
    square.update()


def noise(alpha=255):
    image = Image.effect_noise((90, 32), 80).convert("RGBA")
    image.putalpha(alpha)
    return image


HIDDEN = {
    "white": lambda page: secret(page, color=(1, 1, 1)),
    "nearly white": lambda page: secret(page, color=(0.98, 0.98, 0.98)),
    "unpainted": lambda page: secret(page, render_mode=3),
    "transparent": lambda page: secret(page, fill_opacity=0),
    "microscopic": lambda page: secret(page, size=0.5),
    "off the page": lambda page: put(page, "hunter2", 700, 100),
    "cropped away": lambda page: (
        put(page, "hunter2", 72, 700),
        page.set_cropbox((0, 0, 612, 400)),
    ),
    "under a black box": lambda page: (secret(page), box(page, (0, 0, 0))),
    "under a white box": lambda page: (secret(page), box(page, (1, 1, 1))),
    "under a thick line": lambda page: (
        secret(page),
        page.draw_line((117, 96), (162, 96), width=14),
    ),
    "partly under a box": lambda page: (
        put(page, "hunter2@example.org", 120, 100),
        box(page, (0,)),
    ),
    "under an annotation": lambda page: (secret(page), annotation(page)),
    "under a picture": lambda page: (secret(page), pdfs.place(page, noise(), SECRET)),
    "black on black": lambda page: (box(page, (0, 0, 0)), secret(page)),
    "unpainted on a picture": lambda page: (
        pdfs.place(page, noise(), SECRET),
        secret(page, render_mode=3),
    ),
}
SHOWN = {
    "white on black": lambda page: (box(page, (0, 0, 0)), secret(page, color=(1, 1, 1))),
    "pale grey": lambda page: secret(page, color=(0.85, 0.85, 0.85)),
    "highlighted": lambda page: (secret(page), page.add_highlight_annot(pymupdf.Rect(SECRET))),
    "under a tint": lambda page: (secret(page), box(page, (1, 0, 0), fill_opacity=0.3)),
    "under a watermark": lambda page: (secret(page), pdfs.place(page, noise(40), SECRET)),
    "on a picture": lambda page: (pdfs.place(page, noise(), SECRET), secret(page)),
    "outlined": lambda page: secret(page, render_mode=1),
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("how", HIDDEN | SHOWN)
def test_only_what_a_reader_can_see_is_read(pdf, how, rotation):
    def paint(page):
        put(page, "Code is", 72, 100)
        (HIDDEN | SHOWN)[how](page)
        page.set_rotation(rotation)

    assert layer_text(pdfs.drawn_pdf(pdf, paint)) == (
        "Code is hunter2" if how in SHOWN else "Code is"
    )


@pytest.mark.parametrize("hidden_by", ["render mode", "the scan"])
def test_a_scans_own_hidden_words_are_used_but_for_the_redacted(pdf, hidden_by):
    lines = [
        "Code is  hunter2",
        *["The tide tables for the whole of the coast are given below."] * 6,
    ]

    def paint(page):
        paper = pymupdf.open().new_page(width=612, height=792)
        paper.insert_text((74, 100), lines, lineheight=2)
        box(paper, (0, 0, 0))
        page.insert_text(
            (74, 100), lines, lineheight=2, render_mode=3 * (hidden_by == "render mode")
        )
        pdfs.place(page, pdfs.photograph(paper), page.rect)

    with transcript_of(pdfs.drawn_pdf(pdf, paint)) as transcript:
        page = transcript.layer(0)
        assert page.text.split() == " ".join(lines).replace("hunter2", "").split()
        assert not (transcript.awaits_ocr(0) or transcript.needs_ocr_models)
