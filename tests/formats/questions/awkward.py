"""Seeded questions made of the text that formats get wrong."""

import random

from foilsmith.core.questions import Evidence, Question

SYMBOLS = r"""
    \ \\ \n \nu # #### = ~ { } : :: // % %50% -> [html] [plain] [id:x] $CATEGORY: &&058; && & &amp; &#10;
    < > <b> </p> <!-- ]]> <![CDATA[ <script>alert(1)</script> " "" ' '= , ; | =1+1 @SUM(A1) +cmd -x -5
    007 3.50 1e5 1/2 TRUE T A B a) ANSWER: ____ _x0041_ é ß Ω 肝脏 желчь தமிழ் שלום 🙂 ’ “ — word cell x
"""
PIECES = [*SYMBOLS.split(), "e\u0301", " ", " ", " ", "  ", "\t", "\xa0"]
LINE_BREAKS = ["\n", "\n\n", " \n  "]


def text(chance, pieces):
    while not (result := "".join(chance.choices(pieces, k=chance.randint(1, 6))).strip()):
        pass
    return result


def questions(seed, count=60, line_breaks=True):
    chance = random.Random(seed)
    pieces = PIECES + LINE_BREAKS * line_breaks

    def some():
        return text(chance, pieces)

    def maybe(value):
        return value if chance.random() < 0.5 else None

    def label():
        return " ".join(some().split())

    made = []
    for _ in range(count):
        options = list(dict.fromkeys(some() for _ in range(20)))[: chance.randint(2, 6)]
        made.append(
            Question(
                id=label(),
                stem=some(),
                answer=options[0],
                distractors=options[1:],
                answer_index=chance.randrange(len(options)),
                passage=maybe(some()),
                feedback=maybe(some()),
                option_feedback={option: some() for option in options if chance.random() < 0.3},
                evidence=maybe(
                    Evidence(text=some(), source=maybe(some()) or "", location=maybe(some()) or "")
                ),
                tags=[label() for _ in range(chance.randint(0, 2))],
                shuffle=chance.random() < 0.8,
            )
        )
    return made
