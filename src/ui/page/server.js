// Calls to lodemap.

import { advice, fill, h, notify } from "./dom.js";

const POLL_MS = 1500;
const STOPPED = "lodemap has stopped. Run `lodemap ui` again, and open the address that it prints.";

/** Says, for as long as it is so, that what the page shows is no longer kept current. */
export const offlineBanner = h("p", { className: "offline", role: "alert", hidden: true });

/** @type {Set<string>} */
const warned = new Set();

/**
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Fields} fields
 * @param {(piece: string) => void} [hear] told each piece of an answer that is streamed
 * @returns {Promise<Calls[Name]>}
 */
export async function call(name, fields = {}, hear) {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(fields) }).catch(() => null);
  // A server that was started again refuses the old token.
  const isOffline = !response?.body || response.status === 403;
  if (offlineBanner.hidden === isOffline) fill(offlineBanner, isOffline && advice(STOPPED)).hidden = !isOffline;
  if (!response?.body || isOffline) throw new Error(STOPPED);
  if (!response.ok) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {{value?: Calls[Name], error?: string, hint?: string, warning?: string, piece?: string}} */
  let message = {};
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      message = JSON.parse(line);
      if (message.piece) hear?.(message.piece);
      if (message.warning && !warned.has(message.warning)) {
        warned.add(message.warning);
        notify(message.warning, true);
      }
    }
  }
  if (message.value !== undefined) return message.value;
  throw new Error([message.error ?? "The answer broke off", message.hint].filter(Boolean).join("; "));
}

/** Runs `work` now and then while the tab is in view, one run at a time. @type {(left: AbortSignal, work: () => Promise<unknown>) => Promise<void>} */
export async function keepCurrent(left, work) {
  let pause = POLL_MS;
  while (!left.aborted) {
    await new Promise((wake) => setTimeout(wake, pause));
    if (left.aborted || document.hidden) continue;
    const started = performance.now();
    // A run that fails is made good by the next.
    await work().catch(() => {});
    // In a large project, the server is kept busy for at most a fifth of the time.
    pause = Math.max(POLL_MS, 4 * (performance.now() - started));
  }
}
