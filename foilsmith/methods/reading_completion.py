"""`complete` for a question about a passage: a trained generator proposes first, and then the local model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from foilsmith.core.batching import batches
from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.completion import Completion, Method
from foilsmith.core.distractors import Proposer
from foilsmith.core.documents import count_words
from foilsmith.core.generation import Candidate
from foilsmith.core.instruct import InstructModel
from foilsmith.core.languages import Language, find_language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Provenance, Question
from foilsmith.methods.complete import complete
from foilsmith.methods.gate.reading import reading_gate
from foilsmith.methods.gate.wording import speaks_of_options
from foilsmith.methods.prompts.claims import LABEL
from foilsmith.methods.protocols import CandidateSource, Judged
from foilsmith.methods.sources.claims import Claims
from foilsmith.methods.sources.offered import Offered
from foilsmith.methods.sources.seq2seq.cues import reading_cue
from foilsmith.methods.sources.seq2seq.source import Seq2Seq
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import is_reading, reading_kind
from foilsmith.methods.text.reading_passage import ReadingItem

METHODS = ("ranked", "sequence", "beam", "cluster")
MAX_PASSAGE = 200_000  # characters
_AT_ONCE = 4  # questions; the local model's cache holds about so many passages
_ATTEMPTS = 3
_TERM_WORDS = 5
_UNFIT = Flag(rule="passage", message=f"Its passage has no words, or over {MAX_PASSAGE:,} characters.")
_CATCH_ALL = Flag(rule="form", message="Its key speaks of the other options, so they must be given.")
_NO_WRITER = Flag(
    rule="model",
    message="A question about a passage needs the local model, but FOILSMITH_LOCAL_MODEL is off. "
    "Unset that, configure a chat model, or name a model that was trained on such questions.",
)


def can_read(question: Question) -> bool:
    return is_reading(question) and find_language(question_language(question)) is not None


def needs_sentences(question: Question) -> bool:
    """Whether its options are titles or sentences about a passage, which sources of terms write badly."""
    return bool(question.passage) and bool(
        reading_kind(question) or count_words(question.answer) > _TERM_WORDS
    )


def _obstacles(question: Question) -> tuple[Flag, ...]:
    if len(question.passage or "") > MAX_PASSAGE or not ReadingItem(question).passage.sentences:
        return (_UNFIT,)
    return (_CATCH_ALL,) if speaks_of_options(question.answer) else ()


@dataclass(frozen=True)
class ReadingCompleter:
    models: Models
    local: InstructModel | None
    proposer: Proposer | None = None  # trained on the reading template, or untuned
    proposer_name: str = ""
    seed: int = 0

    def complete(self, questions: Sequence[Question], count: int, method: Method) -> list[Completion]:
        """Every question must be one that `can_read` accepts."""
        results = [Completion(question, (), _obstacles(question)) for question in questions]
        by_language = defaultdict(list)
        for at, question in enumerate(questions):
            if not results[at].flags:
                by_language[ReadingItem(question).passage.entry].append(at)
        for language, due in by_language.items():
            for some in batches(due, _AT_ONCE):
                stop_if_cancelled()
                made = self._batch([questions[at] for at in some], count, method, language)
                for at, completion in zip(some, made, strict=True):
                    results[at] = completion
        return results

    def _batch(
        self, questions: Sequence[Question], count: int, method: Method, language: Language
    ) -> list[Completion]:
        models, sources = self.models.of(language), list[CandidateSource]()
        provenance = Provenance(method=f"complete: reading, {method}", seed=self.seed)
        if self.proposer:
            output = "sequence" if method == "ranked" else method
            generator = Seq2Seq(self.proposer, reading_cue, models.embedder, output)
            rows = zip(questions, generator.propose((), list(map(Judged, questions)), count), strict=True)
            texts = [[ReadingItem(question).styled(each.text) for each in own] for question, own in rows]
            ranked = [list(map(Candidate, dict.fromkeys(filter(None, own)))) for own in texts]
            sources.append(
                Offered(questions, ranked, provenance.model_copy(update={"model": self.proposer_name}))
            )
        if self.local and method == "ranked":
            sources.append(
                Claims(self.local, provenance.model_copy(update={"model": self.local.name, "prompt": LABEL}))
            )
        results = [Completion(question, (), () if sources else (_NO_WRITER,)) for question in questions]
        gate = reading_gate(models.entailer, self.local)
        for source in sources:
            asked = [Judged(each.question, each.flags) for each in results]
            made = zip(results, complete(source, gate, asked, count, attempts=_ATTEMPTS), strict=True)
            results = [replace(new, before_gate=old.before_gate or new.before_gate) for old, new in made]
        return results
