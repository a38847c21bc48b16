"""How long a long session and a long file take to their first screen in Chromium, beside short ones."""

import json
import os
import shutil
import subprocess
import sys
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from checkout import BINARY, PROJECT, Checkout, scratch_checkout

FIRST_SCREEN = """() => new Promise((done) => {
  const isThere = () => document.querySelector("#t1, .line.arrival");
  const look = () => (isThere() ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look));
  look();
})"""
ROUNDS = 9
MAX_RATIO = 2
# Each has a title, and the addresses of the long page and of the short one.
CASES = [
    ("5,000 turns, beside 50", "session?id=of-5000-turns", "session?id=of-50-turns"),
    ("8,000 lines, beside 80", "map?path=of_8000_lines.py&line=1", "map?path=of_80_lines.py&line=1"),
    ("the same, at its last line", "map?path=of_8000_lines.py&line=8000", "map?path=of_80_lines.py&line=80"),
]


def fill(checkout: Checkout) -> None:
    rows = [json.loads(line) for line in (PROJECT / "bench/data/exchanges.jsonl").read_text().splitlines()]
    turns = [text for row in rows for text in (row["prompt"], row["reply"] * 4)] * 14
    for count in (50, 5000):
        checkout.add_session(f"of-{count}-turns", turns[-count:])
    step = '    total = add(total, "one step of the sum", 12)  # A comment.\n'
    for count in (80, 8000):
        functions = (f"def sum_{number}(total):\n{step * 7}\n\n" for number in range(count // 10))
        (checkout.root / f"of_{count}_lines.py").write_text("".join(functions))
    checkout.lodemap("search", "anything", "--source")


def first_screen_ms(browser: Browser, address: str) -> float:
    with browser.new_page() as page:
        page.goto(address, wait_until="commit")
        milliseconds: float = page.evaluate(FIRST_SCREEN)
        # What the server still does for this page must not slow the next.
        page.wait_for_load_state("networkidle")
    return milliseconds


def main() -> None:
    ratios = []
    with scratch_checkout(None) as checkout, sync_playwright() as playwright:
        fill(checkout)
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        line = [str(BINARY), "ui", "--port", "0", "--no-open"]
        with subprocess.Popen(line, cwd=checkout.root, env=checkout.environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().decode().strip()
                for title, *pages in CASES:
                    rounds = [[first_screen_ms(browser, f"{url}#/{page}") for page in pages] for _ in range(ROUNDS)]
                    long, short = map(median, zip(*rounds, strict=True))
                    ratios.append(long / short)
                    print(f"| {title} | {long:.0f} ms; {short:.0f} ms | {long / short:.2f} | {MAX_RATIO} |")
            finally:
                server.kill()
    sys.exit(max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    main()
