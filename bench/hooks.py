"""Measure the agent hooks: how long they take, and whether the prompt hook speaks at the right times.

`speed` times them beside ripgrep on a repository that has been given many memories. It needs `rg` on the PATH.
`replay` sends real bug reports as prompts, each in the tree that it was filed against, and then prompts that are about
other projects. The exit status is 1 if a figure misses its bar.
"""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from checkout import BINARY, Checkout, git, is_product, scratch_checkout
from memories import write_memories
from speed import SETTLING_SECONDS, append_comment, grep_floor, sources

SILENT_BAR, SPEAKING_BAR = 0.3, 1.0
MIN_SPOKEN, MIN_RIGHT, MAX_UNRELATED = 1 / 3, 0.9, 0.05
CODE_SECTION = re.compile(r"This code matches the request best:\n((?:- .*\n?)+)")
NAMED_FILE = re.compile(r'^- "?([^:;\s"]+)', re.MULTILINE)

Event = dict[str, Any]
SESSION_NUMBERS = itertools.count()


def prompt_event(prompt: str) -> Event:
    return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}


def tool_event(tool: str, **arguments: object) -> Event:
    tool_input = {name: str(value) for name, value in arguments.items()}
    return {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": tool_input}


def new_session() -> str:
    return f"session-{next(SESSION_NUMBERS)}"


def send(checkout: Checkout, session: str, event: Event) -> tuple[str, float]:
    """Returns what the hook says, and how many seconds it takes."""
    stdin = json.dumps(event | {"session_id": session, "cwd": str(checkout.root)}).encode()
    # Without this, a hook that ran out of time would pass for one that had nothing to say.
    environment = checkout.environment | {"LODEMAP_HOOK_TIMEOUT_MS": "600000"}
    start = time.perf_counter()
    done = subprocess.run([BINARY, "agent-hook"], input=stdin, env=environment, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else "", seconds


@dataclass
class Case:
    """An event that is timed in a new session, after those that come `before` it."""

    name: str
    event: Event
    speaks: bool
    before: list[Event] = field(default_factory=list)
    prepare: Callable[[], object] = lambda: None
    seconds: list[float] = field(default_factory=list)

    def run(self, checkout: Checkout) -> None:
        session = new_session()
        for event in self.before:
            send(checkout, session, event)
        self.prepare()
        text, seconds = send(checkout, session, self.event)
        if bool(text) != self.speaks:
            sys.exit(f"{self.name}: expected the hook to {'speak' if self.speaks else 'be silent'}, but got {text!r}")
        self.seconds.append(seconds)


def choose_files(checkout: Checkout, start: Event) -> tuple[Path, Path]:
    """Returns a large source file that has memories, and another that has none but those on the first."""
    product = [file for file in sources(checkout) if is_product(str(file.relative_to(checkout.root)))]
    candidates = sorted(product, key=os.path.getsize)[len(product) * 9 // 10 :]

    def last_read_speaks(*files: Path) -> bool:
        session = new_session()
        events = [start, *(tool_event("Read", file_path=file) for file in files)]
        return [bool(send(checkout, session, event)[0]) for event in events][-1]

    known = next(filter(last_read_speaks, candidates))
    # A glob may cover every file, so a file without any memory need not exist.
    return known, next(file for file in candidates if file != known and not last_read_speaks(known, file))


def speed_cases(checkout: Checkout, task: str, unrelated_task: str) -> list[Case]:
    start: Event = {"hook_event_name": "SessionStart", "source": "startup"}
    known, unknown = choose_files(checkout, start)
    read, edit = tool_event("Read", file_path=known), tool_event("Edit", file_path=known)

    def change_file() -> None:
        append_comment(known, f"edit {time.time()}")

    def let_index_settle() -> None:
        time.sleep(SETTLING_SECONDS)
        send(checkout, new_session(), read)

    return [
        Case("A session starts", start, True, prepare=let_index_settle),
        Case("A prompt that is chat", prompt_event("thanks, go on"), False, [start]),
        Case("A task that `locate` is sure of", prompt_event(task), True, [start]),
        Case("A task that `locate` is not sure of", prompt_event(unrelated_task), False, [start]),
        Case("A shell command that reads no file", tool_event("Bash", command="git status"), False, [start]),
        Case("A read of a file with memories", read, True, [start]),
        Case("A first read of a file with nothing new", tool_event("Read", file_path=unknown), False, [start, read]),
        Case("A second read of that file", read, False, [start, read]),
        Case("A first edit of that file", edit, True, [start, read], change_file),
        Case("A second edit that breaks nothing", edit, False, [start, read, edit], change_file),
    ]


def speed(options: argparse.Namespace) -> bool:
    grep = grep_floor(options.query.split())
    with scratch_checkout(options.repository) as checkout:
        checkout.move_to(git(options.repository, "rev-parse", f"{options.commit}^{{commit}}").strip())
        checkout.lodemap("init")
        write_memories(checkout, options.count)
        time.sleep(SETTLING_SECONDS)
        cases = speed_cases(checkout, options.task, options.unrelated_task)
        for _ in range(options.rounds):
            grep.run(checkout)
            for case in cases:
                case.run(checkout)

    print(f"The grep floor is {grep.time * 1e3:.1f} ms.\n")
    print("| Event | The hook | Measured | Ratio | Bar |\n|---|---|---|---|---|")
    has_missed = False
    for case in cases:
        ratio, bar = median(case.seconds) / grep.time, SPEAKING_BAR if case.speaks else SILENT_BAR
        has_missed |= ratio > bar
        cells = [case.name, "speaks" if case.speaks else "is silent", f"{median(case.seconds) * 1e3:.1f} ms"]
        print(f"| {' | '.join(cells)} | {ratio:.2f} | {bar}{' MISSED' if ratio > bar else ''} |")
    return not has_missed


def read_rows(paths: list[Path]) -> Iterator[Any]:
    for path in paths:
        with path.open() as lines:
            yield from map(json.loads, lines)


def files_named_for(checkout: Checkout, prompt: str) -> list[str]:
    section = CODE_SECTION.search(send(checkout, new_session(), prompt_event(prompt))[0])
    return NAMED_FILE.findall(section[1]) if section else []


@dataclass
class Tally:
    reports: int = 0
    spoken: int = 0
    right: int = 0
    first_right: int = 0
    unrelated: int = 0
    unrelated_spoken: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(own + getattr(other, name) for name, own in vars(self).items()))

    def rates(self) -> list[float]:
        shares = [(self.spoken, self.reports), (self.right, self.spoken), (self.first_right, self.spoken)]
        return [part / max(whole, 1) for part, whole in [*shares, (self.unrelated_spoken, self.unrelated)]]


def replay_repository(options: argparse.Namespace, name: str, reports: list[Any]) -> Tally:
    tally = Tally()
    repository = Path(options.repositories.format(repo=name.replace("/", "+")))
    if not repository.exists():
        return tally
    with scratch_checkout(repository) as checkout:
        checkout.environment["LODEMAP_HOOKS_OFF"] = "start"
        checkout.use_held_out_models(options.held_out, name.rpartition("/")[2])
        for report in reports[: options.limit]:
            if not checkout.move_to(report["base_commit"]):
                continue
            named = files_named_for(checkout, report["query"])
            tally.reports += 1
            tally.spoken += bool(named)
            tally.right += any(file in report["files"] for file in named)
            tally.first_right += any(file in report["files"] for file in named[:1])
        for prompt in read_rows(options.prompts if tally.reports else []):
            named = files_named_for(checkout, prompt["text"])
            tally.unrelated += 1
            tally.unrelated_spoken += bool(named)
            if named and options.verbose:
                print(f"{name}: {prompt['text'][:100]!r} brought {named}", file=sys.stderr)
    return tally


def replay(options: argparse.Namespace) -> bool:
    by_repository = defaultdict(list)
    for report in read_rows(options.reports):
        by_repository[report["repo"]].append(report)
    with ProcessPoolExecutor() as pool:
        tallies = list(pool.map(partial(replay_repository, options), by_repository, by_repository.values()))
    total = sum(tallies, Tally())

    headings = ["Repository", "Reports", "Speaks", "Names a right file", "Names it first", "Speaks if unrelated"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, tally in [*zip(by_repository, tallies, strict=True), ("**All**", total)]:
        if tally.reports:
            print(f"| {name} | {tally.reports} | {' | '.join(f'{rate:.1%}' for rate in tally.rates())} |")
    spoken, right, _, unrelated = total.rates()
    return spoken >= MIN_SPOKEN and right >= MIN_RIGHT and unrelated < MAX_UNRELATED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    timing = commands.add_parser("speed")
    timing.set_defaults(run=speed)
    timing.add_argument("repository", type=Path, help="a local git repository; it is only read")
    timing.add_argument("--commit", default="HEAD")
    timing.add_argument("--query", default="matrix inverse sparse singular", help="the words for the grep floor")
    timing.add_argument("--task", default="`_verify_invertible` in matrices/inverse.py raises NonSquareMatrixError")
    timing.add_argument("--unrelated-task", default="make the login page load faster on slow phones")
    timing.add_argument("--count", type=int, default=1000, help="how many memories to store")
    timing.add_argument("--rounds", type=int, default=30)

    replaying = commands.add_parser("replay")
    replaying.set_defaults(run=replay)
    replaying.add_argument("reports", nargs="+", type=Path, help="JSON lines with repo, base_commit, query and files")
    replaying.add_argument("--repositories", required=True, help="where each is; {repo} stands for OWNER+NAME")
    replaying.add_argument("--prompts", nargs="*", type=Path, default=[], help="JSON lines with an unrelated text")
    replaying.add_argument("--held-out", type=Path, help="use the models that fit_locate.py wrote to this folder")
    replaying.add_argument("--limit", type=int, help="replay only this many reports of each repository")
    replaying.add_argument("--verbose", action="store_true", help="list the unrelated prompts that brought code")

    options = parser.parse_args()
    sys.exit(not options.run(options))


if __name__ == "__main__":
    main()
