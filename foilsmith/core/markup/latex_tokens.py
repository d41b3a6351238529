"""Keeps a formula's letters and signs from the libraries that convert its structure, and checks the result.

They drop or garble some characters. So each token is replaced by a placeholder, and a conversion that does
not give every placeholder back is refused.
"""

import re
import unicodedata

from foilsmith.core.markup.formulas import mathml_of

_FIRST = 0xF0000  # a private plane of Unicode
_PLACEHOLDER = re.compile("[\U000f0000-\U000ffffd]")
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|cot|sec|csc|log|ln|exp|lim|min|max|det|gcd")
_NAMES = """
    α alpha β beta γ gamma δ delta ε varepsilon θ theta λ lambda μ mu π pi ρ rho σ sigma τ tau φ varphi
    ω omega Δ Delta ∆ Delta Σ Sigma Ω Omega × times ⋅ cdot · cdot ∙ cdot ÷ div ± pm ≤ le ≥ ge ≠ ne ≈ approx
    → to ∞ infty ∑ sum ∏ prod ∫ int ∂ partial ∈ in ~ sim \\ backslash ^ wedge
"""
_SIGNS = str.maketrans(
    {sign: rf"\{name} " for sign, name in re.findall(r"(\S) (\w+)", _NAMES)}
    | {sign: rf"\{sign}" for sign in "{}%#$&_"}
    | {"−": "-", "∗": "*", "′": "'", "\xa0": r"\ "}
    | dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", "")
)
_ANGLES = str.maketrans("\u2329\u232a\u3008\u3009", "⟨⟩⟨⟩")
_FONTS = {"normal": "mathrm", "bold": "mathbf", "double-struck": "mathbb", "script": "mathcal"}
_MATH_ITALIC = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71bℎⅆⅇⅈ]")
_TYPED_ROOT = re.compile(r"√([\d.]+|[a-zA-Z]|)")
_TALL = re.compile(r"\\(?:frac|begin|sum|int|prod|binom)|\\(?:left|right)\.")


class Tokens:
    def __init__(self) -> None:
        self._latex: list[str] = []

    def verbatim(self, latex: str) -> str:
        """The placeholder for a piece of LaTeX."""
        self._latex.append(latex)
        return chr(_FIRST + min(len(self._latex) - 1, 0xFFFD))

    def symbols(self, text: str, name: bool = False, variant: str | None = None) -> str:
        """Letters are variables, unless they are one `name`, as of a unit. `variant` is MathML's."""
        text = _MATH_ITALIC.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
        if re.search(r"[^\W\d]{2} +[^\W\d]{2}", text):
            return self.words(text)
        if _FUNCTION.fullmatch(text.strip()):
            return self.verbatim(rf"\{text.strip()} ")
        font = _FONTS.get(variant or ("normal" if name and len(text) > 1 else ""))
        latex = _TYPED_ROOT.sub(r"\\sqrt{\1}", text.translate(_SIGNS))
        return self.verbatim(rf"\{font}{{{latex}}}" if font and text.isascii() and text.isalpha() else latex)

    def fence(self, side: str, sign: str) -> str:
        """A bracket that grows with its content, on the side "left" or "right"."""
        sign = sign.translate(_ANGLES)
        return self.verbatim(rf"\{side}{sign.translate(_SIGNS) or '.'}")

    def words(self, text: str) -> str:
        text = re.sub(r"[{}%#$&_]", r"\\\g<0>", re.sub(r"\s+", " ", text))
        return self.verbatim(rf"\text{{{text}}}" if text else "")

    def restore(self, converted: str) -> str | None:
        """None if a token was lost, or if the result is not sound LaTeX."""
        if {ord(found) - _FIRST for found in _PLACEHOLDER.findall(converted)} != set(range(len(self._latex))):
            return None
        converted = re.sub(r"(\\[a-zA-Z]++)|\s+", lambda match: f"{match[1]} " if match[1] else "", converted)
        latex = _PLACEHOLDER.sub(lambda found: self._latex[ord(found[0]) - _FIRST], converted)
        latex = re.sub(r"(\\[a-zA-Z]++) ++(?![^\W_])", r"\1", latex.replace(r"\sqrt []", r"\sqrt"))
        latex = latex.replace("^{'}", "'").replace("^{''}", "''")
        if not _TALL.search(latex):
            latex = re.sub(r"\\(?:left|right)(?![a-zA-Z])", "", latex)
        latex = re.sub(r"(?:\\[ ,]|\s)+$", "", latex).strip()
        return latex if latex and mathml_of(latex) else None
