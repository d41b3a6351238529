"""Elongation, mask filling and stem writing. Whatever needs real probabilities, or checks, stays local."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from foilsmith.core.protocols import MASK, Continuer, Filler, Likelihood, Prompt, Writer
from foilsmith.core.questions import BLANK
from foilsmith.models.chat.conversation import Chat, Reply
from foilsmith.models.chat.replies import bare, items

_FILLS = 10
_TOKENS_A_FILL = 6
# How the probes of methods/categories.py end. They compare whole distributions of guesses.
_CATEGORY_PROBES = (f"is known for {MASK} history.", f"and similar {MASK} are studied here.")

# One worked example each, without which a small model repeats the text.
_ELONGATE = "Write the next sentence of this textbook.\n\n{}"
_ELONGATING = (_ELONGATE.format("Copper conducts heat well."), "This is why it is used for the base of pans.")
_FILL = (
    f"List {_FILLS} single words that could stand in the blank: the likeliest, then its opposite, "
    "then others, true or not.\n\n{}"
)
_FILLING = (
    _FILL.format(f"A metal bar {BLANK} when it is heated."),
    "expands, contracts, softens, hardens, melts, glows, bends, shrinks, rusts, cracks",
)


@dataclass(frozen=True)
class ChatContinuer:
    chat: Chat
    local: Continuer

    def extend(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        def read(place: int, reply: Reply) -> str | None:
            words = bare(reply.text).removeprefix(texts[place].strip()).replace(MASK, "").split()
            return " " + " ".join(words[:max_tokens]) if words else None

        asked = [(*_ELONGATING, _ELONGATE.format(text)) for text in texts]
        return [each or "" for each in self.chat.ask(asked, 2 * max_tokens, read)]

    def score(self, texts: Sequence[str]) -> list[Likelihood]:
        return self.local.score(texts)


@dataclass(frozen=True)
class ChatFiller:
    chat: Chat
    local: Filler

    def fill(self, texts: Sequence[str], top: int) -> list[dict[str, float]]:
        """A chat model gives only an order, so its words' probabilities fall as 1 / rank."""
        count = min(top, _FILLS)

        def read(_: int, reply: Reply) -> dict[str, float] | None:
            listed = items(reply._replace(text=re.sub("[,;]", "\n", reply.text)))
            words = dict.fromkeys(word for item in listed if (word := item.rstrip(".")).isalpha())
            weights = {word: 1 / rank for rank, word in enumerate(list(words)[:count], start=1)}
            return {word: weight / sum(weights.values()) for word, weight in weights.items()} or None

        probes = [text for text in texts if text.endswith(_CATEGORY_PROBES)]
        others = [text for text in texts if not text.endswith(_CATEGORY_PROBES)]
        asked = [(*_FILLING, _FILL.format(text.replace(MASK, BLANK))) for text in others]
        fills = dict(zip(others, self.chat.ask(asked, count * _TOKENS_A_FILL, read), strict=True))
        if probes:
            fills.update(zip(probes, self.local.fill(probes, top), strict=True))
        return [fills[text] or {} for text in texts]


@dataclass(frozen=True)
class ChatWriter:
    """Writes stems, whose prompts have an opening. Answering one back is a check, so it stays local."""

    chat: Chat
    local: Writer

    def write(self, prompts: Sequence[Prompt], replies: int, max_tokens: int) -> list[list[str]]:
        stems = [prompt for prompt in prompts if prompt.opening]
        others = [prompt for prompt in prompts if not prompt.opening]

        def read(place: int, reply: Reply) -> list[str] | None:
            found = re.findall(rf"{re.escape(stems[place].opening)}\b[^?\n]*\?", reply.text)
            return list(dict.fromkeys(found))[:replies] or None

        asked = [
            (
                f"{prompt.text}\n\nStart the question with “{prompt.opening}”. Then copy the whole "
                "description of the answer from the text, word for word, and end with a question mark. "
                "Do not name the answer. Reply with the question only.",
            )
            for prompt in stems
        ]
        written = dict(zip(stems, self.chat.ask(asked, max_tokens, read), strict=True))
        if others:
            written.update(zip(others, self.local.write(others, replies, max_tokens), strict=True))
        return [written[prompt] or [] for prompt in prompts]
