"""Checks by a chat model that is never told the key: a solve with the source, and a reading without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal

from pydantic import OnErrorOmit

from foilsmith.core.arrangement import arrange
from foilsmith.core.chat import Chat, NoReplyError, Shape, TooLongError, in_halves
from foilsmith.core.questions import Flag, Question
from foilsmith.core.repeats import fingerprint
from foilsmith.methods.gate.form import check_evidence, check_form, check_values
from foilsmith.methods.gate.gate import SECOND_KEY, UNCHECKED, Check, Context, Gate, one_by_one
from foilsmith.methods.gate.repeats import check_overlap
from foilsmith.methods.prompts import load_prompt
from foilsmith.methods.text.passages import passage_text

_ILLUSTRATED = Flag(rule=UNCHECKED, message="The checker cannot see its image.")
_SOLVING_TOKENS = 500  # limits, for each question
_PROOFREADING_TOKENS = 200
_OVERLAPS = ("repeat", "answered-elsewhere")


class _Solution(Shape):
    number: int
    reasoning: str
    verdicts: list[Literal["right", "arguable", "wrong"]]
    taught: bool
    on_aim: bool


class _Solutions(Shape):
    solutions: list[OnErrorOmit[_Solution]]


class _Fault(Shape):
    number: int
    note: str
    fault: Literal["leaning-stem", "giveaway", "implausible", "repeat", "answered-elsewhere"]
    option: str


class _Faults(Shape):
    faults: list[_Fault]
    finished: bool  # required, so that a reply that was cut off does not pass the rest as sound


def chat_gate(checker: Chat) -> Gate:
    """No built-in model takes part, since a weak checker throws out a strong author's best questions."""
    solver = _Solver(checker)
    cheap = [*map(one_by_one, (check_form, check_values, check_evidence)), check_overlap]
    return Gate([*cheap, _in_halves(solver.solve), _in_halves(solver.proofread)])


def _in_halves(check: Check) -> Check:
    def halving(questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        def give_up(_: Question, error: NoReplyError) -> list[Flag]:
            if context.request and isinstance(error, TooLongError):
                raise error  # the job goes on with shorter passages
            return [Flag(rule=UNCHECKED, message=str(error))]

        legible = [question for question in questions if not question.images]
        flags = iter(in_halves(lambda some: check(some, context), legible, give_up))
        return [[_ILLUSTRATED] if question.images else next(flags) for question in questions]

    return halving


@dataclass(frozen=True)
class _Solver:
    chat: Chat

    def solve(self, questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        posed = list(map(_posed, questions))
        items = [_shown(number, question) for number, question in enumerate(posed, start=1)]
        for item, question in zip(items, posed, strict=True):
            aims = context.request.aims_of(question) if context.request else ()
            if named := [text for aim in aims for text in aim if text]:
                item["aims"] = named
        request = load_prompt("solve").request(
            len(items) * _SOLVING_TOKENS,
            source=[passage_text(document) for document in context.documents],
            questions=items,
        )
        found = {each.number: each for each in self.chat.ask(request, _Solutions).solutions}
        flags = []
        for number, question in enumerate(posed, start=1):
            if number not in found or len(found[number].verdicts) != len(question.options):
                raise NoReplyError("The checker did not give a verdict on each option.")
            flags.append(_doubts(question, found[number], context))
        return flags

    def proofread(self, questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        posed = dict(enumerate(map(_posed, questions), start=len(context.earlier) + 1))
        request = load_prompt("proofread").request(
            len(posed) * _PROOFREADING_TOKENS,
            earlier=[
                {"number": number, "stem": each.stem, "answer": each.answer}
                for number, each in enumerate(context.earlier, start=1)
            ],
            questions=[_shown(*each) for each in posed.items()],
        )
        faults = self.chat.ask(request, _Faults).faults
        return [
            _flaws(question, [fault for fault in faults if fault.number == number], context)
            for number, question in posed.items()
        ]


def _posed(question: Question) -> Question:
    """With the key in a place that says nothing, as in an export."""
    return next(arrange([question], seed=int(fingerprint(question), 16)))


def _shown(number: int, question: Question) -> dict[str, Any]:
    options = dict(zip(ascii_uppercase, question.options, strict=False))
    passage = {"passage": question.passage} if question.passage else {}
    return {"number": number, **passage, "stem": question.stem, "options": options}


def _doubts(question: Question, solution: _Solution, context: Context) -> list[Flag]:
    flags = []
    for option, verdict in zip(question.options, solution.verdicts, strict=True):
        if verdict == ("right" if option == question.answer else "wrong"):
            continue
        rule, role = ("suspect-key", "the key ") if option == question.answer else (SECOND_KEY, "")
        message = f"A blind solver found {role}“{option}” {verdict}. {solution.reasoning}"
        flags.append(Flag(rule=rule, option=option, message=message))
    if context.request and context.documents and not solution.taught:
        flags.append(Flag(rule="unsupported", message="The source does not teach what it asks."))
    if context.request and any(map(any, context.request.aims_of(question))) and not solution.on_aim:
        flags.append(Flag(rule="off-aim", message="It does not test its objective or topic."))
    return flags


def _flaws(question: Question, faults: Sequence[_Fault], context: Context) -> list[Flag]:
    options = dict(zip(ascii_uppercase, question.options, strict=False))
    flags = []
    for fault in faults:
        option = options.get(fault.option.strip().upper())
        if fault.fault == "giveaway" and option == question.answer:
            flags.append(Flag(rule=fault.fault, option=option, message=f"The key stands out. {fault.note}"))
        elif fault.fault == "implausible" and option in question.distractors:
            message = f"“{option}” would tempt nobody. {fault.note}"
            flags.append(Flag(rule=fault.fault, option=option, message=message))
        elif fault.fault == "leaning-stem" or (fault.fault in _OVERLAPS and context.request):
            flags.append(Flag(rule=fault.fault, message=fault.note))
    return flags
