from foilsmith.core.documents import Block, Document
from foilsmith.core.questions import Evidence
from foilsmith.storage import questions, sources
from tests.stocking import make_bank, question, stored


def test_marked_evidence_is_shown_amid_the_marked_paragraph(queue):
    block = Block(text="Call len to count.", markup="Call `len` to count.", location="page 1")
    bank_id = make_bank(queue, documents=[Document(name="code.md", blocks=(block,))])
    asked = [
        question(1, evidence=Evidence(text="`len`"), marked=True),
        question(2, evidence=Evidence(text="Call len")),
    ]
    with queue.database.write() as session:
        questions.add_questions(
            session, questions.Scope(bank_id), [questions.NewQuestion(q, 1, 0) for q in asked]
        )
    with queue.database.read() as session:
        found = [sources.evidence_context(session, each) for each in stored(queue, bank_id=bank_id)]
    assert [(each.before, each.after) for each in found] == [("Call ", " to count."), ("", " to count.")]
