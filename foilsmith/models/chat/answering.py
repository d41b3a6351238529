"""Answering by a chat model's vote."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from foilsmith.core.answering import Choice
from foilsmith.models.chat.conversation import Chat, Reply, Turns
from foilsmith.models.chat.replies import bare

_MAX_REFERENCE_CHARACTERS = 6000
_SPARE_TOKENS = 16


@dataclass(frozen=True)
class ChatAnswerer:
    """Sorts the options, then asks once for each rotation, so that every option has every place.

    A probability is a share of the votes. A reply that names no one option votes for all alike.
    """

    chat: Chat

    def answer(self, choices: Sequence[Choice]) -> list[list[float]]:
        ballots = [
            (number, options[turn:] + options[:turn])
            for number, options in enumerate(sorted(set(choice.options)) for choice in choices)
            for turn in range(len(options))
        ]
        # Few scripts take more than a token for every two bytes.
        longest = max((len(option.encode()) for choice in choices for option in choice.options), default=0)
        votes = self.chat.ask(
            [_prompt(choices[number], options) for number, options in ballots],
            longest // 2 + _SPARE_TOKENS,
            lambda place, reply: _named(reply, ballots[place][1]),
        )
        tallies: list[Counter[str | None]] = [Counter() for _ in choices]
        for (number, _), vote in zip(ballots, votes, strict=True):
            tallies[number][vote] += 1
        return [
            [
                (tally[option] / choice.options.count(option) + tally[None] / len(choice.options))
                / tally.total()
                for option in choice.options
            ]
            for choice, tally in zip(choices, tallies, strict=True)
        ]


def _prompt(choice: Choice, options: list[str]) -> Turns:
    """Options have no letters: a small model asked for a letter answers by chance."""
    references = "\n".join(choice.references)[:_MAX_REFERENCE_CHARACTERS]
    listed = "\n".join(f"- {option}" for option in options)
    ask = "Which option is right? Reply with its exact text and nothing else."
    return (f"{references}\n\nQuestion: {choice.stem}\n\nOptions:\n{listed}\n\n{ask}".lstrip(),)


def _named(reply: Reply, options: list[str]) -> str | None:
    said = bare(reply.text)
    if said in options:  # letter case can be the whole point
        return said
    texts = {option: " ".join(option.casefold().rstrip(".").split()) for option in options}
    rest, named = " ".join(said.casefold().split()), []
    # Longest first, so that "cell wall" does not also name "cell".
    for option in sorted(options, key=lambda option: (-len(texts[option]), option)):
        if texts[option] and (pattern := re.compile(rf"(?<!\w){re.escape(texts[option])}(?!\w)")).search(
            rest
        ):
            rest = pattern.sub(" ", rest)
            named += [other for other in options if texts[other] == texts[option]]
    return named[0] if len(named) == 1 else None
