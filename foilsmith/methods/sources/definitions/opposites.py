"""Words whose exchange reverses a claim."""

from foilsmith.methods.text.english.words import inflect_verb, verb_lemma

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


def _both_ways(listed: str) -> dict[str, str]:
    """The first pair that names a word gives its opposite."""
    pairs = (pair.split("/") for pair in reversed(listed.split()))
    return {word: other for pair in pairs for word, other in (pair, pair[::-1])}


_PLAIN, _VERBAL = _both_ways(_ADJECTIVES), _both_ways(_VERBS)


def opposite(word: str, tag: str) -> str | None:
    if not tag.startswith("VB"):
        return _PLAIN.get(word)
    other = _VERBAL.get(verb_lemma(word) or "")
    return inflect_verb(other, tag) if other else None
