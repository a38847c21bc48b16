// The turns of a session that are on the page. They are always consecutive, and from one state of its transcript.

import { h } from "./dom.js";
import { call } from "./server.js";
import { keep, recall } from "./visit.js";

export const STRETCH = 50;
/** The server sends no more turns than this at once. */
const MAX_FETCHED = 200;

export class TurnWindow {
  element = h("div", "transcript");
  /** The first turn that is drawn, and the one after the last. */
  first = 0;
  end = 0;
  /** @type {Map<number, {html: string, element: Element}>} */
  #drawn = new Map();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #request;
  #onChange;

  /** @param {Turns} page @param {Fields} request names the session @param {() => void} onChange */
  constructor(page, request, onChange) {
    this.latest = page;
    this.#request = request;
    this.#onChange = onChange;
    this.#show(page.turns);
    this.element.addEventListener("toggle", () => this.#keepOpenTurns(), { capture: true });
  }

  loadEarlier = () => this.#inOrder(() => this.#extend(Math.max(this.latest.first, this.first - STRETCH), this.first));

  loadLater = () => this.#inOrder(() => this.#extend(this.end, this.end + STRETCH));

  loadLast = () =>
    this.#inOrder(async () => {
      const { end } = await this.#fetch(0, 0);
      await this.#replace(Math.max(0, end - STRETCH), end);
    });

  /** Draws all turns again if anything has changed, since a rollback or a tool's late output may reach any of them. */
  refresh = () =>
    this.#inOrder(async () => {
      if (this.#isUnchanged(await this.#fetch(0, 0))) return;
      await this.#replace(this.first, this.end >= this.latest.end ? this.end + MAX_FETCHED : this.end);
    });

  /** Answers must not overtake each other. @param {() => Promise<void>} work */
  #inOrder(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {number} turn @param {number} limit */
  #fetch(turn, limit) {
    return call("turns", { ...this.#request, turn, limit });
  }

  /** @param {Turns} page */
  #isUnchanged({ revision, end, highlights }) {
    const { latest } = this;
    return (
      revision === latest.revision &&
      end === latest.end &&
      JSON.stringify(highlights) === JSON.stringify(latest.highlights)
    );
  }

  /** @param {number} from @param {number} to */
  async #extend(from, to) {
    const page = await this.#fetch(from, to - from);
    if (!this.#isUnchanged(page)) return this.#replace(Math.min(from, this.first), Math.max(to, this.end));
    const kept = Array.from(this.#drawn, ([index, { html }]) => /** @type {[number, string]} */ ([index, html]));
    this.#show([...kept, ...page.turns].sort(([a], [b]) => a - b));
    this.#onChange();
  }

  /** @param {number} from @param {number} to @returns {Promise<void>} */
  async #replace(from, to) {
    const page = await this.#fetch(from, Math.min(MAX_FETCHED, Math.max(to - from, 1)));
    const isRolledBackPast = !page.turns.length && from > page.first && page.end > page.first;
    if (isRolledBackPast) return this.#replace(Math.max(0, Math.min(from, page.end) - STRETCH), page.end);
    const { turns } = page;
    for (let next = (turns.at(-1)?.[0] ?? to) + 1; next < Math.min(to, page.end); next += MAX_FETCHED)
      turns.push(...(await this.#fetch(next, Math.min(MAX_FETCHED, to - next))).turns);
    this.latest = page;
    this.#show(turns);
    this.#onChange();
  }

  /** Leaves a turn that has not changed alone, so that a selection in it stays. @param {[number, string][]} turns */
  #show(turns) {
    const wanted = new Map(turns);
    for (const [index, { html, element }] of this.#drawn)
      if (wanted.get(index) !== html && this.#drawn.delete(index)) element.remove();
    const open = recall("openTurns") ?? [];
    /** @type {Element | null} */
    let next = null;
    for (const [index, html] of [...wanted].reverse()) {
      const element = this.#drawn.get(index)?.element ?? turnElement(html, open);
      if (!this.#drawn.has(index)) this.element.insertBefore(element, next);
      this.#drawn.set(index, { html, element });
      next = element;
    }
    this.first = turns[0]?.[0] ?? this.latest.end;
    this.end = (turns.at(-1)?.[0] ?? this.first - 1) + 1;
  }

  #keepOpenTurns() {
    if (this.element.isConnected)
      keep(
        "openTurns",
        Array.from(this.element.querySelectorAll("[open]"), ({ id }) => id),
      );
  }
}

/** The server has escaped this markup. @type {(html: string, open: string[]) => Element} */
function turnElement(html, open) {
  const element = h("template", { innerHTML: html }).content.firstElementChild ?? h("div");
  if (element.matches("details")) element.toggleAttribute("open", open.includes(element.id));
  else element.setAttribute("tabindex", "0");
  return element;
}
