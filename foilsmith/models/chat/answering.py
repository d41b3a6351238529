"""Answering by a chat model's vote."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from foilsmith.core.answering import Choice
from foilsmith.core.chat import Chat, NoReplyError, Shape
from foilsmith.core.repeats import answer_key
from foilsmith.methods.prompts import load_prompt

_MAX_REFERENCE_CHARACTERS = 6000
_SPARE_TOKENS = 32


class _Vote(Shape):
    answer: str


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
        votes = self.chat.map(lambda ballot: self._vote(choices[ballot[0]], ballot[1]), ballots)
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

    def _vote(self, choice: Choice, options: list[str]) -> str | None:
        """Options have no letters: a small model asked for a letter answers by chance."""
        request = load_prompt("answer").request(
            # Few scripts take more than a token for every two bytes.
            max(len(option.encode()) for option in options) // 2 + _SPARE_TOKENS,
            references="\n".join(choice.references)[:_MAX_REFERENCE_CHARACTERS],
            question=choice.stem,
            options=options,
        )
        try:
            said = self.chat.ask(request, _Vote).answer.strip()
        except NoReplyError:
            return None
        if said in options:  # letter case can be the whole point
            return said
        named = [option for option in options if _holds(said, option)]
        # "cell wall" does not also name "cell".
        named = [one for one in named if not any(other != one and _holds(other, one) for other in named)]
        return named[0] if len(named) == 1 else None


def _holds(text: str, option: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(answer_key(option))}(?!\w)", text.casefold()) is not None
