"""What the two QTI writers share."""

import hashlib
import zipfile
from collections import Counter
from typing import IO
from urllib.parse import quote

from foilsmith.core.questions import Image, Question
from foilsmith.core.repeats import fingerprint

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


class Identifiers:
    """Valid, unique identifiers that follow from content.

    An LMS replaces what it holds under the same identifier, so a top-up must never reuse one.
    """

    def __init__(self, title: str) -> None:
        self._seen: Counter[str] = Counter()
        self._whole = hashlib.sha256(title.encode())

    def for_question(self, question: Question) -> str:
        identifier = "q" + fingerprint(question)[:24]
        self._whole.update(identifier.encode())
        self._seen[identifier] += 1
        return identifier if self._seen[identifier] == 1 else f"{identifier}_{self._seen[identifier]}"

    def for_package(self) -> str:
        return "p" + self._whole.hexdigest()[:24]


class ImageFiles:
    """The images of a package. Each is stored once, in a folder named after its content."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.addresses: dict[str, None] = {}

    def add(self, name: str, image: Image) -> str:
        path = f"images/{hashlib.sha256(image.data.encode()).hexdigest()[:12]}/{name}"
        if (address := quote(path)) not in self.addresses:
            self.addresses[address] = None
            with open_member(self._archive, path) as member:
                member.write(image.content)
        return address


def open_member(archive: zipfile.ZipFile, path: str) -> IO[bytes]:
    """A member with no time stamp, so that the same questions give the same bytes."""
    member = zipfile.ZipInfo(path)
    member.compress_type = zipfile.ZIP_DEFLATED
    member.external_attr = 0o644 << 16
    return archive.open(member, "w")


def add_xml(archive: zipfile.ZipFile, path: str, xml: str) -> None:
    with open_member(archive, path) as member:
        member.write((DECLARATION + xml).encode())
