"""A test of the web page, in a real Chromium: the one in $CHROMIUM, or on the PATH."""

import os
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from scratch import BINARY, Scratch

PLANTED = "<img src=x onerror=alert(1)><script>alert(2)</script>"
REPLY = f"""Ünï 😀 so, prices are **whole `cents`** everywhere; see src/cart/total.py.

| Name | Unit |
|:--|--:|
| price | cent |

{PLANTED} [here](javascript:alert(3)) ![picture](https://example.com/a.png)"""
SELECT = """([first, last]) => {
  const runs = [...document.querySelectorAll(".transcript [data-at]")].map((run) => run.firstChild);
  const [a, b] = [first, last].map((text) => runs.findLast((run) => run.data.includes(text)));
  getSelection().setBaseAndExtent(a, a.data.indexOf(first), b, b.data.indexOf(last) + last.length);
}"""


class Browser(Scratch):
    @classmethod
    def setUpClass(cls):
        expect.set_options(timeout=30_000)
        chromium = cls.enterClassContext(sync_playwright()).chromium
        cls.browser = chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))

    def setUp(self):
        super().setUp()
        self.write("src/cart/total.py", "from web.cookie import parse_cookie\n\ndef total(prices):\n    pass\n")
        self.write("src/web/cookie.py", "def parse_cookie(header):\n    return header\n")
        self.write("src/web/<img src=x onerror=alert(4)>.py", "from web.cookie import parse_cookie\n")
        self.write("src/main.py", "from cart.total import total\n")
        self.write("src/jobs.py", "from cart.total import total\n")
        self.write("tests/test_cookie.py", "from web.cookie import parse_cookie\n\ndef test_it(): pass\n")
        tool = [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": f"echo {PLANTED}"}}]
        self.say("prices", "How are prices stored? Never log cookies.", REPLY, "go on", tool)
        command = [BINARY, "ui", "--port", "0", "--no-open"]
        self.server = server = subprocess.Popen(
            command, cwd=self.root, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.enterContext(server)
        self.addCleanup(server.kill)
        self.url = server.stdout.readline().strip()

        self.troubles = []
        self.context = self.browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        self.addCleanup(self.context.close)
        self.context.on("console", lambda said: said.type == "error" and self.troubles.append(said.text))
        self.context.on("weberror", lambda error: self.troubles.append(error.error.message))
        self.context.on("dialog", lambda dialog: (self.troubles.append(dialog.message), dialog.dismiss()))
        self.context.on("request", lambda sent: "example.com" in sent.url and self.troubles.append(sent.url))

    def tearDown(self):
        self.assertEqual(self.troubles, [])

    def visit(self, address=""):
        page = self.context.new_page()
        page.goto(self.url + address)
        return page

    def press(self, page, label):
        page.get_by_role("button", name=label, exact=True).click()

    def downloaded(self, page, label):
        with page.expect_download() as download:
            self.press(page, label)
        return Path(download.value.path()).read_text()

    def commit(self):
        self.run_program("git", "add", "-A")
        self.run_program("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")

    def claims(self, status="active"):
        return {memory["claim"] for memory in self.lodemap("memory", "list", "--status", status)}
