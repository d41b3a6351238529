"""The Python API. Each function does what the command of its name does, by the same job."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path

from foilsmith.cli.inputs import read_documents, read_question_file
from foilsmith.cli.output import Output
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services
from foilsmith.cli.storing import store_generation, store_sources
from foilsmith.core.arrangement import arrange
from foilsmith.core.errors import FoilsmithError as FoilsmithError
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import parse_spec
from foilsmith.core.questions import Flag, Kind, Level, Question
from foilsmith.formats import questions as files
from foilsmith.storage.chunks import check_verdicts, completed_questions
from foilsmith.storage.sources import add_question_set
from foilsmith.tasks.exchange import export_job

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath]

# It reads the environment at first use, and keeps the models loaded between calls.
_services = Services()


def generate(
    sources: Paths,
    n: int = 20,
    *,
    kinds: Iterable[Kind | str] = (),
    levels: Iterable[Level | str] = (),
    topics: Iterable[str] = (),
    objectives: Iterable[str] = (),
    language: str | None = None,
    bank: str | None = None,
    seed: int = 0,
) -> list[Question]:
    """Writes up to `n` questions from documents, or folders of them. With `bank`, they are kept there too."""
    if not (paths := _paths(sources)):
        raise InputError("Name at least one document.")
    lists = {"kinds": kinds, "levels": levels, "topics": topics, "objectives": objectives}
    fields = {name: [each] if isinstance(each, str) else list(each) for name, each in lists.items()}
    spec = store_generation(
        _services, read_documents(paths), bank, count=n, language=language, seed=seed, **fields
    )
    exported = BytesIO()
    export_job(_services.database, run_job(_services, spec).id, exported, "jsonl", "")
    return files.read_questions("generated.jsonl", exported.getvalue()).questions


def complete(
    questions: Iterable[Question],
    distractors: int = 3,
    *,
    sources: Paths = (),
    bank: str | None = None,
    model: str | None = None,
    seed: int = 0,
) -> list[Question]:
    """The same questions, in order, each with `distractors` of them or with as many as passed the checks."""
    if not (given := list(questions)):
        return []
    bank_id = None if bank is None else _services.bank_id(bank)
    fields = {"count": distractors, "bank_id": bank_id, "model": model, "seed": seed}
    job = run_job(_services, parse_spec({"type": "complete", **_stored(given, sources), **fields}))
    with _services.database.read() as session:
        made = completed_questions(session, job.id)
    return [new.model_copy(update={"id": old.id}) for old, new in zip(given, made, strict=True)]


def check(questions: Iterable[Question], *, sources: Paths = ()) -> list[list[Flag]]:
    """Each question's flags, in order. A sound one has none."""
    if not (given := list(questions)):
        return []
    job = run_job(_services, parse_spec({"type": "check", **_stored(given, sources)}))
    if job.error:  # the questions that were not reached must not pass for sound
        raise FoilsmithError(job.error)
    with _services.database.read() as session:
        return [[Flag(**flag) for flag in each["flags"]] for each in check_verdicts(session, job.id)]


def read_questions(path: AnyPath, format: str | None = None, *, unfinished: bool = False) -> list[Question]:
    """With `unfinished`, also those that have no distractors yet."""
    return read_question_file(Path(path), format, unfinished)


def write_questions(questions: Iterable[Question], path: AnyPath, format: str | None = None) -> int:
    """Returns how many the format could hold. The file is written whole, or not at all."""
    output, placed = Output(Path(path), format), list(questions)
    if any(each.answer_index is None for each in placed):  # or such a key would always come first
        placed = list(arrange(placed))
    with output.open() as stream:
        result = files.write_questions(placed, stream, output.format, Path(path).stem, unfinished=True)
        output.accept(result)
    return result.written


def _paths(sources: Paths) -> list[Path]:
    return [Path(sources)] if isinstance(sources, str | PathLike) else list(map(Path, sources))


def _stored(questions: Sequence[Question], sources: Paths) -> dict[str, object]:
    """The fields of a job that name its inputs. Messages name a question without an id by its number."""
    source_ids = store_sources(_services, paths) if (paths := _paths(sources)) else []
    named = [
        each.model_copy(update={"id": each.id or f"question {n}"}) for n, each in enumerate(questions, 1)
    ]
    with _services.database.write() as session:
        return {"question_set_id": add_question_set(session, "Python", named), "source_ids": source_ids}
