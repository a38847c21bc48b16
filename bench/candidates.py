"""Measure and refit the scorer that picks the turns for an agent to judge, over JSON lines with `text` and `lasting`.

The fit is a logistic regression. Its threshold is the lowest that lets through a set share of the prompts that are not
lasting. The exit status is 1 if the cross-validated figures miss their bars.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from checkout import PROJECT, scratch_checkout
from fit import ROW

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
TABLE = PROJECT / "src/memory/lasting/weights.rs"
FOLDS = 10
SHUFFLES = 20
PENALTY = 1.0
NEWTON_STEPS = 20
# This is a little under the bar, since unseen prompts get through more often than those of the fit.
AIMED_FALSE_SHARE = 0.16
MIN_RECALL = 0.75
MAX_FALSE_SHARE = 0.2


def evidence_of(prompts: list[str], names: list[str]) -> Floats:
    with scratch_checkout(None) as checkout:
        for number, prompt in enumerate(prompts):
            checkout.add_session(f"prompt-{number}", [prompt])
        turns = checkout.lodemap("evolve", "--candidates", "--explain")
    by_source = {turn["source"]: turn["evidence"] for turn in turns}
    rows = [by_source.get(f"session:prompt-{number}#0", {"Baseline": 1}) for number in range(len(prompts))]
    return np.array([[row.get(name, 0) for name in names] for row in rows])


def fit(evidence: Floats, is_lasting: Flags) -> Floats:
    """The first column is the baseline, whose weight ends up as the threshold."""
    weights = np.zeros(evidence.shape[1])
    penalties = np.array([0] + [PENALTY] * (len(weights) - 1))
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-evidence @ weights))
        gradient = evidence.T @ (chance - is_lasting) + penalties * weights
        curvature = (evidence.T * chance * (1 - chance)) @ evidence + np.diag(penalties)
        weights -= np.linalg.solve(curvature, gradient)
    weights[0] -= np.quantile(evidence[~is_lasting] @ weights, 1 - AIMED_FALSE_SHARE)
    return weights


def cross_validated(evidence: Floats, is_lasting: Flags, seed: int) -> Flags:
    folds = np.random.default_rng(seed).permutation(len(evidence)) % FOLDS
    is_picked = np.zeros(len(evidence), np.bool_)
    for fold in range(FOLDS):
        held_out = folds == fold
        is_picked[held_out] = evidence[held_out] @ fit(evidence[~held_out], is_lasting[~held_out]) > 0
    return is_picked


def report(title: str, is_picked: Flags, is_lasting: Flags) -> bool:
    recall, false_share = is_picked[..., is_lasting].mean(), is_picked[..., ~is_lasting].mean()
    print(f"{title}: {recall:.1%} of the lasting prompts are candidates, and {false_share:.1%} of the rest")
    return bool(recall >= MIN_RECALL and false_share <= MAX_FALSE_SHARE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--write", action="store_true", help="put the fitted weights into the source")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.prompts.read_text().splitlines()]
    source = TABLE.read_text()
    current = {name: float(weight) for name, origin, weight in ROW.findall(source) if origin == "fitted"}
    evidence = evidence_of([row["text"] for row in rows], list(current))
    is_lasting = np.array([row["lasting"] for row in rows])

    report("With the weights in the source", evidence @ np.array(list(current.values())) > 0, is_lasting)
    picks = np.array([cross_validated(evidence, is_lasting, seed) for seed in range(SHUFFLES)])
    meets_bars = report("Cross-validated", picks, is_lasting)
    if arguments.write:
        fitted = dict(zip(current, fit(evidence, is_lasting), strict=True))
        for name, weight in fitted.items():
            source = source.replace(f" {name}: fitted {current[name]:.2f};", f" {name}: fitted {weight:.2f};")
        TABLE.write_text(source)
    sys.exit(not meets_bars)


if __name__ == "__main__":
    main()
