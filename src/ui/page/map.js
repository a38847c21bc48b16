// The map: the whole project, a folder or a file, below the box for `locate`.

import { annotationForm } from "./annotation.js";
import { address, count, empty, facts, filters, h, link, list, pathLink, searchBox } from "./dom.js";
import { filePage } from "./file.js";
import { graph, legend, shortened } from "./graph.js";
import { searchResults } from "./search.js";
import { call } from "./server.js";

/** Of a part's imports, this many of the heaviest are always drawn. */
const LINKS_SHOWN = 2;

/** @type {Page} */
export async function mapPage(query, left) {
  const path = query.get("path") ?? "";
  const shown = h("div");
  const refresh = () => bar.dispatchEvent(new Event("input"));
  const bar = await filters([searchBox("q", "Locate a task, a name or an error", query)], query, shown, async () => {
    if (query.get("q")?.trim()) return searchResults(query, refresh);
    const listing = await call("listing", { path });
    return [crumbs(path), await (listing.isFile ? filePage(path, query, left) : folderPage(path, listing))];
  });
  return h("div", "", bar, shown);
}

/** @type {(path: string) => HTMLElement} */
function crumbs(path) {
  const names = path.split("/").filter(Boolean);
  const steps = names.map((name, place) => [
    " / ",
    place + 1 < names.length ? link("map", { path: names.slice(0, place + 1).join("/") }, name) : name,
  ]);
  return h("h1", "", path ? link("map", {}, "Project") : "Project", steps);
}

/** @type {(path: string, listing: Listing) => Promise<Child>} */
async function folderPage(path, listing) {
  /** @type {(own: string) => string} */
  const nameOf = (own) => (path ? own.slice(path.length + 1) : own);
  const everything = [
    ...listing.folders.map((folder) => pathLink(folder, `${nameOf(folder)}/`)),
    ...listing.files.map((file) => pathLink(file, nameOf(file))),
  ];
  if (!everything.length) return empty("There are no files here. Run `lodemap ui` in a project's folder.");
  if (!listing.hasMappedSource)
    return [
      facts("lodemap reads no imports in these files' languages, so there is no graph. You can read and search them."),
      list("In this folder", everything, 50),
    ];

  const [view, picture] = await Promise.all([call("map", { path }), call("graph", { path })]);
  if ("symbols" in view) return null;
  /** @type {(modules: ModuleLine[]) => Child[]} */
  const lines = (modules) =>
    modules.map((module) => [pathLink(module.path), facts(count(module.fileCount, "file"), module.purpose)]);
  /** @type {(side: Child) => Child} */
  const beside = (side) =>
    h("div", "split", drawing(picture), h("aside", "", side, list("In this folder", everything, 8)));
  if ("stats" in view) {
    const { files, modules, edges } = view.stats;
    const hubs = view.hubs.map((hub) => h("div", "spread", pathLink(hub.file), h("span", "faint", hub.importedBy)));
    return [
      facts(count(files, "file"), count(modules, "module"), count(edges, "import")),
      beside([list("Hubs, by importers", hubs, 8), list("Modules", lines(view.modules), 8)]),
    ];
  }
  const files = view.files.map((entry) =>
    h(
      "div",
      "spread",
      pathLink(entry.file, nameOf(entry.file)),
      h("span", "faint", entry.isTest ? "test" : (entry.importedBy ?? 0)),
    ),
  );
  return beside([
    view.fileCount > 0 && view.path === path && (await annotationForm(view)),
    list("Files, by importers", files),
    list("Modules", lines(view.submodules ?? [])),
  ]);
}

/** @type {(picture: Picture) => HTMLElement} */
function drawing({ parts, links, more }) {
  const most = Math.max(1, ...parts.map((part) => part.importers));
  /** @type {(path: string, depth: number) => string} */
  const tail = (path, depth) => path.split("/").slice(-depth).join("/");
  const nodes = parts.map(({ path, isFile, files, importers, hasAHub }) => {
    const hasANamesake = parts.some((other) => other.path !== path && tail(other.path, 1) === tail(path, 1));
    return {
      label: shortened(tail(path, hasANamesake ? 2 : 1) + (isFile ? "" : "/"), 26),
      title: `${path}: ${isFile ? "" : `${count(files, "file")}, `}imported ${count(importers, "time")}`,
      radius: 6 + 18 * Math.sqrt(importers / most),
      kind: `${isFile ? "file" : "folder"} ${hasAHub ? "hub" : ""}`,
      href: address("map", { path }),
    };
  });
  const heaviest = links.toSorted((a, b) => b[2] - a[2]);
  const drawn = heaviest.map(([from, to, weight], place) => ({
    from,
    to,
    weight,
    isFaint: heaviest.slice(0, place).filter((other) => other[0] === from).length >= LINKS_SHOWN,
  }));
  const note = `Size is how much it is imported; point at one for all its imports.${more ? ` ${more} smaller ones are only in the list.` : ""}`;
  return h(
    "div",
    "",
    graph(nodes, drawn),
    legend(["folder", "Folder"], ["file", "File"], ["hub", "Is or holds a hub"], ["", note]),
  );
}
