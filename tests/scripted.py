"""Foilsmith with a scripted toolkit in place of the models.

`python -m tests.scripted COMMAND ...` is the real command line with that toolkit, `worker` and `serve`
included. It makes one question from each sentence, whose last word is the key.

With SCRIPTED_GATE set to a folder, a process stops inside every chunk but a job's first, writes its pid to
a file there, and waits until the file `open` or `PID.open` exists. If the file `deaf` exists, it notices no
cancelling meanwhile, like a worker inside a long model call.
"""

import os
import random
import re
import sys
import time
from functools import cached_property
from pathlib import Path

from foilsmith.core.documents import Block, Document
from foilsmith.core.generation import Batch
from foilsmith.core.questions import BLANK, Evidence, Flag, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.worker.runner import see_through

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-m", "tests.scripted")


def sentences(count, subject="cell"):
    return [
        f"The part of the {subject} that has the number {n} is known as the {subject}{n}."
        for n in range(count)
    ]


def chapter(count, subject="cell", name=None):
    """A document of `count` sentences, one a block, under the heading `subject`."""
    blocks = [Block(text=text, location=subject, headings=(subject,)) for text in sentences(count, subject)]
    return Document(name=name or f"{subject}.md", blocks=blocks)


class ScriptedToolkit:
    """A sentence with the word "vague" is rejected. `dry_kinds` yield nothing."""

    def __init__(self, dry_kinds=(), before_returning=lambda request, checkpoint: None):
        self.dry_kinds, self.before_returning = set(dry_kinds), before_returning
        self.requests = []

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


def run_job(queue, job_id, toolkit=None):
    """Runs a job to its end in this process, and returns its status."""
    return see_through(queue, job_id, toolkit or ScriptedToolkit(), lambda status: None)


def wait_at_gate(request, checkpoint):
    gate = os.environ.get("SCRIPTED_GATE")
    if not gate or not request.held:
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
        def toolkit(self):
            return ScriptedToolkit(before_returning=wait_at_gate)

    main(ScriptedServices())
