from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pagelens.answering.question import PageRef, Scope
from pagelens.conversations import wording
from pagelens.conversations.exchange import Source
from pagelens.conversations.markdown import to_markdown

SOURCE = Source(1, "/papers/boats.pdf", "a")


def blocks(markdown):
    """The kinds of block and of inline markup that a reader's program finds, and the texts."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    inlines = [token.children for token in tokens if token.type == "inline"]
    kinds = [token.type for token in tokens]
    kinds += [child.type for children in inlines for child in children if child.type != "text"]
    return kinds, ["".join(child.content for child in children) for children in inlines]


def test_an_export_holds_questions_limits_answers_and_cited_passages(exchange_about):
    limited = Scope(range(2, 9), excluded=frozenset({PageRef(0, 4)}))
    exchanges = [exchange_about(SOURCE, scope=limited), exchange_about(SOURCE, answer=None)]
    citation = "[1] boats.pdf, p. 59 (PDF 61)"
    assert blocks(to_markdown("boats.pdf", exchanges))[1] == [
        "boats.pdf",
        *["How long?", "Only PDF pages 3–9; without PDF page 5", "31 m"],
        *["Evidence:", citation, "It is 31 m."],
        *["How long?", "No answer was found in this document."],
        *["Closest passages:", citation, "It is 31 m."],
    ]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("ab1 .)!\\`*_[]()<>#|~&$-+=:/;\t", min_size=1).filter(str.strip))
@example("![x](http://example.org/x.png) <img src=x>")
@example("2017. A year")
def test_text_stays_text(exchange_about, text):
    def export(words):
        exchange = exchange_about(SOURCE, question=words, answer=words, passage=words)
        return blocks(to_markdown(words, [exchange]))

    kinds, texts = export(text)
    assert kinds == export("plain")[0]
    assert texts.count(" ".join(text.split())) == 4


def test_a_page_is_cited_by_its_printed_number_where_that_differs():
    assert [wording.page_name(61, label) for label in ("59", "61", "")] == [
        "p. 59 (PDF 61)",
        "p. 61",
        "p. 61",
    ]
