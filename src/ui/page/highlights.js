// Highlights: the list, editing one, and the exports.

import {
  button,
  choice,
  download,
  empty,
  facts,
  field,
  filters,
  h,
  link,
  list,
  notifyWithUndo,
  options,
  searchBox,
} from "./dom.js";
import { dialog, drafted, dropDrafts, showTheirs } from "./forms.js";
import { call, keepCurrent } from "./server.js";

const KINDS = options("Any kind", "insight decision bug constraint todo question");

/** @type {Page} */
export async function highlightsPage(query, left) {
  const controls = [
    searchBox("q", "Search highlights", query),
    choice("kind", KINDS, query.get("kind")),
    choice(
      "scope",
      [
        ["", "This project"],
        ["all", "All projects"],
      ],
      query.get("scope"),
    ),
  ];
  const filter = () => ({
    text: query.get("q") ?? "",
    kind: query.get("kind") ?? "",
    all: Boolean(query.get("scope")),
  });
  const shown = h("div");
  const refresh = () => bar.dispatchEvent(new Event("input"));
  let drawn = "";
  const bar = await filters(controls, query, shown, async () => {
    const found = await call("highlights", filter());
    drawn = JSON.stringify(found);
    return found.length
      ? [
          list(
            "Highlights",
            found.map((one) => card(one, refresh)),
            100,
          ),
          exportBar(filter()),
        ]
      : empty("No highlight matches. Select text in a session and press `h`, or run `lodemap highlight add <words>`.");
  });
  keepCurrent(
    left,
    async () => JSON.stringify(await call("highlights", filter())) === drawn || left.aborted || refresh(),
  );
  return h("div", "narrow", bar, shown);
}

/** @type {(filter: Fields) => HTMLElement} */
export function exportBar(filter) {
  const buttons = ["xml", "md", "jsonl", "json"].map((format) =>
    button(format, async () =>
      download(`highlights.${format}`, await call("highlights/export", { ...filter, format })),
    ),
  );
  return h("div", "bar", h("span", "faint", "Export"), buttons);
}

/** @type {(highlight: Passage, changed: () => unknown) => Child} */
export function card(highlight, changed) {
  const { session: id, turn = 0, text, comment, kind, tags, lost } = highlight;
  const about = facts(kind, tags.map((tag) => `#${tag}`).join(" "), lost ? "no longer in its session" : `turn ${turn}`);
  return [
    h("blockquote", "passage", link("session", { id, turn, highlight: highlight.id }, text)),
    comment && h("div", "", comment),
    h(
      "div",
      "spread",
      about,
      button("Edit", () => edit(highlight, changed)),
    ),
  ];
}

/** @type {(key: string, notes: Pick<Passage, "comment" | "kind" | "tags">) => NoteBoxes} */
function noteBoxes(key, { comment = "", kind, tags }) {
  return {
    text: drafted(`comment ${key}`, h("textarea", { rows: 2, defaultValue: comment, autofocus: true })),
    kind: choice("kind", KINDS.slice(1), kind),
    tags: drafted(`tags ${key}`, h("input", { defaultValue: tags.join(", ") })),
  };
}

/** @type {(quotes: string[], boxes: NoteBoxes) => Child} */
const noteFields = (quotes, { text, kind, tags }) => [
  quotes.map((quote) => h("blockquote", "passage", quote)),
  field("Comment", text),
  field("Kind", kind),
  field("Tags, with commas", tags),
];

/** @type {(boxes: NoteBoxes) => Fields} */
const valuesOf = ({ text, kind, tags }) => ({ text: text.value, kind: kind.value, tags: tags.value });

/** Nothing is stored until Save. @type {(session: string, selected: Selected[], changed: () => unknown) => void} */
export function add(session, selected, changed) {
  const boxes = noteBoxes(session, { kind: "insight", tags: [] });
  const unsaved = [...selected];
  dialog(
    "Highlight",
    noteFields(
      selected.map(({ shown }) => shown),
      boxes,
    ),
    "Save",
    async () => {
      while (unsaved.length) {
        await call("highlight/add", { id: session, ...unsaved[0], ...valuesOf(boxes) });
        unsaved.shift();
      }
      await changed();
    },
  );
}

/** @type {(highlight: Passage, changed: () => unknown) => void} */
export function edit(highlight, changed) {
  const { id, session } = highlight;
  const boxes = noteBoxes(id, highlight);
  let seenKind = highlight.kind;
  const remove = button("Remove the highlight", async () => {
    const removed = await call("highlight/remove", { id });
    dropDrafts(box);
    box.close();
    await changed();
    notifyWithUndo("The highlight is removed.", () => call("highlight/restore", { ...removed }).then(changed));
  });
  const save = async () => {
    const seen = { text: boxes.text.defaultValue, kind: seenKind, tags: boxes.tags.defaultValue };
    try {
      await call("highlight/edit", { id, ...valuesOf(boxes), seen });
    } catch (error) {
      const stored = (await call("highlights", { id: session })).find((other) => other.id === id) ?? highlight;
      showTheirs(boxes.text, stored.comment ?? "");
      showTheirs(boxes.tags, stored.tags.join(", "));
      if (boxes.kind.value === seenKind) boxes.kind.value = stored.kind;
      seenKind = stored.kind;
      throw error;
    }
    await changed();
  };
  const box = dialog("Highlighted", [noteFields([highlight.text], boxes), remove], "Save", save);
}
