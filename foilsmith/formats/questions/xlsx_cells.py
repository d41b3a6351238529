"""An Excel cell as the teacher sees it."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from typing import Any

from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.escape import unescape

from foilsmith.core import markup
from foilsmith.core.markup.nodes import Nodes, joined
from foilsmith.core.markup.symbol_fonts import in_font
from foilsmith.formats.questions.collector import Malformed

_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
# Quoted text, an escaped character, a currency, and what shows nothing: a colour, padding.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(
    r"(?=\.?[#0?])(?P<whole>[#0?,]*)(?:\.(?P<decimals>0*)(?P<optional>[#?]*))?(?P<scale>,*)(?:E[+-](?P<power>0+))?",
    re.IGNORECASE,
)
_STYLES = {"b": "bold", "i": "italic", "u": "underline", "strike": "strike"}


def content(cell: Any) -> str | Nodes:
    """Its text, or its parts if some of it has emphasis."""
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise Malformed(f"cell {cell.coordinate} holds the error {value}")
    if isinstance(value, str):
        return _unescaped(value)
    if isinstance(value, CellRichText):
        return _rich(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime) and {"y", "d"} <= set(cell.number_format.lower()):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.time):
        return f"{value.hour}:{value:%M:%S}" if "s" in cell.number_format else f"{value.hour}:{value:%M}"
    raise Malformed(
        f"Excel turned cell {cell.coordinate} into a date or time; format it as text and retype it"
    )


def _unescaped(text: str) -> str:
    return str(unescape(text)) if "_x" in text else text


def _rich(runs: Any) -> str | Nodes:
    """A style that the whole cell has sets nothing apart, and is dropped."""
    fonts = [getattr(run, "font", None) for run in runs]
    styles = [[name for flag, name in _STYLES.items() if getattr(font, flag, None)] for font in fonts]
    worded = [own for own, run in zip(styles, runs, strict=True) if str(run).strip()]
    nodes: list[markup.Node] = []
    for run, font, own in zip(runs, fonts, styles, strict=True):
        text = in_font(_unescaped(str(run)), getattr(font, "rFont", None) or "")
        if (shift := getattr(font, "vertAlign", None)) in ("superscript", "subscript"):
            text = markup.script(text, raised=shift == "superscript")
        node: markup.Node = (words := text.strip())
        for style in own:
            if words and not all(style in others for others in worded):
                node = markup.Styled(style, (node,))
        before, _, after = text.partition(words) if words else (text, "", "")
        nodes += [before, node, after]
    parts = joined(nodes)
    return "".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else parts


def _number(value: float, number_format: str) -> str:
    """Formats have a section for positive numbers, and may have others for negative ones and zero."""
    sections = _SECTION.findall(number_format[:255])[::2] if ";" in number_format else [number_format[:255]]
    index = 1 if value < 0 else 2 if value == 0 else 0
    own = index < len(sections) and re.search("[0#]", sections[index])
    section = sections[index if own else 0]
    sign = "-" * (value < 0 and not (own and re.search(r"[-(−]", _LITERAL.sub(r"\1\2", section))))
    codes = _LITERAL.sub(lambda literal: "\0" * len(literal[0]), section)
    if re.search(r"[?#]/", codes):
        return "-" * (value < 0) + _fraction(abs(value), codes)
    if not (places := list(_DIGITS.finditer(codes))):
        return f"{value:.15G}"
    size = Decimal(f"{abs(value):.15g}") * 100 ** codes.count("%")
    if len(places) > 1:  # digits in groups, as in 0000 0000
        digits = list(f"{size.to_integral_value(ROUND_HALF_UP):f}".zfill(codes.count("0")))
        for place in reversed(places):
            taken = len(digits) if place is places[0] else len(place[0])
            section = section[: place.start()] + "".join(digits[-taken:]) + section[place.end() :]
            del digits[-taken:]
    else:
        section = section[: places[0].start()] + _digits(size, places[0]) + section[places[0].end() :]
    return sign + _LITERAL.sub(r"\1\2\3", section)


def _digits(size: Decimal, form: re.Match[str]) -> str:
    whole, fixed = form["whole"].rstrip(","), len(form["decimals"] or "")
    size /= 1000 ** (len(form["whole"]) - len(whole) + len(form["scale"]))
    places = fixed + len(form["optional"] or "")
    with localcontext(rounding=ROUND_HALF_UP):  # Excel's way; Python rounds 2.5 to 2
        if form["power"]:
            number, _, power = f"{size:.{places}E}".partition("E")
            return f"{number}E{int(power) if size else 0:+0{len(form['power']) + 1}}"
        before, _, after = f"{size:{',' * (',' in whole)}.{places}f}".partition(".")
    after = after.rstrip("0").ljust(fixed, "0")
    return before.zfill(whole.count("0")) + ("." + after if after else "")


def _fraction(size: float, codes: str) -> str:
    over = codes.rpartition("/")[2].strip("\0 ")
    whole, part = divmod(Fraction(size), 1) if re.search(r"[#0?][ \0]+[#0?]", codes) else (0, Fraction(size))
    if over.isdigit() and int(over):
        top, bottom = round(part * int(over)), int(over)
    else:
        top, bottom = part.limit_denominator(10 ** min(max(len(over), 1), 4) - 1).as_integer_ratio()
    if top % bottom == 0:
        return str(whole + top // bottom)
    return f"{whole} {top}/{bottom}".removeprefix("0 ")
