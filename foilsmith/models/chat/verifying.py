"""A second opinion on the entailment model's verdicts, which can only make the gate stricter."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from foilsmith.core.protocols import Entailer, Verdict
from foilsmith.methods.gate.second_key import MIN_SUPPORT
from foilsmith.models.chat.conversation import Chat, Reply

# Enough to turn a new distractor down, and too little to vouch for a key.
_SUSPECTED = MIN_SUPPORT - 0.01
_OPINION = re.compile(r"\W*(?:answer:\W*|(?:the statement|it) is \W*)?(true|false|unknown)\b(?![ ,]*or\b)")


def for_generating(local: Verdict, opinion: str | None) -> Verdict:
    """An option is refuted only if both models say so."""
    if opinion == "false":
        return local
    entailment = max(local.entailment, _SUSPECTED if opinion == "true" else 0)
    return Verdict(entailment, 1 - entailment, 0)


def for_checking(local: Verdict, opinion: str | None) -> Verdict:
    """An option is a second key if either model says so. No key is passed on these verdicts."""
    return Verdict(1, 0, 0) if opinion == "true" else local


def for_completing(local: Verdict, opinion: str | None) -> Verdict:
    """Both rules, since the options are new and the key is the user's."""
    return for_checking(for_generating(local, opinion), opinion)


@dataclass(frozen=True)
class ChatEntailer:
    chat: Chat
    local: Entailer
    combine: Callable[[Verdict, str | None], Verdict]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        asked = [
            (
                f"Text: {premise}\n\nStatement: {hypothesis}\n\nGiven the text and what you know, is the "
                "statement true or false? Reply with one word: true, false or unknown.",
            )
            for premise, hypothesis in pairs
        ]
        opinions = self.chat.ask(asked, 8, _read)
        return list(map(self.combine, self.local.judge(pairs), opinions))


def _read(_: int, reply: Reply) -> str | None:
    found = _OPINION.match(reply.text.lower())
    return found[1] if found else None
