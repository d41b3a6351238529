"""The images of one question. One that cannot be kept leaves a mark, and is reported."""

import base64
import binascii
import hashlib
import io
import re
import warnings
from urllib.parse import unquote

from foilsmith.core.questions import Image
from foilsmith.formats import limits
from foilsmith.formats.questions.collector import Losses

# SVG is left out because it can hold scripts.
_SUFFIXES = {
    "image/png": (".png",),
    "image/jpeg": (".jpg", ".jpeg"),
    "image/gif": (".gif",),
    "image/webp": (".webp",),
}
_UNSAFE_IN_NAME = re.compile(r"[^\w .()+,-]|\.(?=\.)")
_MAX_NAME = 100


class Pictures:
    def __init__(self, losses: Losses) -> None:
        self.losses = losses
        self.kept: dict[str, Image] = {}
        self._lost: set[str] = set()
        self._bytes = 0

    def add(self, source: str, content: bytes | None, alt: str = "") -> str:
        """The name for the image's mark in the text. `content` is None if the file lacks it."""
        name = unquote(source.partition("?")[0]).replace("\\", "/").rpartition("/")[2]
        if content is None:
            is_link = source.startswith(("http://", "https://"))
            why = "a link, which is never fetched" if is_link else "the file does not hold it"
            return self._lose(f"{alt} {source}" if is_link else alt or name, why)
        try:
            image = self.checked(content, alt)
        except UnusableImage as reason:
            # The digest keeps apart two questions that differ only in this image.
            return self._lose(f"{alt or name} #{hashlib.sha256(content).hexdigest()[:6]}", str(reason))
        name = file_name(name, image)
        base, _, suffix = name.rpartition(".")
        number = 1
        while name in self._lost or self.kept.setdefault(name, image) != image:
            number += 1
            name = f"{base}-{number}.{suffix}"
        return name

    def mark(self, source: str, content: bytes | None, alt: str = "") -> str:
        return f"[image: {self.add(source, content, alt)}]"

    def checked(self, content: bytes, alt: str) -> Image:
        """The image, with the type that its bytes show, whatever its name says."""
        import PIL.Image  # slow to load, and most files have no images

        if len(content) > limits.MAX_IMAGE_BYTES:
            raise UnusableImage(f"larger than {limits.MAX_IMAGE_BYTES // limits.MEGABYTE} MB")
        if self._bytes + len(content) > limits.MAX_QUESTION_IMAGE_BYTES:
            raise UnusableImage(f"past {limits.MAX_QUESTION_IMAGE_BYTES // limits.MEGABYTE} MB a question")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about size and metadata; no pixel is decoded
                picture = PIL.Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP"))
            too_large = picture.width * picture.height > limits.MAX_IMAGE_PIXELS
        except PIL.Image.DecompressionBombError:
            too_large = True
        except (OSError, ValueError) as error:
            raise UnusableImage("not PNG, JPEG, GIF or WebP") from error
        if too_large:
            raise UnusableImage(f"more than {limits.MAX_IMAGE_PIXELS:,} pixels")
        self._bytes += len(content)
        media_type = f"image/{picture.format}".lower().replace("mpo", "jpeg")  # a camera's JPEG
        data = base64.b64encode(content).decode()
        return Image.model_validate({"media_type": media_type, "data": data, "alt": " ".join(alt.split())})

    def _lose(self, description: str, why: str) -> str:
        self.losses.append(f"image ({why})")
        description = " ".join(description.replace("[", "(").replace("]", ")").split())[:400] or "unnamed"
        if description in self.kept:
            description += " (missing)"
        self._lost.add(description)
        return description


class UnusableImage(Exception):
    """Says why."""


def file_name(name: str, image: Image) -> str:
    """A name that is safe in a zip or an LMS. Servers choose a file's type by its suffix."""
    name = _UNSAFE_IN_NAME.sub("_", " ".join(name.split())[-_MAX_NAME:]).strip(" .") or "image"
    suffixes = _SUFFIXES[image.media_type]
    return name if name.lower().endswith(suffixes) else name + suffixes[0]


def from_base64(text: str) -> bytes | None:
    try:
        return base64.b64decode(text) or None
    except (binascii.Error, ValueError):
        return None
