"""Prints how the probes and the ranker do on texts that they were not fitted on.

python -m benchmarks.ranker [--write]
"""

import argparse
import json

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.ranker import fitting
from foilsmith.methods import probes, ranking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the built-in weights")
    write, states, drafts = parser.parse_args().write, fitting.read_states(), fitting.read_labels()
    for probe, own in states.items():
        found = fitting.held_out_probe(own, own.inputs())
        fitted, spoken = (roc_auc_score(own.labels, odds) for odds in (found, own.odds))
        print(f"{probe}: {len(found)} labels, AUC {fitted:.2f}, or {spoken:.2f} by the model's Yes or No")
    chances = expit(fitting.held_out_ranker(drafts))
    usable, wrong = (np.array([each[name] for each in drafts]) for name in ("usable", "wrong"))
    print(f"ranker: {len(drafts)} labels, {usable.sum()} usable, AUC {roc_auc_score(usable, chances):.2f}")
    for least in (0.4, 0.5, 0.55, 0.6, 0.65, 0.7):
        kept = chances >= least
        print(
            f"At a chance of {least}, {kept.sum()} are kept: {usable[kept].sum()} usable, "
            f"{wrong[kept].sum()} with a wrong or second key."
        )
    if write:
        np.savez(probes.PROBES_FILE, **{probe.value: fitting.fit_probe(own) for probe, own in states.items()})
        rounded = {name: round(weight, 3) for name, weight in fitting.fit_ranker(drafts).items()}
        ranking.WEIGHTS_FILE.write_text(json.dumps(rounded, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
