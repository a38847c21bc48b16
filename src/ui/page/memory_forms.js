// Adding a memory, and all that can be done to one.

import { button, choice, field, fullName, h, notify, options, redraw } from "./dom.js";
import { dialog, drafted, showTheirs } from "./forms.js";
import { call } from "./server.js";

export const KINDS = "rule gotcha decision insight fact focus story";

/** @type {(memory: Memory) => Child} */
export function badges({ status = "active", freshness = "current" }) {
  return [
    status !== "active" && h("span", `badge ${status === "proposed" ? "warm" : ""}`, status),
    freshness !== "current" && h("span", "badge warm", `stale: ${freshness}`),
  ];
}

/** A memory hangs on a symbol or on a file, since lines move. @type {(path: string, symbol?: Span) => void} */
export function addMemory(path, symbol) {
  const target = symbol ? `${path}:${fullName(symbol)}` : path;
  const claim = drafted(`claim on ${target}`, h("textarea", { rows: 3, required: true, autofocus: true }));
  const kind = choice("kind", options("", KINDS).slice(1), "rule");
  const place = choice(
    "place",
    [
      ["team", "The team, in the repository"],
      ["personal", "Only me"],
    ],
    "team",
  );
  const body = [
    h("p", "", symbol ? "It is attached to " : "It is attached to all of ", h("code", "", target), "."),
    field("What to remember", claim),
    field("Kind", kind),
    field("For", place),
  ];
  dialog("Add a memory", body, "Save", async () => {
    await call("memory/add", { text: claim.value, kind: kind.value, place: place.value, files: [target] });
    notify("Saved.");
    redraw();
  });
}

/** `done` is given the id of the memory that results, if one does. @type {(memory: Memory, done: (id?: string) => void) => Child} */
export function actions(memory, done) {
  const { id, place, freshness, awaitsReview, supersededBy } = memory;
  /** @type {Change} */
  const change = async (action, fields, notice) => {
    const changed = await call(`memory/${action}`, { id, ...fields });
    notify(notice);
    done(changed.id);
  };
  /** A verdict of `memory review` if the memory awaits one, and otherwise the action of that name. @type {Change} */
  const decide = (action, fields, notice) =>
    awaitsReview ? change("review", { ...fields, verdict: action }, notice) : change(action, fields, notice);

  const supersede = button("Supersede", () =>
    rewordDialog(memory, "Supersede", (fields) => change("supersede", fields, "Saved.")),
  );
  if (place === "decisions") return memory.status !== "superseded" && supersede;

  const promote = () => {
    const note = h("p", "", "It moves into the repository, with its evidence.");
    dialog("Promote this memory?", note, "Promote it", () => decide("promote", {}, "It is the team's now."));
  };
  const isGone = freshness === "missing";
  const isOutOfForce = memory.status === "superseded" || memory.status === "dormant";
  let confirm = button("Reinforce", () => change("reinforce", {}, "Confirmed against today's code."));
  if (awaitsReview) confirm = button("Accept", () => decide("accept", {}, "Accepted."), "primary");
  else if (isOutOfForce) confirm = button("Restore", () => change("reinforce", {}, "It is in force again."), "primary");
  return [
    !supersededBy && [
      (!isGone || awaitsReview || isOutOfForce) && confirm,
      button("Move", () => moveDialog(memory, change), isGone ? "primary" : ""),
      !awaitsReview && supersede,
    ],
    button("Edit", () => rewordDialog(memory, "Edit", (fields) => decide("edit", fields, "Saved."))),
    place !== "team" && button("Promote", promote),
    button(awaitsReview ? "Reject" : "Forget", () => forgetDialog(memory, done)),
  ];
}

/** @type {(memory: Memory, verb: string, save: (fields: Fields) => Promise<void>) => void} */
function rewordDialog({ id, claim, place }, verb, save) {
  const box = drafted(`${verb} ${id}`, h("textarea", { rows: 3, defaultValue: claim, required: true }));
  const reason = drafted(`reason ${id}`, h("textarea", { rows: 2, required: true }));
  const body = [
    field(verb === "Edit" ? "The claim, corrected" : "The claim that replaces it", box),
    place === "decisions" && field("The reason", reason),
  ];
  dialog(`${verb} this memory`, body, "Save", async () => {
    try {
      await save({ text: box.value, seen: box.defaultValue, reason: reason.value });
    } catch (error) {
      showTheirs(box, (await call("memory", { id })).claim);
      throw error;
    }
  });
}

/** @type {(memory: Memory, change: Change) => void} */
function moveDialog({ id, anchors = [] }, change) {
  const targets = anchors.map(({ path, symbol }) => (symbol ? `${path}:${symbol}` : path));
  const box = drafted(`move ${id}`, h("textarea", { rows: 3, defaultValue: targets.join("\n"), required: true }));
  const label = "The code that it is about: a file, a folder or PATH:SYMBOL on each line";
  dialog("Move this memory", field(label, box), "Save", () => {
    const files = box.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    return change("reinforce", { files }, "Moved.");
  });
}

/** @type {(memory: Memory, done: (id?: string) => void) => void} */
function forgetDialog({ id, supersedes = [], awaitsReview }, done) {
  const restores = h("input", { type: "checkbox", checked: true });
  const body = [
    h("p", "", "Its file is deleted, and it is not extracted again."),
    supersedes.length > 0 && h("label", "", restores, " Put the memory that it replaced back in force"),
  ];
  dialog("Forget this memory?", body, "Forget it", async () => {
    await (awaitsReview ? call("memory/review", { id, verdict: "reject" }) : call("memory/forget", { id }));
    for (const earlier of restores.checked ? supersedes : []) await call("memory/reinforce", { id: earlier });
    notify("Forgotten.");
    done();
  });
}
