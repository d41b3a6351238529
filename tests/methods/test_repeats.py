from types import SimpleNamespace

from foilsmith.core.questions import Question
from foilsmith.methods.gate.repeats import EMBEDDED_RIVALS, are_repeats

THINGS = ("rock", "fern", "yeast", "lung", "cloud", "soap", "glacier", "blood")
DEEDS = ("dissolves", "erodes", "cools", "enters", "leaves")


def about_water(stem):
    return Question(stem=stem, answer="water", distractors=("air", "salt", "sand"))


def test_a_rewording_is_found_among_many_with_its_key_and_few_are_embedded(models):
    bank = [about_water(f"What {deed} the {thing}?") for thing in THINGS for deed in DEEDS]
    bank.insert(17, about_water("Which substance covers most of the surface of the Earth?"))
    new, embedded = about_water("Most of our planet Earth's surface is covered by what?"), []
    embedder = SimpleNamespace(embed=lambda texts: embedded.extend(texts) or models.embedder.embed(texts))
    found = are_repeats([(new, other) for other in bank], embedder)
    assert [index for index, repeat in enumerate(found) if repeat] == [17]
    assert len(embedded) == 1 + EMBEDDED_RIVALS
