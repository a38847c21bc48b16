"""Replay a repository's latest commits through the pre-commit hook, and count how often it gets in the way.

Each commit is made again with `git commit`, on top of a context that is up to date. Then each two neighbouring commits
are made as parallel branches and merged. The exit status is 1 if a figure misses its bar.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from checkout import BINARY, Checkout, git, scratch_checkout

OUR_FILES = (".context", "AGENTS.md")
MAX_CONFLICTING = 0.02


@dataclass(frozen=True)
class Setup:
    name: str
    init: list[str]
    install: list[str]
    max_stopped: float


SETUPS = [
    Setup("Full", [], [], 0.2),
    Setup("`--lean`", ["--lean"], [], 0.1),
    Setup("`--fix`", [], ["--fix"], 0),
]


@dataclass
class Tally:
    commits: int = 0
    stopped: int = 0
    pairs: int = 0
    conflicting: int = 0


class Team:
    """A checkout with a context, a block in AGENTS.md and the hook."""

    def __init__(self, checkout: Checkout, verbose: bool) -> None:
        self.checkout, self.verbose = checkout, verbose
        programs = checkout.root.parent / "bin"
        programs.mkdir()
        (programs / "lodemap").symlink_to(BINARY)
        checkout.environment["PATH"] = f"{programs}{os.pathsep}{checkout.environment['PATH']}"
        for key, value in {"user.name": "bench", "user.email": "bench@example.com", "gc.auto": "0"}.items():
            git(checkout.root, "config", key, value)

    def run(self, *command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        root, environment = self.checkout.root, self.checkout.environment
        return subprocess.run(command, cwd=root, env=environment, input=stdin, capture_output=True, check=False)

    def must(self, *command: str) -> str:
        done = self.run(*command)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed: {(done.stdout + done.stderr).decode(errors='replace')}")
        return done.stdout.decode(errors="replace").strip()

    def adopt(self, commit: str, setup: Setup) -> None:
        self.checkout.move_to(commit)
        self.must("lodemap", "init", *setup.init)
        self.must("lodemap", "export", "--format", "agents-md")
        self.must("lodemap", "hook", "install", *setup.install)
        self.must("git", "add", "--force", *OUR_FILES[1:])
        self.must("git", "add", ".context")
        self.must("git", "commit", "--quiet", "--message", "Adopt lodemap")

    def stage(self, parent: str, commit: str) -> bool:
        """Stages a commit's change, and tells whether it applies. The repository's own AGENTS.md is left out."""
        patch = self.run("git", "diff", "--binary", parent, commit, "--", ".", *(f":!{name}" for name in OUR_FILES))
        return self.run("git", "apply", "--3way", "--allow-empty", stdin=patch.stdout).returncode == 0

    def commit(self) -> bool:
        """Commits what is staged, as a person would, and tells whether the hook stopped the first attempt."""
        command = ("git", "commit", "--quiet", "--allow-empty", "--message", "Work")
        attempt = self.run(*command)
        if attempt.returncode:
            if self.verbose:
                print((attempt.stdout + attempt.stderr).decode(errors="replace")[:600], file=sys.stderr)
            self.must("lodemap", "update", "--staged")
            self.must(*command)
        # With `--fix`, nothing else would show a commit that was let through with drift.
        self.must("lodemap", "diff", "--check", "--staged")
        return bool(attempt.returncode)

    def head(self) -> str:
        return self.must("git", "rev-parse", "HEAD")

    def conflicts_of_parallel(self, start: str, first: str, change: tuple[str, str]) -> list[str] | None:
        """Makes `change` on `start` and merges it with `first`. Returns None unless the code merges cleanly."""
        self.must("git", "reset", "--quiet", "--hard", start)
        if not self.stage(*change):
            return None
        self.commit()
        merge = self.run("git", "merge-tree", "--write-tree", "--name-only", "--no-messages", first, "HEAD")
        conflicts = merge.stdout.decode().splitlines()[1:]
        return conflicts if all(path.startswith(OUR_FILES) for path in conflicts) else None


def replay(options: argparse.Namespace, repository: Path, setup: Setup) -> Tally:
    history = git(repository, "rev-list", "--first-parent", f"--max-count={options.commits + 1}", "HEAD").split()[::-1]
    changes = list(pairwise(history))
    tally = Tally()
    with scratch_checkout(repository) as checkout:
        team = Team(checkout, options.verbose)
        team.adopt(history[0], setup)
        heads = [team.head()]
        for change in changes:
            if not team.stage(*change):
                sys.exit(f"{change[1]} of {repository} does not apply")
            tally.commits += 1
            tally.stopped += team.commit()
            heads.append(team.head())
        team.verbose = False
        for start, first, change in zip(heads, heads[1:], changes[1:], strict=False):
            conflicts = team.conflicts_of_parallel(start, first, change)
            tally.pairs += conflicts is not None
            tally.conflicting += bool(conflicts)
            if conflicts and options.verbose:
                print(f"{change[1]} conflicts with its parent in {conflicts}", file=sys.stderr)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="local git repositories; they are only read")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="say why each commit was stopped")
    options = parser.parse_args()

    has_missed = False
    print("| Setup | Commits | Stopped | In each repository | Pairs | Conflicting |\n|---|---|---|---|---|---|")
    for setup in SETUPS:
        with ProcessPoolExecutor() as pool:
            tallies = list(pool.map(partial(replay, options, setup=setup), options.repositories))
        commits, stopped, pairs, conflicting = (sum(vars(own)[key] for own in tallies) for key in vars(Tally()))
        has_missed |= stopped > setup.max_stopped * commits or conflicting > MAX_CONFLICTING * pairs
        each = ", ".join(str(own.stopped) for own in tallies)
        cells = [setup.name, commits, f"{stopped / commits:.1%}", each, pairs, f"{conflicting / max(pairs, 1):.1%}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    sys.exit(has_missed)


if __name__ == "__main__":
    main()
