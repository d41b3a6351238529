import io
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import ModelError
from foilsmith.core.generation import Batch
from foilsmith.core.jobs import CheckSpec, ReplenishSpec
from foilsmith.core.questions import GENERATED_KINDS, Kind
from foilsmith.formats.questions import read_questions
from foilsmith.storage import review, sources
from foilsmith.storage.tables import QuestionState as State
from foilsmith.tasks.exchange import export_job, import_questions
from foilsmith.worker.runner import run_until_done
from tests.scripted import ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends
from tests.stocking import bank_status, make_bank, question, stored, submit_generate

pytestmark = on_both_backends


def long_chapter(count, subject, words=20_000):
    """A part of its own: `count` usable sentences amid text that yields nothing."""
    filler = [Block(text="and so it goes on " * 20, location=subject)] * (words // 100)
    return Document(name=f"{subject}.md", blocks=[*chapter(count, subject).blocks, *filler])


def generate(queue, documents, count, pipelines=None, **options):
    job = run_job(queue, submit_generate(queue, documents, count, **options), pipelines).job
    return job, [row.question for row in stored(queue, job_id=job.id)]


def replenish(queue, bank_id, pipelines=None, **options):
    return run_job(queue, queue.submit(ReplenishSpec(bank_id=bank_id, **options), "ada").id, pipelines).job


def by(field, questions):
    return Counter(getattr(each, field) for each in questions)


def test_the_default_mix_favours_terms_and_each_chunk_knows_the_earlier_ones(queue):
    pipelines = ScriptedPipelines()
    job, made = generate(queue, [chapter(40)], 24, pipelines)
    assert (job.state, job.done, job.total, job.shortfall) == ("succeeded", 24, 24, None)
    assert by("kind", made) == dict(zip(GENERATED_KINDS, (9, 8, 5, 2), strict=True))
    assert [(len(r.held), len(r.tried)) for r in pipelines.requests] == [(n, n) for n in range(0, 24, 5)]


def test_a_quiz_of_four_has_one_of_each_kind(queue):
    _, made = generate(queue, [chapter(40)], 4)
    assert by("kind", made) == dict.fromkeys(GENERATED_KINDS, 1)


def test_a_default_job_shows_its_progress_and_its_quiz_follows_the_text(queue):
    documents, shown, out = [chapter(30, "gene"), chapter(30, "cell")], [], io.BytesIO()
    generate(queue, documents[1:], 1)  # so that the sources' ids are not in reading order
    job_id = submit_generate(queue, documents, 20)
    run_until_done(queue, job_id, ScriptedPipelines(), lambda status: shown.append(status.job.done))
    assert sorted(set(shown)) == [0, 5, 10, 15, 20]
    export_job(queue.database, job_id, out, "jsonl", "Quiz")
    text = [block.text for document in documents for block in document.blocks]
    places = [text.index(each.evidence.text) for each in read_questions("a.jsonl", out.getvalue()).questions]
    assert places == sorted(places) and len(places) == 20


def test_a_dry_kinds_share_goes_to_the_other_allowed_kinds(queue):
    kinds = [Kind.CLOZE, Kind.QUESTION, Kind.TRUE_STATEMENT]
    _, made = generate(queue, [chapter(40)], 20, ScriptedPipelines(dry_kinds=[Kind.QUESTION]), kinds=kinds)
    assert by("kind", made) == {Kind.CLOZE: 16, Kind.TRUE_STATEMENT: 4}


def test_parts_are_asked_by_size_and_one_after_the_other(queue):
    pipelines = ScriptedPipelines()
    _, made = generate(
        queue, [long_chapter(40, "cell", 24_000), long_chapter(40, "gene", 12_000)], 36, pipelines
    )
    assert [each.topic for each in made] == ["cell"] * 24 + ["gene"] * 12
    assert len(by("kind", made[24:])) == 4


def test_a_dry_parts_share_goes_to_the_others(queue):
    _, made = generate(queue, [long_chapter(3, "cell"), long_chapter(40, "gene")], 20)
    assert by("topic", made) == {"cell": 3, "gene": 17}


def test_a_topic_is_asked_only_of_parts_that_mention_it(queue):
    pipelines = ScriptedPipelines()
    _, made = generate(
        queue, [long_chapter(9, "cell"), long_chapter(9, "gene")], 6, pipelines, topics=["Gene"]
    )
    assert (by("topic", made), len(pipelines.requests)) == ({"Gene": 6}, 2)


def test_a_shortfall_is_explained_and_not_padded(queue):
    text = Document(name="a.md", blocks=[*chapter(3).blocks, *chapter(2, "vague").blocks])
    job, made = generate(queue, [text], 10)
    assert (job.state, len(made)) == ("succeeded", 3)
    assert "3 of 10" in job.shortfall and "exhausted" in job.shortfall and "vague (2)" in job.shortfall


def test_exact_repeats_across_parts_are_dropped_and_made_up(queue):
    class Forgetful(ScriptedPipelines):
        def generate(self, documents, request, checkpoint):
            return super().generate(documents, replace(request, with_answer_keys=lambda keys: ()), checkpoint)

    twin = long_chapter(12, "cell").model_copy(update={"name": "copy.md"})
    job, made = generate(queue, [long_chapter(12, "cell"), twin], 12, Forgetful())
    assert len({each.stem for each in made}) == len(made) == 12
    assert job.rejections["repeat"] > 0


def test_a_generator_that_gives_nothing_and_never_says_so_ends_the_job(queue):
    class Mute(ScriptedPipelines):
        def generate(self, documents, request, checkpoint):
            return Batch()

    assert "0 of 5" in generate(queue, [chapter(9)], 5, Mute())[0].shortfall


def test_without_a_bank_the_seed_alone_decides(queue):
    first, again, other = (generate(queue, [chapter(40)], 12, seed=seed)[1] for seed in (1, 1, 2))
    assert first == again
    assert [each.id for each in first] != [each.id for each in other]


def test_evidence_is_found_in_its_paragraph(queue):
    text = Block(text="So it begins; " + " ".join(b.text for b in chapter(3).blocks), location="cell")
    job, _ = generate(queue, [Document(name="a.md", blocks=[*chapter(2, "vague").blocks, text])], 3)
    with queue.database.read() as session:
        for row in stored(queue, job_id=job.id):
            context = sources.evidence_context(session, row)
            assert context.before + row.question.evidence.text + context.after == text.text


def test_a_missing_model_fails_the_job_at_once_and_retry_resumes_it(queue):
    def fail_later(request, _checkpoint):
        if request.held:
            raise ModelError("The model x cannot be fetched.")

    job, made = generate(queue, [chapter(40)], 20, ScriptedPipelines(before_returning=fail_later))
    assert (job.state, job.error, len(made)) == ("failed", "The model x cannot be fetched.", 5)
    queue.retry(job.id)
    assert run_job(queue, job.id).job.done == len({row.label for row in stored(queue, job_id=job.id)}) == 20


def test_a_chunk_that_always_raises_fails_alone_with_its_cause(queue):
    class Buggy(ScriptedPipelines):
        def generate(self, documents, request, checkpoint):
            if documents[0].name == "cell.md":
                raise KeyError("oops")
            return super().generate(documents, request, checkpoint)

    job, made = generate(queue, [long_chapter(9, "cell"), long_chapter(9, "gene")], 10, Buggy())
    assert (job.state, by("topic", made)) == ("failed", {"gene": 5})
    assert "KeyError: 'oops'" in job.error


def test_a_chunk_finished_after_cancelling_stores_nothing(queue):
    job, made = generate(
        queue, [chapter(9)], 5, ScriptedPipelines(before_returning=lambda *_: queue.cancel(1))
    )
    assert (job.state, made) == ("cancelled", [])


def test_replenishing_makes_only_what_is_missing_and_repeats_nothing_turned_down(queue):
    bank_id = make_bank(queue, documents=[chapter(12)], stock=[question(1), question(2)], target=10)
    assert replenish(queue, bank_id).done == 8
    assert (replenish(queue, bank_id).total, bank_status(queue, bank_id).overall.live) == (0, 10)
    with queue.database.write() as session:
        review.set_states(session, {3: 1, 4: 1, 5: 1}, State.RETIRED, "ada")
        review.set_states(session, {6: 1, 7: 1}, State.REJECTED, "ada")
    job = replenish(queue, bank_id)
    assert "4 of 5" in job.shortfall and "exhausted" in job.shortfall
    assert len({row.question.stem for row in stored(queue, bank_id=bank_id)}) == 14


def test_an_imported_question_is_not_made_again_in_other_words(queue):
    bank_id = make_bank(queue, documents=[chapter(3)], stock=[question(1, answer="The Cell1")], target=9)
    assert replenish(queue, bank_id).rejections == {"repeat": 1}


def test_replenishing_favours_the_least_covered_part(queue):
    cell, gene = long_chapter(30, "cell"), long_chapter(30, "gene")
    bank_id = make_bank(queue, documents=[gene], target=20)
    generate(queue, [cell], 8, bank_id=bank_id)
    job = replenish(queue, bank_id)
    assert by("topic_key", stored(queue, job_id=job.id)) == {"cell": 2, "gene": 10}


def test_topic_targets_are_met_first_and_count_towards_the_overall_one(queue):
    documents = [chapter(20, "cell"), chapter(20, "gene"), chapter(2, "leaf")]
    stock = [question(1, topic="GENE")]
    bank_id = make_bank(queue, documents=documents, stock=stock, target=12, topics={"Gene": 6, "Leaf": 4})
    pipelines = ScriptedPipelines()
    job = replenish(queue, bank_id, pipelines)
    asked = [(request.topics, sum(request.counts.values())) for request in pipelines.requests]
    assert (asked[0], asked[-1]) == ((("Gene",), 5), ((), 4))
    assert bank_status(queue, bank_id).overall.live == 12
    assert 'no more on "Leaf"' in job.shortfall


@pytest.mark.parametrize("seeds", [(0, 0), (1, 2)])
def test_two_runs_at_once_neither_overshoot_nor_repeat(queue, seeds):
    bank_id = make_bank(queue, documents=[chapter(14)], target=9)
    both_have_worked = threading.Barrier(2, timeout=60)

    def race(seed):
        def meet(request, _checkpoint):
            if not request.held:
                both_have_worked.wait()

        return replenish(queue, bank_id, ScriptedPipelines(before_returning=meet), seed=seed)

    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(race, seeds))
    assert [(job.state, job.shortfall) for job in done] == [("succeeded", None)] * 2
    assert (
        len({row.answer_key for row in stored(queue, bank_id=bank_id)}) == sum(job.done for job in done) == 9
    )


def test_a_reworded_repeat_stored_while_a_chunk_ran_is_dropped(queue):
    bank_id = make_bank(queue, documents=[chapter(3)], target=4)

    def import_meanwhile(_request, _checkpoint):
        import_questions(queue.database, bank_id, [question(1, answer="cell1")], False)

    replenish(queue, bank_id, ScriptedPipelines(before_returning=import_meanwhile))
    assert sorted(row.answer_key for row in stored(queue, bank_id=bank_id)) == ["cell0", "cell1", "cell2"]


def test_checking_a_bank_keeps_flags_for_review(queue):
    stock = [question(n, distractors=("moss",)) for n in range(120)]
    stock += [question(0, id="again", answer="other", distractors=("cell1",))]
    bank_id = make_bank(queue, documents=[chapter(3)], stock=stock)
    assert run_job(queue, queue.submit(CheckSpec(bank_id=bank_id), "ada").id).job.done == 121
    (row,) = stored(queue, bank_id=bank_id, flagged=True)
    assert (row.label, row.version) == ("again", 1)
    assert [flag.rule for flag in row.flags] == ["second-key", "near-duplicate"]


def test_only_approved_questions_lend_to_generation(queue):
    for name, approved, reused in (
        ("Drafts", [], None),
        ("Both", [question(2, distractors=("ash",))], [{"ash": 0}]),
    ):
        pipelines, bank = ScriptedPipelines(), make_bank(queue, name, stock=[question(1)], approved=approved)
        generate(queue, [chapter(4)], 1, pipelines, bank_id=bank)
        reuse = pipelines.requests[0].reuse
        assert (reuse and reuse([question(3)])) == reused
