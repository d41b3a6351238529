"""Which language a text is in, and whether questions can be written in it."""

from collections.abc import Sequence

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError

SUPPORTED = ("en",)
_SAMPLE_CHARACTERS = 6000
_GRAMMAR = (
    "In a language that inflects by suffixes it can make grammar exercises: "
    "run `train morphology CORPUS --name NAME`, then `generate --model NAME`."
)


def detect_language(text: str) -> str:
    import py3langid  # its model takes a moment to unpack

    return str(py3langid.classify(text)[0])


def resolve_language(documents: Sequence[Document], requested: str | None) -> str:
    """Refuses text in another language even when English is asked for: the result would be nonsense."""
    if requested and requested.lower().replace("_", "-").partition("-")[0] not in SUPPORTED:
        raise InputError(
            f"The language '{requested}' is not supported. Foilsmith writes English (en) only. {_GRAMMAR}"
        )
    for document in documents:
        step = max(1, sum(len(block.text) for block in document.blocks) // _SAMPLE_CHARACTERS)
        sample = " ".join(block.text for block in document.blocks[::step])[: 2 * _SAMPLE_CHARACTERS]
        if sample and (found := detect_language(sample)) not in SUPPORTED:
            raise InputError(
                f"{document.name} is in a language that is not supported (it reads as '{found}'). "
                f"Foilsmith writes questions from English text only. {_GRAMMAR}"
            )
    return SUPPORTED[0]
