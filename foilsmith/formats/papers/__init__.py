"""One form of an exam as a file: a paper or its key, to print, or any question format."""

from collections.abc import Sequence
from typing import Annotated, BinaryIO, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.questions import FORMATS, Format, WriteResult, format_for, printable, write_questions
from foilsmith.formats.questions.tidying import tidied


class PaperFormat(NamedTuple):
    label: str
    suffix: str
    media_type: str


_PAPERS = {
    "pdf": PaperFormat("PDF", ".pdf", "application/pdf"),
    "docx": PaperFormat(
        "Word", ".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    ),
}
FORM_FORMATS: dict[str, PaperFormat | Format] = {**_PAPERS, **FORMATS}


def _known(name: str) -> str:
    if name not in FORM_FORMATS:
        raise ValueError(f"choose among {', '.join(FORM_FORMATS)}")
    return name


class FormExport(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    form: str = Field(default="A", max_length=20)
    format: Annotated[str, AfterValidator(_known)] = "pdf"
    key: bool = Field(default=False, description="The answer key in place of the paper.")
    page_size: Literal["a4", "letter"] = "a4"
    instructions: str = Field(default="", max_length=2000, description="In place of the usual line.")


def form_format_for(filename: str) -> str:
    for name, format in _PAPERS.items():
        if filename.lower().endswith(format.suffix):
            return name
    try:
        return format_for(filename)
    except InputError as error:
        raise InputError(f"{error} A paper to print ends in .pdf or .docx.") from None


def write_form(questions: Sequence[Question], out: BinaryIO, name: str, wanted: FormExport) -> WriteResult:
    """In the order given. Papers never hold the key, and the formats that are not for print always do."""
    label = f"Form {wanted.form.strip().upper()}"
    if wanted.format in _PAPERS:
        # These are slow to import.
        from foilsmith.formats.papers import layout, pdf, word

        paper = layout.lay_out(questions, name, label, wanted.key, wanted.page_size, wanted.instructions)
        (pdf if wanted.format == "pdf" else word).write(paper, out)
        return WriteResult(len(questions), notes=paper.notes)
    title = f"{name}, {label}"
    if wanted.format == "html":
        printable.write_part([tidied(each, strip=True) for each in questions], out, title, key=wanted.key)
        return WriteResult(len(questions))
    result = write_questions(questions, out, wanted.format, title)
    if wanted.format == "text" and not wanted.key:
        result.notes.append("This file shows the keys, so it is not for students.")
    return result
