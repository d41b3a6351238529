"""Quizzes as teachers type them, with the key on an ANSWER line, starred, or in a list at the end."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase
from typing import Any

from foilsmith.core.questions import IMAGE_MARK, Question
from foilsmith.formats.questions.answer_lists import split_answer_list
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    LoneKey,
    Losses,
    Malformed,
    Unsupported,
    quoted,
    single_answer,
    true_or_false,
)
from foilsmith.formats.questions.labels import read_labels
from foilsmith.formats.questions.pictures import Pictures
from foilsmith.formats.questions.typed_layout import NUMBER, OPTION, Draft, Line, drafts

_KEY = re.compile(r"\(?([A-Za-z])(?:(?:[.)]|\s+[-–—:]\s)\s*(.*))?", re.DOTALL)
_KEYS = re.compile(r"[A-Z](?:(?:[\s,;&]|AND)+[A-Z])+")
_MARKED_RIGHT = re.compile(
    r"^\\?\*(?![^*]*\*) ?(?=\w)|(?<!\s)\s*(?:(?<![*\\])\\?\*|[✓✔]|[(\[]correct(?: answer)?[)\]])$",
    re.IGNORECASE,
)
_CODE = re.compile(r"[={}|]|;$|\w\(|:\n[ \t]", re.MULTILINE)
_GOES_ON = re.compile(r"[\w,’”]\n[ \t]*[\"“‘(]?(\w)")
_NO_KEY = "has no ANSWER line, starred option or entry in an answer list"
_FEW_OPTIONS = 'the question has fewer than two options; each needs its own line and a label like "A)"'


def typed_lines(texts: Iterable[str]) -> list[Line]:
    lines, after_gap = [], False
    for number, raw in enumerate(texts, 1):
        if text := raw.strip():
            lines.append(Line(number, text, raw[: len(raw) - len(raw.lstrip())], after_gap))
        after_gap = not text
    fences = [
        at
        for at, line in enumerate(lines)
        if line.text.startswith("```") and "`" not in line.text.lstrip("`")
    ]
    for first, last in zip(fences[::2], fences[1::2], strict=False):
        lines[first : last + 1] = [line._replace(is_code=True) for line in lines[first : last + 1]]
    return lines


@dataclass
class TypedQuiz:
    found: Collector
    unit: str = "line"
    # By the names in their marks. Only a Word file has them, and its lines are marked-up text.
    images: Mapping[str, bytes | None] | None = None

    def read(self, lines: Sequence[Line]) -> None:
        lines, listed, unread = split_answer_list(lines)
        entries = list(self._entries(list(drafts(lines)), bool(listed)))
        answers: dict[int, deque[Line]] = defaultdict(deque)
        for number, answer in listed:
            answers[number].append(answer)
        # Where the numbers start again in each section, only a list that does the same can be trusted.
        counts = Counter(number for number, _ in entries)
        trusted = {number for number, count in counts.items() if len(answers.get(number or -1, ())) == count}
        for asked, draft in entries:
            key = answers[asked].popleft() if asked and asked in trusted else None
            line = (draft.answer or (draft.lead or draft.options[0])[0]).number
            if draft.lead and draft.options and not (draft.answer or key or _marked(draft)):
                self.found.reject(
                    self._at(draft.end), f"the question that starts on {self._at(line)} {_NO_KEY}"
                )
            elif draft.options and not draft.lead:
                self.found.reject(self._at(draft.options[0][0].number), "an option comes before any question")
                if draft.answer and len(draft.options) == 1:
                    self.found.reject(self._at(line), "an ANSWER line comes before any question")
            else:
                self.found.take(self._at(line), partial(self._question, draft, key))
        for number, left in answers.items():
            if left:
                self.found.note(
                    self._at(left[0].number), f"the answer list's entry {number} matches no single question"
                )
        self._note_unread(unread)

    def _at(self, number: int) -> str:
        return f"{self.unit} {number}"

    def _note_unread(self, lines: Sequence[Line]) -> None:
        if lines:
            more = f" and {len(lines) - 1:,} more {self.unit}{'s' * (len(lines) > 2)}" * (len(lines) > 1)
            self.found.note(
                self._at(lines[0].number), f"{quoted(lines[0].text)}{more} left out, as no part of a question"
            )

    def _entries(self, found: list[Draft], has_list: bool) -> Iterator[tuple[int | None, Draft]]:
        """Each question with its number, apart from the titles and unanswered questions above it."""
        following = [
            next(filter(None, (line.question_number for line in draft.lead)), None) for draft in found[1:]
        ]
        starts = [_starts(draft.lead, after) for draft, after in zip(found, [*following, None], strict=False)]
        asked = [
            bool(own)
            for own, draft in zip(starts, found, strict=True)
            if own or draft.options or draft.answer
        ]
        is_numbered = has_list or 2 * sum(asked) > len(asked)
        for draft, own in zip(found, starts, strict=True):
            lead = draft.lead
            if is_numbered and own:
                self._note_unread(lead[: own[0]])
                for start, end in zip(own, [*own[1:], len(lead)], strict=True):
                    first = lead[start]._replace(text=NUMBER.sub("", lead[start].text, count=1))
                    part = draft if end == len(lead) else Draft()
                    part.lead = [first, *lead[start + 1 : end]]
                    yield lead[start].question_number, part
            elif is_numbered and not (draft.options or draft.answer):
                self._note_unread(lead)
            else:
                start = 0
                for end in (at for at, line in enumerate(lead) if at and line.after_gap):
                    if not _is_stray(lead[start:end], lead[end], lead[-1]):
                        break
                    yield None, Draft(lead[start:end])
                    start = end
                draft.lead = lead[start:]
                yield None, draft

    def _question(self, draft: Draft, listed: Line | None, losses: Losses) -> Question:
        if not draft.lead:
            raise Malformed("an ANSWER line comes before any question")
        if draft.fault:
            raise Malformed(draft.fault)
        pictures = Pictures(losses)

        def text(lines: Sequence[Line], labelled: bool = False) -> str:
            joined = _option_text(lines) if labelled else _joined(lines)
            if images := self.images:
                return IMAGE_MARK.sub(
                    lambda m: pictures.mark(m[1], images[m[1]]) if m[1] in images else m[0], joined
                )
            return joined

        details = {name: text(lines) for name, lines in draft.details.items()}
        feedback = "\n".join(filter(None, map(details.get, ("explanation", "feedback", "rationale"))))
        fields: dict[str, Any] = read_labels(details) | ({} if self.images is None else {"marked": True})
        fields |= {"stem": text(draft.lead), "feedback": feedback or None, "topic": details.get("topic")}
        fields["images"] = pictures.kept
        options = [text(option, labelled=True) for option in draft.options]
        answers = [draft.answer.text.partition(":")[2].strip()] if draft.answer else []
        answers += [listed.text] if listed else []
        if len(options) < 2:
            return _without_options(options, answers, fields, losses)
        read = [_key(answer, options) for answer in answers]
        keys = {position for position, _ in read}
        fields["feedback"] = "\n".join(filter(None, [*(remark for _, remark in read), feedback])) or None
        marked = _marked(draft, only_starred=bool(keys))
        if keys and len(keys | marked) > 1:
            raise Malformed("its answer is given twice, and the two disagree")
        # Beside a key that is given in another way, a star may be part of the option, as in `char *`.
        if not keys and not _marked(draft, only_starred=True):
            options = [_MARKED_RIGHT.sub("", option, count=1) for option in options]
        choices = [Choice(option, position in keys | marked) for position, option in enumerate(options)]
        return single_answer(choices, losses, **fields)


def _starts(lead: Sequence[Line], following: int | None) -> list[int]:
    """Where numbered questions start among these lines. A stem's own numbered statements start none."""
    numbered = [(at, number) for at, line in enumerate(lead) if (number := line.question_number) is not None]
    if not numbered:
        return []
    starts, numbers = [at for at, _ in numbered], [number for _, number in numbered]
    # Statements count from 1, come at least in twos, and do not lead on to the next question's number.
    for index, (at, number) in enumerate(numbered[:-1]):
        if number == 1 and at > 0 and (index > 0 or not lead[at].after_gap):
            leads_on = following == numbers[-1] + 1 and not (index and following == numbers[index - 1] + 1)
            if not leads_on and numbers[index:] == list(range(1, len(numbers) - index + 1)):
                return starts[:index]
    return starts


def _is_stray(paragraph: Sequence[Line], following: Line, last: Line) -> bool:
    """Whether a paragraph above a stem's last line is a title, or a question of its own."""
    if following.is_code or following.indent:
        return False
    end = paragraph[-1].text
    if end.endswith("?"):
        return last.text.endswith("?") and not _CODE.search(following.text)
    return len(paragraph) == 1 and len(end) < 60 and end[-1:].isalnum() and not _CODE.search(end)


def _joined(lines: Sequence[Line]) -> str:
    """Lines keep their breaks, unless a sentence was only wrapped."""
    if len(lines) == 1:
        return lines[0].text
    margin = min((line.indent for line in lines), key=len)
    text = "".join(
        "\n" * (1 + line.after_gap) + line.indent.removeprefix(margin) + line.text for line in lines
    ).strip()
    if _CODE.search(text):
        return text
    return _GOES_ON.sub(lambda wrap: " ".join(wrap[0].split()) if wrap[1].islower() else wrap[0], text)


def _option_text(lines: Sequence[Line]) -> str:
    first = (
        lines[0].text[option.start("text") :] if (option := OPTION.match(lines[0].text)) else lines[0].text
    )
    return _joined([Line(0, first), *lines[1:]]) if len(lines) > 1 else first


def _marked(draft: Draft, only_starred: bool = False) -> set[int]:
    """The options marked as right, by the surest sort of mark that is used."""
    starred = {at for at, option in enumerate(draft.options) if option[0].text[0] in "\\*✓✔"}
    if starred or only_starred:
        return starred
    texts = map(_option_text, draft.options)
    ticked = {at for at, text in enumerate(texts) if _MARKED_RIGHT.search(text)}
    stressed = {at for at, option in enumerate(draft.options) if option[0].stressed}
    return ticked or (stressed if len(stressed) == 1 else set())


def _key(answer: str, options: Sequence[str]) -> tuple[int, str]:
    """The option that an answer names, and any explanation after its letter."""
    if _KEYS.fullmatch(answer.upper()) and answer not in options:
        raise Unsupported("not single-answer: several options are marked as right")
    folded = [option.casefold() for option in options]
    key = _KEY.fullmatch(answer)
    index = ascii_uppercase.index(key[1].upper()) if key else len(options)
    if key is None or index >= len(options) or (key[2] and answer in options):
        spelled = next((choice.text for choice in true_or_false(answer) if choice.credit), answer).casefold()
        if folded.count(spelled) == 1:
            return folded.index(spelled), ""
        raise Malformed(f"the answer {quoted(answer)} is not the letter or the text of an option")
    said = (key[2] or "").casefold().rstrip(".")
    named = [at for at, option in enumerate(folded) if option.rstrip(".") == said]
    # A few words are more likely an option, mistyped, than an explanation.
    if said and index not in named and (named or len(said.split()) < 3):
        raise Malformed(f"the letter and the text of the answer {quoted(answer)} disagree")
    return index, "" if named else key[2] or ""


def _without_options(
    options: Sequence[str], answers: Sequence[str], fields: dict[str, Any], losses: Losses
) -> Question:
    if not answers:
        raise Malformed(
            _FEW_OPTIONS if options else f"{quoted(fields['stem'])} has no options, so it was not read"
        )
    if not options and (choices := true_or_false(answers[0])):
        return single_answer(choices, losses, **fields)
    if options and answers[0].upper().rstrip(".)") == "A":
        raise LoneKey(Question(answer=options[0], **fields), _FEW_OPTIONS)
    if not options and not _KEY.fullmatch(answers[0]):
        raise LoneKey(Question(answer=answers[0], **fields), _FEW_OPTIONS)
    raise Malformed(_FEW_OPTIONS)
