"""The gate of the built-in models, for `generate`, `complete` and `check` alike."""

from collections.abc import Sequence
from functools import partial

from foilsmith.core.documents import Document
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.flaws import find_flaws
from foilsmith.methods.gate import candidates
from foilsmith.methods.gate.entailment import FOR_EXISTING, Distractor, SecondKeyJudge
from foilsmith.methods.gate.equivalence import why_equivalent
from foilsmith.methods.gate.gate import SECOND_KEY, Context, Gate, of_offers, one_by_one
from foilsmith.methods.gate.wording import speaks_of_options
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.text.claims import as_statement
from foilsmith.methods.text.index import Indexes
from foilsmith.methods.text.polarity import is_negative
from foilsmith.methods.text.words import split_words


def builtin_gate(models: Models, documents: Sequence[Document] = ()) -> Gate:
    """It caches the models' answers, so make a new one for each batch."""
    return indexed_gate(Indexes(documents, cached_models(models)))


def indexed_gate(indexes: Indexes) -> Gate:
    return Gate(
        [
            # A whole question, drafted or the user's own.
            one_by_one(_flaws),
            one_by_one(partial(_second_keys, indexes)),
            # A new distractor for a given stem, where doubt is enough to reject.
            of_offers(candidates.check_wording),
            of_offers(partial(candidates.check_class, indexes)),
            of_offers(partial(candidates.check_exception, indexes)),
            of_offers(partial(candidates.check_second_key, indexes)),
        ]
    )


def _flaws(question: Question, context: Context) -> list[Flag]:
    return find_flaws(question) if context.offers is None else []


def _asks_for_order(question: Question) -> bool:
    key = sorted(split_words(question.answer))
    return any(sorted(split_words(option)) == key for option in question.distractors)


def _second_keys(indexes: Indexes, question: Question, context: Context) -> list[Flag]:
    if context.offers is not None:
        return []
    key, language = question.answer, indexes.language(question)
    options = [
        option
        for option in dict.fromkeys(question.distractors)
        if any(split_words(option)) and not speaks_of_options(option)
    ]
    if is_negative(question) or speaks_of_options(key) or _asks_for_order(question):
        # Its distractors are true in part or by design, so only the key in another spelling counts.
        return [
            Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right: {why}.")
            for option in options
            if (why := why_equivalent(key, option, language))
        ]
    say = partial(as_statement, question, language=language)
    flags: dict[str | None, Flag] = {}
    for index in indexes.about(question) or [indexes.empty(language)]:
        judge = SecondKeyJudge(index, indexes.models(language), FOR_EXISTING)
        found = judge.judge([Distractor(key, option, say) for option in options if option not in flags])
        flags |= {flag.option: flag for flag in found if flag}
    return list(flags.values())
