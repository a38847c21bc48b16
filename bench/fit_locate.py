"""Refit every model of `locate`, and print its accuracy with each repository left out of the fit.

The models order the files, the symbols and the passages, and estimate the confidence. The weights of the first pass are
refitted too. The signals come from the binary, so build it again after adding one.
"""

import argparse
import json
import pickle
import re
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import calibration
from cases import CaseSet, from_commits, from_rows
from checkout import PROJECT, rust_constant
from fit import ROW, with_weights
from fit import Sample as FirstPassSample
from fit import fit as fit_first_pass
from learning import KINDS, Flags, Floats, Model, Problem, Settings, fit
from problems import (
    FOLDS,
    folds_by_repository,
    is_hit,
    mean_over_repositories,
    problem_of,
    signal_names,
    with_shallow_copies,
    without_history,
)
from samples import Candidates, Sample, collect

MODELS = PROJECT / "src/query/locate/model.json"
FIRST_PASS = PROJECT / "src/query/locate/weights.rs"
# Weights of the first pass's evidence that were fitted on 2,400 commit subjects, far more than a run here replays.
SUBJECT_WEIGHTS: dict[str, float] = json.loads((PROJECT / "bench/data/subject-weights.json").read_text())
UNLEARNED = {"AskedByName", "Generated"}
MESSAGE_POINTS = rust_constant("src/query/locate/rerank.rs", "MESSAGE_POINTS")
# Every query is padded to the longest list, so the few huge files are left out.
MAX_CANDIDATES = 150
SETTINGS = {
    "files": Settings(penalty=0.001, kind_penalty=0.002, focus=0.7, trusted=frozenset(SUBJECT_WEIGHTS)),
    "symbols": Settings(penalty=0.003, kind_penalty=0.01, focus=0.3),
    "passages": Settings(penalty=0.003, kind_penalty=0.01, focus=0.3),
}


@dataclass
class Fitted:
    """A model fitted on all samples, one for each fold fitted on the other folds, and the scores that those give."""

    model: Model
    by_fold: list[Model]
    held_out_scores: Floats


def cross_validate(problem: Problem, folds: Sequence[int], settings: Settings, is_for_files: bool = False) -> Fitted:
    def fit_on(queries: Flags) -> Model:
        part = problem.only(queries)
        return with_subject_weights(fit(with_shallow_copies(part), settings)) if is_for_files else fit(part, settings)

    by_fold = [fit_on(np.array(folds) != fold) for fold in range(FOLDS)]
    return Fitted(fit_on(np.ones(len(folds), bool)), by_fold, held_out_scores(problem, folds, by_fold))


def with_subject_weights(model: Model) -> Model:
    """Averages the weights for a change with those of the larger fit."""
    change = KINDS.index("Change")
    model.weights[change] = (model.weights[change] + [SUBJECT_WEIGHTS.get(name, 0) for name in model.names]) / 2
    return model


def held_out_scores(problem: Problem, folds: Sequence[int], by_fold: list[Model]) -> Floats:
    scores = np.zeros(problem.is_right.shape, np.float32)
    for fold, model in enumerate(by_fold):
        queries = np.array(folds) == fold
        scores[queries] = model.scores(problem.only(queries))
    return scores


def fit_all(samples: list[Sample]) -> dict[str, Fitted]:
    fold_of = folds_by_repository(samples)
    folds = [fold_of[sample.repository] for sample in samples]
    lists = [sample.files for sample in samples]
    everything = problem_of(samples, lists, signal_names(lists))
    files = everything.with_signals([name for name in everything.names if not calibration.is_own_signal(name)])
    fitted = {"files": cross_validate(files, folds, SETTINGS["files"], is_for_files=True)}
    scores = fitted["files"].held_out_scores + unlearned_points(files)
    shallow_scores = held_out_scores(without_history(files), folds, fitted["files"].by_fold) + unlearned_points(files)
    for kind in sorted({sample.kind for sample in samples}):
        outcomes = [is_hit(files, scores, 1), is_hit(files, scores, 5), is_hit(files, shallow_scores, 1)]
        figures = [mean_over_repositories(samples, own, kind) for own in outcomes]
        print("{:10} hit@1 {:.1f}, hit@5 {:.1f}, hit@1 without history {:.1f}".format(kind, *figures), flush=True)

    certainty, queries = calibration.problem_of(everything, scores)
    fitted["confidence"] = cross_validate(certainty, [folds[query] for query in queries], calibration.SETTINGS)

    for name in ("symbols", "passages"):
        pairs = [(sample, own) for sample in samples for own in getattr(sample, name).values() if is_usable(own)]
        owners, lists = [sample for sample, _ in pairs], [own for _, own in pairs]
        problem = problem_of(owners, lists, signal_names(lists))
        fitted[name] = cross_validate(problem, [fold_of[sample.repository] for sample in owners], SETTINGS[name])
        first = mean_over_repositories(owners, is_hit(problem, fitted[name].held_out_scores, 1), "reports")
        print(f"{name:10} first within a right file of a report {first:.1f}", flush=True)
    return fitted


def unlearned_points(files: Problem) -> Floats:
    """What `rerank.rs` adds to the model's scores."""
    weights = {name: float(weight) for name, _, weight in ROW.findall(FIRST_PASS.read_text()) if name in UNLEARNED}
    points = np.array([weights.get(name, 0) for name in files.names], np.float32)
    for_message = np.array([MESSAGE_POINTS * (name == "QuotedString") for name in files.names], np.float32)
    is_one_line = (files.kinds != KINDS.index("Report"))[:, None]
    total: Floats = files.signals @ points + is_one_line * (files.signals @ for_message)
    return total


def is_usable(candidates: Candidates) -> bool:
    return any(candidates.is_right) and len(candidates.signals) <= MAX_CANDIDATES


def refit_first_pass(samples: list[Sample]) -> str:
    """Returns the source of the table with its new weights."""
    source = FIRST_PASS.read_text()
    names, origins, values = zip(*ROW.findall(source), strict=True)
    groups = []
    for kind in ("reports", "reports", "subjects", "questions", "lookups"):
        own = [sample for sample in samples if sample.kind == kind]
        if own:
            problem = problem_of(own, [sample.files for sample in own], list(names))
            groups.append(FirstPassSample(problem.signals, problem.is_right, problem.is_present))
    is_free = np.array(origins) == "fitted"
    return with_weights(source, fit_first_pass(groups, np.array(values, np.float32), is_free))


def write_models(path: Path, models: dict[str, Model]) -> None:
    """Puts each signal on a line of its own."""
    text = json.dumps({name: model.to_json() for name, model in models.items()}, indent=2)
    path.write_text(re.sub(r"\[\s+([^\]]*?)\s+\]", lambda found: f"[{' '.join(found[1].split())}]", text) + "\n")


def gather(options: argparse.Namespace) -> list[Sample]:
    if options.samples and options.samples.exists():
        kept: list[Sample] = pickle.loads(options.samples.read_bytes())
        return kept
    sets: list[CaseSet] = [from_rows("reports", file, options.repositories) for file in options.reports]
    sets += [from_rows("questions", file, options.repositories) for file in options.questions]
    sets += [from_commits(options.repositories, name, options.commits) for name in options.subjects]
    with ProcessPoolExecutor() as pool:
        samples = [sample for own in pool.map(collect, sets) for sample in own]
    if options.samples:
        options.samples.write_bytes(pickle.dumps(samples))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="a folder of git repositories, named OWNER+NAME or NAME")
    parser.add_argument("--reports", nargs="+", type=Path, required=True, help="JSONL files, one for each repository")
    parser.add_argument("--questions", nargs="*", type=Path, default=[], help="the same, with plain questions")
    parser.add_argument("--subjects", nargs="*", default=[], help="repositories whose commits are replayed")
    parser.add_argument("--commits", type=int, default=150, help="how many of the latest commits to replay")
    parser.add_argument("--samples", type=Path, help="keep the signals in this file, or reuse those that it has")
    parser.add_argument(
        "--held-out", type=Path, help="write to this folder, for each repository, models fitted without it"
    )
    parser.add_argument("--write", action="store_true", help="put the new models and weights into the source")
    options = parser.parse_args()

    samples = gather(options)
    fold_of = folds_by_repository(samples)
    if len(fold_of) < FOLDS:
        parser.exit(2, f"cross-validation needs at least {FOLDS} repositories\n")
    fitted = fit_all(samples)
    if options.held_out:
        options.held_out.mkdir(parents=True, exist_ok=True)
        for repository, fold in fold_of.items():
            write_models(
                options.held_out / f"{repository}.json", {name: own.by_fold[fold] for name, own in fitted.items()}
            )
    if options.write:
        write_models(MODELS, {name: own.model for name, own in fitted.items()})
        FIRST_PASS.write_text(refit_first_pass(samples))


if __name__ == "__main__":
    main()
