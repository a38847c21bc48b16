// A symbol's uses and what it calls.

import { count, empty, facts, h, lineLink, link, list, messageOf } from "./dom.js";
import { call } from "./server.js";

/** @type {(path: string, name: string) => Promise<Child>} */
export async function symbolDetails(path, name) {
  const title = h("h2", "", h("code", "", name));
  const found = await call("symbol", { target: `${path}:${name}` }).catch(messageOf);
  if (typeof found === "string") return [title, empty(found)];
  const { uses, definitions, caveats = [] } = found.refs;
  const overrides = definitions.flatMap((definition) => [...definition.overrides, ...definition.overriddenBy]);
  return [
    title,
    facts(count(uses.length, "use"), ...caveats),
    h("div", "uses", list("Uses", uses.map(useItem), 10)),
    list("Overrides", overrides.map(siteItem), 5),
    h("div", "calls", list("Calls", found.calls.map(siteItem), 10)),
  ];
}

/** @type {(certainty?: string) => Child} */
const doubt = (certainty) => certainty === "possible" && [" ", h("span", "badge", "possible")];

/** @type {(use: Use) => Child} */
export const useItem = (use) => [
  lineLink(use.file, use.line, `${use.file}:${use.line}`),
  doubt(use.certainty),
  use.in && h("span", "faint", ` in ${use.in}`),
  h("div", "", h("code", "", use.text)),
];

/** @type {(site: Site) => Child} */
const siteItem = ({ name, file, line, certainty }) => [
  link("map", { path: file, line, symbol: name }, h("code", "", name)),
  doubt(certainty),
  facts(`${file}:${line}`),
];
