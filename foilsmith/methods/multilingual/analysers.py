"""Gives each language of the table its analyser."""

from functools import lru_cache

from foilsmith.core.languages import Language
from foilsmith.methods.multilingual.chinese import Chinese
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.russian import Russian


@lru_cache(maxsize=8)
def grammar_of(language: Language) -> Grammar:
    return {"russian": Russian, "chinese": Chinese}.get(language.analyser, Grammar)(language)
