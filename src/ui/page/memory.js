// Memories: the table, the graph, and one with its evidence.

import { address, choice, empty, facts, filters, h, link, list, options, redraw, searchBox } from "./dom.js";
import { graph, legend, shortened } from "./graph.js";
import { actions, badges, KINDS } from "./memory_forms.js";
import { call } from "./server.js";

const MOST_DRAWN = 50;
const MAX_QUOTE_IN_ADDRESS = 300;

/** @type {Page} */
export async function memoryPage(query) {
  const id = query.get("id");
  if (id) return details(await call("memory", { id }));
  const controls = [
    searchBox("q", "Search memories", query),
    choice(
      "status",
      [...options("Any status", "active proposed stale dormant superseded"), ["review", "to review"]],
      query.get("status"),
    ),
    choice("kind", options("Any kind", KINDS), query.get("kind")),
    choice(
      "view",
      [
        ["", "Table"],
        ["graph", "Graph"],
      ],
      query.get("view"),
    ),
  ];
  const shown = h("div");
  const bar = await filters(controls, query, shown, async () => {
    const { q: text, status, kind, view } = Object.fromEntries(query);
    const { memories, matched, searched, toReview } = await call("memories", { text, status, kind });
    if (status === "review" && !toReview) return empty("Nothing is left to review.");
    if (!memories.length)
      return empty(
        searched
          ? "No memory matches."
          : "There are no memories yet. Run `lodemap memory add <claim>`, or `lodemap evolve` to distil your sessions.",
      );
    const few = view ? memories.slice(0, MOST_DRAWN) : memories;
    return [
      toReview > 0 && status !== "review" && h("p", "", link("memory", { status: "review" }, `${toReview} to review`)),
      view ? web(few) : status === "review" ? queue(few) : table(few),
      matched > few.length && facts(`${matched - few.length} more; search to narrow them down`),
    ];
  });
  return h("div", "", bar, shown);
}

/** @type {(memories: Memory[]) => HTMLElement} */
function queue(memories) {
  const cards = memories.map((memory) =>
    h(
      "li",
      "",
      h("div", "", link("memory", { id: memory.id }, memory.claim), " ", badges(memory)),
      evidenceOf(memory),
      h("div", "bar", actions({ ...memory, awaitsReview: true }, redraw)),
    ),
  );
  return h("ol", "cards narrow", cards);
}

/** @type {(memory: Memory) => Child[]} */
function anchors(memory) {
  return (memory.anchors ?? []).map(({ path, symbol, freshness }) => {
    const label = symbol ? `${path}:${symbol}` : path;
    return h(
      "div",
      "",
      freshness === "missing" || memory.project || /[*?{]/.test(path)
        ? h("code", "", label)
        : link("map", { path, symbol }, h("code", "", label)),
    );
  });
}

/** @type {(memories: Memory[]) => HTMLElement} */
function table(memories) {
  const rows = memories.map((memory) => {
    const claim = [link("memory", { id: memory.id }, memory.claim), " ", badges(memory)];
    return h(
      "tr",
      memory.status,
      [claim, memory.kind, anchors(memory), memory.project ?? memory.place, memory.confidence.toFixed(2)].map((cell) =>
        h("td", "", cell),
      ),
    );
  });
  return h(
    "table",
    "records",
    h(
      "tr",
      "",
      ["Claim", "Kind", "Code", "Place", "Confidence"].map((title) => h("th", "", title)),
    ),
    rows,
  );
}

/** @type {(memories: Memory[]) => Child} */
function web(memories) {
  /** @type {GraphNode[]} */
  const nodes = memories.map(({ id, claim, status, confidence }) => ({
    label: shortened(claim, 26),
    title: claim,
    radius: 5 + 8 * confidence,
    kind: status === "superseded" || status === "dormant" ? "folder past" : "folder",
    href: address("memory", { id }),
  }));
  /** @type {(title: string, kind: string) => number} */
  const thing = (title, kind) => {
    const known = nodes.findIndex((node) => node.title === title && node.kind === kind);
    const [label, href] =
      kind === "file" ? [title.split("/").slice(-2).join("/"), address("map", { path: title })] : [title];
    return known >= 0 ? known : nodes.push({ label: shortened(label, 26), title, radius: 6, kind, href }) - 1;
  };
  const links = memories.flatMap(
    ({ supersedes = [], related = [], conflicts = [], anchors = [], subject, object }, from) => {
      const others = [...supersedes, ...related, ...conflicts].map((id) =>
        memories.findIndex((other) => other.id === id),
      );
      const things = [
        ...anchors.slice(0, 3).map(({ path }) => thing(path, "file")),
        ...[subject, object].map((name) => (name ? thing(name, "hub") : -1)),
      ];
      return [...others, ...things].filter((to) => to >= 0).map((to) => ({ from, to, weight: 1 }));
    },
  );
  return [graph(nodes, links), legend(["folder", "Memory"], ["file", "File"], ["hub", "Subject or object of a fact"])];
}

/** @type {(source: string, quote?: string) => Child} */
function origin(source, quote) {
  const [, id, turn] = /^session:(.+)#(\d+)$/.exec(source) ?? [];
  return id ? link("session", { id, turn, quote }, `turn ${turn} of session ${id.slice(0, 8)}`) : source;
}

/** @type {(memory: Memory) => Child[]} */
function evidenceOf(memory) {
  return (memory.evidence ?? []).map(({ at, kind, text, source }) => [
    text && h("blockquote", "", text),
    h(
      "div",
      "faint",
      [at?.slice(0, 10), kind === "edit" ? "before an edit" : kind].filter(Boolean).join(" · "),
      source && [" · ", origin(source, text?.slice(0, MAX_QUOTE_IN_ADDRESS))],
    ),
  ]);
}

/** @type {(memory: Memory) => Promise<HTMLElement>} */
async function details(memory) {
  /** @type {(id?: string) => void} */
  const goTo = (id) => {
    if (id === memory.id) redraw();
    else location.hash = address("memory", { id });
  };
  /** @type {(title: string, ids?: string[]) => Promise<Child>} */
  const linked = async (title, ids = []) =>
    list(
      title,
      await Promise.all(
        ids.map((id) =>
          call("memory", { id }).then(
            ({ claim }) => link("memory", { id }, claim),
            () => id,
          ),
        ),
      ),
    );
  const links = await Promise.all([
    linked("Replaced by", memory.supersededBy ? [memory.supersededBy] : []),
    linked("Replaces", memory.supersedes),
    linked("Conflicts with", memory.conflicts),
    linked("Related", memory.related),
  ]);
  const triple = [memory.subject, memory.predicate, memory.object].filter(Boolean).join(" → ");
  return h(
    "div",
    "narrow",
    h("p", "", link("memory", {}, "All memories")),
    h("h1", "", memory.claim, " ", badges(memory)),
    facts(
      memory.kind,
      memory.project ?? memory.place,
      `confidence ${memory.confidence}`,
      triple,
      memory.scope?.map((tag) => `#${tag}`).join(" "),
      memory.id,
    ),
    !memory.project && h("div", "bar", actions(memory, goTo)),
    memory.notes && h("pre", "", memory.notes),
    list("Evidence", evidenceOf(memory)),
    list("Code", anchors(memory)),
    links,
  );
}
