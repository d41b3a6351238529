"""XML from strangers, read one question at a time. It reaches no other file and no network."""

import io
import re
from collections.abc import Container, Iterator
from html.entities import html5
from typing import IO, Any, TypeAlias

from lxml import etree

from foilsmith.core.errors import InputError
from foilsmith.formats import limits

Element: TypeAlias = etree._Element

_HTML_ENTITY = rb"&(?!(?:lt|gt|amp|quot|apos);)(\w{2,32};)"
_CDATA_OR_ENTITY = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|" + _HTML_ENTITY, re.DOTALL)


class BadXml(InputError):
    """XML that is not well-formed. In a zip, it spoils one file and not the rest."""


def stream(data: bytes) -> IO[bytes]:
    """Empty lines above the declaration are common in pasted files, and XML forbids them."""
    return io.BytesIO(data.lstrip())


def with_known_entities(data: bytes) -> bytes:
    """People who write XML by hand use HTML's entities, such as `&rarr;`, which XML does not know."""

    def numeric(match: re.Match[bytes]) -> bytes:
        characters = html5.get((match[1] or b"").decode(), "")
        return b"".join(b"&#%d;" % ord(character) for character in characters) or match[0]

    return _CDATA_OR_ENTITY.sub(numeric, data) if re.search(_HTML_ENTITY, data) else data


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def root_name(name: str, source: IO[bytes]) -> str:
    return local_name(next(_events(name, source))[1])


def elements(name: str, source: IO[bytes], wanted: Container[str]) -> Iterator[Element]:
    """Each outermost element with a wanted name, without namespaces. It is discarded after use."""
    depth = size = 0
    wanted_depth = None
    for event, element in _events(name, source):
        if event == "start":
            depth += 1
            size += 1
            if depth > limits.MAX_NESTING:
                raise _too_deep(name)
            tag = element.tag
            if tag[0] == "{":
                element.tag = tag = tag.rpartition("}")[2]
            if wanted_depth is None:
                size = 0
                wanted_depth = depth if tag in wanted else None
            elif size > limits.MAX_QUESTION_ELEMENTS:
                raise InputError(
                    f"{name} has a question past the limit of {limits.MAX_QUESTION_ELEMENTS:,} XML elements."
                )
            continue
        if depth == wanted_depth:
            wanted_depth = None
            yield element
        if wanted_depth is None:
            element.clear()
            while depth > 1 and element.getprevious() is not None:
                del element.getparent()[0]
        depth -= 1


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} nests elements deeper than the limit of {limits.MAX_NESTING}.")


def _events(name: str, source: IO[bytes]) -> Iterator[tuple[str, Any]]:
    events = etree.iterparse(
        source,
        events=("start", "end"),
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,  # Moodle embeds whole videos as text
    )
    try:
        first = next(events)
        declarations = first[1].getroottree().docinfo.internalDTD
        if declarations is not None and declarations.entities():
            raise InputError(
                f"{name} declares XML entities, which are not allowed. Export it again without them."
            )
        yield first
        yield from events
    except etree.XMLSyntaxError as error:
        if error.msg.startswith("Excessive depth"):  # the parser reads ahead, and can meet it first
            raise _too_deep(name) from error
        cause = error.msg
        for fault in events.error_log.filter_from_errors():  # the exception can name a later symptom
            if unknown := re.fullmatch(r"Entity '(.+)' not defined", fault.message.strip()):
                cause = f"&{unknown[1]}; on line {fault.line} is no XML entity. Type the character itself."
                break
        raise BadXml(f"{name} is not well-formed XML: {cause}") from error
