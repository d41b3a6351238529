import textwrap

import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats.documents import read_document

FACT = "The liver makes bile, which the gall bladder stores until a meal arrives."
OTHER = "The pancreas releases insulin when the sugar in the blood rises."


def read(source, name="notes.md"):
    return read_document(name, source.encode()).blocks


def texts(source, name="notes.md"):
    return [block.text for block in read(source, name)]


def test_markdown_cites_the_heading_path_and_keeps_emphasis():
    first, second = read(
        f"---\ntitle: Gut\n---\n# Gut\n## Liver\nThe **liver** makes\n[bile](bile.md) daily."
        f"\n\n## Pancreas\n{OTHER}"
    )
    assert (first.text, first.location, first.emphasised) == (
        "The liver makes bile daily.",
        "Gut > Liver",
        ("liver",),
    )
    assert second.headings == ("Gut", "Pancreas")


def test_text_without_headings_cites_a_paragraph_or_line():
    assert [block.location for block in read(f"{FACT}\n\n{OTHER}")] == ["paragraph 1", "paragraph 2"]
    assert [block.location for block in read(f"{FACT}\n\n{OTHER}", "a.txt")] == ["line 1", "line 3"]


def test_tables_give_a_block_a_row_and_code_gives_none():
    source = (
        "| Organ | Job |\n|-|-|\n| Liver | makes bile |\n\n"
        "| A | B | C |\n|-|-|-|\n| Liver | 1.5 kg | right |\n\n"
        "```\nprint(1)\n```\n\n- first item\n- second item\n"
    )
    assert texts(source) == [
        "Organ: Liver | Job: makes bile",
        "A: Liver | B: 1.5 kg | C: right",
        "first item",
        "second item",
    ]


def test_scripts_and_ligatures():
    source = "A ﬂask held 10<sup>-6</sup> m³ of H<sub>2</sub>O, 2<sup>k</sup> drops, on the 4<sup>th</sup>."
    assert texts(source) == ["A flask held 10⁻⁶ m³ of H₂O, 2^k drops, on the 4th."]


@pytest.mark.parametrize(
    "section",
    [
        "## Contents\n- Liver\n- Pancreas",
        "## Learning Objectives\n- Describe the liver\n- Explain what bile does",
        "## 3.8 Review Questions\nThe liver is the largest of all the glands in the body.",
        "## Exercises\n1. The liver is the largest gland in the body.\n### Harder\nWhy is bile green?",
        "## Questions\nA liver weighs 1.5 kg in an adult of 70 kg. What share is that?",
        "## REFERENCES\nOkoro, A. (2011). The liver and its many ducts. Harbour Press.",
        "## Index\nbile, 4\n### L\nliver, 3, 9",
        "By the end of this section, you will be able to:\n- Name the lobes",
        "Figure 2.1: The liver from below.",
        "Which organ makes bile?\n\na) Liver\n\nb) Lung\n\nAnswer: a",
        "Which organ makes bile?\nA. Liver\nB. Lung",
        "© 2020 Harbour College. All rights reserved.",
    ],
)
def test_apparatus_is_left_out(section):
    assert texts(f"# Gut\n{FACT}\n\n{section}\n\n## Pancreas\n{OTHER}") == [FACT, OTHER]


@pytest.mark.parametrize(
    "heading",
    [
        "Exercise and the heart",
        "Cell contents",
        "Refractive index",
        "Exercise",
        "Solutions",
        "References",
        "Glossary",
    ],
)
def test_teaching_under_a_lookalike_heading_is_kept(heading):
    assert texts(f"## {heading}\n{FACT}") == [FACT]


def test_teaching_that_follows_objectives_or_mentions_a_figure_is_kept():
    blocks = read(
        f"# Gut\n## Learning Objectives\n- Describe the liver\n\n{FACT}\n\nFigure 2 shows the duct."
    )
    assert [(block.text, block.location) for block in blocks] == [
        (FACT, "Gut"),
        ("Figure 2 shows the duct.", "Gut"),
    ]


def test_the_end_of_a_long_text_and_text_with_no_full_stop_are_kept():
    assert texts(f"{FACT}\n\n" * 400 + OTHER, "a.txt")[-1] == OTHER
    endless = " ".join(["bile flows on"] * 300)
    assert texts(endless, "a.txt") == texts(textwrap.fill(endless), "a.txt") == [endless]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_german_text_is_unchanged_in_any_encoding(encoding):
    text = "Die Leber bildet Galle. Sie ist die größte Drüse des Körpers und wiegt ungefähr 1,5 kg."
    assert read_document("leber.TXT", f"{text}\r\n".encode(encoding)).blocks[0].text == text


def test_plain_text_headings_and_wrapping():
    source = (
        f"Digestion\n=========\n\n1.1 The liver\n{textwrap.fill(FACT, 40)}\n\n12\n\n"
        f"1.2 The pancreas\n\n{textwrap.fill(OTHER, 40)}\n\nREFERENCES\n\nOkoro, A. (2011). Ducts."
    )
    assert [(block.text, block.location) for block in read(source, "a.txt")] == [
        (FACT, "Digestion > 1.1 The liver"),
        (OTHER, "Digestion > 1.2 The pancreas"),
    ]


def test_a_quiz_typed_in_plain_text_is_left_out():
    quiz = "Questions\n\n1. What makes bile?\n\na) Liver\nb) Lung\n\n2. Name a gland\n\n3. Bile is green."
    assert texts(f"Liver\n\n{FACT}\n\n{quiz}\n\nPancreas\n\n{OTHER}", "a.txt") == [FACT, OTHER]


def test_plain_text_with_a_paragraph_to_a_line():
    long = " ".join([FACT] * 3)
    assert texts(f"{long}\n{OTHER}\n- a duct\n- a lobe", "a.txt") == [long, OTHER, "a duct", "a lobe"]


def test_short_unpunctuated_notes_are_not_mistaken_for_headings():
    notes = ["The liver makes bile for the gut", "Insulin lowers the sugar in the blood"]
    assert texts("\n\n".join(notes), "a.txt") == notes


@pytest.mark.parametrize(
    ("broken", "joined"),
    [
        ("mito-\nchondria", "mitochondria"),
        ("net-\nwork", "network"),
        ("well-\nknown", "well-known"),
        ("store-and-\nforward", "store-and-forward"),
        ("32-\nbit", "32-bit"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("short-\nand long-term", "short- and long-term"),
        ("co-operate and co-\noperate", "co-operate and co-operate"),
        ("zymo\xad\ngen", "zymogen"),
    ],
)
def test_hyphens_at_line_ends(broken, joined):
    assert texts(f"We wrote of {broken} things here.", "a.txt") == [f"We wrote of {joined} things here."]


def test_wrapped_chinese_gains_no_spaces():
    assert texts("肝脏分泌胆汁，\n胆囊储存胆汁。") == ["肝脏分泌胆汁，胆囊储存胆汁。"]


def test_a_web_page_gives_only_its_content():
    page = f"""<html><head><title>Site</title><style>p {{}}</style></head><body>
    <nav>Home page</nav><div class="sidebar">Other lessons</div><ul><li><a href="/a">Next lesson</a></ul>
    <h1>Gut<a class="headerlink" href="#g">#</a></h1><p>{FACT}<sup><a href="#n">[1]</a></sup>
    <figure><img src="a.png"><figcaption>A liver</figcaption></figure><p hidden>Secret</p>
    <script>var a = 1;</script><dl><dt>bile</dt><dd>a green fluid</dd></dl>
    <div>Loose text<br><br>More &amp; more</div><footer>Harbour College</footer></body></html>"""
    blocks = read(page, "a.html")
    assert [block.text for block in blocks] == [FACT, "bile: a green fluid", "Loose text", "More & more"]
    assert {block.location for block in blocks} == {"Gut"}


def test_deep_nesting_is_refused_rather_than_cut_short():
    with pytest.raises(InputError, match="nested too deeply"):
        read(f"<p>{FACT}</p>" + "<div>" * 5000 + OTHER, "a.html")
