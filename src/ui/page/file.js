// A file's page: its source with what is recorded on it, and beside that its symbols, importers and history.

import {
  amendQuery,
  attempt,
  button,
  count,
  empty,
  facts,
  fill,
  fullName,
  h,
  link,
  list,
  messageOf,
  numberIn,
  pathLink,
} from "./dom.js";
import { shortened } from "./graph.js";
import { addMemory, badges } from "./memory_forms.js";
import { call } from "./server.js";
import { isWithin, SourceView } from "./source.js";
import { symbolDetails } from "./symbol.js";
import { numberAtTop } from "./visit.js";

/** @type {(path: string, query: URLSearchParams, left: AbortSignal) => Promise<Child>} */
export async function filePage(path, query, left) {
  const source = await call("source", { path }).catch(messageOf);
  if (typeof source === "string") return empty(source);
  const { text, symbols, records } = source;

  const chosen = h("section", { ariaLive: "polite", ariaLabel: "The chosen symbol" });
  /** @type {(symbol: Span) => Promise<void>} */
  const choose = async (symbol) => {
    const name = fullName(symbol);
    query.set("symbol", name);
    amendQuery(query);
    const details = await symbolDetails(path, name);
    if (query.get("symbol") === name) fill(chosen, details).parentElement?.scrollTo(0, 0);
  };
  /** @type {(symbol: Span, label: Child) => HTMLElement} */
  const symbolLink = (symbol, label) => {
    const element = link("map", { path, symbol: fullName(symbol) }, label);
    element.onclick = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (!view.element.contains(element)) view.row(symbol.line)?.scrollIntoView({ block: "center" });
      view.select(symbol.line, symbol.line);
      attempt(() => choose(symbol));
    };
    return element;
  };

  /** The innermost symbol that holds the selected lines. @type {Span | undefined} */
  let holder;
  const selection = h("span", "faint", "Select lines to add a memory there, or choose a symbol for its uses.");
  const usesButton = Object.assign(
    button("Show uses", () => holder && choose(holder)),
    { hidden: true },
  );
  const memoryButton = button("Add a memory", () => addMemory(path, holder));
  /** @type {(lines: Lines) => void} */
  const onSelect = ({ line, endLine }) => {
    const holders = symbols.filter((symbol) => isWithin(line, symbol) && isWithin(endLine, symbol));
    [holder] = holders.sort((a, b) => a.endLine - a.line - (b.endLine - b.line));
    fill(selection, line < endLine ? `Lines ${line}–${endLine}` : `Line ${line}`, holder && `, in ${fullName(holder)}`);
    usesButton.hidden = !holder;
  };

  const placed = records.filter(({ line }) => line > 0);
  const notes = new Map([...Map.groupBy(placed, ({ line }) => line)].map(([line, own]) => [line, own.map(note)]));
  const view = new SourceView({
    text,
    symbols,
    notes,
    noted: placed,
    marked: markedLines(query),
    symbolLink,
    onSelect,
  });
  view.element.addEventListener("keydown", (event) => {
    if (event.target !== view.element || event.ctrlKey || event.metaKey || event.altKey) return;
    const pressed = { Enter: usesButton, m: memoryButton }[event.key];
    if (pressed) event.preventDefault();
    pressed?.click();
  });

  const named = symbols.find((symbol) => fullName(symbol) === query.get("symbol"));
  const arrival = numberIn(query, "line") || named?.line;
  if (arrival) {
    view.row(arrival)?.classList.add("arrival");
    view.select(arrival, arrival);
  }
  view.row(numberAtTop() ?? 1);
  if (named) attempt(() => choose(named));

  const surroundings = h("div");
  attempt(async () => fill(surroundings, await importsAndHistory(path)));
  attempt(() => call("source/colours", { path }, (piece) => left.aborted || view.addColours(JSON.parse(piece))));
  const outline = symbols.map((span) =>
    h(
      "div",
      "spread",
      symbolLink(span, h("code", "", fullName(span))),
      h("span", "faint", `${span.line}–${span.endLine}`),
    ),
  );
  return h(
    "div",
    "split",
    h(
      "div",
      "",
      h("div", "bar sticky", h("code", "", path), memoryButton, usesButton, selection),
      records.filter(({ line }) => !line).map(note),
      view.element,
    ),
    h("aside", "sticky", chosen, list("Symbols", outline, 15), surroundings),
  );
}

/** Reads ranges such as `3-9,20-24`. @type {(query: URLSearchParams) => Lines[]} */
function markedLines(query) {
  const ranges = (query.get("marks") ?? "").matchAll(/(\d+)-(\d+)/g);
  return Array.from(ranges, ([, line, endLine]) => ({ line: Number(line), endLine: Number(endLine) }));
}

/** @type {(record: PlacedRecord) => Child} */
function note({ memory, decision }) {
  if (memory)
    return h(
      "div",
      "note",
      h("span", "badge", memory.kind),
      link("memory", { id: memory.id }, memory.claim),
      " ",
      badges(memory),
    );
  return (
    decision &&
    h(
      "div",
      "note",
      h("span", "badge", "decision"),
      link("memory", { id: decision.id }, decision.title),
      facts(decision.rationale),
    )
  );
}

/** @type {(path: string) => Promise<Child>} */
async function importsAndHistory(path) {
  const [view, why] = await Promise.all([call("map", { path }), call("why", { path })]);
  if (!("symbols" in view)) return null;
  /** @type {(paths: string[]) => Child[]} */
  const links = (paths) => paths.map((own) => pathLink(own.replace(/\/$/, ""), own));
  const sessions = why.sessions.map(({ id, turn, title, prompt }) => [
    link("session", { id, turn: turn ?? undefined }, title),
    facts(prompt),
  ]);
  const commits = why.commits.map(({ id, date, subject, body, session }) => [
    subject,
    facts(date, id.slice(0, 8), body && shortened(body, 160)),
    session && link("session", { id: session.id, turn: session.turn }, "The conversation that produced it"),
  ]);
  return [
    list("Notes and constraints", [...why.notes, ...why.constraints]),
    list("Tests", links(view.tests), 5),
    list("Imported by", links(view.importers), 8),
    list("Imports", links(view.imports ?? []), 8),
    list("Sessions that edited it", sessions, 5),
    list("Commits", commits, 5),
    facts(count(view.lines, "line"), view.summary, ...(view.caveats ?? [])),
  ];
}
