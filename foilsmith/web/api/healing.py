"""What `heal` jobs propose, and how authors' questions did with students."""

from typing import Any

from foilsmith.storage import banks
from foilsmith.storage.members import Right
from foilsmith.storage.proposals import ProposalState
from foilsmith.tasks import authors, healing
from foilsmith.tasks.healing import ProposedChange
from foilsmith.web.access import needs
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import NO_CONTENT, PageOf
from foilsmith.web.context import author, database
from foilsmith.web.inputs import Paging
from foilsmith.web.subprocesses import on_store


@route("GET", "/banks/<int:bank_id>/proposals", PageOf[ProposedChange])
def list_proposals(bank_id: int, query: Paging) -> dict[str, Any]:
    """List the changes that `heal` jobs have proposed and nobody has decided on, with their evidence."""
    with database().read() as session:
        banks.get_bank(session, bank_id)
        return healing.list_proposals(session, bank_id, query.after, query.limit)._asdict()


def _decide(proposal_id: int, decision: ProposalState) -> tuple[str, int]:
    with database().write() as session:
        healing.decide(session, proposal_id, decision, author())
    return NO_CONTENT


@route("POST", "/proposals/<int:proposal_id>/accept", status=204)
@needs(Right.APPROVE)
def accept_proposal(proposal_id: int) -> tuple[str, int]:
    """Make a proposed change. It is a 409 if the question or its flags have changed since."""
    return _decide(proposal_id, ProposalState.ACCEPTED)


@route("POST", "/proposals/<int:proposal_id>/dismiss", status=204)
def dismiss_proposal(proposal_id: int) -> tuple[str, int]:
    """Keep the question as it is. The same flags lead to no further proposal."""
    return _decide(proposal_id, ProposalState.DISMISSED)


@route("POST", "/proposals/<int:proposal_id>/retire", status=204)
def retire_instead(proposal_id: int) -> tuple[str, int]:
    """Retire the question, and leave its place to replenishing."""
    return _decide(proposal_id, ProposalState.RETIRED)


@route("GET", "/banks/<int:bank_id>/authors", authors.Comparison)
def compare_authors(bank_id: int) -> authors.Comparison:
    """Compare generated with imported questions, and one author with another, by students' results."""
    with database().read() as session:
        banks.get_bank(session, bank_id)
    return on_store(authors.compare_authors, bank_id)
