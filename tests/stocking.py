"""Short ways to fill a store and to look into it."""

import time

from foilsmith.core.jobs import GenerateSpec
from foilsmith.core.questions import Question
from foilsmith.storage import banks, questions, search, sources


def question(number, **fields):
    defaults = {
        "stem": f"What comes after {number}?",
        "answer": f"n{number + 1}",
        "distractors": ("x", "y", "z"),
    }
    return Question(**defaults | fields)


def make_bank(queue, name="Biology", *, documents=(), stock=(), target=None, topics=None):
    with queue.database.write() as session:
        bank_id = banks.create_bank(session, name).id
        for document in documents:
            sources.add_source(session, document, bank_id)
        questions.add_questions(session, questions.Scope(bank_id), [questions.NewQuestion(q) for q in stock])
        for topic, number in {None: target, **(topics or {})}.items():
            banks.set_target(session, bank_id, number, topic)
    return bank_id


def submit_generate(queue, documents, count, **options):
    with queue.database.write() as session:
        source_ids = [sources.add_source(session, document).id for document in documents]
    return queue.submit(GenerateSpec(source_ids=source_ids, count=count, **options), "ada").id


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
