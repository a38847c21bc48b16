// One session. Turns are fetched a stretch at a time, so its length does not delay the first screen.

import { amendQuery, attempt, button, download, empty, fill, h, link, list, notify, numberIn } from "./dom.js";
import { add, card, edit, exportBar } from "./highlights.js";
import { selectedPassages } from "./selection.js";
import { call, keepCurrent } from "./server.js";
import { about, resumeButton } from "./sessions.js";
import { STRETCH, TurnWindow } from "./turns.js";
import { numberAtTop } from "./visit.js";

/** This many turns are shown before the one that a link leads to. */
const LEAD = 3;

/** @type {Page} */
export async function viewerPage(query, left) {
  const wanted = numberIn(query, "turn");
  const quote = { quote: query.get("quote") ?? "", quoteTurn: wanted };
  const from = Math.max(0, (numberAtTop() ?? wanted) - LEAD);
  const page = await call("turns", { id: query.get("id") ?? "", ...quote, turn: from, limit: STRETCH });
  const { id, title } = page.session;
  const [side, summary] = [h("aside", "sticky"), h("div")];

  const drawSurroundings = () => {
    const { session, highlights, first, end } = turns.latest;
    [earlier.hidden, later.hidden] = [turns.first <= first, turns.end >= end];
    fill(summary, about(session, true));
    const cards = highlights.toSorted((a, b) => (a.turn ?? 0) - (b.turn ?? 0)).map((one) => card(one, refresh));
    const subagents = (session.subagents ?? []).map((id) => link("session", { id }, id));
    fill(
      side,
      cards.length
        ? [list("Highlights", cards, 50), exportBar({ id })]
        : empty("Select text and press `h` to highlight it."),
      list("Subagents", subagents, 5),
    );
  };
  const turns = new TurnWindow(page, { id, ...quote }, drawSurroundings);
  const [earlier, later] = [button("Earlier turns", turns.loadEarlier), button("Later turns", turns.loadLater)];
  const scrollToEnd = () => left.aborted || scrollTo(0, document.body.scrollHeight);
  const refresh = async () => {
    const isAtEnd = () => scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 40;
    const [isFollowing, before, y] = [turns.end >= turns.latest.end && isAtEnd(), turns.latest, scrollY];
    await turns.refresh();
    if (isFollowing && turns.latest !== before && scrollY >= y) scrollToEnd();
  };
  if (!page.turns.length) await turns.loadLast();
  drawSurroundings();
  keepCurrent(left, refresh);
  if (query.has("turn")) markArrival(turns.element, wanted, query.get("highlight") ?? "quote");

  const highlight = () => {
    const passages = selectedPassages(turns.element);
    if (passages.length) add(id, passages, refresh);
    else notify("Select some text first.");
  };
  /** @type {(event: KeyboardEvent) => void} */
  const onKey = ({ key, target, ctrlKey, metaKey, altKey, repeat }) => {
    const isTyping = target instanceof Element && target.closest("input:not([type=checkbox]), textarea, dialog");
    if (key === "h" && !isTyping && !ctrlKey && !metaKey && !altKey && !repeat) attempt(highlight);
  };
  // On release, so that the letter is not typed into the dialog that it opens.
  addEventListener("keyup", onKey, { signal: left });
  turns.element.onclick = ({ target }) => {
    if (!(target instanceof HTMLElement) || target.closest("a") || !getSelection()?.isCollapsed) return;
    const clicked = turns.latest.highlights.find((one) => one.id === target.dataset.id);
    if (clicked) edit(clicked, refresh);
  };

  /** @type {(label: string, kind: string) => HTMLElement} */
  const toggle = (label, kind) => {
    const box = h("input", { type: "checkbox", checked: query.get(kind) !== "hidden" });
    turns.element.classList.toggle(`without-${kind}`, !box.checked);
    box.onchange = () => {
      query.set(kind, turns.element.classList.toggle(`without-${kind}`) ? "hidden" : "");
      amendQuery(query);
    };
    return h("label", "", box, ` ${label}`);
  };
  const bar = h(
    "div",
    "bar sticky",
    toggle("Tools", "tool"),
    toggle("Thinking", "thinking"),
    button("Highlight", highlight),
    button("To the end", () => turns.loadLast().then(scrollToEnd)),
    resumeButton(page.session),
    button("Export HTML", async () => download(`${id}.html`, await call("session/export", { id }))),
  );
  new IntersectionObserver(([seen]) => seen.isIntersecting && later.click(), { rootMargin: "600px" }).observe(later);
  return h(
    "div",
    "",
    h("h1", "", title),
    summary,
    h("div", "split", h("div", "", bar, earlier, turns.element, later), side),
  );
}

/** Outlines the turn that a link leads to, and has the page open at its mark. @type {(transcript: Element, index: number, mark: string) => void} */
function markArrival(transcript, index, mark) {
  const turn = transcript.querySelector(`#t${index}`);
  turn?.classList.add("cited");
  turn?.setAttribute("open", "");
  (turn?.querySelector(`mark[data-id="${CSS.escape(mark)}"]`) ?? turn)?.classList.add("arrival");
}
