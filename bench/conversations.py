"""Accuracy of `search` over agent sessions, by words alone, by vectors alone and fused. It needs `embeddings`.

Paraphrases avoid the words of the exchange that answers them, and are asked of one short session for each exchange.
Ordinary questions are the titles of bug reports, and are asked of long sessions, each made of several reports' bodies.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from checkout import PROJECT, scratch_checkout
from meaning import Trial, methods, report
from replay import place_of

ALL = ["--limit", "100000"]
REPORTS_PER_SESSION = 6
MAX_BODY_CHARS = 1500
TRIED_WEIGHTS = [0.3, 0.5, 0.75, 1, 1.5, 2, 3]
TRIED_EXPONENTS = [1, 1.5, 2, 3]


@dataclass
class Answer:
    """The scores of every session for one query."""

    wanted: str
    words: dict[str, float]
    similarity: dict[str, float]

    def trial(self) -> Trial:
        return [self.wanted], methods(list(self.words), self.similarity, list(self.similarity))

    def is_first_with(self, weight: float, exponent: float) -> bool:
        scores = {id: cosine + weight * self.words.get(id, 0) ** exponent for id, cosine in self.similarity.items()}
        return place_of([self.wanted], sorted(scores, key=lambda id: -scores[id])) == 1


def ask(sessions: list[list[str]], queries: list[tuple[int, str]]) -> Iterator[Answer]:
    with scratch_checkout(None) as checkout:
        checkout.share_models()
        for number, turns in enumerate(sessions):
            checkout.add_session(f"s{number}", turns)
        checkout.lodemap("index", "sessions")
        for number, query in queries:
            words = checkout.lodemap("search", *ALL, "--no-embeddings", "--", query)
            fused = checkout.lodemap("search", *ALL, "--", query)
            similarity = {hit["id"]: hit.get("similarity", 0) for hit in fused}
            yield Answer(f"s{number}", {hit["id"]: hit["score"] for hit in words}, similarity)


def paraphrases() -> list[Answer]:
    rows = [json.loads(line) for line in (PROJECT / "bench/data/exchanges.jsonl").read_text().splitlines()]
    queries = [(number, row["query"]) for number, row in enumerate(rows) if "query" in row]
    return list(ask([[row["prompt"], row["reply"]] for row in rows], queries))


def titles(files: list[Path]) -> list[Answer]:
    sessions: list[list[str]] = []
    queries: list[tuple[int, str]] = []
    for file in files:
        for number, line in enumerate(file.read_text().splitlines()):
            title, _, body = json.loads(line)["query"].strip().partition("\n")
            if number % REPORTS_PER_SESSION == 0:
                sessions.append(["Here are some reports.", "Go on."])
            if body.strip():
                sessions[-1] += [body[:MAX_BODY_CHARS], "Go on."]
                queries.append((len(sessions) - 1, title.replace('"', "")))
    return list(ask(sessions, queries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="*", type=Path, help="JSONL files of reports")
    parser.add_argument("--tune", action="store_true", help="also print hit@1 for other ways to weigh the words")
    options = parser.parse_args()
    suites = {"paraphrases": paraphrases()} | ({"titles": titles(options.reports)} if options.reports else {})
    for position, (name, answers) in enumerate(suites.items()):
        report(f"`search`, {name}", [answer.trial() for answer in answers], position == 0)
    for exponent in TRIED_EXPONENTS if options.tune else []:
        for weight in TRIED_WEIGHTS:
            rates = (mean(one.is_first_with(weight, exponent) for one in answers) for answers in suites.values())
            print(f"{weight} * words ** {exponent}:", *(f"{100 * rate:.1f}" for rate in rates))


if __name__ == "__main__":
    main()
