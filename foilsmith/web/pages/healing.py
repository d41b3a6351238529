"""Healing a bank from its results, and comparing its authors."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.jobs import HealSpec
from foilsmith.storage import banks, proposals
from foilsmith.storage.members import Right
from foilsmith.storage.proposals import ProposalState
from foilsmith.tasks import healing
from foilsmith.tasks.authors import MIN_STUDENTS, compare_authors
from foilsmith.web.access import needs
from foilsmith.web.context import author, database
from foilsmith.web.inputs import Paging
from foilsmith.web.pages.forms import done, read, shows_errors_on, start_job
from foilsmith.web.subprocesses import on_store

blueprint = Blueprint("healing", __name__, url_prefix="/banks/<int:bank_id>")

_PAGE_SIZE = 20


@blueprint.get("/healing")
def show(bank_id: int) -> ResponseReturnValue:
    after = read(Paging, request.args).after
    with database().read() as session:
        status = banks.bank_status(session, bank_id)
        return render_template(
            "healing.html",
            bank=status.bank,
            missing=status.missing,
            page=healing.list_proposals(session, bank_id, after, _PAGE_SIZE),
            flagged=proposals.count_flagged(session, bank_id),
            has_results=proposals.has_results(session, bank_id),
        )


@blueprint.post("/healing")
@shows_errors_on(show)
def start(bank_id: int) -> ResponseReturnValue:
    return start_job(read(HealSpec, request.form, bank_id=bank_id))


def _decide(bank_id: int, proposal_id: int, decision: ProposalState, message: str) -> ResponseReturnValue:
    after = read(Paging, request.args).after
    with database().write() as session:
        healing.decide(session, proposal_id, decision, author())
    return done(url_for(".show", bank_id=bank_id, after=after), message)


@blueprint.post("/proposals/<int:proposal_id>/accept")
@needs(Right.APPROVE)
@shows_errors_on(show)
def accept(bank_id: int, proposal_id: int) -> ResponseReturnValue:
    return _decide(bank_id, proposal_id, ProposalState.ACCEPTED, "The change is made.")


@blueprint.post("/proposals/<int:proposal_id>/dismiss")
@shows_errors_on(show)
def dismiss(bank_id: int, proposal_id: int) -> ResponseReturnValue:
    return _decide(bank_id, proposal_id, ProposalState.DISMISSED, "The question stays as it is.")


@blueprint.post("/proposals/<int:proposal_id>/retire")
@shows_errors_on(show)
def retire(bank_id: int, proposal_id: int) -> ResponseReturnValue:
    return _decide(bank_id, proposal_id, ProposalState.RETIRED, "The question is retired.")


@blueprint.get("/authors")
def authors(bank_id: int) -> ResponseReturnValue:
    with database().read() as session:
        bank = banks.get_bank(session, bank_id)
    comparison = on_store(compare_authors, bank_id)
    return render_template("authors.html", bank=bank, comparison=comparison, min_students=MIN_STUDENTS)
