// What the working tree's changes, or a branch's, touch.

import { address, button, empty, facts, filters, h, link, list, notify, pathLink, searchBox } from "./dom.js";
import { graph, legend, shortened } from "./graph.js";
import { badges } from "./memory_forms.js";
import { call, keepCurrent } from "./server.js";
import { useItem } from "./symbol.js";

const MAX_DRAWN_SYMBOLS = 10;

/** @type {Page} */
export async function changesPage(query, left) {
  const shown = h("div");
  const ask = () => call("impact", { since: query.get("since") ?? "" });
  let drawn = "";
  const box = searchBox("since", "Uncommitted changes, or those since a branch or commit such as main", query);
  const bar = await filters([box], query, shown, async () => {
    const answer = await ask();
    drawn = JSON.stringify(answer);
    return report(answer.impact, answer.picture);
  });
  keepCurrent(
    left,
    async () => JSON.stringify(await ask()) === drawn || left.aborted || bar.dispatchEvent(new Event("input")),
  );
  return h("div", "", bar, shown);
}

/** @type {(impact: Impact, picture: Picture) => Child} */
function report(impact, picture) {
  const { changed, definitions = [], uses = [], dependents, tests, testCommand, caveats = [] } = impact;
  if (!changed.length)
    return empty("Nothing has changed. To see what a branch changes, give the branch that it began from.");
  /** @type {(file: {file: string, reason: string}) => Child} */
  const withReason = ({ file, reason }) => [pathLink(file), facts(reason)];
  const symbols = definitions.map(({ name, file, line, change }) => [
    link("map", change === "removed" ? { path: file } : { path: file, line, symbol: name }, h("code", "", name)),
    " ",
    h("span", change === "signature" || change === "removed" ? "badge warm" : "badge", change),
    facts(file),
  ]);
  const records = [
    ...(impact.memories ?? []).map((memory) => [link("memory", { id: memory.id }, memory.claim), " ", badges(memory)]),
    ...(impact.decisions ?? []).map(({ id, title }) => link("memory", { id }, title)),
    ...(impact.constraints ?? []),
    ...(impact.notes ?? []).map(({ module, notes }) => [notes, facts(module)]),
  ];
  const copy = () => navigator.clipboard.writeText(testCommand?.command ?? "").then(() => notify("Copied."));
  const command = testCommand && h("div", "spread", h("pre", "command", testCommand.command), button("Copy", copy));
  return h(
    "div",
    "split",
    h(
      "div",
      "",
      drawing(impact, picture),
      facts(...caveats),
      h("div", "uses", list("Uses of the changed symbols", uses.map(useItem))),
      h(
        "div",
        "dependents",
        list(
          "Files that depend on the change",
          dependents.map(({ file }) => pathLink(file)),
        ),
      ),
    ),
    h(
      "aside",
      "",
      h("div", "symbols", list("Changed symbols", symbols)),
      h("div", "tests", list("Tests to run", tests.map(withReason), 5) || empty("No test was found for this change.")),
      command,
      list("Rules and decisions on this code", records),
      list("Usually changed with it", impact.changesWith.map(withReason), 5),
      list(
        "Changed files",
        changed.map((file) => pathLink(file)),
      ),
    ),
  );
}

/** @type {(impact: Impact, picture: Picture) => Child} */
function drawing({ changed, definitions = [], uses = [] }, { parts, links, more }) {
  /** @type {GraphNode[]} */
  const nodes = parts.map(({ path }) => ({
    label: shortened(path.split("/").at(-1) ?? path, 26),
    title: path,
    radius: changed.includes(path) ? 12 : 7,
    kind: changed.includes(path) ? "file hub" : "file",
    href: address("map", { path }),
  }));
  /** @type {GraphLink[]} */
  const arrows = links.map(([from, to]) => ({
    from,
    to,
    weight: 1,
    isFaint: !changed.includes(parts[to].path) && hasDirectLink(from),
  }));
  /** @type {(part: number) => boolean} */
  function hasDirectLink(part) {
    return links.some(([from, to]) => from === part && changed.includes(parts[to].path));
  }
  for (const { name, file, line } of definitions.slice(0, MAX_DRAWN_SYMBOLS)) {
    const href = address("map", { path: file, line });
    const symbol =
      nodes.push({ label: shortened(name, 26), title: `${name} in ${file}`, radius: 8, kind: "hub", href }) - 1;
    const users = new Set(uses.filter((use) => use.of === name).map((use) => use.file));
    for (const [part, { path }] of parts.entries()) {
      if (path === file) arrows.push({ from: symbol, to: part, weight: 1 });
      else if (users.has(path)) arrows.push({ from: part, to: symbol, weight: 10 });
    }
  }
  const note = more ? `${more} further files are only in the lists.` : "";
  return (
    nodes.length > 0 && [
      graph(nodes, arrows),
      legend(
        ["hub", "Changed symbol"],
        ["file hub", "Changed file"],
        ["file", "File that uses them directly"],
        ["", note],
      ),
    ]
  );
}
