"""Ask `locate` real reports, each at the commit before its fix, beside BM25 and ranked grep on the same rows.

Every figure is a mean over the repositories, but for those of confidence, which pool the queries.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean

from baselines import Baselines
from cases import CaseSet, from_rows, overlaps
from checkout import scratch_checkout
from replay import place_of

RANKERS = ("lodemap", "BM25", "ranked grep")


@dataclass
class Outcome:
    places: dict[str, int]
    confidence: float
    is_first_symbol_changed: bool
    shows_changed_line: bool


def replay(options: argparse.Namespace, case_set: CaseSet) -> list[Outcome]:
    outcomes = []
    with scratch_checkout(case_set.repository) as checkout:
        checkout.use_held_out_models(options.held_out, case_set.name)
        baselines = Baselines(checkout)
        for case in (case for case in case_set.cases if checkout.move_to(case.commit, options.shallow)):
            hits = checkout.lodemap("locate", "--code", "-", stdin=case.query)
            rankings = {"lodemap": [hit["file"] for hit in hits]}
            if options.baselines:
                baselines.refresh()
                rankings |= {"BM25": baselines.bm25(case.query), "ranked grep": baselines.grep(case.query)}
            first_symbols = [(hit["file"], symbol) for hit in hits[:1] for symbol in hit["symbols"][:1]]
            excerpts = [(hit["file"], excerpt) for hit in hits for excerpt in hit.get("excerpts", [])]
            outcomes.append(
                Outcome(
                    {name: place_of(case.files, ranked) for name, ranked in rankings.items()},
                    hits[0]["confidence"] if hits else 0,
                    any(overlaps(span, case.lines.get(file, [])) for file, span in first_symbols),
                    any(overlaps(span, case.lines.get(file, [])) for file, span in excerpts),
                )
            )
    return outcomes


def print_confidence(outcomes: list[Outcome]) -> None:
    ordered = sorted(outcomes, key=lambda outcome: -outcome.confidence)
    count = len(ordered)
    groups = {"The surest quarter": ordered[: count // 4]}
    groups |= {f"Fifth {number + 1}": ordered[number * count // 5 : (number + 1) * count // 5] for number in range(5)}
    print("\n| Queries | Stated confidence | Right first |\n|---|---|---|")
    for name, group in ((name, group) for name, group in groups.items() if group):
        stated, actual = mean(own.confidence for own in group), mean(own.places["lodemap"] == 1 for own in group)
        print(f"| {name} | {100 * stated:.1f} | {100 * actual:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a folder of git repositories, named OWNER+NAME or NAME")
    parser.add_argument("rows", nargs="+", type=Path, help="JSONL files, one for each repository")
    parser.add_argument("--held-out", type=Path, help="use the models that fit_locate.py wrote to this folder")
    parser.add_argument("--baselines", action="store_true", help="also rank with BM25 and grep, which is slow")
    parser.add_argument("--shallow", action="store_true", help="hide the history, as a depth-1 clone does")
    options = parser.parse_args()

    sets = [from_rows("reports", file, options.repositories) for file in options.rows]
    with ProcessPoolExecutor() as pool:
        results = [outcomes for outcomes in pool.map(partial(replay, options), sets) if outcomes]
    print("| Ranker | hit@1 | hit@5 |\n|---|---|---|")
    for ranker in RANKERS if options.baselines else RANKERS[:1]:
        rates = (mean(mean(own.places[ranker] <= cutoff for own in group) for group in results) for cutoff in (1, 5))
        print(f"| {ranker} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |")
    symbol = mean(mean(own.is_first_symbol_changed for own in group) for group in results)
    code = mean(mean(own.shows_changed_line for own in group) for group in results)
    print(f"\nA changed line is in the first symbol for {100 * symbol:.1f}%, and in the code for {100 * code:.1f}%.")
    print_confidence([outcome for group in results for outcome in group])


if __name__ == "__main__":
    main()
