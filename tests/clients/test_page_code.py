"""Reading and following code in the web interface."""

import json
import re

from browser import PLANTED, Browser
from playwright.sync_api import expect

TOTAL = "src/cart/total.py"
STEPS = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(500))


class Code(Browser):
    def setUp(self):
        super().setUp()
        body = f'def total(prices):\n    return parse_cookie("{PLANTED}")\n'
        self.write(TOTAL, f"from web.cookie import parse_cookie\n\n{STEPS}{body}")
        self.write("src/main.py", "from cart.total import total\n\ndef main():\n    total([])\n")

    def test_a_hit_opens_its_coloured_source_at_its_symbol(self):
        self.lodemap("memory", "add", "Prices are cents", "--file", f"{TOTAL}:total")
        self.lodemap("init")
        self.lodemap("decision", "Keep step_3 pure", "--rationale", "It is cached", "--files", TOTAL)
        page = self.visit("#/map?q=total+prices")
        page.locator(".hits a").first.click()
        expect(page.locator("#L2003.marked")).to_be_in_viewport()
        expect(page.locator("#L2004 .string")).to_have_text(f'"{PLANTED}"')
        expect(page.locator(".note:has(+ #L2003)")).to_contain_text("Prices are cents")
        expect(page.locator(".note:has(+ #L15)")).to_contain_text("Keep step_3 pure")
        self.assertLess(page.locator(".source .line").count(), 1000)

    def test_hits_and_their_notes_are_those_of_the_command_line(self):
        query = "parse cookie zeppelin"
        hits = self.lodemap("locate", "--code", "--limit", "2", query)
        page = self.visit(f"#/map?q={query}&limit=2")
        expect(page.locator(".hits .file")).to_have_text([hit["file"] for hit in hits])
        expect(page.locator(".hits .badge").first).to_have_text(f"{min(round(100 * hits[0]['confidence']), 99)}%")
        expect(page.locator(".hits .code").first).to_contain_text("return header")
        expect(page.locator(".notes")).to_have_text(re.compile(r"\+\d+ more.*No file has: zeppelin", re.S))
        self.press(page, "Show more")
        expect(page.locator(".hits > li").nth(2)).to_be_visible()

    def test_a_symbol_shows_the_uses_of_the_command_line_by_mouse_and_by_keyboard(self):
        uses = [f"{use['file']}:{use['line']}" for use in self.lodemap("refs", f"{TOTAL}:total")["uses"]]
        self.assertIn("src/main.py:4", uses)
        for choose in [
            lambda page: page.locator("#L2003 a").click(),
            lambda page: page.locator(".source").press("Enter"),
        ]:
            page = self.visit(f"#/map?path={TOTAL}&line=2004")
            choose(page)
            expect(page.locator(".uses a")).to_have_text(uses)
            expect(page.locator(".calls a")).to_have_text(["parse_cookie"])
        page.get_by_role("link", name="src/main.py:4").press("Enter")
        expect(page.locator("#L4.selected")).to_contain_text("total([])")

    def test_selected_lines_get_a_memory_on_their_symbol(self):
        page = self.visit(f"#/map?path={TOTAL}")
        page.locator("#L3 .number").click()
        page.locator("#L4 .number").click(modifiers=["Shift"])
        self.press(page, "Add a memory")
        page.get_by_label("What to remember").fill("By mouse")
        page.get_by_role("button", name="Save").dblclick()
        expect(page.locator(".note:has(+ #L3)")).to_contain_text("By mouse")
        for key in ["ArrowDown"] * 7 + ["Shift+ArrowDown", "m"]:
            page.locator(".source").press(key)
        page.keyboard.type("By keyboard")
        page.get_by_role("button", name="Save").press("Enter")
        expect(page.locator(".note:has(+ #L7)")).to_contain_text("By keyboard")
        stored = sorted((one["claim"], one["anchors"][0]["symbol"]) for one in self.lodemap("memory", "list"))
        self.assertEqual(stored, [("By keyboard", "step_1"), ("By mouse", "step_0")])

    def test_only_listed_files_are_served(self):
        self.write(".gitignore", "private.py\n")
        for path in ["private.py", "../outside.py", ".env"]:
            self.write(path, "SECRET = 'ginger'\n")
        (self.root / "link.py").symlink_to(self.home / "outside.py")
        page = self.visit()
        for path in ["private.py", "../outside.py", str(self.home / "outside.py"), "link.py", ".env", ".git/config"]:
            for name in ["source", "source/colours"]:
                answer = page.request.post(f"{self.url.partition('?')[0]}api/{name}", data=json.dumps({"path": path}))
                self.assertIn("error", json.loads(answer.text().splitlines()[-1]), path)
                self.assertNotIn("ginger", answer.text())

    def test_changes_are_those_of_the_command_line(self):
        self.commit()
        self.run_program("git", "tag", "start")
        page = self.visit("#/changes")
        expect(page.locator(".empty")).to_contain_text("Nothing has changed")
        self.write("src/web/cookie.py", "def parse_cookie(header, limit):\n    return header\n")
        self.write("pytest.ini", "[pytest]\n")
        expect(page.locator(".symbols li")).to_contain_text(["parse_cookie signature"])
        self.commit()
        page.get_by_role("searchbox").fill("start")
        impact = self.lodemap("impact", "--since", "start")
        expect(page.locator(".uses a")).to_have_text([f"{use['file']}:{use['line']}" for use in impact["uses"]])
        expect(page.locator(".dependents a")).to_have_text([one["file"] for one in impact["dependents"]])
        expect(page.locator(".tests a")).to_have_text([test["file"] for test in impact["tests"]])
        expect(page.locator(".command")).to_have_text(impact["testCommand"]["command"])
        expect(page.locator("a.node", has_text="total.py")).to_be_visible()
        page.get_by_role("searchbox").fill("no-such-branch")
        expect(page.locator(".empty")).to_contain_text("no-such-branch")

    def test_a_hit_with_no_symbol_keeps_its_line_and_its_folders_can_be_opened(self):
        self.write(".github/workflows/ci.yml", "name: ci\n" + "key: value\n" * 200 + "run: inflate zeppelin\n")
        page = self.visit("#/map?q=inflate+zeppelin")
        page.locator(".hits a").first.click()
        expect(page.locator("#L202.selected")).to_be_in_viewport()
        page.get_by_role("link", name=".github", exact=True).click()
        page.get_by_role("link", name="workflows/").click()
        expect(page.get_by_role("link", name="ci.yml")).to_be_visible()

    def test_a_project_with_no_mapped_source_lists_its_files(self):
        self.run_program("rm", "-r", "src", "tests")
        self.write("main.tf", 'resource "bucket" "logs" {}\n')
        page = self.visit()
        page.get_by_role("link", name="main.tf").click()
        expect(page.locator("#L1")).to_contain_text("bucket")

    def test_back_finds_the_page_as_it_was_left(self):
        page = self.visit(f"#/map?path={TOTAL}")
        self.press(page, "486 more")
        page.get_by_role("link", name="step_300", exact=True).click()
        expect(page.locator("#L1203")).to_be_in_viewport()
        page.locator("#L1250").scroll_into_view_if_needed()
        top = page.locator("#L1250").bounding_box()["y"]
        page.get_by_role("link", name="src/main.py").click()
        expect(page.locator("h1")).to_contain_text("main.py")
        page.go_back()
        expect(page.locator("#L1250")).to_be_in_viewport()
        self.assertAlmostEqual(page.locator("#L1250").bounding_box()["y"], top, delta=2)
        expect(page.locator("aside").get_by_role("link", name="step_499")).to_be_attached()
