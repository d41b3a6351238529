"""What the ranker is told about a draft."""

import math
from collections.abc import Mapping
from statistics import mean

from foilsmith.core.documents import count_words
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Question
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.sources.local.distractors import is_number
from foilsmith.methods.sources.local.terms import Vocabulary

_POINTING = "mentioned in the passage, the text, the example, the figure or this section"


def describe(
    draft: Question, odds: Mapping[str, float], confidence: float, vocabulary: Vocabulary, embedder: Embedder
) -> dict[str, float]:
    """`odds` are the judge's, for the key and every candidate. `confidence` is the writer's, in the stem."""
    key, rivals = draft.answer, draft.distractors
    pointing, stem, own, *others = embedder.embed([_POINTING, draft.stem, key, *rivals])
    asked = word_stems(draft.stem)

    def echo(option: str) -> float:
        return len(word_stems(option) & asked) / (len(word_stems(option)) or 1)

    assert draft.evidence
    features = {
        "key_odds": odds[key],
        "likeliest_rival": max(odds[each] for each in rivals),
        "mean_rival": mean(odds[each] for each in rivals),
        "second_keys": mean(odds[each] > 0 for each in odds if each != key),  # many mean a vague stem
        "confidence": confidence,
        "rivals_in_text": sum(vocabulary.count(each) > 0 for each in rivals),
        "least_like_key": min(each @ own for each in others),
        "most_like_key": max(each @ own for each in others),
        "key_nearer_stem": stem @ own - mean(float(stem @ each) for each in others),
        "key_echo": echo(key) - mean(map(echo, rivals)),
        "key_longer": math.log(len(key) / mean(map(len, rivals))),
        "key_words": count_words(key),
        "key_count": math.log1p(vocabulary.count(key)),
        "key_marked": vocabulary.is_marked(key),
        "key_number": is_number(key),
        "stem_words": math.log(count_words(draft.stem)),
        "stem_in_evidence": len(asked & word_stems(draft.evidence.text)) / (len(asked) or 1),
        "stem_pointing": stem @ pointing,
    }
    return {name: round(float(value), 2) for name, value in features.items()}
