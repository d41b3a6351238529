"""Importing students' answers into a bank, and deleting an import."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from struct import Struct

from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.wording import counted
from foilsmith.formats.responses import ResponseFile
from foilsmith.formats.responses.matching import Candidate, Choice, Forms, Matches, match
from foilsmith.storage import exams, responses
from foilsmith.storage.database import Database, now, require
from foilsmith.storage.item_statistics import Version, bank_versions, ensure_answered
from foilsmith.storage.responses import ResponseImport
from foilsmith.storage.tables import Bank
from foilsmith.tasks.results import Scope, current_analysis

_MAX_NOTES = 50
_ANSWER = Struct("<ii")


@dataclass(frozen=True)
class ImportedResponses:
    id: int | None  # None if the file held nothing new
    layout: str
    students: int
    responses: int
    repeats: int  # students whose answers an earlier import holds
    earlier_imports: list[int]
    unmatched: int  # answers
    notes: list[str]  # they quote the file, so they are never stored

    def __str__(self) -> str:
        earlier = f"import {', '.join(map(str, self.earlier_imports))}"
        if self.id is None:
            return f"Nothing was added: these answers are in {earlier}. Delete that to match them afresh."
        added = f"Imported {counted(self.responses, 'answer')} of {counted(self.students, 'student')}"
        repeats = f"; {self.repeats:,} more were in {earlier} already" if self.repeats else ""
        unmatched = f" {counted(self.unmatched, 'answer')} did not match." if self.unmatched else ""
        return f"{added} ({self.layout}) as import {self.id}{repeats}.{unmatched}"


def import_responses(database: Database, scope: Scope, file: ResponseFile, author: str) -> ImportedResponses:
    """Stores the attempts that the bank does not hold yet, and brings its figures up to date."""
    imported = _store(database, scope, file, author)
    current_analysis(database, Scope(scope.bank_id))
    return imported


def _store(database: Database, scope: Scope, file: ResponseFile, author: str) -> ImportedResponses:
    with database.read() as session:
        candidates, forms = _issued(session, scope, file)
    matches = match(file, candidates, forms)
    attempts = _matched_attempts(file, matches)
    notes = file.notes + matches.notes
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"There are {len(notes) - _MAX_NOTES:,} more such notes."]
    if not attempts:
        where = "bank" if scope.exam_id is None else "exam"
        causes = " ".join(notes[:3])
        raise InputError(f"No answer in {file.name} matches a question of the {where}. {causes}")
    with database.write() as session:
        require(session, Bank, scope.bank_id, lock=True)
        known = responses.known_attempts(session, scope.bank_id, list(attempts))
        new = {digest: codes for digest, codes in attempts.items() if digest not in known}
        imported = ResponseImport(
            bank_id=scope.bank_id,
            exam_id=scope.exam_id,
            name=file.name,
            layout=file.layout,
            students=len(new),
            responses=sum(map(len, new.values())),
            author=author,
            created_at=now(session),
        )
        if new:
            packed = _packed_choices(session, scope.bank_id, matches.choices)
            answers = {digest: b"".join(map(packed.__getitem__, codes)) for digest, codes in new.items()}
            responses.add_import(session, imported, answers)
    return ImportedResponses(
        id=imported.id,
        layout=file.layout,
        students=imported.students,
        responses=imported.responses,
        repeats=len(known),
        earlier_imports=sorted(set(known.values())),
        unmatched=matches.left_out.total(),
        notes=notes,
    )


def _issued(session: Session, scope: Scope, file: ResponseFile) -> tuple[list[Candidate], Forms]:
    """What students can have seen."""
    if scope.exam_id is None:
        if any(prompt.form is not None for prompt in file.prompts):
            raise InputError(f"{file.name} has only letters, so import it for the exam that was printed.")
        return [Candidate(*version) for version in bank_versions(session, scope.bank_id)], {}
    forms = {
        label: [Candidate(item.question_id, item.version, item.question) for item in items]
        for label, items in exams.issued_forms(session, scope.exam_id).items()
    }
    if not forms:
        raise InputError(
            f'No form of "{exams.get_exam(session, scope.exam_id).name}" has been issued. '
            "Export one first, or import the results for the whole bank."
        )
    return [candidate for form in forms.values() for candidate in form], forms


def _matched_attempts(file: ResponseFile, matches: Matches) -> dict[str, Sequence[int]]:
    """Each attempt's matched answers by its digest, with at most one to a question."""
    question_of = {code: choice.candidate.question_id for code, choice in matches.choices.items()}
    prompt_of = {code: prompt for prompt in file.prompts for code in prompt.codes.values()}
    attempts: dict[str, Sequence[int]] = {}
    for digest, given in file.attempts:
        codes = [code for code in given if code in question_of]
        if len({*map(question_of.__getitem__, codes)}) < len(codes):
            firsts: dict[tuple[int, object], int] = {}
            for code in codes:
                if (asked := (question_of[code], prompt_of[code])) in firsts:
                    matches.left_out[prompt_of[code].place, "only a student's first answer counts"] += 1
                firsts.setdefault(asked, code)
            uses = Counter(question for question, _ in firsts)
            for code in firsts.values():
                if uses[question_of[code]] > 1:
                    matches.left_out[
                        prompt_of[code].place, "another part of the file fits the same question"
                    ] += 1
            codes = [code for code in firsts.values() if uses[question_of[code]] == 1]
        if codes:
            attempts[digest] = codes
    return attempts


def _packed_choices(session: Session, bank_id: int, choices: dict[int, Choice]) -> dict[int, bytes]:
    """As an attempt stores them. Each form has the options in an order of its own."""
    candidates = list(dict.fromkeys(choice.candidate for choice in choices.values()))
    versions = [Version(each.question_id, each.version, each.question) for each in candidates]
    places = {}
    for candidate, row in zip(candidates, ensure_answered(session, bank_id, versions), strict=True):
        places[candidate] = row.id, candidate.places_in(row.question)
    packed = {}
    for code, (candidate, option) in choices.items():
        version_id, stored = places[candidate]
        packed[code] = _ANSWER.pack(version_id, stored[option] if option >= 0 else option)
    return packed


def delete_import(database: Database, import_id: int) -> ResponseImport:
    with database.write() as session:
        deleted = responses.delete_import(session, import_id)
    current_analysis(database, Scope(deleted.bank_id))
    return deleted
