"""Fits `methods/ranking.json` to `labels.jsonl`, and prints how it does on texts that are held out in turn.

python -m benchmarks.ranker [--write]

Each line of `labels.jsonl` is one draft: its text's name, its `provenance.features`, and whether it is usable
by the rubric, model-labelled. docs/local-model.md names the texts.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean, pstdev

from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from foilsmith.methods import ranking
from foilsmith.methods.logistic import feature_table

PULL = 30.0  # towards the prior
# How much each feature is expected to count, which steadies a fit on so few labels.
EXPECTED = {
    "key_odds": 2,
    "likeliest_rival": -1,
    "second_keys": -1,
    "confidence": 1,
    "rivals_in_text": 3,
    "least_like_key": 1,
    "key_echo": -1,
    "key_longer": -1,
    "key_words": -2,
    "key_marked": 1,
    "stem_in_evidence": 1,
    "stem_pointing": -1,
}
PRIOR_SIZE = 0.2  # log-odds for a standard deviation

Labelled = tuple[dict[str, float], bool]


def fit(drafts: list[Labelled]) -> dict[str, float]:
    columns = {name: [features[name] for features, _ in drafts] for name in drafts[0][0]}
    prior = {name: PRIOR_SIZE * EXPECTED.get(name, 0) / (pstdev(each) or 1) for name, each in columns.items()}
    prior["constant"] = float(logit(fmean(usable for _, usable in drafts)))
    prior["constant"] -= sum(prior[name] * fmean(each) for name, each in columns.items())
    return ranking.refit(drafts, prior, PULL)


def labelled_by_text() -> dict[str, list[Labelled]]:
    texts: dict[str, list[Labelled]] = {}
    for row in map(json.loads, Path(__file__).with_name("labels.jsonl").read_text("utf-8").splitlines()):
        texts.setdefault(row["text"], []).append((row["features"], row["usable"]))
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the built-in weights")
    texts, chances, labels = labelled_by_text(), [], []
    for name, held_out in texts.items():
        weights = fit([draft for other, own in texts.items() if other != name for draft in own])
        chances += expit(
            feature_table([each for each, _ in held_out], weights) @ list(weights.values())
        ).tolist()
        labels += [usable for _, usable in held_out]
    print(
        f"{sum(labels)} of {len(labels)} are usable. Held out, AUC is {roc_auc_score(labels, chances):.2f}."
    )
    for least in (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5):
        kept = [usable for usable, chance in zip(labels, chances, strict=True) if chance >= least]
        print(f"At a chance of {least}, {len(kept)} are kept and {sum(kept)} of them are usable.")
    if parser.parse_args().write:
        weights = fit([draft for own in texts.values() for draft in own])
        rounded = {name: round(weight, 3) for name, weight in weights.items()}
        ranking.WEIGHTS_FILE.write_text(json.dumps(rounded, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
