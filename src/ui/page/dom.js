// The parts that every page is built of. A string always becomes text, never markup.

import { amendAddress, keep, recall } from "./visit.js";

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 * @returns {E}
 */
export function fill(element, ...children) {
  /** @type {(child: Child) => (Node | string)[]} */
  const flat = (child) =>
    Array.isArray(child)
      ? child.flatMap(flat)
      : child instanceof Node
        ? [child]
        : child || child === 0
          ? [String(child)]
          : [];
  element.replaceChildren(...flat(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or a class
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = "", ...children) {
  const own = typeof properties === "string" ? properties && { className: properties } : properties;
  return Object.assign(fill(document.createElement(tag), children), own);
}

/** @type {(page: string, fields?: Fields) => string} */
export function address(page, fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return `#/${page}${query.size ? `?${query}` : ""}`;
}

/** @type {(page: string, fields: Fields, ...children: Child[]) => HTMLAnchorElement} */
export const link = (page, fields, ...children) => h("a", { href: address(page, fields) }, children);

/** @type {(path: string, label?: string) => HTMLElement} */
export const pathLink = (path, label = path) => link("map", { path }, h("code", "", label));

/** @type {(path: string, line: number, ...label: Child[]) => HTMLElement} */
export const lineLink = (path, line, ...label) => link("map", { path, line }, label);

/** @type {(span: Span) => string} */
export const fullName = ({ owner, name }) => (owner ? `${owner}.${name}` : name);

/** @type {(query: URLSearchParams, name: string) => number} */
export const numberIn = (query, name) => Math.min(Math.max(Number.parseInt(query.get(name) ?? "", 10) || 0, 0), 1e9);

/** @type {(...parts: (string | false | null | undefined)[]) => HTMLElement} */
export const facts = (...parts) => h("div", "faint", parts.filter(Boolean).join(" · "));

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Shows what stands between backticks as code. @type {(text: string) => Child} */
export const advice = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", "", part) : part));

/** @type {(text: string) => HTMLElement} */
export const empty = (text) => h("p", "empty", advice(text));

/** A heading and its items, the first `most` at once; nothing if there are none. @type {(title: string, items: Child[], most?: number) => Child} */
export function list(title, items, most = 12) {
  const rows = items.map((item) => h("li", "", item));
  const limit = recall(`open ${title}`) ? rows.length : most;
  const shown = h("ul", "rows", rows.slice(0, limit));
  const more = button(`${rows.length - limit} more`, () => {
    keep(`open ${title}`, true);
    fill(shown, rows);
    rows[limit].querySelector("a")?.focus({ preventScroll: true });
    more.remove();
  });
  return rows.length > 0 && [h("h2", "", title), shown, rows.length > limit && more];
}

/** @type {(label: string, work: () => unknown, kind?: string) => HTMLButtonElement} */
export function button(label, work, kind = "") {
  const element = h("button", { type: "button", className: kind }, label);
  element.onclick = () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    attempt(work).then(() => element.removeAttribute("aria-busy"));
  };
  return element;
}

/** @type {(name: string, options: [string, string][], chosen: string | null) => HTMLSelectElement} */
export function choice(name, options, chosen) {
  const items = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { name, ariaLabel: name }, items);
}

/** @type {(all: string, words: string) => [string, string][]} */
export const options = (all, words) => [
  ["", all],
  ...words.split(" ").map((word) => /** @type {[string, string]} */ ([word, word])),
];

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => h("label", "field", h("span", "faint", label), control);

/** @type {(name: string, placeholder: string, query: URLSearchParams) => HTMLInputElement} */
export const searchBox = (name, placeholder, query) =>
  h("input", { type: "search", name, placeholder, ariaLabel: placeholder, value: query.get(name) ?? "" });

/**
 * A bar of controls whose values live in the address. `show` runs now and at each change; of its answers, only the latest counts.
 * @type {(controls: Child[], query: URLSearchParams, target: HTMLElement, show: () => Promise<Child>) => Promise<HTMLElement>}
 */
export async function filters(controls, query, target, show) {
  const form = h("form", "bar", controls);
  let [latest, timer] = [0, 0];
  const refresh = async () => {
    const own = ++latest;
    const shown = await show().catch((error) => empty(messageOf(error)));
    if (own === latest) fill(target, shown);
  };
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    for (const [name, value] of new FormData(form)) query.set(name, String(value));
    amendQuery(query);
    clearTimeout(timer);
    timer = setTimeout(() => attempt(refresh), 100);
  };
  await refresh();
  return form;
}

/** Puts `query` into the present page's address. @type {(query: URLSearchParams) => void} */
export const amendQuery = (query) =>
  amendAddress(address(location.hash.slice(2).split("?")[0] || "map", Object.fromEntries(query)));

export const notices = h("div", { className: "notices", role: "status" });

/** @type {(text: string, isTrouble?: boolean) => void} */
export function notify(text, isTrouble = false) {
  const notice = h("p", isTrouble ? "trouble" : "", advice(text));
  notices.append(notice);
  setTimeout(() => notice.remove(), isTrouble ? 12000 : 3000);
}

/** The notice stays until it is used or dismissed. @type {(text: string, undo: () => Promise<unknown>) => void} */
export function notifyWithUndo(text, undo) {
  const undoButton = button("Undo", () => undo().then(() => notice.remove()));
  /** @type {HTMLElement} */
  const notice = h(
    "p",
    "bar",
    text,
    undoButton,
    button("Dismiss", () => notice.remove()),
  );
  notices.append(notice);
  undoButton.focus();
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(work: () => unknown) => Promise<void>} */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    notify(messageOf(error), true);
  }
}

/** Draws the present page again. */
export const redraw = () => dispatchEvent(new Event("redraw"));

/** @type {(name: string, text: string) => void} */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
