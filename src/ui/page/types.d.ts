// What the server sends. An empty list or a zero may be left out.

type Child = Node | string | number | false | null | undefined | Child[];
type Fields = Record<string, unknown>;
type TextBox = HTMLInputElement | HTMLTextAreaElement;
/** The signal tells a page that it has been left. */
type Page = (query: URLSearchParams, left: AbortSignal) => Promise<HTMLElement>;

/** Changes a memory through the call of that name, and then says so. */
type Change = (action: string, fields: Fields, notice: string) => Promise<void>;
/** A class, and a piece of a line. */
type Token = [string, string];

/** What is kept with an entry of the browser's history. */
interface Visit {
  scroll: { y: number; id?: string; top: number };
  [list: `open ${string}`]: boolean;
  openTurns: string[];
  answer: Calls["ask"];
}
interface NoteBoxes {
  text: TextBox;
  kind: HTMLSelectElement;
  tags: TextBox;
}
interface Selected {
  turn: number;
  start: number;
  end: number;
  shown: string;
}
interface SourceOptions {
  text: string;
  symbols: Span[];
  /** What stands above each line. */
  notes: Map<number, Child>;
  /** The lines that those notes concern, and those of a search hit. */
  noted: Lines[];
  marked: Lines[];
  symbolLink: (symbol: Span, label: Child) => HTMLElement;
  onSelect: (lines: Lines) => void;
}

interface Lines {
  line: number;
  endLine: number;
}
interface Span extends Lines {
  name: string;
  owner?: string;
}
interface Listing {
  isFile: boolean;
  hasMappedSource: boolean;
  folders: string[];
  files: string[];
}
interface PlacedRecord extends Lines {
  memory?: Memory;
  decision?: { id: string; title: string; rationale: string };
}
interface Site {
  name: string;
  file: string;
  line: number;
  certainty?: string;
}
interface Use {
  file: string;
  line: number;
  text: string;
  certainty: string;
  in?: string | null;
  of?: unknown;
}
interface Impact {
  changed: string[];
  definitions?: (Site & { change: string })[];
  uses?: Use[];
  dependents: { file: string }[];
  changesWith: { file: string; reason: string }[];
  tests: { file: string; reason: string }[];
  testCommand?: { command: string };
  memories?: Memory[];
  decisions?: { id: string; title: string }[];
  constraints?: string[];
  notes?: { module: string; notes: string }[];
  caveats?: string[];
}
interface Drift {
  text: string;
  fails: boolean;
  differs: boolean;
  isFromOtherVersion: boolean;
}
interface Hit {
  file: string;
  confidence: number;
  reasons: string[];
  symbols: Span[];
  line?: number;
  excerpts?: (Lines & { text: string })[];
  memories?: Memory[];
  tests?: string[];
}
interface Entry {
  file: string;
  lines: number;
  importedBy?: number;
  isTest?: boolean;
  imports?: string[];
}
interface ModuleLine {
  path: string;
  purpose?: string;
  notes?: string;
  fileCount: number;
}
interface Overview {
  stats: { files: number; modules: number; edges: number };
  hubs: { file: string; importedBy: number }[];
  modules: ModuleLine[];
}
interface ModuleView extends ModuleLine {
  files: Entry[];
  submodules?: ModuleLine[];
}
interface FileView extends Entry {
  summary?: string;
  symbols: Span[];
  importers: string[];
  tests: string[];
  caveats?: string[];
}
interface Picture {
  parts: { path: string; isFile: boolean; files: number; importers: number; hasAHub: boolean }[];
  links: [number, number, number][];
  more: number;
}
interface Why {
  notes: string[];
  constraints: string[];
  sessions: { id: string; title: string; prompt: string | null; turn: number | null }[];
  commits: { id: string; date: string; subject: string; body?: string; session?: { id: string; turn?: number } }[];
}
interface Memory {
  id: string;
  claim: string;
  kind: string;
  status: string;
  freshness: string;
  place: string;
  confidence: number;
  project?: string;
  awaitsReview?: boolean;
  notes?: string;
  scope?: string[];
  subject?: string;
  predicate?: string;
  object?: string;
  supersedes?: string[];
  supersededBy?: string;
  related?: string[];
  conflicts?: string[];
  anchors?: { path: string; symbol?: string; freshness: string }[];
  evidence?: { at?: string; kind?: string; text?: string; source?: string }[];
}
interface Session {
  id: string;
  agent: string;
  cwd: string | null;
  title: string;
  updatedAt: string | null;
  turnCount: number;
  resume: string | null;
  subagents?: string[];
  hit?: Found;
}
interface Passage {
  id: string;
  session: string;
  turn?: number;
  text: string;
  kind: string;
  comment?: string;
  tags: string[];
  lost?: boolean;
}
interface Turns {
  session: Session;
  first: number;
  end: number;
  revision: string;
  turns: [number, string][];
  highlights: Passage[];
}
interface Found {
  type: string;
  id: string;
  project: string | null;
  snippet: string;
  title?: string;
  turns?: number[];
  session?: string;
  updatedAt?: string;
}

interface Calls {
  project: { name: string | null; root: string; agents: string[]; sessions: boolean; ask: boolean };
  map: Overview | ModuleView | FileView;
  graph: Picture;
  why: Why;
  "locate/code": { hits: Hit[]; matched: number; notes: string };
  listing: Listing;
  source: { text: string; symbols: Span[]; records: PlacedRecord[] };
  "source/colours": boolean;
  symbol: {
    refs: { definitions: { overrides: Site[]; overriddenBy: Site[] }[]; uses: Use[]; caveats?: string[] };
    calls: Site[];
  };
  impact: { impact: Impact; picture: Picture };
  annotation: { purpose: string; notes: string } | null;
  drift: Drift | null;
  annotate: ModuleLine;
  context: { compact: string; block: string; files: string[]; drift: Drift | null };
  update: true;
  memories: { memories: Memory[]; matched: number; searched: number; toReview: number };
  memory: Memory;
  [change: `memory/${string}`]: Memory;
  sessions: { sessions: Session[]; total: number };
  turns: Turns;
  "session/export": string;
  search: Found[];
  highlights: Passage[];
  "highlights/export": string;
  [change: `highlight/${string}`]: Passage;
  ask: { html: string | null; model: string | null; sources: Found[] };
}

interface GraphNode {
  label: string;
  title: string;
  radius: number;
  kind: string;
  href?: string;
}
interface GraphLink {
  from: number;
  to: number;
  weight: number;
  isFaint?: boolean;
}
interface Point {
  x: number;
  y: number;
}
