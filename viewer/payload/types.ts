export type Unit = 'milliseconds' | 'bytes' | 'none';

/** A column per field, indexed by function. Function 0 is (root). */
export interface Functions {
  name: string[];
  /** Index into `files`, or -1. */
  file: number[];
  /** 1-based, or 0 where unknown; so is `column`. */
  line: number[];
  column: number[];
  package: number[];
  category: number[];
  deoptReason: (string | null)[];
}

export interface ThreadHeader {
  name: string;
  pid: number | null;
  tid: number | null;
  /** In ticks. */
  start: number;
  count: number;
  /** False when the order of the samples means nothing. */
  timeline: boolean;
  /** The addon's members of the `.cpuprofile` that the page saves, as JSON. Null where that cannot hold the unit. */
  saved: string | null;
  /** Its own. */
  warnings: Warning[];
  /** Whether the turns of its event loop were recorded. */
  turns: boolean;
  /** How many of the first durations are written as integers. */
  wholeDurations: number;
  repeats: boolean;
  /** Null unless its time is split into computing, blocked and starved. */
  clocks: { tellsStarved: boolean } | null;
}

export interface Warning {
  code: string;
  message: string;
  count: number;
}

/** As src/export/text/findings.rs decides it. One without a subject follows the reader's range, and the page words it. */
export interface Finding {
  place: string;
  lead: string;
  subject: string;
  /** It starts with the space or punctuation that joins it to the subject in a sentence. */
  detail: string;
  advice: string;
  evidence: {
    metric?: string | null;
    tab?: string;
    thread?: number;
    selected?: number;
    /** The function or package that leads the whole profile. */
    chosen?: number | null;
    /** The packages that can lead a part of it. */
    among?: number[];
    /** The share of busy time above which garbage collection is named. */
    above?: number;
  };
}

/** A function across the tests that a run shares with its baseline. `fn` is -1 if the profile lacks it. */
export interface Grown {
  fn: number;
  name: string;
  file: string | null;
  line: number | null;
  caller?: string;
  base: number;
  head: number;
  tests: number;
}

export interface ImportedPackage {
  name: string;
  modules: number;
  self: number;
  total: number;
  /** The files that led to its first module. */
  chain: string[];
}

export interface Header {
  name: string;
  metric: string;
  unit: Unit;
  /** Ticks per unit. Everything below the views counts in ticks. In a comparison it also divides by the head's runs. */
  scale: number;
  /** In units. */
  interval: number;
  root: string;
  files: string[];
  packages: string[];
  categories: string[];
  functions: Functions;
  nodeCount: number;
  threads: ThreadHeader[];
  /** Times in units. */
  marks: { name: string; time: number; thread: number }[];
  warnings: Warning[];
  /** Those of them that concern no one thread. */
  sharedWarnings: Warning[];
  /** The lengths of runs of nodes in preorder, which are in turn outside and inside Node's module loader. */
  loaderRuns: number[];
  findings: Finding[];
  /** Lists of categories. The hottest function is taken from the first list that has any time. */
  hottestAmong: number[][];
  importedPackages?: ImportedPackage[];
  growth?: Grown[] | null;
  /** Longest first, in units. `fn` is the function to name for it, and `was` its split in words, or ''. */
  longTasks: (Record<'thread' | 'start' | 'duration' | 'fn', number> & {
    labels: Record<string, string>;
    was: string;
  })[];
  /** These four are absent from the pages of comparisons and tests. */
  starvedRule?: StarvedRule;
  labels?: LabelKey[];
  imports?: Import[];
  stalls?: StallCause[];
  /** So are these four, which are of the whole profile. */
  latency?: RouteLatency[];
  pool?: Pool | null;
  memory?: MemorySeries[];
  /** In milliseconds. */
  backgroundCpu?: number | null;
  /** For the hottest functions, by id, over the whole profile. */
  listings: Record<number, ListedLine[] | undefined>;
  /** What a reader would call the anonymous functions, by id. */
  aliases: Record<number, string | undefined>;
  /** Self time in units, by function id, over the whole profile. */
  tiers: Record<number, { tier: 'interpreted' | 'baseline' | 'maglev' | 'turbofan'; self: number }[] | undefined>;
  /** The commonest first, over the whole profile. `fn` is `under`, or a function that was inlined into it. */
  deopts: { under: number; fn: number; line: number | null; column: number | null; reason: string; count: number }[];
  /** The profile is then the head's runs, side by side. */
  comparison?: Comparison;
  /** In a test reporter's page. Thread i is test i. */
  tests?: Test[];
}

/** Shares of busy time. With so much off the core and so much starved, code is not charged for the wait for a core. */
export interface StarvedRule {
  offCore: number;
  starved: number;
}

export interface LabelKey {
  key: string;
  /** Largest first. Null stands for the samples without the key. */
  values: (string | null)[];
  /** How often each value was entered, where that was counted. */
  counts: (number | null)[];
  /** For each label set that has the key, the index of its value. */
  valueOfSet: Record<number, number>;
  /** The index of the value of all other sets, or -1. */
  valueOfOthers: number;
}

/** In milliseconds. `own`, `behind` and `awaiting` add up to `mean`. */
export interface RouteLatency
  extends Record<'requests' | 'mean' | 'p50' | 'p99' | 'own' | 'behind' | 'awaiting', number> {
  route: string;
  /** Empty where its own code takes most of the time. */
  heldUpBy: string;
  sentence: string;
}

/** In milliseconds. */
export interface Pool {
  meanWait: number;
  longestWait: number;
  jobs: { kind: string; name: string | null; file: string | null; line: number | null; count: number; time: number }[];
}

/** In bytes, in the order resident, heap, Buffers. A point has its time in ticks before those. */
export interface MemorySeries {
  thread: number;
  points: number[][];
  peak: number[];
}

/** In the order of loading, and in units. */
export interface Import {
  file: string;
  package: string;
  /** The index of the module that first asked for it, which comes earlier. */
  parent: number | null;
  self: number;
  total: number;
}

/** The stalls of `watch` that the same functions hold. In units. */
export interface StallCause {
  count: number;
  unfinished: number;
  total: number;
  longest: number;
  /** Their split in words, or ''. */
  was: string;
  each: { thread: number; start: number; duration: number; unfinished: boolean; date: number | null }[];
  /** From the outside in. */
  path: number[];
}

/** As in `results.json`. */
export interface Test {
  file: string;
  project: string | null;
  name: string;
  status: 'passed' | 'failed' | 'skipped';
  wall: number;
  cpu: number;
  gc: number;
  loading: number;
  hooks: number;
  /** Where steps were counted in place of time. */
  steps?: number;
  hookSteps?: number;
  varies?: true;
  /** The budgets that it is over, in words. */
  budgetsPassed: string[];
  overBudget: boolean;
  overlapping: boolean;
  /** Its CPU time in the baseline, if it has grown since. */
  grewFrom: number | null;
  hottest: number | null;
}

/** In the order of the source, where lines may be left out. Time on no line of the function's own comes last. */
export interface ListedLine {
  line: number | null;
  /** In units. */
  self: number;
  /** Null where the source is not embedded. */
  text: string | null;
  /** It lies outside the function, in a callee that V8 inlined. */
  inlined?: true;
}

export type Verdict = 'regression' | 'improvement' | 'unchanged' | 'inconclusive';

/** Means over the runs, in units: of self time for a function, and of busy time for the total. */
export interface Change {
  name: string;
  file: string | null;
  line: number | null;
  column: number | null;
  base: number;
  head: number;
  delta: number;
  low: number;
  high: number;
  verdict: Verdict;
}

export interface Comparison {
  verdict: Verdict;
  moreRuns: number;
  baseRuns: number;
  headRuns: number;
  total: Change;
  /** Worst regression first. */
  functions: Change[];
  /** For each function of the profile, its index in `functions`, or -1. */
  changeOf: number[];
}

/** Sample i has the stack `nodes[i]` from `times[i]` to `times[i + 1]`. Node 0 is a gap, which counts nowhere. */
export interface Samples {
  nodes: Uint32Array;
  times: Float64Array;
}

/** Ticks of each sample. The rest of a busy one was computing. */
export interface Clocks {
  blocked: Float64Array;
  starved: Float64Array;
  /** Without it, the wait for a core counts as blocked. */
  tellsStarved: boolean;
}

export interface Thread extends Samples {
  clocks?: Clocks;
  name: string;
  timeline: boolean;
  /** How many recorded samples each entry stands for; null for one each. */
  repeats: Float64Array | null;
  /** Two numbers for each run of samples: how many there are, and their label set. Empty on a page without labels. */
  labelRuns: Uint32Array;
}

export interface Payload {
  header: Header;
  /** The call tree of all threads, in preorder. Node 0 is the root, and its own parent. */
  parent: Uint32Array;
  fn: Uint32Array;
  threads: Thread[];
  /** In the metric `cpu`: the same threads in time, whose axis it shares. */
  timed?: Thread[];
}
