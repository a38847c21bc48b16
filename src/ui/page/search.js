// The results of `locate`, with their code.

import { advice, button, count, empty, facts, fullName, h, lineLink, link, numberIn, pathLink } from "./dom.js";
import { call } from "./server.js";

const MORE_HITS = 20;

/** @type {(query: URLSearchParams, refresh: () => void) => Promise<Child>} */
export async function searchResults(query, refresh) {
  const limit = numberIn(query, "limit") || undefined;
  const { hits, matched, notes } = await call("locate/code", { text: query.get("q")?.trim(), limit });
  if (!hits.length) return h("div", "notes", empty(notes));
  const showMore = () => {
    query.set("limit", String(hits.length + MORE_HITS));
    refresh();
  };
  return [
    h("ol", "hits", hits.map(hitItem)),
    h("p", "notes", advice(notes)),
    matched > hits.length && button("Show more", showMore),
  ];
}

/** @type {(hit: Hit) => HTMLElement} */
function hitItem({ file, confidence, reasons, symbols, line, excerpts = [], memories = [], tests = [] }) {
  const marks = symbols.map((span) => `${span.line}-${span.endLine}`).join(",");
  const opening = symbols[0]?.line ?? line ?? excerpts[0]?.line;
  const best = excerpts.find((excerpt) => excerpt.endLine >= opening) ?? excerpts[0];
  const others = excerpts.filter((excerpt) => excerpt !== best);
  const percent = Math.min(Math.round(100 * confidence), 99);
  const chance = h(
    "span",
    { className: "badge", title: "The chance that this is a file to change" },
    `${percent || "<1"}%`,
  );
  const places = symbols.map((span) =>
    link("map", { path: file, line: span.line, marks }, `${fullName(span)} ${span.line}–${span.endLine}`),
  );
  return h(
    "li",
    "",
    h("div", "", link("map", { path: file, line: opening, marks }, h("code", "file", file)), " ", chance),
    facts(reasons.join("; ")),
    h("div", "inline", places, line && lineLink(file, line, `line ${line}`)),
    memories.map(({ id, claim }) => h("div", "note", link("memory", { id }, claim))),
    best && excerptBlock(best),
    others.length > 0 &&
      h("details", "", h("summary", "faint", count(others.length, "more passage")), others.map(excerptBlock)),
    tests.length > 0 &&
      h(
        "div",
        "inline",
        h("span", "faint", "Tests"),
        tests.map((test) => pathLink(test)),
      ),
  );
}

/** @type {(excerpt: {line: number, text: string}) => HTMLElement} */
function excerptBlock({ line, text }) {
  const rows = text.split("\n").map((own, offset) => numberedLine(line + offset, own));
  return h("div", "code", rows);
}

/** The number is drawn by the style sheet, so that it is not copied with the code. @type {(number: number, code: Child) => HTMLElement} */
export function numberedLine(number, code) {
  const gutter = h("span", "number");
  gutter.dataset.number = String(number);
  return h("div", "line", gutter, h("code", "", code));
}
