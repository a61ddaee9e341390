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
  /** Tests that catch the very same mutants. */
  twins: number[][];
}

interface Freeze {
  test: string;
  owner: string;
  reason: string | null;
  expires: string;
  days_left: number;
}

interface Statement {
  /** Of a figure: what it is. Of an action: a verdict or a section. */
  topic: string;
  title: string;
  text: string;
}

interface PageData {
  project: string;
  about: string;
  headline: string;
  figures: Statement[];
  actions: Statement[];
  limits: Statement[];
  timed: boolean;
  budget_ms: number;
  gate_budget: number;
  curve: CurvePoint[];
  heat: Heat;
  freezes: Freeze[];
  outcomes: string[];
  test_lists: string[];
  mutant_lists: string[];
  advice: string[];
  origins: string[];
  tests: Test[];
  mutants: Mutant[];
}
