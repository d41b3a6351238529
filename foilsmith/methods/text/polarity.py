"""Whether a stem is negative, so that its key is the one option that does not hold."""

import re
from typing import NamedTuple

from foilsmith.core.answering import Choice
from foilsmith.core.questions import STATEMENT_KINDS, Kind, Question
from foilsmith.methods.text.words import split_words

# The question word and its own clause. In "Which test is for recruits who do not read?" the negation is in
# another clause, and only describes the key.
_ASKING = (
    r"(?:^[\W_]*|[,:] ?(?=(?:which|what) (?:one|of)\b|[^,_]*$))"
    r"(?:(?:in|of|for|to|by|at|on|from|with) )?(?:which|who|what)\b"
    r"(?:(?!\b(?:that|who|which|when|where|if|because|but)\b)[^?]){0,160}?"
)
_AUXILIARY = r"\b(?:is|are|was|were|do|does|did|will|would|could|should|may|might|must|has|have)"
_UNTRUE = r"(?<!true or )(?<!true/)\b(?:not (?=true|correct))"
_FALSE = r"(?<!true or )(?<!true/)\b(?:false|untrue|incorrect|inaccurate|wrong)"
_CLAUSE_END = r"\W*$| (?:about|of|regarding|concerning|according|based|for|in)\b"
_STEM_END = r"[\W_]*$"
# What comes before, the negation, what must follow, and what replaces the negation. The first match counts.
_NEGATIONS = (
    (rf"{_ASKING}{_AUXILIARY} (?:be )?", _FALSE, _CLAUSE_END, "true"),
    ("", _FALSE, r" (?:statement|one)\b", "true"),
    ("", _UNTRUE, r"\w+ (?:statement|one)\b", ""),
    ("", r"\b(?:all|each) (?:of )?(?:the following|these) except", _STEM_END, "which of the following"),
    ("", r",? except", rf"(?: for)?(?: which(?: one| of the following)?)?{_STEM_END}", ""),
    (r"\b(?:is|are) (?:true|correct)", ",? except", r" that\b", ""),
    (_ASKING, r"\bcan(?: ?not|['’]t)", r"\b", "can"),
    (_ASKING + _AUXILIARY, r" not| never|n['’]t", r"\b(?! only)", ""),
    (rf"{_ASKING}\b(?:do|does|did|can|would) (?:\w+ ){{1,4}}", "not ", "", ""),
    (r"^_+ (?:is|are|does|do)", " not", r"\b", ""),
    (rf"{_ASKING}\b(?:is|are|would be) ", "least", r"\b", "most"),
    ("", r"\bне ?", "верн|соответству|явля|относ|правильн", ""),
    (r"^(?:что|чего|кто|кого|как\w+)\b[^,]*", r"\bне ", "", ""),
    ("", r",? (?:кроме|за исключением)", _STEM_END, ""),
    ("", r"\b(?:ошибочн|ложн)", rf"\w+{_STEM_END}", "верн"),
    ("", r"\bпротивореч(?:ит|ат)", " (?:содержанию )?текст", "соответствует"),
    ("", "不", "正[确確]|[属屬][于於]|是|包括|符合", ""),
    ("", "[错錯][误誤]|有[误誤]", f"的|{_STEM_END}", "正确"),
    ("何者[为為]?", "非", "", "是"),
    ("", "除外", _STEM_END, ""),
    ("", "தவறான", "", "சரியான"),
    (r"^(?:welche\w*|was|wer)\b[^,]*", r" nicht", r"\b(?! nur)", ""),
    (r"\b(?:ist|sind) ", "falsch", _STEM_END, "richtig"),
    (r"^¿?(?:cuál\w*|qué|quién\w*)\b(?:(?! que )[^,])*", " no", r"\b(?! solo)", ""),
    (r"\b(?:es|son) ", "fals|incorrect", rf"[oa]s?{_STEM_END}", "correct"),
    (r"\b(?:est|sont)(?:-\w+)? ", "fausse|incorrecte", f"s?{_STEM_END}", "vraie"),
    (r"^(?:l[ae]quel|quel)\w*(?:(?! qu[ie] )[^,])* n(?:e |['’])[\w-]+", " pas", r"\b", ""),
    # Exam writers put a negation in capitals when it turns the question round.
    ("", r"(?-i:\b(?:NOT|НЕ|NICHT) )", "", ""),
)
_PATTERNS = [
    (re.compile(f"{before}(?P<negation>{negation})(?={after})", re.IGNORECASE), replacement)
    for before, negation, after, replacement in _NEGATIONS
]
_ASKS_WHY = re.compile(r"\b(?:why|почему|warum|pourquoi|por qué)\b|[为為]什[么麼]", re.IGNORECASE)
_ASKS_FOR_TRUTH = re.compile(
    r"\b(?:statements?|(?:is|are) (?:true|correct|accurate))\b|\b(?:aussage|afirmaci|affirmation)"
    r"|\b(?:верн[оы]|утвержден|высказыван|соответству)|正[确確]|符合|சரியான",
    re.IGNORECASE,
)
_EARLIER_SENTENCES = re.compile(r".*(?:[.!]\s+(?=[A-ZА-Я¿])|。(?=\w))", re.DOTALL)


class Negation(NamedTuple):
    word: str  # as the stem has it
    affirmed: str  # the stem without it, which is the question that the distractors answer


def find_negation(stem: str) -> Negation | None:
    lead = found[0] if (found := _EARLIER_SENTENCES.match(stem)) else ""
    asked = stem[len(lead) :].strip()
    for pattern, replacement in _PATTERNS:
        if (found := pattern.search(asked)) and not _ASKS_WHY.search(asked, 0, found.start("negation")):
            start, end = found.span("negation")
            word = asked[start:end].split()[-1]
            if word.lower() in ("n't", "n’t"):
                word = asked[:end].split()[-1]
            return Negation(word, lead + asked[:start] + replacement + asked[end:])
    return None


def affirmed(stem: str) -> str | None:
    """A negative stem without its negation. None for any other."""
    negation = find_negation(stem)
    return negation.affirmed if negation else None


def is_negative(question: Question) -> bool:
    """A statement question's kind decides, whatever its stem's wording."""
    if question.kind in STATEMENT_KINDS:
        return question.kind is Kind.FALSE_STATEMENT
    return find_negation(question.stem) is not None


def compares_statements(choice: Choice) -> bool:
    """Whether the options are claims that stand alone, and the stem only asks which of them holds."""
    words = sum(len(list(split_words(option))) for option in choice.options)
    asked = affirmed(choice.stem) or choice.stem
    return words > 3 * len(choice.options) and _ASKS_FOR_TRUTH.search(asked) is not None
