"""Compare the functions and types that lodemap finds in one language with those that another tool finds.

Universal Ctags checks Elixir, Lua, Objective-C and shell. It does not read the other four, which tree-sitter checks.
Install its grammar first, as in `pip install tree-sitter-swift`. A definition counts by its file and its name.
"""

import argparse
import importlib
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Language, Node, Parser

from checkout import git, scratch_checkout

# A language's extensions, and its kinds of function and type as the other tool names them.
CTAGS = {
    "Elixir": ("ex exs", "function macro guard delegate module protocol"),
    "Lua": ("lua", "function"),
    "ObjectiveC": ("m h", "method class interface protocol function"),
    "Sh": ("sh bash", "function"),
}
TREE_SITTER = {
    "swift": "function_declaration protocol_function_declaration class_declaration protocol_declaration",
    "scala": "function_definition function_declaration class_definition object_definition trait_definition",
    "dart": "function_signature getter_signature setter_signature class_definition enum_declaration",
    "zig": "function_declaration",
}


def by_ctags(language: str, file: Path) -> set[str]:
    line = ["ctags", f"--language-force={language}", "--output-format=json", "-o", "-", str(file)]
    tags = map(json.loads, subprocess.run(line, capture_output=True, text=True, check=True).stdout.splitlines())
    names = (tag["name"] for tag in tags if tag["kind"] in CTAGS[language][1].split())
    # lodemap names a method by the first part of its selector.
    if language == "ObjectiveC":
        return {name.partition(":")[0] for name in names}
    # In Lua, it keeps the table that holds a function apart from the function's name.
    return {re.split(r"[.:]", name)[-1] if language == "Lua" else name for name in names}


def nodes_below(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from nodes_below(child)


def by_tree_sitter(language: str, file: Path) -> set[str]:
    parser = Parser(Language(importlib.import_module(f"tree_sitter_{language}").language()))
    nodes = nodes_below(parser.parse(file.read_bytes()).root_node)
    names = (node.child_by_field_name("name") for node in nodes if node.type in TREE_SITTER[language].split())
    return {re.sub(r"<.*|`|.*\.", "", name.text.decode()) for name in names if name and name.text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=[*CTAGS, *TREE_SITTER])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the definitions that lodemap misses")
    options = parser.parse_args()
    extensions = CTAGS[options.language][0].split() if options.language in CTAGS else [options.language]
    check = by_ctags if options.language in CTAGS else by_tree_sitter
    files = wanted = missed = listed = absent = 0
    with scratch_checkout(options.repository) as checkout:
        checkout.move_to(git(options.repository, "rev-parse", "HEAD").strip())
        for path in git(checkout.root, "ls-files", "-z", *(f"*.{one}" for one in extensions)).split("\0")[:-1]:
            file = checkout.root / path
            if file.is_symlink():
                continue
            symbols = checkout.lodemap("map", path)["symbols"]
            theirs, lines = check(options.language, file), file.read_text(errors="replace").split("\n")
            lacking = theirs - {symbol["name"] for symbol in symbols}
            files, wanted, missed = files + 1, wanted + len(theirs), missed + len(lacking)
            listed += len(symbols)
            absent += sum(one["name"] not in "".join(lines[one["line"] - 1 : one["endLine"]]) for one in symbols)
            if options.verbose and lacking:
                print(path, *sorted(lacking))
    print(f"| {options.language} | {files} | {wanted} | {100 * (1 - missed / max(wanted, 1)):.1f} |")
    print(f"Of lodemap's {listed} symbols, {absent} are not named within their lines.")


if __name__ == "__main__":
    main()
