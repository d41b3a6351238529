"""Fonts that draw other signs in the place of letters, so that 5 μm never becomes 5 mm."""

from string import ascii_letters

_PRIVATE = 0xF000  # Office also saves such a font's characters in the private use area, from here on
_SIGNS = {
    "symbol": (
        ascii_letters + "\"$'*-@\\^~¢£¥«¬\xad®¯²³´µ¶·¸¹º»¼ÄÅÆÇÈÉÊËÌÍÎÏÐÑÕÖ×ØÙÚÛÜÞåò",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
        "∀∃∋∗−≅∴⊥∼′≤∞↔←↑→↓″≥×∝∂•÷≠≡≈…⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇∏√⋅¬∧∨⇔⇐⇒∑∫",
    ),
    "wingdings": ("ßàáâçèïðóûü", "←→↑↓⇐⇒⇐⇒⇔✗✓"),  # Word makes such an arrow of a typed "-->"
}
_UNCHANGED = {"symbol": " !#%&()+,./0123456789:;<=>?[]_{|}°±", "wingdings": " "}
_TABLES = {
    font: {
        ord(saved) + offset: shown
        for saved, shown in zip(keys + _UNCHANGED[font], signs + _UNCHANGED[font], strict=True)
        for offset in (0, _PRIVATE)
    }
    for font, (keys, signs) in _SIGNS.items()
}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _TABLES


def in_font(text: str, font: str, private_only: bool = False) -> str:
    """The text as that font shows it."""
    if (table := _TABLES.get(font.lower())) is None:
        return text
    return "".join(sign if private_only and ord(sign) < _PRIVATE else sign.translate(table) for sign in text)
