import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channels.whatsapp.formatting import to_whatsapp
from channels.whatsapp.splitting import shorten, split, units

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.mark.parametrize(
    ("markdown", "whatsapp"),
    [
        ("**bold**, *italic* and ~~struck~~", "*bold*, _italic_ and ~struck~"),
        ("***both***", "_*both*_"),
        ("**two\nlines**", "*two*\n*lines*"),
        ("`a**b**c`", "`a**b**c`"),
        ("- one\n- two\n  * inner", "- one\n- two\n  - inner"),
        ("1. one\n1. two", "1. one\n2. two"),
        ("3. three\n7. seven", "3. three\n7. seven"),
        ("> said\n> twice", "> said\n> twice"),
        ("```python\nx = a*b*c\n```", "```\nx = a*b*c\n```"),
        ("## Opening **hours**\nUntil 6.", "*Opening hours*\n\nUntil 6."),
        ("[our menu](https://example.com/menú)", "our menu (https://example.com/menú)"),
        ("[https://example.com](https://example.com)", "https://example.com"),
        ("https://example.com/__a__/*b*/c?d=1&copy;e", "https://example.com/__a__/*b*/c?d=1&copy;e"),
        ("**https://example.com/pay**", "*https://example.com/pay*"),
        ("2*3*4 and snake_case_name", "2*3*4 and snake_case_name"),
        ("<b>hi</b> & 1 < 2", "<b>hi</b> & 1 < 2"),
        ("[note]: call first", "[note]: call first"),
        ("| Bike | Price |\n|---|---|\n| Urban | $5 |\n| Road | |", "- *Urban* · Price: $5\n- *Road*"),
    ],
)
def test_markdown_becomes_whatsapp_formatting(markdown, whatsapp):
    assert to_whatsapp(markdown) == whatsapp


@seeded
@given(
    st.lists(
        st.sampled_from(["word", " ", "\n", "\n\n", "*", "**", "_", "~~", "`", "# ", "- ", "> ", "[", "]"])
    )
)
def test_no_word_is_lost_whatever_the_markup(pieces):
    markdown = "".join(pieces)
    if "```" not in markdown and "~~~" not in markdown:  # a fence's language tag is dropped on purpose
        assert to_whatsapp(markdown).count("word") == markdown.count("word")


@seeded
@given(
    st.lists(
        st.sampled_from(["word", "x" * 70, " ", ". ", "\n", "\n\n", "😀", "é", "\n```\n", "*a b*"]),
        max_size=200,
    ),
    st.integers(40, 200),
)
def test_parts_fit_and_hold_everything_in_order(pieces, limit):
    text = "".join(pieces)
    parts = split(text, limit)
    assert all(0 < units(part) <= limit for part in parts)
    assert re.sub(r"[\s`]", "", "".join(parts)) == re.sub(r"[\s`]", "", text)


def test_a_reply_that_fits_is_one_part():
    assert split("😀" * 800, 1600) == ["😀" * 800]
    assert split("😀" * 801, 1600) == ["😀" * 800, "😀"]


def test_cuts_fall_between_paragraphs_then_sentences():
    assert split("One two three four.\n\nFive six. Seven.", 32) == ["One two three four.", "Five six. Seven."]
    assert split("One two three four. Five six seven eight", 32) == [
        "One two three four.",
        "Five six seven eight",
    ]


def test_a_cut_spares_bold_phrases_links_and_joined_emoji():
    assert split("The total for today is *one hundred*", 32) == ["The total for today is", "*one hundred*"]
    assert split("Pay at https://example.com/pay/12345", 32) == ["Pay at", "https://example.com/pay/12345"]
    family = "👩\u200d👩\u200d👧"
    assert split(family * 5, 30) == [family * 3, family * 2]


def test_a_code_block_is_closed_and_reopened():
    parts = split("```\n" + "  line\n" * 12 + "```", 50)
    assert len(parts) > 1
    assert all(part.startswith("```\n  line") and part.endswith("\n```") for part in parts)


def test_a_title_is_shortened_to_one_line():
    assert shorten("Book an\nappointment today", 20) == "Book an appointment…"


@pytest.mark.parametrize(
    "markdown",
    [
        "*a " * 2000 + "b" + " a*" * 2000,
        "|a" * 1000 + "\n" + "|-" * 1000 + "\n" + "a\n" * 1000,
        "|a|" + "b" * 2000 + "\n|-|-\n" + "a|b\n" * 1000,
        "> " * 50 + "a\n" * 2000,
    ],
    ids=["nested emphasis", "empty cells", "a long header", "nested quotes"],
)
def test_markup_beyond_reason_is_sent_as_written(markdown):
    assert to_whatsapp(markdown) == markdown
