"""Sessions, highlights and questions in the web interface."""

import json
import shlex

from browser import SELECT, Browser
from playwright.sync_api import expect

TURN_NUMBERS = "[...document.querySelectorAll('.transcript > *')].map((turn) => Number(turn.id.slice(1)))"


class Sessions(Browser):
    def test_turns_stay_consecutive_and_the_middle_can_be_reached(self):
        self.say("long", *(f"turn number {number}" for number in range(300)))
        page = self.visit("#/session?id=long")
        page.locator("#t49").scroll_into_view_if_needed()
        self.press(page, "To the end")
        expect(page.locator("#t299")).to_be_in_viewport()
        for first in [200, 150, 100]:
            self.press(page, "Earlier turns")
            expect(page.locator(f"#t{first}")).to_be_attached()
            self.assertEqual(page.evaluate(TURN_NUMBERS), list(range(first, 300)))

    def test_a_live_view_follows_late_output_and_a_rollback_and_says_when_it_stops(self):
        self.say("prices", *(f"turn number {number}" for number in range(30)))
        page = self.visit("#/session?id=prices")
        expect(page.locator("#t33")).to_be_attached()
        self.say("prices", [{"type": "tool_result", "tool_use_id": "t", "content": "late output"}])
        expect(page.locator("#t3")).to_contain_text("late output")
        transcript = self.home / ".claude/projects/shop/prices.jsonl"
        transcript.write_text("".join(transcript.read_text().splitlines(keepends=True)[:6]))
        self.say("prices", *(f"another way {number}" for number in range(28)))
        expect(page.locator("#t6")).to_contain_text("another way 0")
        expect(page.locator(".transcript")).not_to_contain_text("turn number 2")

        self.server.kill()
        expect(page.locator(".offline")).to_contain_text("lodemap has stopped")
        page.close()
        self.troubles = [said for said in self.troubles if "Failed to load resource" not in said]

    def test_sessions_are_searched_by_word(self):
        self.say("airship", "Hello", "Hello.", "Why does the zeppelin leak?")
        page = self.visit("#/sessions")
        page.get_by_role("searchbox").fill("leaking zeppelins")
        expect(page.locator("main li")).to_have_count(1)
        page.locator("main li a").press("Enter")
        expect(page.locator("#t2.cited")).to_be_visible()
        page.get_by_label("Tools").uncheck()
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value("leaking zeppelins")
        page.go_forward()
        expect(page.get_by_label("Tools")).not_to_be_checked()


class Highlights(Browser):
    def highlight(self, page, first, last, button="Save"):
        page.evaluate(SELECT, [first, last])
        page.keyboard.press("h")
        self.press(page, button)
        expect(page.get_by_role("dialog")).to_have_count(0)

    def test_what_is_stored_is_what_was_selected(self):
        self.say("marks", "Salt &amp; pepper &lt;3, **bold** and `` code `` end", "A reply with more")
        page = self.visit("#/session?id=marks")
        expect(page.locator("#t1")).to_be_visible()
        self.highlight(page, "Salt", "Salt", "Cancel")
        self.assertEqual(self.lodemap("highlight", "list"), [])
        for first, last in [("Salt", "&"), ("<", "bo"), ("ld", "co"), (" end", "A reply")]:
            self.highlight(page, first, last)
        stored = self.lodemap("highlight", "list")
        self.assertEqual({one["text"] for one in stored}, {"Salt &", "<3, bo", "ld and co", " end", "A reply"})
        self.assertFalse(any(one.get("lost") for one in stored))
        self.assertEqual("".join(page.locator("mark").all_inner_texts()), "Salt &<3, bold and co endA reply")

    def test_the_keyboard_highlights_the_turn_that_has_the_focus(self):
        page = self.visit("#/session?id=prices")
        page.locator("#t2").press("h")
        page.get_by_label("Tags").press("Enter")
        expect(page.locator("#t2 mark")).to_have_text("go on")

    def test_tags_are_found_not_overwritten_and_a_removal_is_undone(self):
        added = self.lodemap("highlight", "add", "go on", "--session", "prices", "--tags", "money")
        page = self.visit("#/highlights?q=%23money")
        self.press(page, "Edit")
        page.get_by_label("Tags").fill("money, mine")
        self.lodemap("highlight", "tags", added["id"], "--add", "theirs")
        self.press(page, "Save")
        expect(page.locator(".theirs")).to_contain_text("money, theirs")
        expect(page.get_by_label("Tags")).to_have_value("money, mine")
        before = self.lodemap("highlight", "list")
        self.assertEqual(before[0]["tags"], ["money", "theirs"])

        self.press(page, "Remove the highlight")
        expect(page.locator(".empty")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator(".passage")).to_have_text("go on")
        self.assertEqual(self.lodemap("highlight", "list"), before)


class Ask(Browser):
    def ask(self, model, scope=""):
        self.lodemap("config", "set", "provider", "command")
        self.lodemap("config", "set", "command", shlex.join(["sh", "-c", model]))
        page = self.visit(f"#/ask?scope={scope}")
        page.get_by_role("searchbox").fill("are prices in cents")
        page.get_by_role("button", name="Ask").dblclick()
        return page

    def test_the_answer_is_rendered_unaltered_and_asked_for_once(self):
        calls = self.home / "calls"
        answer = "**Wait** [1, 2, 4] seconds and the ports are [80, 443] [source 1] <img src=x>"
        page = self.ask(f"echo call >> {calls}; echo {shlex.quote(answer)}")
        for _ in range(2):
            expect(page.locator(".answer strong")).to_have_text("Wait")
            expect(page.locator(".answer p")).to_have_text(answer.replace("*", ""))
            page.reload()
        expect(page.locator(".answer a")).to_have_text(["[source 1]"])
        self.assertEqual(calls.read_text(), "call\n")

    def test_a_failure_replaces_the_wait(self):
        page = self.ask("echo broken >&2; exit 1")
        expect(page.locator(".answer")).to_contain_text("broken")
        expect(page.locator(".answer")).not_to_contain_text("Asking")

    def test_another_projects_memory_is_named_and_not_linked(self):
        self.write("../till/package.json", json.dumps({"name": "till"}))
        self.lodemap("init", "../till")
        self.lodemap("workspace", "add", "../till")
        self.lodemap("memory", "add", "Prices at the till are cents", "--root", "../till")
        card = self.ask("echo Yes.", "all").locator(".cards li", has_text="at the till")
        expect(card).to_contain_text(str(self.home / "till"))
        expect(card.locator("a")).to_have_count(0)
