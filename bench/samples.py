"""Ask `locate` the cases, and keep the signals of its candidates together with the right answers."""

import random
import re
from dataclasses import dataclass, field, replace
from typing import Any

from cases import Case, CaseSet, overlaps
from checkout import Checkout, is_product, rust_constant, scratch_checkout

SHORTLIST = int(rust_constant("src/query/locate/rank.rs", "SHORTLIST_LENGTH"))
# Symbols and passages are learned only from right files that rank at least this high, as only those are shown.
SHOWN_FILES = 8
MOST_RIGHT_FILES = 2
# With one report in this many, a bare name and an error's wording from the same code are asked too.
LOOKUP_EVERY = 8
# One report in this many is also asked by its title alone, which is how people type a fault.
TITLE_EVERY = 3
MESSAGE = re.compile(
    r"""(?:raise|throw|Error|Errorf|Exception|panic!|bail!)[^\n"']*["']([A-Za-z][^\n"'\\]{30,90})["']"""
)
PLACEHOLDER = re.compile(r"%\w|\{[^}]*\}")

Signals = dict[str, float]


@dataclass
class Candidates:
    """What one model has to put in order for one query."""

    signals: list[Signals]
    is_right: list[bool]
    spans: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Sample:
    kind: str
    repository: str
    query: str
    wanted: list[str]
    paths: list[str]
    files: Candidates
    # By the path of a right file.
    symbols: dict[str, Candidates] = field(default_factory=dict)
    passages: dict[str, Candidates] = field(default_factory=dict)


def collect(case_set: CaseSet) -> list[Sample]:
    samples = []
    with scratch_checkout(case_set.repository) as checkout:
        for number, case in enumerate(case_set.cases):
            if not checkout.move_to(case.commit):
                continue
            hits = ask(checkout, case.query, f"--limit={SHORTLIST}")
            samples.append(sample_of(case_set.kind, case_set.name, case, hits))
            add_insides(checkout, case, samples[-1])
            title = case.query.partition("\n")[0].strip("#* \r")
            if case_set.kind == "reports" and number % TITLE_EVERY == 1 and 3 <= len(title.split()) <= 25:
                found = ask(checkout, title, f"--limit={SHORTLIST}")
                samples.append(sample_of("titles", case_set.name, replace(case, query=title), found))
            if case_set.kind == "reports" and number % LOOKUP_EVERY == 0:
                for lookup in lookups(checkout, case.commit, hits):
                    found = ask(checkout, lookup.query, f"--limit={SHORTLIST}")
                    samples.append(sample_of("lookups", case_set.name, lookup, found))
    return samples


def ask(checkout: Checkout, query: str, *flags: str) -> Any:
    return checkout.lodemap("locate", "--explain", *flags, "-", stdin=query)


def sample_of(kind: str, repository: str, case: Case, hits: list[Any]) -> Sample:
    paths = [hit["file"] for hit in hits]
    files = Candidates([hit["evidence"] for hit in hits], [path in case.files for path in paths])
    return Sample(kind, repository, case.query, case.files, paths, files)


def add_insides(checkout: Checkout, case: Case, sample: Sample) -> None:
    for path in [path for path in sample.paths[:SHOWN_FILES] if path in case.lines][:MOST_RIGHT_FILES]:
        (hit,) = ask(checkout, case.query, "--code", f"--scope={path}")
        for key, found in (("symbolEvidence", sample.symbols), ("passageEvidence", sample.passages)):
            spans = hit.get(key, [])
            found[path] = Candidates(
                [span["evidence"] for span in spans],
                [is_changed(span, case.lines[path]) for span in spans],
                [(span["line"], span["endLine"]) for span in spans],
            )


def is_changed(span: Any, ranges: list[list[int]]) -> bool:
    """A class holds nearly every change, so it is right only if its own first lines are what changed."""
    if "HasMembers" not in span["evidence"] or "PassageLines" in span["evidence"]:
        return overlaps(span, ranges)
    return overlaps({"line": span["line"], "endLine": span["line"] + 2}, ranges)


def lookups(checkout: Checkout, commit: str, hits: list[Any]) -> list[Case]:
    """Queries whose answer is certain: the name of a definition, and the wording of an error."""
    chooser = random.Random(commit)
    hits = [hit for hit in hits if is_product(hit["file"]) and "Generated" not in hit["evidence"]]
    cases = []
    names = [name for hit in hits for name in hit.get("exports", []) if re.search("[a-z][A-Z_]", name)]
    if names:
        name = chooser.choice(names)
        found = ask(checkout, name, f"--limit={SHORTLIST}")
        defining = [hit["file"] for hit in found if any(symbol["name"] == name for symbol in hit["symbols"])]
        cases.append(Case(commit, name, defining, {}))
    texts = {hit["file"]: (checkout.root / hit["file"]).read_text(errors="replace") for hit in hits}
    messages = [message for text in texts.values() for message in MESSAGE.findall(text) if message.count(" ") >= 4]
    if messages:
        message = chooser.choice(messages)
        raising = [path for path, text in texts.items() if message in text]
        cases.append(Case(commit, PLACEHOLDER.sub("42", message), raising, {}))
    return [case for case in cases if case.files]
