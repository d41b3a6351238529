"""A scripted chat model that follows every prompt, for texts made by `tests.scripted.sentences`.

As the checker it knows only what the request shows: an option is right if the source gives it the stem's
number. It finds a stem that says "above" leaning, and a repeat wherever an earlier question has the answer.
"""

import json
import re
from collections import Counter, defaultdict

_FACT = re.compile(r"The part of the (\w+) that has the number (\d+) is known as the (\w+)\.")
_TASKS = {
    "_Written": "write",
    "_Revised": "revise",
    "_Proposals": "distract",
    "_Survey": "survey",
    "_Solutions": "solve",
    "_Faults": "proofread",
    "_Vote": "answer",
}


def task_of(request):
    return _TASKS[request["response_format"]["json_schema"]["schema"]["title"]]


def wrong(*texts):
    return [{"text": text, "mistake": f"{text} is no part of it."} for text in texts]


def _facts(data):
    return list(_FACT.finditer(" ".join(data.get("source", ()))))


def _subject(aim):
    return aim.get("objective", aim.get("topic", "")).lower().rpartition(" ")[2]


class Tutor:
    def __init__(self):
        self.asked = defaultdict(list)  # the data of each request, by task
        self.spoil = lambda draft, task: draft
        self.candidates = ("granite", "marble", "basalt", "slate", "chalk", "flint", "shale", "quartz")

    def __call__(self, request):
        task, data = task_of(request), json.loads(request["messages"][-1]["content"])
        self.asked[task].append(data)
        return getattr(self, task)(data)

    def _draft(self, fact, data, task, level, kind="question"):
        subject, number, key = fact.groups()
        aims = [aim["number"] for aim in data.get("aims", ()) if _subject(aim) in (subject, "")]
        stem = f"Which part of the {subject} has the number {number}?"
        draft = {
            "aim": aims[0] if aims else 0,
            "level": level,
            "kind": kind,
            "evidence": fact[0],
            "stem": f"The part ____ of the {subject} has the number {number}." if kind == "cloze" else stem,
            "explanation": f"The number {number} belongs to {key}.",
            "key": key,
            "distractors": wrong(*self.candidates[:3]),
        }
        return self.spoil(draft, task)

    def write(self, data):
        asked = {each.rpartition(" → ")[2] for each in data.get("asked", ())}
        fresh = [fact for fact in _facts(data) if fact[3] not in asked]
        chosen = []
        for aim in data.get("aims") or [{"count": data["count"]}]:
            own = [fact for fact in fresh if _subject(aim) in (fact[1], "") and fact not in chosen]
            chosen += own[:: max(1, len(own) // aim["count"])][: aim["count"]]
        levels, kinds = (list(Counter(data[field]).elements()) * 2 for field in ("levels", "kinds"))
        drafts = [
            self._draft(fact, data, "write", *mix) for fact, *mix in zip(chosen, levels, kinds, strict=False)
        ]
        return {"language": "en", "points": [fact[3] for fact in chosen], "questions": drafts}

    def revise(self, data):
        by_number = {fact[2]: fact for fact in _facts(data)}
        facts = [by_number[re.search(r"number (\d+)", draft["stem"])[1]] for draft in data["drafts"]]
        return {"questions": [self._draft(fact, data, "revise", data["levels"][0]) for fact in facts]}

    def distract(self, data):
        def fresh(item):
            taken = " ".join([*item["has"], *item.get("turned_down", ())])
            return [text for text in self.candidates if text not in taken][: data["count"]]

        return {
            "questions": [{"number": q["number"], "distractors": wrong(*fresh(q))} for q in data["questions"]]
        }

    def survey(self, data):
        def teaching(aim):
            return [each["number"] for each in data["passages"] if f"the {_subject(aim)} " in each["text"]]

        return {"aims": [{"aim": aim["number"], "passages": teaching(aim)} for aim in data["aims"]]}

    def solve(self, data):
        facts = [fact.groups() for fact in _facts(data)]

        def solution(item):
            words = re.findall(r"\w+", item["stem"])
            right = [key for subject, number, key in facts if subject in words and number in words]
            options = item["options"].values()
            return {
                "number": item["number"],
                "reasoning": "By the source.",
                "verdicts": ["right" if set(text.split()) & set(right) else "wrong" for text in options],
                "taught": bool(right),
                "on_aim": all(aim.lower().rpartition(" ")[2] in words for aim in item.get("aims", ())),
            }

        return {"solutions": list(map(solution, data["questions"]))}

    def proofread(self, data):
        answers = {each["answer"] for each in data.get("earlier", ())}
        faults = [
            {"number": item["number"], "note": f"It has the fault {fault}.", "fault": fault, "option": ""}
            for item in data["questions"]
            for fault, found in (
                ("leaning-stem", "above" in item["stem"]),
                ("repeat", answers & set(item["options"].values())),
            )
            if found
        ]
        return {"faults": faults, "finished": True}

    def answer(self, data):
        return {"answer": min(data["options"])}
