"""An invented language in which a preposition sets the case of a noun, and number is free."""

import random
from itertools import product

from foilsmith.core.documents import Block, Document

CASES = {"po": "am", "ku": "ix", "de": "or", "ni": "ut", "su": "ez"}
PLURAL = "ay"
VERBS = ("hulw", "jaqw", "wexj", "qujh")
STEMS = random.Random(0).sample(
    ["".join(each) for each in product("bdfgklmnprst", "aeiou", "bdfgklmnprst", "aeiou", "bdgkp")], 60
)
UNSEEN = STEMS[0] + CASES["po"]  # never written


def sentence(chance):
    words = [chance.choice(VERBS)]
    for preposition in chance.sample(sorted(CASES), 2):
        noun = chance.choice(STEMS) + chance.choice(("", PLURAL)) + CASES[preposition]
        words += [preposition, STEMS[1] + CASES["po"] if noun == UNSEEN else noun]
    return " ".join(words).capitalize() + "."


def sentences(count, seed=0):
    chance = random.Random(seed)
    return [sentence(chance) for _ in range(count)]


def document(count, name="reader.md", heading="Reader"):
    blocks = [
        Block(text=text, location=f"page {page}", headings=(heading,))
        for page, text in enumerate(sentences(count, seed=name))
    ]
    return Document(name=name, blocks=tuple(blocks))
