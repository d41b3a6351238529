"""The table of languages, and which of them a text is in."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, Self

import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import GENERATED_KINDS, Kind

_BUILT_IN = Path(__file__).with_suffix(".toml")
_SAMPLE_CHARACTERS = 6000
_TOO_SHORT_TO_TELL = 120  # characters; below it, the detector often names a neighbouring language
_FEW_LETTERS = 20
# Fields that a language file could have before 0.4.0.
_REMOVED = ("analyser", "siblings", "year", "examples", "cloze_heading")
_ELSEWHERE = (
    "An administrator can add a language to the table (FOILSMITH_LANGUAGE_FILE). "
    "In a language that inflects by suffixes, `train morphology CORPUS --name NAME` and then "
    "`generate --model NAME` make grammar exercises."
)


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Wording(_Entry):
    true: str
    false: str
    correction: str  # goes before the true statement that a false one was made from
    heading: str = "{heading}: {stem}"

    def stem(self, kind: Kind, heading: str | None = None) -> str:
        stem = self.false if kind is Kind.FALSE_STATEMENT else self.true
        values = {"{heading}": heading or "", "{stem}": stem}
        return re.sub("{heading}|{stem}", lambda found: values[found[0]], self.heading) if heading else stem


class LanguageModels(_Entry):
    """Each stands in for the multilingual model of its role."""

    embedder: str | None = None
    entailer: str | None = None
    filler: str | None = None


class Language(_Entry):
    code: str
    name: str
    script: str = Field(pattern="^[A-Za-z_]+$")  # as Unicode names it
    wording: Wording
    also: tuple[str, ...] = ()  # other tags for it
    detected_as: tuple[str, ...] = ()  # the default is the code's first part
    kinds: tuple[Kind, ...] = GENERATED_KINDS
    models: LanguageModels = LanguageModels()
    sentence_rules: str | None = None  # the language whose rules split sentences, if not its own
    conversion: Literal["t2s", "s2t", "s2tw", "s2twp", "s2hk"] | None = None  # OpenCC's, into this script
    # Words, with spaces between.
    abbreviations: str = ""
    bounds: str = ""
    leaning: str = ""
    connectives: str = "(?!)"  # a regular expression

    @field_validator("connectives")
    @classmethod
    def _pattern(cls, pattern: str) -> str:
        try:
            return re.compile(pattern.replace("\n", "")).pattern
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from error

    @field_validator("script")
    @classmethod
    def _known_script(cls, script: str) -> str:
        try:
            regex.compile(rf"\p{{Script={script}}}")
        except regex.error as error:
            raise ValueError("not the name of a Unicode script") from error
        return script

    @model_validator(mode="after")
    def _can_be_written(self) -> Self:
        possible = set(GENERATED_KINDS)
        if not self.kinds or not set(self.kinds) <= possible:
            raise ValueError(f"kinds: choose among {', '.join(sorted(possible))}")
        return self

    @property
    def is_english(self) -> bool:
        return self.primary == "en"

    @property
    def primary(self) -> str:
        return self.code.lower().partition("-")[0]

    def model_names(self, defaults: ModelNames) -> ModelNames:
        """With this language's models as the embedder, the entailer and the filler."""
        prefix = "" if self.is_english else "multilingual_"
        chosen = {role: name or getattr(defaults, prefix + role) for role, name in self.models}
        return defaults.model_copy(update=chosen)

    def share_of(self, text: str) -> float:
        """How much of the text is in this language's script. A Han character says as much as 3 letters."""

        def weight(pattern: str) -> int:
            letters = "".join(regex.findall(pattern, text))
            return len(letters) + 2 * len(regex.findall(r"\p{Han}", letters))

        return weight(rf"(?=\p{{L}})\p{{Script={self.script}}}") / (weight(r"\p{L}") or 1)

    def own_blocks(self, document: Document) -> Document:
        """Without the paragraphs that are in another language, such as a long quotation."""

        def foreign(text: str) -> bool:
            if len(regex.findall(r"\p{L}", text)) >= _FEW_LETTERS and self.share_of(text) < 0.3:
                return True
            # English has rules of its own for what is a sentence. Elsewhere a neighbour's would pass.
            long = not self.is_english and len(text) >= _TOO_SHORT_TO_TELL and _is_detectable(self)
            return long and not _detected(detect_language(text), [self])

        return document.model_copy(
            update={"blocks": tuple(b for b in document.blocks if not foreign(b.text))}
        )

    def respell(self, text: str) -> str:
        """In this language's own script, where it has two."""
        return convert_script(text, self.conversion) if self.conversion else text


# Stands for any language that the table lacks. Its questions can be checked, but none are written.
UNLISTED = Language(
    code="und", name="this language", script="Latin", wording=Wording(true="", false="", correction="")
)


def is_in_latin_letters(text: str) -> bool:
    """Mostly. A text with no letters is."""
    return text.isascii() or not regex.search(r"\p{L}", text) or UNLISTED.share_of(text) >= 0.5


@cache
def _converter(conversion: str) -> Any:
    import opencc

    return opencc.OpenCC(conversion)


def convert_script(text: str, conversion: str) -> str:
    return str(_converter(conversion).convert(text))


class _TableSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FOILSMITH_", env_ignore_empty=True)

    language_file: Path | None = None


def language_table() -> tuple[Language, ...]:
    return _read_table(_TableSettings().language_file)


@lru_cache(maxsize=4)
def _read_table(addition: Path | None) -> tuple[Language, ...]:
    entries: dict[str, dict[str, Any]] = {}
    table: dict[str, Language] = {}
    for path in filter(None, (_BUILT_IN, addition)):
        problem = f"The language file {path.name} cannot be used"
        try:
            read = tomllib.loads(path.expanduser().read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"{problem}: {getattr(error, 'strerror', None) or error}.") from error
        for written, fields in read.items():
            code = next((known for known in entries if _tag(known) == _tag(written)), written)
            if not isinstance(fields, dict):
                raise InputError(f"{problem}: {code} must be under a language's heading, such as [de].")
            like = fields.pop("like", None)
            if like is not None and like not in list(entries):
                raise InputError(f"{problem}: [{code}] is like '{like}', which is not in the table.")
            base: dict[str, Any] = entries[like] | {"also": ()} if like else entries.get(code, {})
            entries[code] = base | {
                name: base.get(name, {}) | value
                if name in ("wording", "models") and isinstance(value, dict)
                else value
                for name, value in fields.items()
            }
            try:
                table[code] = Language.model_validate(entries[code] | {"code": code})
            except ValidationError as error:
                first = error.errors()[0]
                field = ".".join(map(str, (code, *first["loc"])))
                removed = first["type"] == "extra_forbidden" and first["loc"][-1] in _REMOVED
                why = "this field is no longer used. Delete it from the file" if removed else first["msg"]
                raise InputError(f"{problem}: {field}: {why}.") from error
    return tuple(table.values())


def _tag(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def _named(tag: str, table: Sequence[Language]) -> list[Language]:
    """Several for a tag such as zh, which leaves the script open."""
    parts = _tag(tag).split("-")
    for length in range(len(parts), 0, -1):
        wanted = "-".join(parts[:length])
        if found := [each for each in table if wanted in map(_tag, (each.code, each.name, *each.also))]:
            return found
    return [each for each in table if each.primary == parts[0]]


def _best_script(languages: Sequence[Language], text: str) -> Language | None:
    def changes(language: Language) -> int:
        return sum(one != other for one, other in zip(text, language.respell(text), strict=False))

    return min(languages, key=changes, default=None)


def find_language(tag: str, text: str = "") -> Language | None:
    """By a tag or a name. The text settles the script if the tag does not."""
    return _best_script(_named(tag, language_table()), text[:_SAMPLE_CHARACTERS])


def require_language(code: str) -> Language:
    if language := find_language(code):
        return language
    raise InputError(f"The language '{code}' is not supported. {_supported()}")


def _supported() -> str:
    names = ", ".join(f"{each.name} ({each.code})" for each in language_table())
    return f"Foilsmith writes questions in {names}. {_ELSEWHERE}"


def detect_language(text: str) -> str:
    import py3langid  # its model takes a moment to unpack

    return str(py3langid.classify(text)[0])


def _detected(found: str, table: Sequence[Language]) -> list[Language]:
    return [each for each in table if found in (each.detected_as or (each.primary,))]


def language_of(text: str) -> Language | None:
    """None for a language that the table lacks."""
    sample = text[: 2 * _SAMPLE_CHARACTERS]
    return _best_script(_detected(detect_language(sample), language_table()), sample)


def _sample_of(document: Document) -> str:
    step = max(1, sum(len(block.text) for block in document.blocks) // _SAMPLE_CHARACTERS)
    return " ".join(block.text for block in document.blocks[::step])[: 2 * _SAMPLE_CHARACTERS]


def resolve_language(
    documents: Sequence[Document], requested: str | None, kinds: Sequence[Kind] = GENERATED_KINDS
) -> list[Language]:
    """Each document's. Text that is plainly not in the one asked for would give nonsense, and is refused."""
    table = language_table()
    allowed = _named(requested, table) if requested else []
    if requested:
        require_language(requested)
    languages = []
    for document in documents:
        sample = _sample_of(document)
        found = detect_language(sample) if sample else "en"
        detected = _detected(found, table)
        language = _best_script([*(each for each in allowed if each in detected), *detected], sample)
        if not set(allowed) & set(detected):
            language = _could_be(allowed, sample) or language
        if language is None:
            raise InputError(
                f"{document.name} is in a language that is not supported (it reads as '{found}'). "
                f"{_supported()}"
            )
        if allowed and language not in allowed:
            raise InputError(
                f"{document.name} reads as {language.name} ({language.code}), not as '{requested}'. "
                "Leave the language out, and each document's own is used."
            )
        languages.append(language)
    possible = {kind for language in languages for kind in language.kinds}
    # The default mix is of the kinds that the language has.
    if languages and set(kinds) != set(GENERATED_KINDS) and (missing := set(kinds) - possible):
        raise InputError(
            f"The kind '{min(missing)}' cannot be made in {languages[0].name}. "
            f"Choose among {', '.join(kind for kind in GENERATED_KINDS if kind in possible)}."
        )
    return languages


def _could_be(allowed: Sequence[Language], sample: str) -> Language | None:
    """The user knows better than the detector where it is weak: on a short text, or a language it lacks."""
    language = _best_script(allowed, sample)
    if not language or not sample:
        return language
    short = not language.is_english and len(sample) < _TOO_SHORT_TO_TELL
    return language if (short or not _is_detectable(language)) and language.share_of(sample) > 0.5 else None


@lru_cache(maxsize=32)
def _is_detectable(language: Language) -> bool:
    import py3langid

    return any(_detected(code, [language]) for code, _ in py3langid.rank("any text"))
