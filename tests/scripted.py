"""Foilsmith with scripted pipelines in place of the models.

`python -m tests.scripted COMMAND ...` is the real command line with that pipelines, `worker` and `serve`
included. It makes one question from each sentence, whose last word is the key.

With SCRIPTED_GATE set to a folder, a process stops inside every chunk but a job's first, writes its pid to
a file there, and waits until the file `open` or `PID.open` exists. If the file `deaf` exists, it notices no
cancelling meanwhile, like a worker inside a long model call. Training stops there at step `GATED_STEP`.
"""

import json
import os
import random
import re
import sys
import time
from functools import cached_property
from pathlib import Path

from foilsmith.core.answering import UnreadableError
from foilsmith.core.completion import Completion
from foilsmith.core.documents import Block, Document
from foilsmith.core.estimates import Estimate
from foilsmith.core.generation import Batch
from foilsmith.core.questions import BLANK, Evidence, Flag, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.core.training import CurvePoint, Progress
from foilsmith.worker.runner import run_until_done

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-m", "tests.scripted")
ROCKS = ("granite", "marble", "basalt", "slate")
GATED_STEP = 4


def sentences(count, subject="cell"):
    return [
        f"The part of the {subject} that has the number {n} is known as the {subject}{n}."
        for n in range(count)
    ]


def chapter(count, subject="cell", name=None):
    """A document of `count` sentences, one a block, under the heading `subject`."""
    blocks = [Block(text=text, location=subject, headings=(subject,)) for text in sentences(count, subject)]
    return Document(name=name or f"{subject}.md", blocks=blocks)


class ScriptedTrainer:
    """Takes 4 steps an epoch. Its model is the steps that it took, and scores the higher for each."""

    def __init__(self, recipe, each_step):
        self.recipe, self.each_step = recipe, each_step

    def advance(self, resume, out, pause):
        progress = Progress(steps=4 * self.recipe.epochs)
        if resume:
            progress = Progress.model_validate_json((resume / "checkpoint.json").read_text())
        while not progress.finished:
            step = progress.step = progress.step + 1
            validation = None if step % 2 else 1.2 + 2 / step
            progress.curve.append(CurvePoint(step=step, loss=1 + 2 / step, validation=validation))
            self.each_step(step, lambda: pause(progress))
            if pause(progress):
                break
        out.mkdir(parents=True)
        if progress.finished:
            (out / "model.json").write_text(json.dumps([point.step for point in progress.curve]))
        else:
            (out / "checkpoint.json").write_text(progress.model_dump_json())
        return progress


class ScriptedDistractors:
    """Offers the key, which it rejects, the bank's options for that key, and rocks unless a stem is vague."""

    def __init__(self, each_step=lambda step, checkpoint: None):
        self.each_step, self.calls, self.trained = each_step, [], []

    def complete(self, questions, count, resources, checkpoint):
        self.calls.append((questions, resources))
        reused = resources.approved.load() if resources.approved else ()
        completions = []
        for question in questions:
            ranked = [
                option for other in reused if other.answer == question.answer for option in other.distractors
            ]
            ranked += () if "vague" in question.stem else ROCKS
            options = tuple(dict.fromkeys([*question.distractors, *ranked]))
            completed = question.model_copy(
                update={"distractors": options[:count], "spares": options[count:]}
            )
            flag = Flag(rule="same-as-key", option=question.answer, message="It is the key.")
            completions.append(Completion(completed, (question.answer, *ranked), (flag,)))
        checkpoint()
        return completions

    def reuse(self, drafts, approved, checkpoint):
        return [{option: 0.0 for each in approved.load() for option in each.distractors} for _ in drafts]

    def translate(self, model, texts):
        """Letter for letter into Cyrillic. It cannot translate the word "illegible"."""
        letters = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхижклмнопщрстувшчыз")
        return [None if "illegible" in text else text.lower().translate(letters) for text in texts]

    def bert_scores(self, model, layer, pairs):
        return [float(predicted == gold) for predicted, gold in pairs]

    def trainer(self, base, split, template, recipe):
        self.trained.append((base, split, recipe))
        return ScriptedTrainer(recipe, self.each_step)

    def held_out_scores(self, generator, checkpoint):
        steps, n = len(json.loads((generator.folder / "model.json").read_text())), len(generator.held_out)
        values = {"p_at_1": steps / 50, "f1_at_3": steps / 100, "likelihood": -40 / steps}
        return {name: Estimate(value, value - 0.05, value + 0.05, n) for name, value in values.items()}


class ScriptedAnswerer:
    """Is sure of the option that a reference has beside the stem's number, or of a stem's "obvious" option.

    Otherwise it guesses. It cannot read a stem with the word "illegible". Trained for over 8 steps, it is
    sure of an option that starts with "n", and for fewer, of the others.
    """

    def __init__(self, folder=None):
        self.steps = folder and len(json.loads((folder / "model.json").read_text()))

    def answer(self, choices):
        if any("illegible" in choice.stem for choice in choices):
            raise UnreadableError("It is illegible.")
        rows = [[100 if self._likes(choice, each) else 1 for each in choice.options] for choice in choices]
        return [[weight / sum(row) for weight in row] for row in rows]

    def _likes(self, choice, option):
        if self.steps:
            return option.startswith("n") == (self.steps > 8)
        numbers = set(re.findall(r"\b\d+\b", choice.stem))
        texts = [set(re.findall(r"\w+", text)) for text in choice.references]
        return "obvious" in option or any(option in words and numbers & words for words in texts)


class ScriptedPipelines:
    """A sentence with the word "vague" is rejected. `dry_kinds` yield nothing."""

    def __init__(self, dry_kinds=(), before_returning=lambda request, checkpoint: None, pipeline=None):
        self.distractors = pipeline or ScriptedDistractors()
        self.dry_kinds, self.before_returning = set(dry_kinds), before_returning
        self.requests, self.trained = [], []

    def answerer(self, folder):
        return ScriptedAnswerer(folder)

    def answerer_trainer(self, base, split, recipe):
        self.trained.append((base, split, recipe))
        return ScriptedTrainer(recipe, self.distractors.each_step)

    def generate(self, documents, request, checkpoint):
        self.requests.append(request)
        used = request.tried | {question.evidence.text for question in request.held}
        drafts = [
            Evidence(text=text, source=document.name, location=block.location)
            for document in documents
            for block in document.blocks
            for text in re.findall(r"\w[^.]*\w\.", block.text)
            if text not in used
            and (not request.topics or any(t.lower() in text.lower() for t in request.topics))
        ]
        random.Random(request.seed).shuffle(drafts)
        batch = Batch()
        for kind, count in request.counts.items():
            while count and drafts and kind not in self.dry_kinds:
                question = self._question(drafts.pop(), kind, request)
                batch.tried.add(question.evidence.text)
                repeats = request.with_answer_keys([answer_key(question.answer)])
                if rule := "repeat" if repeats else "vague" if "vague" in question.stem else None:
                    flag = Flag(rule=rule, message=f"It is {rule}.")
                    batch.rejections.append(
                        Rejection(kind=kind, stem=question.stem, answer=question.answer, flag=flag)
                    )
                else:
                    batch.questions.append(question)
                    count -= 1
            if count:
                batch.exhausted.add(kind)
        checkpoint()
        self.before_returning(request, checkpoint)
        return batch

    @staticmethod
    def _question(evidence, kind, request):
        start, _, key = evidence.text.removesuffix(".").rpartition(" ")
        return Question(
            stem=f"{start} {BLANK}.",
            answer=key,
            distractors=("granite", "marble", "basalt"),
            spares=("slate", "chalk"),
            kind=kind,
            language="en",
            evidence=evidence,
            topic=request.topics[0] if request.topics else evidence.location,
            provenance=Provenance(method="scripted", seed=request.seed),
        )

    def check_each(self, questions, sources):
        """Flags a distractor that a source mentions."""
        text = " ".join(block.text for source in sources for block in source.blocks)
        return [
            [
                Flag(rule="second-key", option=d, message="Also right.")
                for d in question.distractors
                if d in text
            ]
            for question in questions
        ]

    def find_repeats(self, questions):
        stems = [question.stem for question in questions]
        flag = Flag(rule="near-duplicate", message="Asked before.")
        return [[flag] if stem in stems[:index] else [] for index, stem in enumerate(stems)]


def run_job(queue, job_id, pipelines=None):
    """Runs a job to its end in this process, and returns its status."""
    return run_until_done(queue, job_id, pipelines or ScriptedPipelines(), lambda status: None)


def wait_at_gate(due, checkpoint):
    gate = os.environ.get("SCRIPTED_GATE")
    if not gate or not due:
        return
    Path(gate, f"{os.getpid()}.pid").touch()
    while not Path(gate, "open").exists() and not Path(gate, f"{os.getpid()}.open").exists():
        if not Path(gate, "deaf").exists():
            checkpoint()
        time.sleep(0.02)


if __name__ == "__main__":
    from foilsmith.cli.main import main
    from foilsmith.cli.services import Services

    class ScriptedServices(Services):
        program = COMMAND

        @cached_property
        def pipelines(self):
            return ScriptedPipelines(
                before_returning=lambda request, checkpoint: wait_at_gate(request.held, checkpoint),
                pipeline=ScriptedDistractors(
                    lambda step, checkpoint: wait_at_gate(step == GATED_STEP, checkpoint)
                ),
            )

    main(ScriptedServices())
