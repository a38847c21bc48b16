"""The web interface never loses, and never misstates, what people wrote."""

import json

from browser import Browser
from playwright.sync_api import expect


class Notes(Browser):
    def setUp(self):
        super().setUp()
        self.write("src/web/__init__.py", '"""Serves pages."""\n')
        self.lodemap("init")

    def module(self):
        modules = json.loads((self.root / ".context/map.json").read_text())["modules"]
        return next(module for module in modules if module["path"] == "src/web")

    def test_a_save_over_anothers_is_refused_and_both_texts_outlive_a_link(self):
        page = self.visit("#/map?path=src/web")
        page.get_by_label("Notes").fill("Mine")
        self.lodemap("annotate", "src/web", "--notes", "Theirs")
        page.get_by_role("link", name="cookie.py").first.click()
        expect(page.locator(".source")).to_be_visible()
        page.go_back()
        self.press(page, "Save")
        expect(page.locator(".theirs")).to_contain_text("Theirs")
        self.assertEqual(self.module()["notes"], "Theirs")
        page.reload()
        expect(page.get_by_label("Notes")).to_have_value("Mine")
        self.press(page, "Save")
        expect(page.get_by_role("status")).to_contain_text("Saved")
        self.assertEqual(self.module()["notes"], "Mine")

    def test_a_cleared_purpose_stays_cleared(self):
        page = self.visit("#/map?path=src/web")
        expect(page.get_by_label("Purpose")).to_have_value("Serves pages")
        page.get_by_label("Purpose").clear()
        page.get_by_role("button", name="Save").dblclick()
        expect(page.get_by_role("status").locator("p")).to_have_count(1)
        self.lodemap("update")
        page.reload()
        expect(page.get_by_label("Purpose")).to_have_value("")
        self.assertNotIn("purpose", self.lodemap("map", "src/web"))

    def test_the_context_matches_only_while_that_is_known(self):
        page = self.visit("#/context")
        expect(page.locator("main")).to_contain_text("matches the code")
        self.write("src/tax.py", "RATE = 1\n")
        expect(page.locator("main")).to_contain_text("has drifted")
        base = self.root / ".context/.lodemap/base.json"
        base.write_text(json.dumps(json.loads(base.read_text()) | {"inference": 0}))
        expect(page.locator("main")).to_contain_text("Another version")


class Memories(Browser):
    def open(self, *arguments):
        return self.visit(f"#/memory?id={self.lodemap(*arguments)['id']}")

    def test_a_decision_is_superseded_with_a_reason(self):
        self.lodemap("init")
        page = self.open("decision", "Use floats", "--rationale", "Simple")
        self.press(page, "Supersede")
        page.get_by_label("The claim that").fill("Use cents")
        page.get_by_label("The reason").fill("Floats drift")
        self.press(page, "Save")
        expect(page.locator("h1")).to_have_text("Use cents")
        expect(page.locator("main")).to_contain_text("Floats drift")

    def test_a_memory_whose_code_is_gone_is_moved_and_not_confirmed(self):
        page = self.open("memory", "add", "Ask first", "--file", "src/web/cookie.py:parse_cookie")
        self.write("src/web/cookie.py", "")
        page.reload()
        expect(page.locator("h1")).to_contain_text("stale: missing")
        expect(page.get_by_role("button", name="Reinforce")).to_have_count(0)
        self.press(page, "Move")
        page.get_by_role("dialog").get_by_role("textbox").fill("src/cart/total.py:total")
        self.press(page, "Save")
        expect(page.locator("h1")).to_have_text("Ask first")

    def test_the_queue_is_that_of_the_command_line_and_its_verdicts_empty_it(self):
        self.say("more", "its bun not npm", "Yes.", "i'll run the migrations myself")
        self.lodemap("evolve")
        self.lodemap("memory", "add", "Written by hand")
        pending = [memory["claim"] for memory in self.lodemap("memory", "review")]
        self.assertEqual(len(pending), 3)
        page = self.visit("#/memory")
        page.get_by_role("link", name="3 to review").click()
        for claim in pending:
            expect(page.locator(".cards")).to_contain_text(claim)
        card = page.locator(".cards > li")
        card.filter(has_text="bun").get_by_role("button", name="Edit").click()
        page.get_by_role("dialog").get_by_role("textbox").fill("Use bun")
        self.press(page, "Save")
        expect(card).to_have_count(2)
        card.filter(has_text="migrations").get_by_role("button", name="Promote").click()
        self.press(page, "Promote it")
        expect(card).to_have_count(1)
        self.press(page, "Accept")
        expect(page.locator(".empty")).to_have_text("Nothing is left to review.")
        self.assertEqual((self.lodemap("memory", "review"), len(self.claims())), ([], 4))

    def test_the_stale_filter_heeds_the_words_and_the_kind(self):
        for claim, kind in [("Mind commas", "rule"), ("Mind quotes", "rule"), ("Commas are legal", "fact")]:
            self.lodemap("memory", "add", claim, "--kind", kind, "--file", "src/web/cookie.py:parse_cookie")
        self.lodemap("memory", "add", "Commas in prose", "--kind", "rule")
        self.write("src/web/cookie.py", "def parse_cookie(header):\n    return 1\n")
        page = self.visit("#/memory?status=stale&q=commas&kind=rule")
        expect(page.locator("td:first-child a")).to_have_text(["Mind commas"])

    def test_evidence_leads_to_the_quote_within_a_long_turn(self):
        self.say("long", "Filler.\n\n" * 100 + "Never push to main.\n\n" + "Filler.\n\n" * 100)
        verdict = {"source": "session:long#0", "claim": "No pushes to main", "quote": "Never push to main"}
        self.write("verdicts.json", json.dumps([verdict]))
        self.run_program("sh", "-c", f'"{self.server.args[0]}" evolve --judge < verdicts.json')
        page = self.visit("#/memory?status=review")
        page.get_by_role("link", name="turn 0 of session long").click()
        expect(page.locator("mark")).to_have_text("Never push to main")
        expect(page.locator("mark")).to_be_in_viewport()
