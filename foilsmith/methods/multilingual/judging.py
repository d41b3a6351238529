"""The gate's test for a second key, with rules that read the language at hand."""

import re

from foilsmith.core.protocols import Models
from foilsmith.methods.gate.entailment import Distractor, SecondKeyJudge, Thresholds
from foilsmith.methods.gate.equivalence import equal_values
from foilsmith.methods.multilingual.source import AnalysedSource

_SAME_CLAIM = 0.75


class MultilingualJudge(SecondKeyJudge):
    def __init__(self, source: AnalysedSource, models: Models, standard: Thresholds) -> None:
        super().__init__(source, models, standard)
        self._grammar = source.grammar

    def why_the_same(self, key: str, option: str) -> str | None:
        one, other = (self._grammar.plain(text).replace("ё", "е").strip(" .。") for text in (key, option))
        if one == other or (len(one) > 2 and one[1:] == other[1:] and one.lower() == other.lower()):
            return "it is the key in another spelling"
        return "it has the same value as the key" if equal_values(key, option) else None

    def _by_rule(self, trial: Distractor) -> str | None:
        grammar, key, option = self._grammar, trial.key, trial.option
        if why := self.why_the_same(key, option):
            return why
        # In a teacher's own question, another form of the key may be the very point.
        names = grammar.names_for(key) if self._thresholds.strict and not key[:1].isdigit() else ()
        if any(grammar.locate(name, option) or grammar.locate(option, name) for name in names):
            return "one term contains the other, or is another name for it"
        claimed = grammar.roots(trial.say(key)) - grammar.roots(key)
        for sentence in self._index.naming(key, option):
            gaps = self._gaps(key, option, sentence.text)
            if any(re.fullmatch(grammar.renames, gap) for gap in gaps):
                return f"the source gives it as another name for the key (“{sentence.text}”)"
            same_claim = len(claimed & sentence.roots) >= max(1, _SAME_CLAIM * len(claimed))
            if same_claim and any(re.fullmatch(grammar.lists, gap) for gap in gaps):
                return f"the source says the same of it and the key (“{sentence.text}”)"
        return None

    def _gaps(self, one: str, other: str, text: str) -> list[str]:
        """What stands between the two, with the mark that follows them."""
        plain = self._grammar.plain(text)
        return [
            plain[first[1] : second[0]] + "".join(re.findall("^[)）]", plain[second[1] :]))
            for here in self._index.locate(one, text)
            for there in self._index.locate(other, text)
            for first, second in [sorted((here, there))]
            if first[1] < second[0]
        ]
