"""A document must reach the model meaning what it meant."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from armchair.memory.records import Property
from armchair.tools.documents.pages import Page
from armchair.tools.documents.passages import in_context, passages_of, quoted
from armchair.tools.documents.questions import unpronounced
from armchair.tools.documents.search import Document
from armchair.tools.progress import Reporter
from armchair.tools.text.meaning import Meaning
from armchair.tools.text.names import tidy

FILLER = [
    ("Interviewer", "Tell me about the canteen."),
    ("Participant", "It was poor. The soup was cold."),
]
TURNS = [
    *FILLER,
    ("Interviewer", "Did you leave in the end? For good, I mean."),
    ("Participant", "Yes"),
    ("Interviewer", "That is common. I worked nights myself. Tell me about the pay."),
    ("Participant", "Well. It was low."),
    *FILLER,
]


def shown(text, words, render=in_context):
    passages = passages_of(Page("Ann Lee", "ann.txt", text))
    return render([next(each for each in passages if words in each.text)])


@pytest.mark.parametrize(
    "turn",
    [
        "{}: {}\n",
        "{}: {}\n\n",
        "{}:\n{}\n",
        "{}\n{}\n\n",
        "[00:12:09] {}: {}\n",
        "{} (1:05): {}\n",
        "{}  00:12\n{}\n\n",
        "{}\uff1a{}\n",
        "{}: {} ",
    ],
)
def test_a_reply_stays_with_its_question_and_a_sentence_with_its_speaker(turn):
    text = "".join(turn.format(*each) for each in TURNS)
    for words in ("Did you leave", "Yes"):
        exchange = shown(text, words)
        assert exchange.index("Did you leave") < exchange.rindex("Participant")
        assert exchange.rindex("Participant") < exchange.index("Yes")
    before = shown(text, "nights").partition("I worked nights")[0]
    assert before.rfind("Interviewer") > before.rfind("Participant")


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        (
            "Q: Hello.\nA: Hi.\nQ: And pay.\nA: Well.\n\nPay was low.",
            "was low",
            "Q: And pay. [...] A: Pay was low.",
        ),
        ("Any pets?\nYes\nDid you leave?\nNo\nAny debts?\nYes", "leave", "Did you leave? No"),
        (
            "## Did you leave?\nNo, never. Pay was good.",
            "good",
            "Did you leave? [...] Pay was good.",
        ),
        (
            "问\uff1a你辞职了吗\uff1f\n答\uff1a是的。食堂很差。",
            "辞职",
            "问\uff1a你辞职了吗\uff1f 答\uff1a是的。",
        ),
        (
            "# Ann Lee\n## Her father\nA baker. Born in 1701.",
            "1701",
            "Her father: [...] Born in 1701.",
        ),
        ("Bo Lund led. He sang. He was 58.", "58", "Bo Lund led. [...] He was 58."),
        ("Al sang. His father baked. He left.", "left", "His father baked. He left."),
        ("| Crop | 1990 | 2020 |\n|-|-|-|\n| Figs | 3 | 4 |", "4", "Figs, 2020: 4"),
        ("Hobbies: Chess. Bees too.", "Bees", "Hobbies: Bees too."),
        ("Ann sang.\n## References\nShe gave none.", "none", "References: She gave none."),
    ],
)
def test_a_sentence_is_shown_with_what_governs_it(text, words, expected):
    assert shown(text, words) == expected


def test_a_quote_is_the_sentence_with_its_speaker_and_question_alone():
    text = "## Work\nBo led.\nHe asked: Did you leave?\nAnn: I did. He knew."
    assert shown(text, "knew", quoted) == "He asked: Did you leave? [...] Ann: He knew."


PIECES = [
    *(
        "\n",
        "\n\n",
        " ",
        ". ",
        "? ",
        ": ",
        "# ",
        "== ",
        " ==",
        "- ",
        "12. ",
        "-\n",
        "|",
        "\n|-|-|\n",
    ),
    *(
        "Ann: ",
        "Bo:",
        "00:12 ",
        "He left",
        "Yes",
        "the",
        "。",
        "\uff1a",
        "我辞职了" * 200,
        "ก" * 600,
    ),
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=40).map("".join))
def test_no_part_of_a_text_is_lost_in_any_script(text):
    def letters(text):
        return Counter(filter(str.isalnum, text))

    passages = passages_of(Page("", "", text))
    written = sum((letters(tidy(line)) for line in text.splitlines()), Counter())
    assert not written - letters(in_context(passages))
    assert all(len(each.text) <= 500 for each in passages if not each.line.depth)


def test_only_the_way_to_say_a_name_is_kept_from_a_small_model():
    said = (
        "Al Bohr (Danish: [\u02c8p\u0254]; 19 June 1922) left. He saw cities (東京, 大阪) in 1950."
    )
    assert unpronounced(said) == "Al Bohr (19 June 1922) left. He saw cities (東京, 大阪) in 1950."


def test_a_trait_s_examples_find_a_sentence_that_shares_no_word_with_its_question():
    text = "She mended nets. She was modest and meek. The family was penniless."
    document = Document("Ann", passages_of(Page("Ann", "", text)), Meaning(Reporter()))
    trait = Property.define(name="lot", kind="binary", question="Was this poet humble?")
    shown_by = trait.but(examples=["The family had no money."])
    found = [[each.text for each in document.ranked(prop, 1, 0.25)] for prop in (trait, shown_by)]
    assert ["The family was penniless." in each for each in found] == [False, True]
