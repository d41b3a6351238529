"""How likely a claim is to read well without its paragraph, under a stem that names its topic."""

import math
import re

from foilsmith.methods.multilingual.source import Claim
from foilsmith.methods.multilingual.words import Sort, Tag

_STRAY_MARKS = re.compile(r"[±*~×/+]|的的|^\W ")


def clarity(claim: Claim, topic: str | None) -> float:
    """The weights are log-odds, rounded from a regression on a thousand model-labelled claims."""
    grammar, text = claim.grammar, claim.clean
    plain, words, subject = grammar.plain(text), grammar.words(text), grammar.subject(text)
    own, whole = text[len(claim.lead) :], grammar.tidy(claim.text)
    particular = any(map(grammar.is_particular, subject))
    topical = bool(grammar.roots(topic or "") & claim.roots)
    named = any(word.tag is Tag.NAME for word in words) or any(each.sort is Sort.NAME for each in claim.typed)
    dated = bool(claim.years)
    bare = 0 < sum(word.has_content for word in subject) < 2
    signs = (
        (-0.4, max(0, claim.length - 16) / 10),
        (-1.2, max(0, 1 - grammar.information(text) / 14)),
        (0.4, claim.block.text.startswith(claim.cited)),
        (0.5, topical),
        (0.4, any(word.tag is Tag.NAME for word in subject)),
        (0.3, particular),
        (-0.7, (bare or not subject) and not particular),
        (-0.7, bare and dated and not topical and not any(word.tag is Tag.NAME for word in subject)),
        (0.4, any(each.siblings and each.sort is not Sort.QUALITY for each in claim.typed)),
        (1.0, any(each.defined for each in claim.typed)),
        # An event needs someone or somewhere to have happened to.
        (0.7 if named or topical else -0.3, dated),
        (0.2, bool(re.search(grammar.events, plain))),
        (-0.3, bool(re.search(grammar.vague, plain))),
        (-0.6, bool(re.search(grammar.loose, plain))),
        (-0.4, words[0].tag is Tag.VERB),
        (-0.3, own[:-1] in whole and not whole.endswith(own)),
        (-1.3, whole.find(own[1:-1]) > 1),
        (-0.2, bool(re.search('[«“「"]', text))),
        (-2.5, any(map(grammar.is_misspelt, words)) or bool(_STRAY_MARKS.search(text))),
    )
    return 1 / (1 + math.exp(-0.2 - sum(weight * sign for weight, sign in signs)))
