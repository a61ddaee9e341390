// What src/report/page.c writes. Tests and mutants refer to each other by their place in the lists.

type Verdict = "KEEP" | "DEFER" | "TAUTOLOGY" | "UNMEASURED" | "QUARANTINE";
type Child = Node | string | null | false;

/** The length of a whole list, then its first entries, each `place * outcomes.length + outcome`. */
type Evidence = [number, ...number[]];

interface Test {
  id: string;
  verdict: Verdict;
  reason: string | null;
  notes: string[];
  stability: number | null;
  cost_ms: number | null;
  setup_ms: number;
  kills: number;
  catches: number;
  unique: number;
  added: number;
  reached: number | null;
  rate: number | null;
  rank: number;
  /** Cells that could change its figures have not run. */
  estimated: boolean;
  kills_estimate: number | null;
  kills_low: number | null;
  kills_high: number | null;
  /** Where the proposed gate puts it; absent if none is proposed. */
  gate?: "gate" | "nightly" | "attic" | "frozen";
  freeze?: string;
  /** A place in `PageData.advice`. */
  advice: number;
  /** Failures and runs alone, then failures and runs in the suite. */
  clean?: [number, number, number, number];
  failure?: string;
  cover?: number;
  no_vote?: boolean;
  /** One for each of `PageData.test_lists`. */
  lists: Evidence[];
}

interface Hunk {
  file: string;
  line: number;
  before: string[];
  after: string[];
}

interface Mutant {
  id: string;
  status: "caught" | "survived" | "unreached" | "unknown" | "unviable" | "invalid";
  /** Only if no test with a vote catches it. */
  kind?: "survived" | "unreached" | "frozen";
  class: string | null;
  /** A place in `PageData.origins`. */
  origin: number;
  reason?: string;
  change: string;
  diff: Hunk[];
  /** One for each of `PageData.mutant_lists`. */
  lists: Evidence[];
}

/** Per cent of what the whole suite catches. */
interface CurvePoint {
  /** Milliseconds, or tests where they are not timed. */
  cost: number;
  held_out: number | null;
  in_sight: number;
  random: number;
  low: number;
  high: number;
}

interface Heat {
  tests: number[];
  mutants: number[];
  tests_per_row: number;
  mutants_per_column: number;
  /** A character for each column: "0" to "9" for the share of catches, or "?" for unknown. */
  rows: string[];
  /** The mutants that are left out, since they keep a test file from loading. */
  load_errors: number;
  /** Tests that catch the very same mutants. Each group is a stretch of `tests`. */
  twins: number[][];
}

/** The survivors of one function. Groups, and the lines within each, come most telling first. */
interface SurvivorGroup {
  file: string | null;
  function: string | null;
  /** All of its mutants that have a status. */
  tried: number;
  /** No test notices when it is emptied or returns null. */
  unchecked: boolean;
  mutants: number[];
}

interface Freeze {
  test: string;
  owner: string;
  reason: string | null;
  expires: string;
  days_left: number;
}

interface Statement {
  /** Of a figure: what it is. Of an action: a verdict, a kind of survivor or a section. */
  topic: string;
  title: string;
  text: string;
}

interface PageData {
  project: string;
  about: string;
  headline: string;
  trust: Statement[];
  figures: Statement[];
  /** The title of each is a command. */
  steps: Statement[];
  actions: Statement[];
  limits: Statement[];
  words: Statement[];
  timed: boolean;
  partial: boolean;
  budget_ms: number;
  /** What the gate's budget leaves for the tests that are chosen. */
  list_budget: number;
  curve: CurvePoint[];
  heat: Heat;
  survivors: SurvivorGroup[];
  freezes: Freeze[];
  outcomes: string[];
  test_lists: string[];
  mutant_lists: string[];
  advice: string[];
  origins: string[];
  tests: Test[];
  mutants: Mutant[];
}

/** What the reader has chosen. The browser keeps it with each entry of its history. */
interface View {
  /** Null follows the system. */
  dark: boolean | null;
  search: string;
  verdicts: Verdict[];
  /** Only the tests in the gate, or only the others. */
  inGate: boolean | null;
  column: string;
  direction: number;
  /** A place in `Heat.twins`. */
  group: number | null;
  facets: Record<string, string | null>;
  /** The places in `PageData.survivors` that are unfolded. Null leaves that to the page. */
  unfolded: number[] | null;
  /** The first item that each long list shows. */
  firstTest: number;
  firstGroup: number;
  firstSurvivor: number;
  firstFreeze: number;
}
