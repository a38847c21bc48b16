// What a visit to a page remembers, so that Back and a reload find it as it was left.

history.scrollRestoration = "manual";

/** @type {<Key extends keyof Visit>(key: Key) => Visit[Key] | undefined} */
export const recall = (key) => history.state?.[key];

/** @type {<Key extends keyof Visit>(key: Key, value: Visit[Key]) => void} */
export const keep = (key, value) => history.replaceState({ ...history.state, [key]: value }, "");

/** Changes the address without starting another visit. @type {(address: string) => void} */
export const amendAddress = (address) => history.replaceState(history.state, "", address);

/** Long pages are drawn in parts, so their first visible turn or line says more than an offset does. */
export function keepScrollPosition() {
  const parts = [...document.querySelectorAll(".transcript > [id], .source .line")];
  const first = scrollY > 0 ? parts.find((part) => part.getBoundingClientRect().bottom > 0) : undefined;
  keep("scroll", { y: scrollY, id: first?.id, top: first?.getBoundingClientRect().top ?? 0 });
}

/** @type {(position: Visit["scroll"]) => void} */
export function restoreScrollPosition({ y, id, top }) {
  const first = id ? document.getElementById(id) : null;
  if (first) scrollBy(0, first.getBoundingClientRect().top - top);
  else scrollTo(0, y);
}

/** Returns the number of the turn or line that was at the top, if the page has been scrolled. */
export function numberAtTop() {
  const id = recall("scroll")?.id;
  return id ? Number(id.slice(1)) : undefined;
}
