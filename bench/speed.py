"""Time lodemap beside ripgrep on a git repository, and on ten copies of it, as ratios within one run.

The exit status is 1 if a ratio misses its bar. The bars are set for a repository of some tens of megabytes;
on a small one, starting a process outweighs everything else. It needs `rg` on the PATH.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from checkout import BINARY, PROJECT, SOURCE, Checkout, git, is_product, scratch_checkout

COPIES = 10
# Files written within this time of a query are read again by the next one, as a guard against coarse clocks.
SETTLING_SECONDS = 0.1
DEFINITION = re.compile(r"^(?:export |pub )?(?:def|class|function|func|fn|struct) (\w+) ?[(:<{]", re.MULTILINE)

# What was measured, its value, its ratio and the bar for that.
Row = tuple[str, str, float, float]


@dataclass
class Job:
    command: list[str]
    prepare: Callable[[], object] = lambda: None
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self, checkout: Checkout) -> None:
        self.prepare()
        # ripgrep stops at a file's first match if its output is /dev/null, so it writes to a file.
        with open(checkout.root.parent / "output", "wb") as output:
            start = time.perf_counter()
            process = subprocess.Popen(
                self.command,
                cwd=checkout.root,
                env=checkout.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
            self.seconds.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"{self.command} exited with {process.returncode}")
        self.megabytes = max(self.megabytes, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))

    @property
    def time(self) -> float:
        return median(self.seconds)


def race(checkout: Checkout, rounds: int, *jobs: Job) -> None:
    """Jobs take turns, so that a change in the machine's load falls on all alike."""
    for _ in range(rounds):
        for job in jobs:
            job.run(checkout)


def sources(checkout: Checkout) -> list[Path]:
    listed = git(checkout.root, "ls-files", "-z").split("\0")
    return [checkout.root / path for path in listed if SOURCE.search(path) and (checkout.root / path).is_file()]


def append_comment(file: Path, text: str) -> None:
    with file.open("a") as opened:
        opened.write(f"\n{'#' if file.suffix == '.py' else '//'} {text}\n")


def multiply(checkout: Checkout) -> None:
    """Each copy's sources differ a little, or the index would store them once."""
    files = [file.relative_to(checkout.root) for file in sources(checkout)]
    original = checkout.root.parent / "original"
    shutil.copytree(checkout.root, original, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    git(checkout.root, "rm", "-rqf", ".")
    for number in range(COPIES):
        copy = shutil.copytree(original, checkout.root / f"copy{number}", symlinks=True)
        for file in files:
            append_comment(copy / file, f"copy {number}")
    git(checkout.root, "add", "-A")
    git(
        checkout.root,
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
        "-c",
        "gc.auto=0",
        "commit",
        "-qm",
        "Copy",
    )


def timed(name: str, job: Job, floor_name: str, floor: Job, bar: float) -> Row:
    return name, f"{job.time * 1e3:.1f} ms; {floor_name} {floor.time * 1e3:.1f} ms", job.time / floor.time, bar


def grep_floor(words: list[str]) -> Job:
    return Job(["rg", "-c", "-i", *(f"-e{word}" for word in words), "."])


def names_by_mentions(checkout: Checkout) -> list[str]:
    """The top-level names that the product defines once and that are mentioned again, the rarest first."""
    mentions: Counter[str] = Counter()
    definitions: Counter[str] = Counter()
    for file in sources(checkout):
        text = file.read_text(errors="replace")
        mentions.update(re.findall(r"\w+", text))
        if is_product(str(file.relative_to(checkout.root))):
            definitions.update(DEFINITION.findall(text))
    # A name that is also a path would be read as the path.
    names = [name for name, times in definitions.items() if times == 1 and not (checkout.root / name).exists()]
    return sorted((name for name in names if mentions[name] > 1), key=lambda name: (mentions[name], name))


def measure_symbols(checkout: Checkout, words: list[str], ends: list[str], rounds: int) -> list[Row]:
    names = names_by_mentions(checkout)
    usual, commonest = names[len(names) // 2], names[-1]
    grep = grep_floor(words)
    show, trace = Job([str(BINARY), "show", usual]), Job([str(BINARY), "trace", *ends])
    usual_refs, commonest_refs = (Job([str(BINARY), "refs", "--json", name]) for name in (usual, commonest))
    usual_grep, commonest_grep = (Job(["rg", "-nw", name, "."]) for name in (usual, commonest))
    race(checkout, rounds, grep, show, trace, usual_grep, usual_refs, commonest_grep, commonest_refs)
    return [
        timed(f"`show {usual}`", show, "grep floor", grep, 0.6),
        timed(f"`refs {usual}`, the median name", usual_refs, "`rg -w`", usual_grep, 1),
        timed(f"`refs {commonest}`, the commonest name", commonest_refs, "`rg -w`", commonest_grep, 5),
        timed(f"`trace {' '.join(ends)}`", trace, "grep floor", grep, 3),
    ]


def measure_report(checkout: Checkout, words: list[str], report: Path, rounds: int) -> list[Row]:
    text = report.read_text()
    grep, job = grep_floor(words), Job([str(BINARY), "locate", "--code", "--", text])
    race(checkout, rounds, grep, job)
    return [timed(f"A report of {len(text) / 1000:.1f} KB with `--code`", job, "grep floor", grep, 1.5)]


def measure(checkout: Checkout, words: list[str], rounds: int, is_multiplied: bool) -> list[Row]:
    files = sources(checkout)
    suffixes = [file.suffix for file in files]
    locate = [str(BINARY), "locate", *words]
    grep = grep_floor(words)
    every_word = Job(["rg", "-c", "-o", r"\w+", "-g", f"*{max(set(suffixes), key=suffixes.count)}", "."])
    status = Job(["git", "status", "--short"])
    cold, warm = Job(locate, lambda: shutil.rmtree(checkout.cache, ignore_errors=True)), Job(locate)
    product = sorted((file for file in files if is_product(str(file.relative_to(checkout.root)))), key=os.path.getsize)
    edited = Job(locate, lambda: append_comment(product[len(product) * 9 // 10], f"edit {time.time()}"))

    time.sleep(SETTLING_SECONDS)
    race(checkout, max(rounds // 6, 2), every_word, cold)
    index = sum(file.stat().st_size for file in checkout.cache.rglob("*") if file.is_file())
    race(checkout, rounds, grep, warm, status)
    race(checkout, rounds, edited)
    drift, informed = Job([str(BINARY), "diff", "--check"]), Job(locate)
    race(checkout, 1, Job([str(BINARY), "init"]))
    race(checkout, rounds // 2, grep, drift, informed)
    shutil.rmtree(checkout.root / ".context")

    memory_bar = 1000 if is_multiplied else 250
    source = sum(map(os.path.getsize, files))
    return [
        timed("Warm `locate`", warm, "grep floor", grep, 0.4),
        timed("The same, beside git", warm, "`git status`", status, 1.5 if is_multiplied else float("inf")),
        timed("The same, after `init`", informed, "grep floor", grep, 0.5 if is_multiplied else 1),
        timed("Warm `diff --check`", drift, "grep floor", grep, 3),
        timed("After editing one file", edited, "grep floor", grep, 2),
        timed("Empty cache", cold, "word floor", every_word, 2),
        ("Peak memory", f"{cold.megabytes:.0f} MB; allowed {memory_bar} MB", cold.megabytes / memory_bar, 1),
        ("Index size", f"{index / 1e6:.1f} MB; source {source / 1e6:.1f} MB", index / source, 0.4),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a local git repository; it is only read")
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument("--query", default="matrix inverse sparse singular")
    parser.add_argument(
        "--trace",
        nargs=2,
        metavar=("FROM", "TO"),
        default=["MatrixBase.inv", "_verify_invertible"],
        help="the ends of a chain of calls; the default is for sympy",
    )
    parser.add_argument(
        "--report", type=Path, default=PROJECT / "bench/data/report.md", help="a bug report; the default is for sympy"
    )
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--single", action="store_true", help="leave out the ten copies")
    options = parser.parse_args()
    if not shutil.which("rg"):
        parser.exit(2, "ripgrep (`rg`) is not on the PATH\n")

    missed = False
    print("| Tree | Work | Measured | Ratio | Bar |\n|---|---|---|---|---|")
    with scratch_checkout(options.repository) as checkout:
        checkout.move_to(git(options.repository, "rev-parse", f"{options.commit}^{{commit}}").strip())
        for tree in ["One copy"] if options.single else ["One copy", "Ten copies"]:
            if tree == "Ten copies":
                multiply(checkout)
            words = options.query.split()
            rows = measure(checkout, words, options.rounds, tree == "Ten copies")
            if tree == "One copy":
                rows += measure_report(checkout, words, options.report, options.rounds)
                rows += measure_symbols(checkout, words, options.trace, options.rounds)
            for name, value, ratio, bar in rows:
                missed |= ratio > bar
                verdict = "" if bar == float("inf") else f"{bar:g}{' MISSED' if ratio > bar else ''}"
                print(f"| {tree} | {name} | {value} | {ratio:.2f} | {verdict} |", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main()
