"""Accuracy of `locate` by words alone, by vectors alone and fused. It needs a binary with the `embeddings` feature.

Vectors alone reorder its best 40 files, and the weight of `Meaning` is fitted.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from cases import CaseSet, from_rows
from checkout import scratch_checkout
from fit import ROW
from fit_locate import FIRST_PASS
from replay import place_of

TRIED_WEIGHTS = [step / 20 for step in range(61)]
# What is wanted, and the ranking by each method.
Trial = tuple[list[str], dict[str, list[str]]]


def methods(words: list[str], similarity: dict[str, float], fused: list[str]) -> dict[str, list[str]]:
    vectors = sorted((name for name in similarity if similarity[name] > 0), key=lambda name: -similarity[name])
    reciprocal: dict[str, float] = defaultdict(float)
    for ranking in (words, vectors):
        for place, name in enumerate(ranking, 1):
            reciprocal[name] += 1 / (60 + place)
    by_rank = sorted(reciprocal, key=lambda name: -reciprocal[name])
    return {"Words": words, "Vectors": vectors, "Reciprocal rank, k = 60": by_rank, "Fused": fused}


@dataclass
class Shortlist:
    """The best files for one report, with their scores apart from meaning."""

    wanted: list[str]
    by_words: list[str]
    scores: dict[str, float]
    meaning: dict[str, float]

    def weighed(self, weight: float) -> dict[str, float]:
        return {file: score + weight * self.meaning[file] for file, score in self.scores.items()}

    def loss(self, weight: float) -> float:
        odds = {file: math.exp(score) for file, score in self.weighed(weight).items()}
        right = sum(odds.get(file, 0) for file in self.wanted)
        return -math.log(right / sum(odds.values())) if right else 0

    def trial(self, weight: float) -> Trial:
        scores = self.weighed(weight)
        return self.wanted, methods(self.by_words, self.meaning, sorted(scores, key=lambda file: -scores[file]))


def shortlists(case_set: CaseSet, held_out: Path | None) -> Iterator[Shortlist]:
    weights = {name: float(weight) for name, _, weight in ROW.findall(FIRST_PASS.read_text())}
    with scratch_checkout(case_set.repository) as checkout:
        checkout.share_models()
        checkout.use_held_out_models(held_out, case_set.name)
        # Documents are not searched here, and would take most of the time.
        (checkout.root / ".lodemapignore").write_text("*.md\n*.mdx\n*.rst\n")
        for case in (case for case in case_set.cases if checkout.move_to(case.commit)):
            checkout.lodemap("index", "code")
            words = [hit["file"] for hit in checkout.lodemap("locate", "-", stdin=case.query)]
            hits = checkout.lodemap("locate", "--limit=40", "--semantic", "--explain", "-", stdin=case.query)
            meaning = {hit["file"]: hit["evidence"].get("Meaning", 0) for hit in hits}
            scores = {hit["file"]: hit["score"] - weights["Meaning"] * meaning[hit["file"]] for hit in hits}
            yield Shortlist(case.files, words, scores, meaning)


def best_weight(groups: list[list[Shortlist]]) -> float:
    return min(TRIED_WEIGHTS, key=lambda weight: sum(own.loss(weight) for group in groups for own in group))


def report(name: str, trials: list[Trial], has_heading: bool) -> None:
    places = {method: [place_of(wanted, by[method]) for wanted, by in trials] for method in trials[0][1]}
    if has_heading:
        print(f"| hit@1 / 8 | Queries | {' | '.join(places)} |\n{'|---' * (len(places) + 2)}|")
    cells = (" / ".join(f"{100 * mean(p <= k for p in found):.1f}" for k in (1, 8)) for found in places.values())
    print(f"| {name} | {len(trials)} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a folder of git repositories")
    parser.add_argument("rows", nargs="+", type=Path, help="JSONL files of reports, one for each repository")
    parser.add_argument("--held-out", type=Path, help="use the models that fit_locate.py wrote to this folder")
    options = parser.parse_args()
    sets = [from_rows("reports", file, options.repositories) for file in options.rows]
    groups = [list(shortlists(case_set, options.held_out)) for case_set in sets]
    trials: list[Trial] = []
    for case_set, group in zip(sets, groups, strict=True):
        weight = best_weight([other for other in groups if other is not group])
        report(case_set.name, [own.trial(weight) for own in group], not trials)
        trials += [own.trial(weight) for own in group]
    report("**All**", trials, False)
    print(f"\nEach repository was fused with a weight fitted on the others. On all, the best is {best_weight(groups)}.")


if __name__ == "__main__":
    main()
