import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from foilsmith.core import markup
from foilsmith.core.markup import Code, CodeBlock, Formula, Styled, Table

LITERAL = [
    "<b>bold</b> and <u>x</u> &amp;",
    "2*3*4 and 2 * 3 * 4 and 2**3**2 and (a+b)*c*(d)",
    "$5 and $6, $5-$6, US$5 and US$6",
    "5$ or 6$",
    "a_b_c, __init__, ____ and ____",
    "echo $HOME/$USER:$PATH ${a}${b} $A$1:$B$2",
    "f(*args, **kwargs), *.py and *.txt, int *a, *b; COUNT(*) or COUNT(*) /* c */",
    r"C:\new\table \n \\server\share",
    "a | b\nc | d",
    "# one\n- two\n1. three\n[a](b) x[i][j] [image: a]",
]
MARKED = {
    "Find $x^2$.": ("Find ", Formula("x^2"), "."),
    r"\(a\) \[b\] $$2*3*4$$": (Formula("a", r"\("), " ", Formula("b", r"\["), " ", Formula("2*3*4", "$$")),
    "H$_2$O costs $5": ("H", Formula("_2"), "O costs $5"),
    "$5 buys $n$": ("$5 buys ", Formula("n")),
    "`a*b*c` `` `x` ``": (Code("a*b*c"), " ", Code("`x`")),
    "Run:\n\n```python\nif a:\n    b = '$x$'\n```\nWhy?": (
        "Run:\n\n",
        CodeBlock("if a:\n    b = '$x$'", "python"),
        "\nWhy?",
    ),
    "| a | $|x|$ |\n| --- | --- |\n| `b|c` |  |": (
        Table(((("a",), (Formula("|x|"),)), ((Code("b|c"),), ()))),
    ),
    "| --- | --- |\n| $5 | $6 |": (Table(((("$5",), ("$6",)),), headed=False),),
    "Which is **not** *E. coli*?": (
        "Which is ",
        Styled("bold", ("not",)),
        " ",
        Styled("italic", ("E. coli",)),
        "?",
    ),
    "哪个**不是**酸": ("哪个", Styled("bold", ("不是",)), "酸"),
    "c[a]{.underline}t un[happy]{.bold}": (
        "c",
        Styled("underline", ("a",)),
        "t un",
        Styled("bold", ("happy",)),
    ),
    "`a` [image: cell.png]": (Code("a"), " [image: cell.png]"),
    r"\$x\$ \`a\`": ("$x$ `a`",),
}


def img(name):
    return f'<img src="{name}"/>'


@pytest.mark.parametrize("text", LITERAL)
def test_ordinary_text_means_what_it_says(text):
    assert markup.parse(text) == (text,)
    assert markup.escape(text) == markup.to_plain(text) == text
    assert not markup.looks_marked(text)


@pytest.mark.parametrize(("text", "nodes"), MARKED.items())
def test_markup_is_parsed_and_written(text, nodes):
    assert markup.parse(text) == nodes
    assert markup.write(nodes) == text


@pytest.mark.parametrize("text", [*LITERAL, *MARKED, "```\na\n```\n\n```\nb\n```", "$$\na\n$$", "a  b\n c"])
def test_text_comes_back_from_html(text):
    html = markup.to_html(text, formula=markup.mathjax, image=img, styled=True)
    etree.fromstring(f"<div>{html}</div>")
    losses = []
    assert markup.from_html(html, losses, keep_image=lambda address, description: address) == text
    assert not losses


SIGNS = st.lists(
    st.sampled_from([*"$`*|\\[]()!\n a<&", "```", "**", "{.bold}", "| --- |", r"\(", r"\)", "$$"]),
    max_size=14,
).map("".join)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(SIGNS)
def test_any_text_can_be_kept_literal_and_is_rendered_as_well_formed_html(text):
    assert markup.parse(markup.escape(text)) == ((text,) if text else ())
    etree.fromstring(f"<div>{markup.to_html(text)}</div>")


def test_nothing_in_the_text_becomes_active_content():
    text = (
        r'<script>a</script> $\text{<img src=x>}$ $\href{javascript:a}{b}$ ![x"](javascript:a) $\color{red}x$'
    )
    page = etree.fromstring(f"<div>{markup.to_html(text)}</div>")
    assert {element.tag for element in page.iter()} == {"div", "math", "mtext", "code", "mrow", "mi"}
    assert {name for element in page.iter() for name in element.attrib} == {"class"}


def test_unmarked_text_is_not_interpreted():
    assert markup.to_html("`a` $x$ <b>", marked=False) == "`a` $x$ &lt;b&gt;"


def test_chemistry_is_shown():
    assert markup.to_plain(r"$\ce{2H2 + O2 -> 2H2O}$, $\ce{SO4^2-}$") == "2H₂+O₂→2H₂O, SO₄²⁻"


def test_functions_are_well_formed_xml():
    assert etree.fromstring(markup.to_html(r"$\sin x$")).tag == "math"


def test_plain_form():
    text = r"**Is** $\frac{1}{x+1} = \sqrt{2}$ or $10^{-3}$ `a_b`, $50%$?"
    assert markup.to_plain(text) == "Is 1/(x+1) =√2 or 10⁻³ a_b, 50%?"


@pytest.mark.parametrize(
    ("html", "text", "lost"),
    [
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", r"$\frac{1}{2}$", []),
        ("<math><mfrac><mn>1</mn></mfrac></math>", "[formula]", ["formula"]),
        ('<img class="equation_image" data-equation-content="x^2">', "$x^2$", []),
        ("10<sup>2</sup> e<sup>kt</sup>", "10² e^(kt)", []),
        ("They <u>park </u>here", "They [park]{.underline} here", []),
        ('<b>a</b><span style="font-weight:700"> b</span>', "**a b**", []),
        ('Who?<span style="display:none">Me</span>', "Who?", []),
        ('A <span style="border-bottom:1px solid">&nbsp;</span> b', "A ____ b", []),
        (
            '<table><tr><td style="background:#000">&nbsp;</td><td></td></tr></table>',
            "[drawing]",
            ["drawing"],
        ),
        ('<ol style="list-style-type: upper-roman"><li>a</li><li>b</li></ol>', "I. a\nII. b", []),
        ("<table><tr><th>a<br></th><th>b<br>c</th></tr></table>", "| a | b c |\n| --- | --- |", []),
        (
            '<span lang="en" class="multilang">dog</span><span lang="de" class="multilang">Hund</span>',
            "dog",
            ["translation"],
        ),
        (
            '<img src="a/b.png"><audio src="c.mp3"></audio>',
            "[image: b.png][audio: c.mp3]",
            ["image", "audio"],
        ),
    ],
)
def test_html_is_read_as_a_browser_shows_it(html, text, lost):
    losses = []
    assert markup.from_html(html, losses) == text
    assert losses == lost
