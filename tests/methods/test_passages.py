import pytest

from foilsmith.formats.documents import read_document
from foilsmith.methods.text.passages import find_quotation

FORMULA = r"$$F = \frac{G m_1 m_2}{r^2} \cdot 1$$"
TEXT = f"""# Gravity

Two bodies attract. The **force** weakens with distance (“as its square”). It never reaches zero.

{FORMULA}

引力随距离减弱。两个物体总是相互吸引的。它永远不为零。
"""


@pytest.mark.parametrize(
    ("quoted", "found"),
    [
        (
            'the force  weakens with distance ("as its square")',
            "The **force** weakens with distance (“as its square”).",
        ),
        ("Two bodies attract", "Two bodies attract."),
        ("两个物体总是相互吸引的", "两个物体总是相互吸引的。"),
        (r"F = \frac{G m_1 m_2}{r^2}", FORMULA),
        ("The force grows with distance", None),
        ("force", None),
    ],
)
def test_evidence_is_the_sources_own_span_and_cuts_no_formula(quoted, found):
    result = find_quotation(quoted, [read_document("gravity.md", TEXT.encode())])
    assert (result and result[0].text) == found
