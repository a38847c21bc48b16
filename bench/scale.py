"""How the cost of a command grows with its input, which is generated.

`files` measures time and memory for each file at 100,000 source files, beside those at 10,000, and warm queries
beside `git status`. With `--million`, it compares 1,000,000 files with 100,000, which takes 20 GB of disk. `growth`
measures the CPU time of commands whose input is of an unusual shape, at two sizes. The exit status is 1 if a ratio
misses its bar.
"""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from subprocess import PIPE

from checkout import BINARY, Checkout, git, scratch_checkout
from speed import SETTLING_SECONDS, Job, append_comment, race

# The commonest words of the generated code, which nearly every file has.
QUERY = "alcn elanbl gl"
MAX_MEGABYTES = {100_000: 400, 1_000_000: 3000}
# Ten times the input may cost this many times the CPU.
GROWTH_BAR = 15


def generate(checkout: Checkout, count: int) -> None:
    """Packages of 50 modules, each with five imports and eight functions. The vocabulary grows with the tree."""
    chance = random.Random(count)

    words = [
        "".join("bacedifogu"[int(digit)] + "ln"[place % 2] for place, digit in enumerate(str(rank)))
        for rank in range(count + 1)
    ]

    def word() -> str:
        return words[int(count ** chance.random())]

    for number in range(count):
        others = (chance.randrange(count) for _ in range(5))
        lines = [f"from app.p{other // 50}.m{other} import {word()}" for other in others]
        for _ in range(8):
            lines += [f"def {word()}_{word()}({word()}):", f"    # {' '.join(word() for _ in range(8))}"]
            lines += [f"    {word()} = {word()}.{word()}_{word()}({word()})" for _ in range(5)]
        write(checkout, f"app/p{number // 50}/m{number}.py", "\n".join(lines))


def commit_all(checkout: Checkout) -> None:
    git(checkout.root, "add", "-A")
    settings = ["user.name=bench", "user.email=bench@example.com", "gc.auto=0", "commit.gpgSign=false"]
    git(checkout.root, *(part for setting in settings for part in ("-c", setting)), "commit", "-qm", "Start")


def seconds_for_mcp_call(checkout: Checkout, rounds: int) -> float:
    """The median time from a request to its reply, in a server that keeps running."""
    with subprocess.Popen(
        [str(BINARY), "serve", "--lean"], cwd=checkout.root, env=checkout.environment, stdin=PIPE, stdout=PIPE
    ) as server:

        def ask(method: str, parameters: object) -> float:
            assert server.stdin and server.stdout
            request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
            start = time.perf_counter()
            server.stdin.write(request.encode() + b"\n")
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
            if "error" in reply or reply["result"].get("isError"):
                sys.exit(f"{method} failed: {reply}")
            return time.perf_counter() - start

        client = {"name": "bench", "version": "1"}
        ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        call = {"name": "lodemap_locate", "arguments": {"query": QUERY}}
        return median(ask("tools/call", call) for _ in range(rounds))


@dataclass
class Costs:
    first: Job
    warm: Job
    git_status: Job
    mcp_seconds: float


def measure(count: int) -> Costs:
    with scratch_checkout(None) as checkout:
        generate(checkout, count)
        time.sleep(SETTLING_SECONDS)
        commit_all(checkout)
        locate = [str(BINARY), "locate", QUERY]
        first = Job(locate, lambda: shutil.rmtree(checkout.cache, ignore_errors=True))
        warm, git_status = Job(locate), Job(["git", "status"])
        race(checkout, 3 if count < 1_000_000 else 1, first)
        race(checkout, 9, warm, git_status)
        return Costs(first, warm, git_status, seconds_for_mcp_call(checkout, 15))


def compare_sizes(count: int) -> bool:
    """Prints a table for `count` files, and tells whether every figure meets its bar."""
    small, large = measure(count // 10), measure(count)
    rows = [
        ("First `locate` ÷ ten times that of a tenth of the files", large.first.time, 10 * small.first.time, 1.5),
        ("Warm `locate` ÷ ten times that of a tenth of the files", large.warm.time, 10 * small.warm.time, 1.5),
        ("Warm `locate` ÷ `git status`", large.warm.time, large.git_status.time, 1.2),
        ("Warm MCP call ÷ `git status`", large.mcp_seconds, large.git_status.time, 0.2),
    ]
    print(f"| {count:,} files | Time, ms | Compared with, ms | Ratio | Bar |\n|---|---|---|---|---|")
    for name, seconds, floor, bar in rows:
        print(f"| {name} | {seconds * 1e3:.0f} | {floor * 1e3:.0f} | {seconds / floor:.2f} | {bar} |")
    megabytes = max(large.first.megabytes, large.warm.megabytes)
    print(f"\nPeak memory is {megabytes:.0f} MB, and its bar is {MAX_MEGABYTES[count]} MB.")
    return megabytes <= MAX_MEGABYTES[count] and all(seconds <= bar * floor for _, seconds, floor, bar in rows)


def write(checkout: Checkout, path: str, text: str) -> None:
    file = checkout.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def moved_modules(checkout: Checkout, count: int) -> Job:
    """Every module has the same file name and one export in common with the others."""
    for number in range(count):
        write(checkout, f"src/m{number}/index.ts", f"export const name = 1\nexport function f{number}() {{}}\n")
    Job([str(BINARY), "init"]).run(checkout)
    (checkout.root / "src").rename(checkout.root / "lib")
    return Job([str(BINARY), "diff"])


def many_routes(checkout: Checkout, count: int) -> Job:
    routes = "".join(f'@app.route("/r{number}")\ndef f{number}(): pass\n' for number in range(count))
    write(checkout, "requirements.txt", "flask\n")
    write(checkout, "src/app.py", f"from flask import Flask\napp = Flask(__name__)\n{routes}")

    def start_afresh() -> None:
        for folder in (checkout.root / ".context", checkout.cache):
            shutil.rmtree(folder, ignore_errors=True)

    return Job([str(BINARY), "init"], start_afresh)


def changed_files(checkout: Checkout, count: int) -> Job:
    """Each file imports another, and one in ten has a test."""
    paths = [f"app/p{number // 50}/m{number}.py" for number in range(count)]
    for number, path in enumerate(paths):
        other = number // 2
        write(checkout, path, f"from app.p{other // 50}.m{other} import f{other}\ndef f{number}(): pass\n")
        if number % 10 == 0:
            write(checkout, f"tests/test_m{number}.py", f"from app.p{number // 50}.m{number} import f{number}\n")
    commit_all(checkout)
    for path in paths:
        append_comment(checkout.root / path, "changed")
    return Job([str(BINARY), "impact"])


# Each workload's name, the function that sets it up, and its smaller size.
WORKLOADS = [
    ("`diff` after moving every module", moved_modules, 1_000),
    ("`init` on one file of routes", many_routes, 4_000),
    ("`impact` with every file changed", changed_files, 1_000),
]


def cpu_seconds(set_up: Callable[[Checkout, int], Job], count: int) -> float:
    """The least of three runs, since a busy machine can only add to the time."""
    seconds = []
    with scratch_checkout(None) as checkout:
        job = set_up(checkout, count)
        time.sleep(SETTLING_SECONDS)
        for _ in range(3):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            job.run(checkout)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(seconds)


def compare_growth() -> bool:
    """Prints a table, and tells whether every ratio meets its bar."""
    ratios = []
    print("| Work | Size | CPU, ms | At ten times the size, ms | Ratio | Bar |\n|---|---|---|---|---|---|")
    for name, set_up, count in WORKLOADS:
        small, large = cpu_seconds(set_up, count), cpu_seconds(set_up, 10 * count)
        ratios.append(large / small)
        print(f"| {name} | {count:,} | {small * 1e3:.0f} | {large * 1e3:.0f} | {ratios[-1]:.1f} | {GROWTH_BAR} |")
    return max(ratios) <= GROWTH_BAR


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["files", "growth"], help="measure one of the two")
    parser.add_argument("--million", action="store_true", help="measure 1,000,000 files")
    arguments = parser.parse_args()
    results = []
    if arguments.only != "growth":
        results.append(compare_sizes(1_000_000 if arguments.million else 100_000))
    if arguments.only != "files":
        results.append(compare_growth())
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
