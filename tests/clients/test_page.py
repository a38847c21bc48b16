"""The main job of each page of the web interface."""

import shlex

from browser import PLANTED, SELECT, Browser
from playwright.sync_api import expect

LOWEST_CONTRAST = """() => {
  const luminance = (colour) => {
    const linear = (channel) => (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/[\\d.]+/g).map((channel) => linear(channel / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith("rgba") ? background(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const shown = [...document.body.querySelectorAll("*")].filter((one) => hasText(one) && one.checkVisibility());
  const ratios = shown.map((element) => {
    const style = getComputedStyle(element);
    const ink = element instanceof SVGElement ? style.fill : style.color;
    const [dark, light] = [ink, background(element)].map(luminance).sort((a, b) => a - b);
    return [(light + 0.05) / (dark + 0.05), element.outerHTML.slice(0, 200)];
  });
  return ratios.sort((a, b) => a[0] - b[0])[0];
}"""
ADDRESSES = [
    "map",
    "map?q=parse+cookie",
    "map?path=src/cart/total.py&symbol=total&marks=1-6",
    "changes",
    "context",
    "memory",
    "memory?status=review",
    "sessions?q=prices",
    "session?id=prices",
    "ask?q=prices",
]


class Page(Browser):
    def test_the_map_leads_to_a_file_and_keeps_a_note(self):
        self.lodemap("init")
        page = self.visit()
        page.locator("a.node", has_text="web/").click()
        expect(page.locator("aside")).to_contain_text("<img src=x onerror=alert(4)>.py")
        page.get_by_label("Notes").fill("No globals")
        self.press(page, "Save")
        expect(page.get_by_role("status")).to_contain_text("Saved")
        self.assertIn("No globals", (self.root / ".context/map.json").read_text())

        page.keyboard.press("/")
        page.keyboard.type("parse cookie")
        expect(page.locator("main li").first).to_contain_text("parse_cookie 1–2")
        page.reload()
        self.assertNotIn("token", page.url)
        page.locator("main li a").first.press("Enter")
        for text in ["Imported by", "tests/test_cookie.py", "No globals"]:
            expect(page.locator("main")).to_contain_text(text)

    def test_the_context_is_created_and_updated(self):
        page = self.visit("#/context")
        self.press(page, "Create")
        expect(page.locator("main")).to_contain_text("matches the code")
        self.write("src/tax.py", "RATE = 1\n")
        page.reload()
        expect(page.locator(".drift")).to_contain_text("src/tax.py")
        self.press(page, "Update")
        expect(page.locator("main")).to_contain_text("matches the code")

    def test_a_memory_is_reviewed(self):
        self.lodemap("memory", "add", PLANTED, "--file", "src/main.py")
        self.lodemap("evolve")
        page = self.visit("#/memory?view=graph")
        expect(page.locator(".node")).to_have_count(3)
        page.get_by_label("view").select_option("Table")
        expect(page.locator("table")).to_contain_text(PLANTED)
        page.get_by_role("link", name="Never log cookies").click()
        page.get_by_role("link", name="turn 0 of session prices").click()
        expect(page.locator(".cited")).to_contain_text("Never log cookies.")
        page.go_back()
        self.press(page, "Accept")
        self.press(page, "Reinforce")
        for verb, claim in [("Edit", "Never log a cookie"), ("Supersede", "Log only its name")]:
            self.press(page, verb)
            page.get_by_role("dialog").get_by_role("textbox").fill(claim)
            self.press(page, "Save")
            expect(page.locator("h1")).to_contain_text(claim)
        self.press(page, "Promote")
        self.press(page, "Promote it")
        expect(page.locator("main")).to_contain_text("rule · team")
        self.press(page, "Forget")
        self.press(page, "Forget it")
        expect(page.locator("table")).to_contain_text("Never log a cookie")
        self.assertEqual(self.claims(), {PLANTED, "Never log a cookie"})

    def test_a_highlight_lasts_and_reaches_another_tab(self):
        other, page = self.visit("#/session?id=prices"), self.visit("#/session?id=prices")
        expect(page.locator("#t1 td")).to_have_count(2)
        page.evaluate(SELECT, ["prices are ", " every"])
        page.keyboard.press("h")
        page.get_by_label("Comment").fill("Also in tests")
        page.get_by_label("kind", exact=True).select_option("constraint")
        page.get_by_label("Tags").fill("money, units")
        self.press(page, "Save")
        expect(other.locator("aside")).to_contain_text("Also in tests")
        page.reload()
        for tab in [page, other]:
            expect(tab.locator("mark")).to_have_text(["prices are ", "whole ", "cents", " every"])
        [stored] = self.lodemap("highlight", "list")
        self.assertEqual(
            (stored["text"], stored["kind"], stored["tags"]),
            ("prices are whole cents every", "constraint", ["money", "units"]),
        )
        page.get_by_role("link", name="Highlights").click()
        expect(page.get_by_role("searchbox")).to_be_visible()
        for form in ["xml", "md", "jsonl", "json"]:
            self.assertIn("Also in tests", self.downloaded(page, form))

    def test_a_session_is_inert_live_and_exported(self):
        page = self.visit("#/sessions")
        self.press(page, "Copy resume command")
        self.assertIn("claude --resume prices", page.evaluate("navigator.clipboard.readText()"))
        page.get_by_role("link", name="How are prices stored?").click()
        expect(page.locator("#t3")).to_be_visible()
        page.get_by_label("Tools").uncheck()
        expect(page.locator("#t3")).to_be_hidden()
        self.say("prices", "and one more thing")
        expect(page.locator("#t4")).to_contain_text("and one more thing")

        (self.home / "export.html").write_text(self.downloaded(page, "Export HTML"))
        exported = self.context.new_page()
        exported.goto((self.home / "export.html").as_uri())
        for tab in [page, exported]:
            expect(tab.locator("#t1")).to_contain_text(PLANTED)
            expect(tab.locator(".transcript :is(img, script, [href^=javascript])")).to_have_count(0)
        page.get_by_role("link", name="src/cart/total.py").click()
        expect(page.locator("h1")).to_have_text("Project / src / cart / total.py")

    def test_a_long_session_is_fetched_in_stretches(self):
        self.say("long", *(f"turn number {number}" for number in range(400)))
        page = self.visit("#/session?id=long&turn=200")
        expect(page.locator("#t200")).to_be_in_viewport()
        self.assertLess(page.locator("section").count(), 120)
        page.locator("#t246").scroll_into_view_if_needed()
        expect(page.locator("#t260")).to_be_attached()
        self.press(page, "To the end")
        expect(page.locator("#t399")).to_be_in_viewport()

    def test_an_answer_streams_after_its_sources(self):
        gate = self.home / "gate"
        model = f"echo In cents [source 1].; until [ -e {gate} ]; do sleep 0.05; done; echo Done."
        self.lodemap("config", "set", "provider", "command")
        self.lodemap("config", "set", "command", shlex.join(["sh", "-c", model]))
        page = self.visit("#/ask")
        page.get_by_role("searchbox").fill("are prices in cents")
        page.keyboard.press("Enter")
        expect(page.locator(".cards li")).to_have_count(1)
        expect(page.locator(".answer")).to_have_text("In cents [source 1].")
        gate.touch()
        expect(page.locator(".answer")).to_contain_text("Done.")
        page.get_by_role("link", name="[source 1]").click()
        expect(page.locator(".cited")).to_contain_text("whole cents")

    def each_page(self):
        self.commit()
        self.write("src/cart/total.py", 'class Cart:\n    pass\ndef total(prices, tax=1):\n    return "a"  # So.\n')
        self.lodemap("evolve")
        self.lodemap("memory", "add", "Prices are cents", "--file", "src/cart/total.py:total")
        for address in ADDRESSES:
            page = self.visit(f"#/{address}")
            expect(page.locator("main > div")).to_be_visible()
            if "total.py" in address:
                expect(page.locator(".source .comment")).to_be_visible()
            yield address, page
            page.close()

    def test_no_page_is_wider_than_a_narrow_window(self):
        for address, page in self.each_page():
            page.set_viewport_size({"width": 360, "height": 700})
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 360, address)

    def test_all_text_has_the_contrast_of_wcag_aa_in_light_and_dark(self):
        for address, page in self.each_page():
            for scheme in ["light", "dark"]:
                page.emulate_media(color_scheme=scheme)
                ratio, element = page.evaluate(LOWEST_CONTRAST)
                self.assertGreaterEqual(ratio, 4.5, (address, scheme, element))
