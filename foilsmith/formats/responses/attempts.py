"""What a file of results holds, in any layout. Whatever names a student ends here, in a one-way digest."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from foilsmith.core.errors import InputError
from foilsmith.core.wording import counted, name_key
from foilsmith.formats.questions.sheets import Row

MAX_RESPONSES = 5_000_000
MAX_DIFFERENT_ANSWERS = 1_000_000


@dataclass(eq=False, slots=True)
class Prompt:
    """A question, as far as the file identifies it."""

    place: str  # where the file has it, in a user's words
    texts: tuple[str, ...] = ()  # its wording or id; then what else the text may mean
    key: str = ""  # the answer that the file marks right
    position: int = 0  # its number in the quiz, from 1, if it has no wording
    form: str | None = None  # set if answers are letters on this form
    lists_options: bool = False  # the wording may go on with ": option; option"
    is_one_question: bool = True  # or else its answers may be to several
    blank: str = ""  # what stands for no answer, besides an empty cell
    codes: dict[str, int] = field(default_factory=dict)  # its answers, each with its number in the file


class Attempt(NamedTuple):
    digest: str
    codes: Sequence[int]  # an answer's number for each question that was shown


class ResponseFile:
    def __init__(self, name: str, layout: str) -> None:
        self.name, self.layout = name, layout
        self.prompts: list[Prompt] = []
        self.attempts: list[Attempt] = []
        self.counts: Counter[int] = Counter()  # of each answer's number
        self.skipped: Counter[str] = Counter()  # attempts, by the reason
        self.faults: list[str] = []
        self._hashes: list[int] = []  # by the answer's number
        self._seen: Counter[tuple[int, int]] = Counter()
        self._students: set[str] = set()
        self._responses = 0

    @property
    def notes(self) -> list[str]:
        skipped = [f"{counted(count, 'attempt')} left out: {why}." for why, count in self.skipped.items()]
        return skipped + self.faults

    def sound(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if row.fault:
                self.faults.append(f"Row {row.number} is left out: {row.fault}.")
            else:
                yield row

    def add_prompt(self, prompt: Prompt) -> Prompt:
        self.prompts.append(prompt)
        return prompt

    def code(self, prompt: Prompt, answer: str) -> int:
        """The number of this answer to this question. Each text is held once, however many gave it."""
        self._responses += 1
        if self._responses > MAX_RESPONSES:
            raise self._too_large(f"{MAX_RESPONSES:,} answers")
        if (code := prompt.codes.get(answer)) is None:
            code = prompt.codes[answer] = len(self._hashes)
            if code == MAX_DIFFERENT_ANSWERS:
                raise self._too_large(f"{MAX_DIFFERENT_ANSWERS:,} different answers")
            # Moodle's report may be saved with or without the wording, and its times tell quizzes apart.
            asked = () if prompt.lists_options else (str(prompt.position), *prompt.texts[:1])
            self._hashes.append(_hash([*asked, answer]))
        return code

    def _too_large(self, limit: str) -> InputError:
        return InputError(f"{self.name} holds more than the limit of {limit}. Split it into smaller files.")

    def add_attempt(self, identity: Sequence[str], codes: Sequence[int], student: str = "") -> None:
        """`identity` tells it from attempts with the same answers. `student` is an id that no other has."""
        if not codes:
            return
        if student and name_key(student) in self._students:
            self.skipped["only a student's first attempt counts"] += 1
            return
        self._students.add(name_key(student))
        # A sum is the same in any order.
        both = _hash(identity), sum(map(self._hashes.__getitem__, codes))
        self._seen[both] += 1
        digest = _hash([*map(str, both), str(self._seen[both])])
        self.attempts.append(Attempt(f"{digest:016x}", array("i", codes)))
        self.counts.update(codes)


def _hash(texts: Sequence[str]) -> int:
    joined = "\0".join(map(name_key, texts)).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(joined, digest_size=8).digest())
