import pytest

from foilsmith.formats.documents import read_document

FACT = "A delta forms where a river slows down."


def marked(source, name="a.md"):
    return [block.marked for block in read_document(name, source.encode()).content]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.txt"])
@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Rivers\nabout: >\n  How rivers shape the land.\n---\n",
        '\r\n---\r\n# a note\r\n\r\n"page title": Rivers\r\n...\r\n',
        '+++\ntitle = "Rivers"\n+++\n',
        '{\n  "title": "Rivers"\n}\n',
        "---\n---\n",
    ],
)
def test_front_matter_is_left_out(front, name):
    assert marked(front + FACT, name) == [FACT]


def test_text_between_two_rules_is_no_front_matter():
    assert marked(f"---\n\n{FACT}\n\n---\n") == [FACT]


@pytest.mark.parametrize(
    "source",
    [
        "{% include banner.html %}\n\nFACT\n\n{{ content }}",
        "FACT\n\n{% comment %}\nAsk about floods next year.\n{% endcomment %}",
        '{{< hint kind="info" >}}\nFACT\n{{< /hint >}}',
        '!!! note "Rivers"\n\n    FACT',
        ":::tip Rivers\nFACT\n:::",
        "```{note}\nFACT\n```",
        "> [!NOTE]\n> FACT",
        "import Tabs from '@theme/Tabs';\n\n[TOC]\n\n\\index{delta}\n\nFACT\n{: .lead}",
        "A [delta]({{ site.url }}/delta.html) forms where a river slows down.",
    ],
)
def test_templates_are_left_out(source):
    assert marked(source.replace("FACT", FACT)) == [FACT]


def test_a_value_in_a_sentence_is_marked_and_reported():
    document = read_document("a.md", b"The delta of the {{ page.river }} is wide.")
    assert document.blocks[0].text == "The delta of the [template] is wide."
    assert document.warnings == ("1 template not read, and marked [template] (paragraph 1).",)


def test_templates_in_code_and_braces_in_formulas_are_kept():
    parts = ["Write `{{ name }}` and $\\frac{{a}}{b}$.", "```jinja\n{% if a %}\n::: b\n```"]
    assert marked("\n\n".join(parts)) == parts


def test_code_in_tabs_and_in_highlight_tags_is_code():
    source = f'{FACT}\n\n=== "C"\n\n    ```c\n    a < b;\n    ```\n\n'
    source += "{% highlight c %}\na < b;\n{% endhighlight %}"
    assert marked(source) == [FACT, "```c\na < b;\n```", "```c\na < b;\n```"]
