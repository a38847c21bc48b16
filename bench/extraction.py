"""What `evolve` stores with no model, over JSON lines that have `text` and `lasting`.

The exit status is 1 if a prompt that is not lasting becomes an active memory.
"""

import argparse
import json
import sys
from pathlib import Path

from checkout import PROJECT, scratch_checkout


def extracted(prompts: list[str]) -> tuple[set[int], set[int]]:
    """The prompts that yield an active memory, and the others that yield a proposed one.

    Each is a session, and in a dry run none is compared with another.
    """
    with scratch_checkout(None) as checkout:
        for number, prompt in enumerate(prompts):
            checkout.add_session(f"prompt-{number}", [prompt])
        changes = checkout.lodemap("evolve", "--dry-run")["changes"]
    active: set[int] = set()
    proposed: set[int] = set()
    for change in changes:
        number = int(change["source"].removeprefix("session:prompt-").partition("#")[0])
        (proposed if change.get("proposed") else active).add(number)
    return active, proposed - active


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path, nargs="?", default=PROJECT / "bench/data/prompts.jsonl")
    parser.add_argument("--verbose", action="store_true", help="print each prompt that is stored wrongly")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.prompts.read_text().splitlines()]
    active, proposed = extracted([row["text"] for row in rows])
    lasting = {number for number, row in enumerate(rows) if row["lasting"]}
    print(f"{len(rows)} prompts, {len(lasting)} lasting")
    for status, found in (("active", active), ("proposed", proposed)):
        print(f"{status}: {len(found & lasting)} lasting, {len(found - lasting)} others")
        for number in sorted(found - lasting) if arguments.verbose else []:
            print(f"  {rows[number]['text']!r}")
    sys.exit(bool(active - lasting))


if __name__ == "__main__":
    main()
