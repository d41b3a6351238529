"""What a stem asks for: the one option that is not so, or the one statement that is."""

import re

from foilsmith.core.answering import Choice
from foilsmith.methods.retrieval.analysis import split_words

# The question word and its own clause: in "Which test is for recruits who do not read?" the negation only
# describes the key.
_ASKING = (
    r"(?:^|[,:] (?=[^,_]*$))(?:(?:in|of|for|to|by|at|on|from|with) )?(?:which|who|what)\b"
    r"(?:(?!\b(?:that|who|which|when|where|if|because|but)\b)[^?]){0,160}?"
)
_AUXILIARY = r"\b(?:is|are|was|were|do|does|did|would|could|should|has|have)"
_UNTRUE = r"(?<!true or )(?<!true/)\b(?:not (?:true|correct)|false|untrue|incorrect|inaccurate|wrong)"
_REWRITES = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (rf"({_ASKING}{_AUXILIARY} ){_UNTRUE}(?=\W*$| (?:about|of|regarding|according|for|in)\b)", r"\1true"),
        (rf"{_UNTRUE}(?= (?:statement|one)\b)", "true"),
        (r"\b(?:all|each) (?:of )?(?:the following|these) except\b(?=[\W_]*$)", "which of the following"),
        (r",? except\b(?=(?: for)?(?: which(?: one| of the following)?)?[\W_]*$)", ""),
        (rf"({_ASKING}\bcan)(?: ?not|['’]t)\b", r"\1"),
        (rf"({_ASKING}{_AUXILIARY})(?: not|n['’]t)\b", r"\1"),
        (rf"({_ASKING}\b(?:do|does|did|can|would) (?:\w+ ){{1,4}})not ", r"\1"),
        (r"(^_+ (?:is|are|does|do)) not\b", r"\1"),
        (rf"({_ASKING}\b(?:is|are|would be)) least\b", r"\1 most"),
        (r"\bне ?(?=верн|соответству|явля|относ|правильн)", ""),
        (r"不(?=正[确確]|[属屬][于於]|是|包括|符合)", ""),
        (r"[错錯][误誤](?=的)", "正确"),
        (r"தவறான", "சரியான"),
    )
)
_ASKS_WHY = re.compile(r"\b(?:why|почему)\b|[为為]什[么麼]", re.IGNORECASE)
_ASKS_FOR_TRUTH = re.compile(
    r"\b(?:statements?|(?:is|are) (?:true|correct|accurate))\b"
    r"|\b(?:верн[оы]|утвержден|высказыван|соответству)|正[确確]|符合|சரியான",
    re.IGNORECASE,
)
_EARLIER_SENTENCES = re.compile(r".*(?:[.!]\s+(?=[A-ZА-Я])|。(?=\w))", re.DOTALL)


def affirmed(stem: str) -> str | None:
    """The question that the distractors answer, if the stem asks for the exception."""
    lead = found[0] if (found := _EARLIER_SENTENCES.match(stem)) else ""
    asked = stem[len(lead) :].strip()
    if not _ASKS_WHY.search(asked):
        for pattern, replacement in _REWRITES:
            if pattern.search(asked):
                return lead + pattern.sub(replacement, asked, count=1)
    return None


def compares_statements(choice: Choice) -> bool:
    """Whether the options are claims that stand alone, and the stem only asks which of them holds."""
    words = sum(len(list(split_words(option))) for option in choice.options)
    asked = affirmed(choice.stem) or choice.stem
    return words > 3 * len(choice.options) and _ASKS_FOR_TRUTH.search(asked) is not None
