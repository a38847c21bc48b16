// What agents are told, and whether it is still true.

import { advice, button, h, notify, redraw } from "./dom.js";
import { call, keepCurrent } from "./server.js";

/** @type {Page} */
export async function contextPage(_query, left) {
  const { compact, block, files, drift } = await call("context");
  const update = async () => {
    await call("update");
    notify("The context is up to date.");
    redraw();
  };
  keepCurrent(
    left,
    async () => JSON.stringify(await call("drift")) === JSON.stringify(drift) || left.aborted || redraw(),
  );
  const isDue = !drift || drift.differs || drift.isFromOtherVersion;
  const where = files.length
    ? `As it stands in ${files.join(" and ")}.`
    : "No file has it yet. `lodemap export --format claude-md` adds it.";
  return h(
    "div",
    "",
    h("h1", "", "Context"),
    h(
      "div",
      "bar",
      h("span", isDue ? "warm" : "", advice(describe(drift))),
      button(drift ? "Update" : "Create", update, isDue ? "primary" : ""),
    ),
    drift?.differs && h("pre", "drift", drift.text),
    h(
      "div",
      "columns",
      h(
        "div",
        "",
        h("h2", "", "Compact view"),
        h("div", "faint", advice("From `lodemap compact`, and over MCP.")),
        h("pre", "", compact),
      ),
      h("div", "", h("h2", "", "Marked block"), h("div", "faint", advice(where)), h("pre", "", block)),
    ),
  );
}

/** @type {(drift: Drift | null) => string} */
function describe(drift) {
  if (!drift) return "There is no `.context/` yet. Create it here, or run `lodemap init`.";
  if (drift.isFromOtherVersion && !drift.fails)
    return "Another version of lodemap inferred `.context/`, so it cannot be checked. An update keeps every manual edit.";
  if (drift.differs) return "The code has drifted from `.context/`. An update keeps every manual edit.";
  return "`.context/` matches the code.";
}
