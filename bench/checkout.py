"""A scratch checkout of a repository, and its history as tasks to replay."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("LODEMAP", PROJECT / "target/release/lodemap")).resolve()

SOURCE = re.compile(r"\.([cm]?[jt]s|[jt]sx|vue|svelte|py|go|rs|java|kt|cs|c|h|cc|cpp|hpp|rb|php)$")
TEST = re.compile(
    r"(^|/)(tests?|__tests__|spec|\w+Test)/|\.(test|spec)\.\w+$|_test\.\w+$|(^|/)(test_[^/]*|conftest)\.py$"
)
# These say what happened to the repository, not what was wanted of the code.
NOT_A_TASK = re.compile(r"^\W*(revert|bump|release|merge|start version|v?\d+\.\d+)", re.IGNORECASE)
MOST_FILES = 5


@dataclass(frozen=True)
class Task:
    """A commit as a question: its message, the tree before it, and the files that it went on to change."""

    commit: str
    parent: str
    subject: str
    message: str
    files: list[str]
    tests: list[str]


def rust_constant(file: str, name: str) -> float:
    """Reads a number from the source, for a script that has to compute what the binary does."""
    found = re.search(rf"const {name}: \w+ = ([\d.]+);", (PROJECT / file).read_text())
    if not found:
        sys.exit(f"{file} has no constant {name}")
    return float(found[1])


def is_product(path: str) -> bool:
    return bool(SOURCE.search(path)) and not TEST.search(path)


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


def tasks(repository: Path, count: int) -> list[Task]:
    """The latest commits that modify one to five source files, oldest first."""
    log = git(
        repository,
        "log",
        f"-{count * 30}",
        "--no-merges",
        "--no-renames",
        "--name-status",
        "-z",
        "--format=%x01%H%x02%P%x02%B",
    )
    found: list[Task] = []
    for commit in log.split("\x01")[1:]:
        head, *fields = commit.split("\0")
        name, parent, message = head.split("\x02", 2)
        modified = [path for status, path in zip(fields[::2], fields[1::2], strict=False) if status.strip() == "M"]
        files = [path for path in modified if is_product(path)]
        subject = re.sub(r"\s*\(#\d+\)", "", message.partition("\n")[0])
        if parent and 1 <= len(files) <= MOST_FILES and len(subject.split()) > 1 and not NOT_A_TASK.match(subject):
            tests = [path for path in modified if SOURCE.search(path) and TEST.search(path)]
            found.append(Task(name, parent, subject, message, files, tests))
    return found[:count][::-1]


class Checkout:
    """Borrows a repository's objects but none of its refs, so that later commits stay out of reach."""

    def __init__(self, repository: Path | None, scratch: Path) -> None:
        self.root = scratch / "project"
        self.cache = scratch / "cache"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LODEMAP_CACHE": str(self.cache)}
        git(scratch, "init", "-q", "project")
        if repository:
            objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
            (self.root / ".git/objects/info/alternates").write_text(objects)

    def move_to(self, commit: str, shallow: bool = False) -> bool:
        """False where the repository is a partial copy that lacks the commit's files."""
        boundary = self.root / ".git/shallow"
        boundary.unlink(missing_ok=True)
        subprocess.run(["git", "checkout", "-qf", "--detach", commit], cwd=self.root, capture_output=True, check=False)
        if shallow:
            boundary.write_text(commit + "\n")
        return (self.root / ".git/HEAD").read_text().strip() == commit

    def add_session(self, name: str, turns: list[str]) -> None:
        """A Claude Code session of this project, in which the person and the agent take turns."""
        file = self.root.parent / f".claude/projects/project/{name}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("w") as lines:
            for number, text in enumerate(turns):
                message = {"content": [{"type": "text", "text": text}]}
                kind = "assistant" if number % 2 else "user"
                record = {"type": kind, "uuid": f"{name}-{number}", "cwd": str(self.root), "message": message}
                print(json.dumps(record), file=lines)

    def use_held_out_models(self, folder: Path | None, repository: str) -> None:
        """Makes `locate` rank with the models in `folder` that were fitted without this repository."""
        if folder:
            self.environment["LODEMAP_RANKING_MODELS"] = str(folder.resolve() / f"{repository}.json")

    def share_models(self) -> None:
        """Lets the embedding model be downloaded, once for all runs."""
        self.environment |= {
            name: value for name, value in os.environ.items() if re.search("^HF_|^SSL_|_(?i:proxy)$", name)
        }
        (PROJECT / "target/models").mkdir(parents=True, exist_ok=True)
        self.cache.mkdir(exist_ok=True)
        (self.cache / "models").symlink_to(PROJECT / "target/models")

    def lodemap(self, command: str, *arguments: str, stdin: str = "") -> Any:
        line = [str(BINARY), command, "--json", *arguments]
        done = subprocess.run(
            line, input=stdin.encode(), cwd=self.root, env=self.environment, capture_output=True, check=False
        )
        if done.returncode:
            sys.exit(f"lodemap {command} failed: {done.stderr.decode().strip()}")
        return json.loads(done.stdout)


@contextmanager
def scratch_checkout(repository: Path | None) -> Iterator[Checkout]:
    if not BINARY.is_file():
        sys.exit(f"{BINARY} is missing: run `cargo build --release`, or set LODEMAP")
    with tempfile.TemporaryDirectory() as scratch:
        yield Checkout(repository, Path(scratch))
