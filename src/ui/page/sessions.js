// The list of sessions.

import {
  button,
  choice,
  count,
  empty,
  facts,
  filters,
  h,
  link,
  list,
  notify,
  numberIn,
  options,
  searchBox,
} from "./dom.js";
import { project } from "./project.js";
import { call } from "./server.js";

const STEP = 50;

/** @type {Page} */
export async function sessionsPage(query) {
  const controls = [
    searchBox("q", "Search sessions", query),
    choice(
      "scope",
      [
        ["", "This project"],
        ["recent", "All, the latest first"],
        ["projects", "All, by project"],
      ],
      query.get("scope"),
    ),
    choice("agent", options("Any agent", project.agents.join(" ")), query.get("agent")),
    choice(
      "since",
      [
        ["", "Any time"],
        ["1d", "The last day"],
        ["7d", "The last week"],
        ["30d", "The last month"],
      ],
      query.get("since"),
    ),
    h(
      "label",
      "faint",
      "Fewest turns ",
      h("input", { type: "number", name: "turns", min: "0", value: query.get("turns") ?? "" }),
    ),
  ];
  const shown = h("div");
  const bar = await filters(controls, query, shown, async () => {
    const { q: text, scope, agent, since } = Object.fromEntries(query);
    const limit = numberIn(query, "limit") || STEP;
    const { sessions, total } = await call("sessions", {
      all: Boolean(scope),
      text,
      agent,
      since,
      limit,
      minTurns: numberIn(query, "turns"),
    });
    if (!total)
      return empty(
        "No session matches. They appear here once a coding agent has worked in this project; `lodemap sessions list --all` says where it looks.",
      );
    const groups = Map.groupBy(sessions, ({ cwd }) =>
      scope === "projects" ? (cwd ?? "An unknown folder") : count(total, "session"),
    );
    const more = () => {
      query.set("limit", String(limit + STEP));
      bar.dispatchEvent(new Event("input"));
    };
    return [
      [...groups].map(([title, own]) =>
        list(
          title,
          own.map((session) => row(session, scope === "recent")),
          limit,
        ),
      ),
      total > limit && button(`${total - limit} more`, more),
    ];
  });
  return h("div", "narrow", bar, shown);
}

/** @type {(session: Session, withFolder: boolean) => HTMLElement} */
function row(session, withFolder) {
  const { id, title, hit } = session;
  const target = link("session", { id: hit?.session ?? id, turn: hit?.turns?.[0] }, title || id);
  return h(
    "div",
    "spread",
    h("div", "", target, hit && h("div", "", hit.snippet), about(session, withFolder)),
    resumeButton(session),
  );
}

/** @type {(session: Session, withFolder: boolean) => HTMLElement} */
export function about({ agent, updatedAt, turnCount, cwd }, withFolder) {
  return facts(
    agent,
    updatedAt && new Date(updatedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    count(turnCount, "turn"),
    withFolder && cwd,
  );
}

/** @type {(session: Session) => Child} */
export function resumeButton({ resume }) {
  return (
    resume && button("Copy resume command", () => navigator.clipboard.writeText(resume).then(() => notify("Copied.")))
  );
}
