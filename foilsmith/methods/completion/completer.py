"""Completes questions: candidates from every source, one ranker, then the gate."""

from collections.abc import Callable, Sequence

from sklearn.cluster import AgglomerativeClustering

from foilsmith.core.completion import Completion, Method
from foilsmith.core.questions import Flag, Provenance, Question
from foilsmith.methods.checking import is_english
from foilsmith.methods.completion import ranker
from foilsmith.methods.completion.pools import Candidate, Pool, Sources, merge
from foilsmith.methods.completion.screening import Screen, Screening

_ROUND = 50  # questions at a time: enough to fill batches, few enough that cancelling is prompt
_SPARES = 1
_REPORTED = 5
_CONFIDENT = -2.2  # log-odds: one in ten
_SEQUENCE_BEAMS = 4
_CLUSTER_DISTANCE = 1.2
_NOT_ENGLISH = Flag(rule="language", message="Outside English, it needs a passage in a supported language.")


def _gather(sources: Sources, pools: Sequence[Pool], checkpoint: Callable[[], None]) -> None:
    offers = sources.offer_reuse, sources.offer_generated
    for offer in (*offers, sources.offer_rules, sources.offer_terms, sources.offer_fills):
        checkpoint()
        offer(pools)
    for pool in pools:
        merge(pool)
    checkpoint()
    sources.weigh(pools)


def learn_weights(
    sources: Sources,
    questions: Sequence[Question],
    places: Sequence[int | None],
    checkpoint: Callable[[], None],
) -> dict[str, float]:
    """From questions that taught neither the trees nor the generator. `places` are theirs in the bank."""
    lessons: list[tuple[Question, Sequence[Candidate]]] = []
    for start in range(0, len(questions), _ROUND):
        some = questions[start : start + _ROUND]
        hidden = [question.model_copy(update={"distractors": ()}) for question in some]
        pools = sources.open_pools(hidden, places[start : start + _ROUND])
        _gather(sources, pools, checkpoint)
        lessons += [(question, pool.candidates) for question, pool in zip(some, pools, strict=True)]
    return ranker.fit_weights(lessons, ranker.fixed_weights(True, sources.proposer is not None))


def confident_reuse(
    sources: Sources, drafts: Sequence[Question], checkpoint: Callable[[], None]
) -> list[dict[str, float]]:
    found = []
    for start in range(0, len(drafts), _ROUND):
        checkpoint()
        pools = sources.open_pools(drafts[start : start + _ROUND])
        sources.offer_reuse(pools)
        found += [{text: odds for text, odds in pool.lent.items() if odds >= _CONFIDENT} for pool in pools]
    return found


def _cluster_heads(sources: Sources, candidates: list[Candidate]) -> list[Candidate]:
    if len(candidates) < 2:
        return candidates
    clustering = AgglomerativeClustering(
        n_clusters=None, distance_threshold=_CLUSTER_DISTANCE, linkage="ward"
    )
    labels = clustering.fit_predict(
        sources.models.embedder.embed([each.text for each in candidates])
    ).tolist()
    return [each for place, each in enumerate(candidates) if labels.index(labels[place]) == place]


def _rank_alone(sources: Sources, pools: Sequence[Pool], method: Method) -> None:
    """One source in its own order, for comparison."""
    if method == "sequence":
        assert sources.proposer and sources.cue
        written = sources.proposer.write_sets([sources.cue(pool.question) for pool in pools], _SEQUENCE_BEAMS)
        for pool, options in zip(pools, written, strict=True):
            pool.offers["generator"] = options
    else:
        alone = {
            "reuse": sources.offer_reuse,
            "terms": sources.offer_terms,
            "fill": sources.offer_fills,
            "rules": sources.offer_rules,
            "beam": sources.offer_generated,
            "cluster": sources.offer_generated,
        }
        alone[method](pools)
    for pool in pools:
        merge(pool)
        if method == "cluster":
            pool.candidates = _cluster_heads(sources, pool.candidates)


def complete(
    questions: Sequence[Question],
    count: int,
    sources: Sources,
    ranking: ranker.Weights | Method,
    provenance: Provenance,
    checkpoint: Callable[[], None],
) -> list[Completion]:
    """A question that has `count` distractors already is given back as it is."""
    results = [Completion(question, (), ()) for question in questions]
    lacking = []
    for index, question in enumerate(questions):
        if len(question.distractors) >= count:
            continue
        if is_english(question, question.passage or ""):
            lacking.append(index)
        else:
            results[index] = Completion(question, (), (_NOT_ENGLISH,))
    screen = Screen(sources.models)
    for start in range(0, len(lacking), _ROUND):
        indices = lacking[start : start + _ROUND]
        pools = sources.open_pools([questions[index] for index in indices])
        if isinstance(ranking, str):
            _rank_alone(sources, pools, ranking)
        else:
            _gather(sources, pools, checkpoint)
            for pool in pools:
                pool.candidates = ranker.rank(pool.candidates, ranking)
        screenings = [
            Screening(
                pool,
                [each.text for each in pool.candidates],
                count - len(pool.question.distractors) + _SPARES,
            )
            for pool in pools
        ]
        checkpoint()
        screen.run(screenings)
        for index, screening in zip(indices, screenings, strict=True):
            results[index] = _completion(screening, provenance)
    return results


def _completion(screening: Screening, provenance: Provenance) -> Completion:
    question, needed = screening.pool.question, screening.wanted - _SPARES
    changes = {
        "distractors": (*question.distractors, *screening.passed[:needed]),
        "spares": tuple(screening.passed[needed:]),
        "provenance": provenance,
    }
    ranked = tuple(each.text for each in screening.pool.candidates[:_REPORTED])
    return Completion(
        question.model_copy(update=changes) if screening.passed else question, ranked, tuple(screening.flags)
    )
