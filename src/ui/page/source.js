// A file's lines. Only those near the window are drawn in full, so its length does not delay the first screen.

import { fill, h } from "./dom.js";
import { numberedLine } from "./search.js";

const BLOCK_LINES = 100;
/** A definition's name may come this far below its first line, after its decorators. */
const MAX_HEAD_LINES = 8;

export class SourceView {
  /** The line at which the selection began, and the one that the arrow keys move. Both are 0 without a selection. */
  #anchor = 0;
  #cursor = 0;
  /** @type {Token[][]} */
  #tokens = [];
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** The definition whose name each line has. @type {Map<number, Span>} */
  #defined = new Map();
  #lines;
  #blocks;
  #options;

  /** @param {SourceOptions} options */
  constructor(options) {
    this.#options = options;
    this.#lines = options.text.replace(/\r?\n$/, "").split(/\r?\n/);
    for (const symbol of options.symbols) {
      const head = this.#lines.slice(symbol.line - 1, symbol.line - 1 + MAX_HEAD_LINES);
      const offset = head.findIndex((text) => wordAt(text, symbol.name) >= 0);
      if (offset >= 0) this.#defined.set(symbol.line + offset, symbol);
    }
    this.#blocks = Array.from({ length: Math.ceil(this.#lines.length / BLOCK_LINES) }, (_, block) =>
      h("div", "block plain", this.#lines.slice(block * BLOCK_LINES, (block + 1) * BLOCK_LINES).join("\n")),
    );
    const ariaLabel = "Source. The arrow keys select lines, Enter shows a symbol's uses, and m adds a memory.";
    this.element = h("div", { className: "code source", tabIndex: 0, role: "group", ariaLabel }, this.#blocks);
    this.element.onkeydown = (event) => this.#moveCursor(event);
    this.element.onclick = (event) => this.#selectWithMouse(event);

    const observer = new IntersectionObserver(
      (changes) => {
        for (const { target, isIntersecting } of changes)
          if (isIntersecting) this.#draw(this.#blocks.indexOf(/** @type {HTMLDivElement} */ (target)));
      },
      { rootMargin: "800px" },
    );
    for (const block of this.#blocks) observer.observe(block);
    this.row(1);
    for (const line of options.notes.keys()) this.row(line);
  }

  /** Returns the row of a line, or of the nearest one that the file has. @param {number} wanted */
  row(wanted) {
    const line = this.#clamp(wanted);
    const block = Math.floor((line - 1) / BLOCK_LINES);
    // The neighbours are drawn too, so that their heights do not move the line later.
    for (const near of [block - 1, block, block + 1]) this.#draw(near);
    return this.#rows.get(line);
  }

  /** Takes the colours of the next lines. @param {Token[][]} lines */
  addColours(lines) {
    for (const tokens of lines) {
      const line = this.#tokens.push(tokens);
      const code = this.#rows.get(line)?.lastElementChild;
      if (code) fill(code, this.#code(line));
    }
  }

  /** @param {number} anchor @param {number} cursor */
  select(anchor, cursor) {
    [this.#anchor, this.#cursor] = [this.#clamp(anchor), this.#clamp(cursor)];
    for (const [line, row] of this.#rows) row.classList.toggle("selected", isWithin(line, this.#selection()));
    this.#options.onSelect(this.#selection());
  }

  #selection() {
    return { line: Math.min(this.#anchor, this.#cursor), endLine: Math.max(this.#anchor, this.#cursor) };
  }

  /** @param {number} line */
  #clamp(line) {
    return Math.min(Math.max(line, 1), this.#lines.length);
  }

  /** @param {number} block */
  #draw(block) {
    const element = this.#blocks[block];
    if (!element?.classList.contains("plain")) return;
    const { notes, marked, noted } = this.#options;
    /** @type {Child[]} */
    const parts = [];
    for (let line = block * BLOCK_LINES + 1; line <= this.#clamp((block + 1) * BLOCK_LINES); line++) {
      const row = Object.assign(numberedLine(line, this.#code(line)), { id: `L${line}` });
      row.classList.toggle(
        "marked",
        marked.some((range) => isWithin(line, range)),
      );
      row.classList.toggle(
        "noted",
        noted.some((range) => isWithin(line, range)),
      );
      row.classList.toggle("selected", isWithin(line, this.#selection()));
      this.#rows.set(line, row);
      parts.push(notes.get(line), row);
    }
    fill(element, parts).classList.remove("plain");
  }

  /** @param {number} line @returns {Child} */
  #code(line) {
    const text = this.#lines[line - 1];
    const coloured = this.#tokens[line - 1];
    // The file may have changed since its text was read.
    const tokens = coloured?.map(([, piece]) => piece).join("") === text ? coloured : [["", text]];
    let symbol = this.#defined.get(line);
    return tokens.map(([kind, piece]) => {
      const start = symbol && kind !== "comment" ? wordAt(piece, symbol.name) : -1;
      if (!symbol || start < 0) return kind ? h("span", kind, piece) : piece;
      const name = this.#options.symbolLink(symbol, symbol.name);
      const rest = piece.slice(start + symbol.name.length);
      symbol = undefined;
      return h("span", kind, piece.slice(0, start), Object.assign(name, { tabIndex: -1 }), rest);
    });
  }

  /** @param {KeyboardEvent} event */
  #moveCursor(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const cursor = this.#cursor ? this.#cursor + step : 1;
    this.select(event.shiftKey && this.#anchor ? this.#anchor : cursor, cursor);
    this.row(cursor)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {MouseEvent} event */
  #selectWithMouse({ target, shiftKey }) {
    const dragged = getSelection();
    const [from, to] = dragged?.isCollapsed ? [] : [lineOf(dragged?.anchorNode), lineOf(dragged?.focusNode)];
    const clicked = target instanceof Node ? lineOf(target) : 0;
    if (shiftKey && this.#anchor && clicked) this.select(this.#anchor, clicked);
    else if (from && to) this.select(from, to);
    else if (clicked) this.select(clicked, clicked);
  }
}

/** @type {(line: number, range: Lines) => boolean} */
export const isWithin = (line, range) => range.line <= line && line <= range.endLine;

/** @type {(node: Node | null | undefined) => number} */
function lineOf(node) {
  const row = (node instanceof Element ? node : node?.parentElement)?.closest(".source .line");
  return Number(row?.id.slice(1) ?? 0);
}

/** Finds `word` where it is no part of a longer name. @type {(text: string, word: string) => number} */
function wordAt(text, word) {
  if (!word) return -1;
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + 1))
    if (!/[\w$]/.test((text[start - 1] ?? "") + (text[start + word.length] ?? ""))) return start;
  return -1;
}
