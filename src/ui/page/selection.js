// Turning what is selected in a transcript into characters of its turns.
//
// The server wraps each run of a turn's text in an element whose `data-at` is its offset in the turn.

/** Returns a passage for each turn that the selection reaches into. @type {(transcript: Element) => Selected[]} */
export function selectedPassages(transcript) {
  const range = selectedRange(transcript);
  if (!range) return [];
  const touched = [...transcript.querySelectorAll("[data-at]")].filter((run) => range.intersectsNode(run));
  const runs = touched.filter((run) => run.checkVisibility() && partOf(run, range).toString());
  const passages = [...Map.groupBy(runs, (run) => run.closest(".transcript > *")?.id ?? "")].map(([id, own]) => {
    const [first, last] = [own[0], own[own.length - 1]];
    const [start, end] = [partOf(first, range), partOf(last, range)];
    return {
      turn: Number(id.slice(1)),
      start: isIndivisible(first)
        ? offsetIn(first, first, 0)
        : offsetIn(first, start.startContainer, start.startOffset),
      end: isIndivisible(last)
        ? Number(last.parentElement?.dataset.end)
        : offsetIn(last, end.endContainer, end.endOffset),
      shown: own.map((run, place) => (place ? gap(own[place - 1], run) : "") + partOf(run, range)).join(""),
    };
  });
  return passages.filter(({ shown }) => shown.trim());
}

/** Without a selection, this is the turn that has the focus. @type {(transcript: Element) => Range | undefined} */
function selectedRange(transcript) {
  const selection = getSelection();
  if (selection && !selection.isCollapsed) return selection.getRangeAt(0);
  const turn = document.activeElement?.closest(".transcript > *");
  return turn && transcript.contains(turn) ? contentsOf(turn) : undefined;
}

/** Such a run is written with other characters than it shows, as an entity is. @type {(run: Element) => boolean} */
const isIndivisible = (run) => Boolean(run.parentElement?.dataset.end);

/** @type {(element: Element) => Range} */
function contentsOf(element) {
  const range = new Range();
  range.selectNodeContents(element);
  return range;
}

/** @type {(run: Element, range: Range) => Range} */
function partOf(run, range) {
  const part = contentsOf(run);
  if (range.compareBoundaryPoints(Range.START_TO_START, part) > 0)
    part.setStart(range.startContainer, range.startOffset);
  if (range.compareBoundaryPoints(Range.END_TO_END, part) < 0) part.setEnd(range.endContainer, range.endOffset);
  return part;
}

/** @type {(run: Element, node: Node, offset: number) => number} */
function offsetIn(run, node, offset) {
  const lead = contentsOf(run);
  lead.setEnd(node, offset);
  return Number(run.getAttribute("data-at")) + [...lead.toString()].length;
}

/** Returns the white space that a reader sees between two runs. @type {(before: Element, after: Element) => string} */
function gap(before, after) {
  const between = new Range();
  between.setStartAfter(before);
  between.setEndBefore(after);
  if (before.closest("pre, tr") !== after.closest("pre, tr")) return "\n";
  return before.closest("td, th") === after.closest("td, th") ? between.toString() : "\t";
}
