"""A small store of each release, which every later one must open.

`python -m tests.storage.released` writes this release's: its home as a tar file, and its backup.
"""

import io
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from foilsmith.core.jobs import ReplenishSpec
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.storage import accounts, banks, members, review, schedules, texts
from foilsmith.storage.backup import back_up
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks import editing
from foilsmith.tasks.exchange import BankExport, write_bank
from foilsmith.tasks.queue import JobQueue
from tests.results.support import add, issue, plain, simulated_class
from tests.scripted import ROOT, run_job
from tests.stocking import evaluate_rad, examples, make_bank, submit, train_complete_and_evaluate

FOLDER = Path(__file__).parent / "releases"
PASSWORD = "only for the tests"
CORPUS = "Плиты движутся. தட்டுகள் நகர்கின்றன."


def fill(queue):
    """Bank 1 is from the example chapter. Bank 4 is deleted, and job 7 has not started."""
    chapter = ROOT / "examples" / "restless-earth.md"
    earth = make_bank(queue, "Earth", documents=[read_document(chapter.name, chapter.read_bytes())], target=6)
    run_job(queue, submit(queue, "replenish", bank_id=earth))
    train_complete_and_evaluate(queue)
    evaluate_rad(queue)
    spare = make_bank(queue, "Deleted")
    with queue.database.write() as session:
        banks.delete_bank(session, spare)
        editing.edit(session, 1, 1, {"stem": "Which word did Zoë add, near the Þingvellir fissures?"}, "ada")
        review.set_state(session, 2, 1, QuestionState.APPROVED, "ada")
        banks.set_target(session, earth, 8)
        banks.set_target(session, earth, 1, "Plate")
        texts.add_text(session, texts.NewText(CORPUS, 4))
        accounts.create_account(session, "ada", PASSWORD, accounts.Role.ADMINISTRATOR)
        schedule = schedules.create_schedule(
            session, ReplenishSpec(bank_id=earth), "0 6 * * 1", "Europe/Paris", "ada"
        )
        schedules.set_enabled(session, schedule.id, False)  # or it would fire in later years' tests
    submit(queue, "replenish", bank_id=earth)


def hold_exam(queue, bank_id=2):
    """The bank gains a member, an export, an exam, its results, and job 8's proposals."""
    items = examples(12)
    add(queue, issue(queue, bank_id, A=items), plain(simulated_class(items, 120), items))
    run_job(queue, submit(queue, "heal", bank_id=bank_id))
    written = write_bank(queue.database, BankExport(bank_id, "gift"), file := io.BytesIO())
    written.store(queue.database, file, "ada")
    with queue.database.write() as session:
        editor = accounts.create_account(session, "grace", PASSWORD, accounts.Role.EDITOR)
        members.set_member(session, bank_id, editor, members.Right.EDIT)


def main():
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        queue = JobQueue(Settings(home=home, database_url="", broker_url=""))
        fill(queue)
        hold_exam(queue)
        with (FOLDER / f"{version('foilsmith')}.zip").open("x+b") as file:  # never over an earlier one
            back_up(queue.database, queue.folders, file)
        queue.database.close()
        with tarfile.open(FOLDER / f"{version('foilsmith')}.tar.xz", "w:xz") as tar:
            for name in ("foilsmith.db", "trained"):
                tar.add(Path(home, name), name)


if __name__ == "__main__":
    main()
