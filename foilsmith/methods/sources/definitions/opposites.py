"""Words whose exchange reverses a claim."""

from foilsmith.methods.text.english.words import inflect_verb

_ADJECTIVES = """
    high/low higher/lower highest/lowest larger/smaller largest/smallest longer/shorter
    longest/shortest fast/slow faster/slower fastest/slowest stronger/weaker strongest/weakest
    thick/thin thicker/thinner thickest/thinnest hot/cold warm/cool warmer/cooler wet/dry rigid/flexible
    positive/negative positively/negatively inner/outer innermost/outermost internal/external
    inward/outward upward/downward direct/indirect directly/indirectly voluntary/involuntary stable/unstable
    conscious/unconscious consciously/unconsciously permanent/temporary permanently/temporarily active/passive
    soluble/insoluble organic/inorganic polar/nonpolar living/nonliving sexual/asexual sexually/asexually
    dominant/recessive haploid/diploid aerobic/anaerobic acidic/alkaline hydrophobic/hydrophilic
    maximum/minimum
    unicellular/multicellular single-celled/multicellular prokaryotic/eukaryotic aquatic/terrestrial
    innate/learned independent/dependent reversible/irreversible visible/invisible
    predictable/unpredictable pleasant/unpleasant desirable/undesirable rational/irrational public/private
    northern/southern eastern/western gradual/sudden dense/sparse
    gradually/suddenly deep/shallow deeper/shallower wide/narrow wider/narrower heavier/lighter older/younger
    oldest/youngest gains/losses objective/subjective beneficial/harmful natural/artificial
    elastic/inelastic renewable/nonrenewable legal/illegal horizontal/vertical urban/rural majority/minority
    imports/exports imported/exported cheaper/costlier
"""
_VERBS = """
    increase/decrease raise/lower rise/fall gain/lose absorb/release attract/repel expand/contract
    strengthen/weaken stimulate/inhibit promote/prevent accept/reject heat/cool enter/leave
    import/export lengthen/shorten speed/slow enhance/impair reduce/increase support/oppose win/lose
    encrypt/decrypt overestimate/underestimate maximize/minimize activate/deactivate
"""


def _both_ways(pairs: list[tuple[str, str]]) -> dict[str, str]:
    # The first pair that names a word gives its opposite.
    return {word: other for one, two in reversed(pairs) for word, other in ((one, two), (two, one))}


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(one, two) for one, two in (pair.split("/") for pair in text.split())]


_PLAIN = _both_ways(_pairs(_ADJECTIVES))
_VERBAL = _both_ways(_pairs(_VERBS))


def opposite(word: str, tag: str, lemma: str | None) -> str | None:
    if tag.startswith("VB") and lemma in _VERBAL:
        return inflect_verb(_VERBAL[lemma], tag)
    return _PLAIN.get(word) if not tag.startswith("VB") else None
