"""The local model makes up what the cheaper sources could not find for a user's own stem and key."""

from collections import defaultdict
from collections.abc import Sequence

from foilsmith.core.batching import batches
from foilsmith.core.completion import Completion, Resources
from foilsmith.core.instruct import InstructModel
from foilsmith.core.protocols import Models
from foilsmith.core.questions import READING_KINDS, Question
from foilsmith.methods.complete import complete
from foilsmith.methods.gate.options import option_gate
from foilsmith.methods.gate.wording import speaks_of_options
from foilsmith.methods.prompts.local import LocalPrompts, is_long
from foilsmith.methods.retrieval.passages import PassageFinder
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.local.distractors import LocalDistractors
from foilsmith.methods.text.language import question_language, table_entry
from foilsmith.methods.text.polarity import is_negative

_AT_ONCE = 12  # questions; the source is searched for all of them together


def top_up(
    questions: Sequence[Question],
    done: Sequence[Completion],
    count: int,
    resources: Resources,
    model: InstructModel,
    models: Models,
) -> list[Completion]:
    """A negative stem, or a key that names other options, needs true distractors, and is left alone."""
    results, by_language = list(done), defaultdict(list)
    starts = [_start(own, each.question, resources) for own, each in zip(questions, done, strict=True)]
    for at, question in enumerate(starts):
        needs_truths = is_negative(question) or speaks_of_options(question.answer)
        if len(question.distractors) < count and question.kind not in READING_KINDS and not needs_truths:
            by_language[table_entry(question_language(question), question.stem)].append(at)
    passages = PassageFinder(resources.documents)
    for language, due in by_language.items():
        source = LocalDistractors(model, LocalPrompts(language), resources.seed)
        gate = option_gate(model, models.of(language).entailer)
        for some in batches(due, _AT_ONCE):
            asked = [Judged(starts[at]) for at in some]
            for at, new in zip(some, complete(source, gate, asked, count, passages, attempts=3), strict=True):
                old = done[at]
                if len(new.question.distractors) < len(old.question.distractors):
                    continue
                kept = [flag for flag in old.flags if flag.option not in (None, *new.question.options)]
                flags = (*kept, *new.flags)
                results[at] = Completion(new.question, old.before_gate or new.before_gate, flags)
    return results


def _start(own: Question, completed: Question, resources: Resources) -> Question:
    """A sentence or a symbol starts afresh if it had only masked-word fills, which seldom fit one."""
    only_fills = not (resources.approved or resources.generator or own.passage)
    is_symbol = len(own.answer) <= 2 and own.answer.isascii() and own.answer.isalpha()
    return own if only_fills and (is_long(own.answer) or is_symbol) else completed
