"""A local model that knows the English passage by heart."""

import re

from foilsmith.core.instruct import Continuation, Verdict
from foilsmith.methods.prompts.claims import FALSE, TRUE

# A word of a sentence, then its true statement, its false one, and its title.
KNOWN = {
    "1952": ("Harlow got a library in 1952.", "Harlow got its first library in 1987.", "the year 1952"),
    "bicycle": ("Mrs. Okoro took books by bicycle.", "Mrs. Okoro took books by lorry.", "books on a bicycle"),
    "winter": ("The roads were dangerous in winter.", "The roads were safe in winter.", "winter roads"),
    "children": (
        "Most children borrowed books weekly.",
        "No children borrowed books.",
        "what children borrow",
    ),
    "roof": ("The council gave no money for a roof.", "The council paid for a new roof.", "a new roof"),
    "storm": ("A storm wrecked the old building.", "A storm spared the old building.", "a storm in March"),
}
TRUTHS, FALSEHOODS, TITLES = map(set, zip(*KNOWN.values(), strict=True))


class ScriptedReader:
    name = "scripted"

    def __init__(self, known=KNOWN, believed=TRUTHS):
        self.known, self.believed, self.asked = known, believed, []

    def write(self, dialogues, max_tokens, stop):
        self.asked += dialogues
        return [Continuation(self._reply(each.opening), True) for each in dialogues]

    def _reply(self, opening):
        sentence = opening.partition("\n")[0]
        true, false, title = next((row for word, row in self.known.items() if word in sentence), ("", "", ""))
        if opening.endswith(TRUE):
            return true
        return false if opening.endswith((FALSE, "answer:")) else title

    def judge(self, dialogues):
        self.asked += dialogues
        asked = [re.split(r"\n\n", each.turns[-1])[-1] for each in dialogues]
        return [Verdict(5.0 if any(text in each for text in self.believed) else -5.0, None) for each in asked]
