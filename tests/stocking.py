"""Short ways to fill a store and to look into it."""

import json
import time
from pathlib import Path

from foilsmith.core.jobs import GenerateSpec, parse_spec
from foilsmith.core.questions import Question
from foilsmith.storage import banks, questions, search, sources
from foilsmith.storage.tables import QuestionState
from tests.scripted import chapter, run_job


def question(number, **fields):
    defaults = {
        "stem": f"What comes after {number}?",
        "answer": f"n{number + 1}",
        "distractors": ("x", "y", "z"),
    }
    return Question(**defaults | fields)


def make_bank(queue, name="Biology", *, documents=(), stock=(), approved=(), target=None, topics=None):
    with queue.database.write() as session:
        bank_id = banks.create_bank(session, name).id
        for document in documents:
            sources.add_source(session, document, bank_id)
        questions.add_questions(session, questions.Scope(bank_id), [questions.NewQuestion(q) for q in stock])
        ready = [questions.NewQuestion(each) for each in approved]
        questions.add_questions(session, questions.Scope(bank_id), ready, state=QuestionState.APPROVED)
        for topic, number in {None: target, **(topics or {})}.items():
            banks.set_target(session, bank_id, number, topic)
    return bank_id


def submit_generate(queue, documents, count, **options):
    with queue.database.write() as session:
        source_ids = [sources.add_source(session, document).id for document in documents]
    return queue.submit(GenerateSpec(source_ids=source_ids, count=count, **options), "ada").id


def examples(count=40, start=0):
    return [question(number, id=f"q{number}") for number in range(start, start + count)]


def write_lines(path, items):
    records = (each if isinstance(each, dict) else each.model_dump(exclude_defaults=True) for each in items)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def question_set(queue, items, name="questions.jsonl"):
    with queue.database.write() as session:
        return sources.add_question_set(session, name, items)


def submit(queue, job_type, **fields):
    return queue.submit(parse_spec({"type": job_type, **fields}), "ada").id


def train_complete_and_evaluate(queue, name="Rocks", items=()):
    """Runs four jobs: two versions of a model, and then it and a bank of its own on `items`."""
    bank_id = make_bank(queue, "Lender", approved=examples())
    for epochs in (2, 3):
        run_job(
            queue, submit(queue, "train-distractors", name=name, bank_id=bank_id, recipe={"epochs": epochs})
        )
    set_id = question_set(queue, [*items, *examples(3, start=38)], name)
    for job_type, own in (("complete", {"count": 5}), ("evaluate-distractors", {})):
        run_job(queue, submit(queue, job_type, question_set_id=set_id, bank_id=bank_id, model=name, **own))


def rad_questions():
    """About `chapter`. Each is named after what the scripted answerer makes of it."""

    def about(name, number, answer, *distractors):
        return Question(
            id=name,
            stem=f"Which part of the cell has the number {number}?",
            answer=answer,
            distractors=distractors,
        )

    return [
        about("discriminating", 1, "cell1", "cell2", "cell3", "cell4"),
        about("guessable", 2, "the obvious one", "moss", "fern", "oak"),
        about("not-answerable", 99, "cell5", "cell6", "cell7", "cell8"),
        about("suspect-key", 9, "cell10", "cell9", "cell11", "cell12"),
        about("skipped", "illegible", "cell13", "cell14", "cell15"),
    ]


def evaluate_rad(queue, name="Cells", items=()):
    """Runs RAD on a new bank. Returns the ids of the bank and of the job."""
    bank_id = make_bank(queue, name, documents=[chapter(30)], stock=[*rad_questions(), *items])
    return bank_id, run_job(queue, submit(queue, "evaluate-rad", bank_id=bank_id)).job.id


def stored(queue, **where):
    batches = search.question_batches(queue.database, search.QuestionFilter(**where))
    return [row for batch in batches for row in batch]


def bank_status(queue, bank_id):
    with queue.database.read() as session:
        return banks.bank_status(session, bank_id)


def wait_for(condition, seconds=90):
    """Returns the condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value
