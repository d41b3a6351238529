"""Takes out what a site generator would act on: front matter, and the tags of Liquid, Jinja and Hugo."""

import re

from foilsmith.formats.documents.parts import lost_run

_SETTING = r"""[ \t]*["']?[\w.-][\w .-]*["']?[ \t]*[:=](?:\s|["'\[\w])"""
_FRONT_MATTER = re.compile(
    rf"\A\s*+(?:(---|\+\+\+)[ \t]*\r?\n(?=(?:(?:#[^\n]*|[ \t\r]*)\n)*+(?:{_SETTING}|\[\w|\1))"
    r'.{0,20000}?^(?:\1|\.\.\.)|\{\s*"\w+":.{0,20000}?^\})[ \t]*\r?$',
    re.DOTALL | re.MULTILINE,
)
_INSIDE = r"(?:(?!\{[{%]).){0,1000}?"
_HIDDEN = r"comment|capture"
_TEMPLATE = re.compile(
    # Code and formulas show such tags, and are matched only to be kept.
    r"(?P<kept>^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)[^\n`]*\n.*?(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`++)[^\n]{1,1000}?(?P=ticks)|<(?P<tag>pre|code|script|style)\b.*?(?:</(?P=tag)>|\Z)"
    r"|\$\$[^$]++\$\$|\$[^\s$][^$\n]*+(?<=\S)\$|\\\w+(?:\{[^{}\n]*\})?\{\{"
    r"|(?<=\n\n) {4}[^\n]*+(?:\n {4}[^\n]*+)*+)"
    rf"|\{{%-?\s*(?P<hidden>{_HIDDEN})\b.*?(?:\{{%-?\s*end(?P=hidden)\s*-?%\}}|\Z)"
    r"|\{(?:%-?|\{[<%])\s*highlight\s+(?P<language>\w+)[^{}]*\}\}?[ \t\r]*\n?"
    r"(?P<code>.*?)(?:\{(?:%-?|\{[<%])\s*(?:end|/)highlight[^{}]*\}\}?|\Z)"
    r"|\{%-?\s*raw\s*-?%\}(?P<raw>.*?)(?:\{%-?\s*endraw\s*-?%\}|\Z)"
    rf"|\{{%{_INSIDE}%\}}|\{{\{{[<%]{_INSIDE}[>%]\}}\}}|\{{#\s{_INSIDE}#\}}"
    rf"|(?P<value>\{{\{{-?\s*[A-Za-z_.#\"']{_INSIDE}\}}\}})",
    re.DOTALL | re.MULTILINE,
)
_RAW_TAG = re.compile(r"[ \t]*\{%-?\s*(?:end)?raw\s*-?%\}\n?")


def without_front_matter(source: str) -> str:
    """Its lines stay, empty, so that the others keep their numbers."""
    return _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), source, count=1)


def without_templates(source: str) -> str:
    source = without_front_matter(source)
    return _TEMPLATE.sub(_replacement, source) if re.search(r"\{[{%#]", source) else source


def _replacement(found: re.Match[str]) -> str:
    if found["kept"]:
        return _RAW_TAG.sub("", found[0])
    if found["language"]:
        code = found["code"].replace("&", "&amp;").replace("<", "&lt;")
        return f'\n<pre class="language-{found["language"]}">{code}</pre>\n'
    if found["value"]:
        before, after = (
            found.string[found.start() - 1 : found.start()],
            found.string[found.end() : found.end() + 1],
        )
        is_alone = before in "\n" and after in "\r\n"
        # In a sentence it stands for words; in an address, for none.
        return "" if is_alone or after == "/" else lost_run("template").text
    return found["raw"] or ""
