"""Few-shot distractors: each example is an earlier turn of the conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.english.answering import asks_for_exception
from foilsmith.models.chat.conversation import Chat, Reply, Turns
from foilsmith.models.chat.replies import items

MAX_EXAMPLES = 5
_MAX_PASSAGE_CHARACTERS = 3000


@dataclass(frozen=True)
class ChatSuggester:
    chat: Chat
    name: str = ""

    def suggest(
        self, questions: Sequence[Question], examples: Sequence[Sequence[Question]], count: int
    ) -> list[list[str]]:
        def read(place: int, reply: Reply) -> list[str] | None:
            question = questions[place]
            taken = {answer_key(option) for option in question.options}
            new: dict[str, str] = {}
            for item in items(reply):
                if len(item) <= _longest(question) and answer_key(item) not in taken:
                    new.setdefault(answer_key(item), item)
            return list(new.values())[:count] or None

        asked = [_turns(*pair, count) for pair in zip(questions, examples, strict=True)]
        tokens = count * max(map(_longest, questions), default=0) // 3
        return [found or [] for found in self.chat.ask(asked, tokens, read)]


def _longest(question: Question) -> int:
    """In characters. A longer line is an explanation, or would give the key away."""
    return 2 * max(map(len, question.options)) + 30


def _turns(question: Question, examples: Sequence[Question], count: int) -> Turns:
    turns: list[str] = []
    for example in reversed([each for each in examples if each.distractors][:MAX_EXAMPLES]):  # nearest last
        listed = "\n".join(f"- {option}" for option in example.distractors)
        turns += [_request(example, len(example.distractors)), listed]
    text = question.passage or (question.evidence.text if question.evidence else "")
    lead = f"Text: {text[:_MAX_PASSAGE_CHARACTERS]}\n" if text else ""
    return (*turns, lead + _request(question, count))


def _request(question: Question, count: int) -> str:
    must = "true, as the answer is the exception" if asks_for_exception(question) else "plausible but wrong"
    return (
        f"Question: {question.stem}\nAnswer: {question.answer}\n\n"
        f"Write {count} other options for this multiple-choice question. Each must be {must}, "
        "and like the answer in language, form and length. Reply with a list only, one option a line."
    )
