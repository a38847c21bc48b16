// A question: the search's hits at once, then a model's answer.

import { address, choice, empty, facts, fill, h, messageOf, redraw, searchBox } from "./dom.js";
import { project } from "./project.js";
import { call } from "./server.js";
import { keep, recall } from "./visit.js";

/** As many as the model is given. */
const SOURCES = 6;
const CITATION = /\[source (\d+)\]/;

/** A call to a model may cost money, so only the form makes one, and never a reload or a link. */
let isSubmitted = false;

/** @type {Page} */
export async function askPage(query, left) {
  const box = searchBox("q", "Ask about this project, its past sessions and its memories", query);
  const scope = choice(
    "scope",
    [
      ["", "This project"],
      ["all", "All projects"],
    ],
    query.get("scope"),
  );
  const form = h("form", "bar", box, scope, h("button", "primary", "Ask"));
  const question = { text: box.value.trim(), all: Boolean(scope.value) };
  const shouldAsk = isSubmitted;
  let isWaiting = shouldAsk;
  isSubmitted = false;
  form.onsubmit = (event) => {
    event.preventDefault();
    const asked = address("ask", { q: box.value, scope: scope.value });
    if (isSubmitted || (isWaiting && asked === location.hash)) return;
    isSubmitted = true;
    history.pushState(null, "", asked);
    redraw();
  };
  if (!question.text)
    return h(
      "div",
      "narrow",
      form,
      empty("Ask why something is as it is, or what was decided. In a shell, that is `lodemap ask <question>`."),
    );

  const [answer, sources] = [h("div", { className: "answer", ariaLive: "polite" }), h("ol", "cards")];
  /** @type {(told: Calls["ask"]) => void} */
  const show = (told) => {
    fill(sources, told.sources.map(card));
    fill(answer, finishedAnswer(told));
  };
  const earlier = recall("answer");
  if (earlier) show(earlier);
  else {
    fill(sources, (await call("search", { ...question, limit: SOURCES })).map(card));
    fill(answer, shouldAsk ? facts("Asking…") : empty("Press Ask for an answer."));
  }
  if (shouldAsk) {
    let heard = "";
    /** @type {(piece: string) => void} */
    const hear = (piece) => {
      heard += piece;
      fill(answer, h("p", "streamed", heard));
    };
    call("ask", question, hear)
      .then((told) => {
        if (!left.aborted) keep("answer", told);
        show(told);
      })
      .catch((error) => fill(answer, heard && h("p", "streamed", heard), empty(messageOf(error))))
      .finally(() => {
        isWaiting = false;
      });
  }
  return h("div", "narrow", form, answer, h("h2", "", "Sources"), sources);
}

/** @type {(told: Calls["ask"]) => Child} */
function finishedAnswer({ html, model, sources }) {
  if (!sources.length)
    return empty("No session, highlight, memory or fact bears on this. Try other words, or all projects.");
  if (!html)
    return empty(
      "These are the sources alone. For an answer, set up a model with `lodemap config set provider <name>`.",
    );
  // The server has escaped this markup.
  const body = h("div", { innerHTML: html });
  for (const parent of body.querySelectorAll(":not(a, a *, code)"))
    for (const node of [...parent.childNodes])
      if (node instanceof Text) node.replaceWith(...withCitations(node.data, sources));
  return [body, facts(model)];
}

/** @type {(text: string, sources: Found[]) => (Node | string)[]} */
function withCitations(text, sources) {
  return text.split(CITATION).map((part, place) => {
    if (place % 2 === 0) return part;
    const source = sources[Number(part) - 1];
    return source ? sourceLink(source, `[source ${part}]`) : `[source ${part}]`;
  });
}

/** The page shows the memories of this project alone. @type {(hit: Found, label: string) => HTMLElement} */
function sourceLink({ id, session, turns, type, project: folder }, label) {
  if (type === "context") return h("a", { href: address("context") }, label);
  if (type === "session" || type === "highlight") {
    const highlight = type === "highlight" && id;
    return h("a", { href: address("session", { id: session ?? id, turn: turns?.[0], highlight }) }, label);
  }
  return folder && folder !== project.root ? h("span", "", label) : h("a", { href: address("memory", { id }) }, label);
}

/** @type {(hit: Found) => HTMLElement} */
function card(hit) {
  const title = hit.type === "context" ? `The project's ${hit.id}` : hit.title;
  return h(
    "li",
    "",
    sourceLink(hit, title || hit.snippet),
    title && h("div", "streamed", hit.snippet),
    facts(
      hit.type,
      hit.turns && `turn ${hit.turns[0]}`,
      hit.updatedAt?.slice(0, 10),
      hit.project !== project.root && hit.project,
    ),
  );
}
