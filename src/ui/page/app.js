// The frame, and the page that the address names.

import { askPage } from "./ask.js";
import { changesPage } from "./changes.js";
import { contextPage } from "./context.js";
import { empty, fill, h, link, messageOf, notices } from "./dom.js";
import { highlightsPage } from "./highlights.js";
import { mapPage } from "./map.js";
import { memoryPage } from "./memory.js";
import { project } from "./project.js";
import { offlineBanner } from "./server.js";
import { sessionsPage } from "./sessions.js";
import { viewerPage } from "./viewer.js";
import { amendAddress, keepScrollPosition, recall, restoreScrollPosition } from "./visit.js";

// The token is a cookie by now, and belongs in no bookmark.
amendAddress(`/${location.hash}`);

/** Each address, the tab that it belongs to, and whether this build has it. @type {[string, string, Page, boolean][]} */
const all = [
  ["map", "Map", mapPage, true],
  ["changes", "Changes", changesPage, true],
  ["context", "Context", contextPage, true],
  ["memory", "Memory", memoryPage, true],
  ["sessions", "Sessions", sessionsPage, project.sessions],
  ["session", "Sessions", viewerPage, project.sessions],
  ["highlights", "Highlights", highlightsPage, project.sessions],
  ["ask", "Ask", askPage, project.ask],
];
const pages = all.filter(([, , , isBuilt]) => isBuilt);
const tabs = pages.filter(([name, tab]) => name === tab.toLowerCase()).map(([name, tab]) => link(name, {}, tab));
const main = h("main", { tabIndex: -1 });
fill(
  document.body,
  h("header", "top", h("b", "", "lodemap"), h("span", "faint", project.name), h("nav", "", tabs)),
  offlineBanner,
  main,
  notices,
);

let visit = new AbortController();

async function show() {
  for (const open of document.querySelectorAll("dialog")) open.close();
  visit.abort();
  visit = new AbortController();
  const left = visit.signal;
  const [wanted, query] = location.hash.slice(2).split("?");
  const [, tab, page] = pages.find(([name]) => name === wanted) ?? pages[0];
  for (const other of tabs) other.ariaCurrent = other.textContent === tab ? "page" : null;
  document.title = `${tab} · ${project.name ?? "lodemap"}`;
  main.ariaBusy = "true";
  const content = await page(new URLSearchParams(query), left).catch((error) => empty(messageOf(error)));
  if (left.aborted) return;
  fill(main, content).ariaBusy = null;
  main.focus({ preventScroll: true });
  const position = recall("scroll");
  if (position) {
    restoreScrollPosition(position);
    // A graph has its height only after it has been laid out.
    requestAnimationFrame(() => requestAnimationFrame(() => left.aborted || restoreScrollPosition(position)));
  } else {
    scrollTo(0, 0);
    content.querySelector(".arrival")?.scrollIntoView({ block: "center" });
  }
}

/** While a page loads, the one in view belongs to another visit. */
const keepPosition = () => main.ariaBusy || keepScrollPosition();

/** The first click of a double click may have done its work, and drawn another button in the same place. @type {(event: MouseEvent) => void} */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("hashchange", show);
addEventListener("redraw", show);
addEventListener("scrollend", keepPosition);
addEventListener("click", keepPosition, { capture: true });
addEventListener("keydown", (event) => {
  if (event.key !== "/" || (event.target instanceof Element && event.target.closest("input, textarea, dialog"))) return;
  event.preventDefault();
  main.querySelector("input")?.focus();
});
await show();
