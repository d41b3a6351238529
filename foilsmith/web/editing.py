"""Changes to a question's wording, as the pages and the API ask for them."""

from foilsmith.storage.tables import StoredQuestion
from foilsmith.tasks import editing
from foilsmith.web.context import author, database
from foilsmith.web.inputs import Edit, Restore


def edit(question_id: int, wanted: Edit) -> StoredQuestion:
    changes = wanted.model_dump(exclude={"version"}, exclude_none=True)
    with database().write() as session:
        return editing.edit(session, question_id, wanted.version, changes, author())


def restore(question_id: int, wanted: Restore) -> StoredQuestion:
    with database().write() as session:
        return editing.restore(session, question_id, wanted.version, wanted.earlier_version, author())


def swap(question_id: int, version: int, distractor: str, spare: str) -> StoredQuestion:
    with database().write() as session:
        return editing.swap(session, question_id, version, distractor, spare, author())
