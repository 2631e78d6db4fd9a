import pytest
from hypothesis import given
from hypothesis import strategies as st

from armchair.tools.wikimedia.wikitext import plain_text

ARTICLE = """{{Short description|Made-up poet}}
{{Infobox writer
| image = Ada Voss.jpg
| caption = Voss in 1850
| birth_date = {{birth date|df=yes|1801|5|2}}<ref>A ledger of 1799.</ref>
| death_date = {{Death date and age|1890|5|1|1801|5|2|df=y}}
| spouse = {{marriage|[[Bo Lund]]|1830|1841|end=divorced}}
| children =
| awards = {{plainlist|
* [[Quill Prize]] (1850)
* order of the Inkpot
}}
| module = {{Infobox scientist | embed = yes | fields = [[Optics]]<br />Botany}}
}}
'''Ada Voss''' ({{IPAc-en|v|o|s}}; 2 May 1801{{snd}}1 May 1890) was a [[Lyrics|lyric]] [[poet]],
and a ''botanist.<!-- or 1802? -->{{sfn|Orr|1999|p=4}}

== Life ==
[[File:House.jpg|thumb|Her house in [[Ulm]], 1820]]
She wrote [https://example.org/odes odes]&nbsp;&amp; songs:
* ''Dawn''
{| class="wikitable"
| 1830 || 4
|}
== Notes and references ==
=== Books ===
Orr, 1999.
== Legacy ==
None.
[[Category:1801 births]]"""

TEXT = """Ada Voss (2 May 1801 \N{EN DASH} 1 May 1890) was a lyric poet, and a botanist.

## Infobox

Birth date: 2 May 1801
Death date: 1 May 1890
Spouse: Bo Lund (married 1830; divorced 1841)
Awards: Quill Prize (1850); order of the Inkpot
Fields: Optics; Botany

## Life

She wrote odes & songs:

- Dawn

## Legacy

None."""


def test_an_article_is_its_lead_its_infobox_and_its_sections():
    assert plain_text(ARTICLE) == TEXT


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("10<sup>24</sup> kg", "10²⁴ kg"),
        ("10<sup>&minus;3</sup> km{{sup|2}} of CO<sub>2</sub>", "10⁻³ km² of CO₂"),
        ("2<sup>0.5</sup> in the 19<sup>th</sup> century", "2^0.5 in the 19th century"),
        ("{{val|5.97|0.01|e=24|u=kg}}", "5.97\N{MULTIPLICATION SIGN}10²⁴ kg"),
        ("6{{e|-3}}", "6\N{MULTIPLICATION SIGN}10⁻³"),
        ("5{{frac|1|2}} or {{frac|2|3|4}}", "5 1/2 or 2 3/4"),
        ("{{convert|1,200|km|mi|0|abbr=on}}", "1,200 km"),
        ("{{convert|3|to(-)|5|kg|lb}}", "3 to 5 kg"),
        ("{{convert|6|ft|2|in|m}}", "6 ft 2 in"),
        ("{{cvt|2.5|e6km2|e6sqmi}}", "2.5 million km2"),
        ("{{convert|12|m|1}}", "12 m"),
        ("{{birth year and age|1950|7}}, {{death year and age|1999|1950}}", "1950, 1999"),
        ("{{start date|2 May 1801}}", "2 May 1801"),
        (
            "{{As of|2020|3}}, {{circa|40}} had {{formatnum:1234}}",
            "As of March 2020, c. 40 had 1234",
        ),
        ("In 1905{{rp|12}}{{unheard of|7}}.", "In 1905."),
        ("<nowiki>{{snd}}</nowiki>", "{{snd}}"),
    ],
)
def test_a_figure_keeps_its_value(wikitext, text):
    assert plain_text(wikitext) == text


@given(st.integers(-99, 99))
def test_a_power_never_joins_its_base(power):
    assert [c for c in plain_text(f"10<sup>{power}</sup>") if c in "-0123456789"] == ["1", "0"]


PIECES = [
    *(
        "{{",
        "}}",
        "[[",
        "]]",
        "|",
        "=",
        "==",
        "\n",
        "{|",
        "|}",
        "<ref>",
        "</ref>",
        "<sup>",
        "</sup>",
    ),
    *("convert", "frac", "birth date", "as of", "marriage", "val", "Infobox", "to", "0", "13", "²"),
    *(
        "{{convert|",
        "{{frac|",
        "{{birth date|",
        "{{height|",
        "&#0;",
        "&#xD800;",
        "<!--",
        "* ",
        "''",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_broken_markup_gives_text_that_can_be_stored(pieces):
    text = plain_text("".join(pieces) + "}}")
    assert b"\0" not in text.encode()
