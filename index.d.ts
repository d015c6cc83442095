/// <reference types="node" />

/** Values are in a profile's unit. CPU profiles are in milliseconds. */
export type Unit = 'milliseconds' | 'bytes' | 'none';

/** Whose code a function is. */
export type Category = 'app' | 'dependency' | 'runtime' | 'native' | 'regexp' | 'wasm' | 'gc' | 'program' | 'idle';

/** A path, or a `file:` URL. */
export type Path = string | URL;

/** A profile as an object, as bytes or as text. A string is never a path. */
export type ProfileInput = object | Uint8Array | ArrayBuffer | string;

export type ErrorCode =
  | 'CPUPROF_UNKNOWN_FORMAT'
  | 'CPUPROF_NO_PROFILE'
  | 'CPUPROF_MALFORMED'
  | 'CPUPROF_LIMIT'
  | 'CPUPROF_INVALID_ARGUMENT'
  | 'CPUPROF_ATTACH'
  | 'CPUPROF_NO_BINARY'
  | 'CPUPROF_NEEDS_NODE'
  | 'CPUPROF_INTERNAL';

/** What this package throws. A failure of the system has the system's code instead, such as `ENOENT`. */
export interface CpuprofError extends Error {
  code: ErrorCode;
}

// Loading

/** Gives a script's source map, as an object or as JSON. Its sources are relative to `file`. */
export type SourceMapLookUp = (file: string) => object | string | null | undefined;

export interface LoadOptions {
  /** Names the profile, and the input in errors. */
  name?: string;
  /** One of the input's {@link Profile.metrics}. Default: `'time'` where it has that, else its format's own. */
  metric?: string;
  /** Where garbage collection stands: on the stack that set it off (the default), or on its own. */
  gc?: 'caller' | 'root';
  /** Whether a lone `(program)` sample inside a call takes the stack before it. Default `true`. */
  repairProgram?: boolean;
  /** Cuts longer samples. The rest becomes `(no samples)`, which is idle. */
  maxSampleDuration?: number;
  /** The project's folder. Default: the working directory. */
  root?: Path;
  /** `true` (the default) finds maps under `root`. Map files and folders, or a look-up, are tried before that. */
  sourceMaps?: boolean | readonly Path[] | SourceMapLookUp;
  /** Defaults: 8 GiB, 100 million nodes, a billion samples. */
  limits?: { bytes?: number; nodes?: number; samples?: number };
}

/** Reads a profile. Its content decides the format, and it is never changed. */
export function analyze(input: ProfileInput, options?: LoadOptions): Profile;
/** Like {@link analyze}, off the main thread. Leave the input's bytes unchanged until it settles. */
export function analyzeAsync(input: ProfileInput, options?: LoadOptions): Promise<Profile>;
/** Reads files, folders, and folders of runs. Several profiles become the threads of one. */
export function analyzeFile(paths: Path | readonly Path[], options?: LoadOptions): Profile;
/** Like {@link analyzeFile}, off the main thread. */
export function analyzeFileAsync(paths: Path | readonly Path[], options?: LoadOptions): Promise<Profile>;

/** The threads of several profiles of one unit, side by side. Recordings of one machine line up in time. */
export function merge(profiles: readonly Profile[]): Profile;

export type Verdict = 'regression' | 'improvement' | 'unchanged' | 'inconclusive';

/** How a function's self time, or the busy time, differs between two sides. In the profiles' unit. */
export interface Change {
  name: string;
  /** Where it is in the head, or in the base if it is gone. */
  file: string | null;
  line: number | null;
  column: number | null;
  /** The mean over the runs: 0 for a new function. */
  base: number;
  /** The mean over the runs: 0 for a function that is gone. */
  head: number;
  /** `head - base`. */
  delta: number;
  /** The 95% interval of `delta`. With one run on a side it is `delta` ± the larger mean, and tells nothing. */
  low: number;
  high: number;
  verdict: Verdict;
}

/** `JSON.stringify` gives its figures. */
export interface Comparison {
  readonly verdict: Verdict;
  /** About how many more runs a side would settle an inconclusive verdict, up to 100. Otherwise 0. */
  readonly moreRuns: number;
  /** Of busy time. Here and in `functions`, the wait for a core is left out if every run tells it. */
  readonly total: Change;
  /** Every function with self time, worst regression first. */
  readonly functions: Change[];
  /** Here `maxBytes` is 16384 by default. */
  toText(options?: TextOptions): string;
  /** Fits a pull-request comment: `maxBytes` is 16384 by default. */
  toMarkdown(options?: { maxBytes?: number }): string;
  /** Writes the report of the head's runs, merged, and gives its absolute path. */
  writeReport(path?: Path, options?: ReportOptions): string;
}

/**
 * Each profile is one run. `threshold` is the smallest change that matters, as a fraction of its base: 0.05.
 * `paired` says that each run of the base was taken next to the head's run of the same index.
 */
export function compare(
  base: Profile | readonly Profile[],
  head: Profile | readonly Profile[],
  options?: { threshold?: number; paired?: boolean },
): Comparison;

export interface ScalingOptions<Input> {
  /** Two or more. They should span a factor of ten or more. */
  sizes: readonly number[];
  /** Is called before each call, and is not timed. */
  input: (size: number) => Input;
}

export interface Scaling {
  /** About 1 for linear growth, and 2 for quadratic. */
  exponent: number;
  /** The function of the app or a dependency whose own time grows most. Its figures are of calls at the largest size. */
  blame: FunctionRow | null;
  /** The thread's CPU time for one warmed-up call, in milliseconds, from the smallest size to the largest. */
  points: { size: number; cpu: number }[];
}

/** Calls `fn` again and again for about a second, and tells how its CPU time grows with the size of its input. */
export function scaling<Input, Value>(
  fn: (input: Input) => Value,
  options: ScalingOptions<Input>,
): 0 extends 1 & Value ? Scaling : Value extends PromiseLike<unknown> ? Promise<Scaling> : Scaling;

// Building

export interface Frame {
  name: string;
  file?: string | null;
  /** 1-based. */
  line?: number | null;
  /** 1-based. */
  column?: number | null;
}

export interface BuilderOptions {
  name?: string;
  /** Of the weights and times. Other units of time become milliseconds, which is the default. */
  unit?: Unit | 'nanoseconds' | 'microseconds' | 'seconds';
}

/** Makes a profile of one thread from any source. An empty stack, or a stretch with no frame open, is idle. */
export class ProfileBuilder {
  constructor(options?: BuilderOptions);
  /** `stack` is outermost first. */
  appendSample(stack: readonly Frame[], weight: number): this;
  /** Times never decrease, and the first is time 0 of the profile. */
  enterFrame(frame: Frame, at: number): this;
  /** `frame` is the innermost one that is open. */
  leaveFrame(frame: Frame, at: number): this;
  /** The profile so far. No frame may be open. */
  build(): Profile;
}

// Figures

export interface FunctionRow {
  /** Stays the same when the profile is narrowed. */
  id: number;
  name: string;
  /** What a reader would call an anonymous function, such as `items.map callback`, where its source tells. */
  alias?: string;
  file: string | null;
  /** 1-based. */
  line: number | null;
  /** 1-based. */
  column: number | null;
  package: string;
  category: Category;
  /** Time in the function itself. */
  self: number;
  /** Time with the function anywhere on the stack. Recursion counts once. */
  total: number;
  /** The samples of `self`. */
  samples: number;
  deoptReason: string | null;
}

/**
 * An id, a row or a text. A row of another profile is found by its name, file, line and column. A text is a name, a file,
 * `file:line` or a package, and means the match with the largest total.
 */
export type FunctionRef = number | string | Pick<FunctionRow, 'name' | 'file' | 'line' | 'column'>;

/** A file, a package or a category. */
export interface GroupRow<Name extends string = string> {
  name: Name;
  self: number;
  total: number;
  samples: number;
}

export interface RowOptions {
  /** Default `'self'`. */
  sort?: 'self' | 'total';
  /** Default: all rows. */
  top?: number;
}

/** Something that was repaired, or that may mislead. */
export interface Warning {
  code: string;
  message: string;
  /** How many samples, nodes or files it concerns. */
  count: number;
}

export interface Thread {
  name: string;
  pid: number | null;
  tid: number | null;
  /** The time of its first sample. */
  start: number;
  total: number;
  busy: number;
}

export interface Mark {
  name: string;
  time: number;
}

/** What loading one module cost. */
export interface ImportRow {
  file: string;
  package: string;
  /** The file that was the first to load it. */
  parent: string | null;
  /** The time to find, read, compile and run this module alone. */
  self: number;
  /** Adds the modules that it was the first to load. */
  total: number;
}

/** What time was spent on. Each is `null` where the input does not say. The metric `cpu` has only `cpu`. */
export interface TimeSpent {
  /** On a core. */
  cpu: number | null;
  /** Neither of the others: in a synchronous call, or waiting for a lock or a disk. */
  blocked: number | null;
  /** Waiting for a core. Where the platform cannot tell, that counts as `blocked`. */
  starved: number | null;
}

/** `cpu`, `blocked` and `starved` add up to `busy`. */
export interface Summary extends TimeSpent {
  name: string;
  unit: Unit;
  /** From the first sample to the end of the last. */
  duration: number;
  /** The sum of all samples, over all threads. */
  total: number;
  /** `total` minus `idle`. */
  busy: number;
  idle: number;
  gc: number;
  program: number;
  samples: number;
  /** The median duration of a sample. Where CPU time is known: of a busy one, less its wait for a core. */
  interval: number;
  /** The processes' CPU outside their JavaScript threads, in milliseconds. `null` off Linux, beside workers that cannot be told apart, and after a slice or filter. */
  backgroundCpu: number | null;
  /** In bytes, summed over the processes. `null` where unknown, and after a slice or filter. */
  memory: Record<'rss' | 'heap' | 'buffers', { start: number; end: number; peak: number }> | null;
  functions: FunctionRow[];
  files: GroupRow[];
  packages: GroupRow[];
  categories: GroupRow<Category>[];
  warnings: Warning[];
}

// Trees and calls

export interface TreeOptions {
  /** Leaves out nodes under this percentage of the profile's total. */
  minPercent?: number;
  /** How many levels to keep below the root. */
  maxDepth?: number;
}

export interface TreeData {
  /** `null` on the root. */
  fn: Readonly<FunctionRow> | null;
  name: string;
  self: number;
  total: number;
  /** `total` as a percentage of the profile's. */
  percent: number;
  /** `total` as a percentage of the parent's. */
  parentPercent: number;
  children: TreeData[];
}

export interface TreeNode extends Readonly<Omit<TreeData, 'children'>> {
  readonly parent: TreeNode | null;
  /** Largest first, and built on first access. */
  readonly children: TreeNode[];
  /** Orders the children throughout this subtree. */
  sort(compare: (a: TreeNode, b: TreeNode) => number): this;
  /** Visits this node and all below it, parents first. */
  traverse(visit: (node: TreeNode) => void): void;
  /** The same nodes in the same order, with no object for each. */
  toColumns(): TreeColumns;
  toJSON(): TreeData;
}

export interface TreeColumns {
  /** The `id` of a function's row, or -1 on the root. */
  fn: Int32Array;
  /** An index into these columns, or -1 on the first node. */
  parent: Int32Array;
  self: Float64Array;
  total: Float64Array;
}

export interface CallOptions {
  /** `'time'` (the default) is the order of the recording, and `'weight'` the left-heavy layout. */
  order?: 'time' | 'weight';
}

export interface OpenCall {
  fn: Readonly<FunctionRow>;
  /** An index in `threads`. */
  thread: number;
  /** 0 for an outermost call. */
  depth: number;
  start: number;
}

export interface ClosedCall extends OpenCall {
  duration: number;
  self: number;
}

/** One entry for each call, in opening order. */
export interface FlameChart {
  /** Function ids. */
  fn: Uint32Array;
  thread: Uint32Array;
  depth: Uint32Array;
  start: Float64Array;
  duration: Float64Array;
}

export interface Sample {
  thread: number;
  time: number;
  duration: number;
  /** Outermost first. */
  stack: Readonly<FunctionRow>[];
  /** Where in its function the sample fell, if the format says. */
  line: number | null;
  column: number | null;
  labels: Record<string, string>;
}

export type AwaitedKind = 'timer' | 'http' | 'socket' | 'fs' | 'dns' | 'crypto' | 'zlib' | 'child' | 'worker' | 'other';

/** In milliseconds, from a request's arrival in JavaScript to the end of its response. */
export interface Latency {
  p50: number;
  p99: number;
  max: number;
  /** These three add up to the mean: the thread worked for the request, worked for something else, or was idle. */
  own: number;
  behind: number;
  awaiting: number;
}

export interface LabelRow {
  /** Of a route that was recorded with `requests`. It is `null` in a slice. */
  latency: Latency | null;
  /** `awaiting`, by the kind of callback that resumed the request, largest first. */
  awaited: { kind: AwaitedKind; time: number }[];
  /** `null` holds the samples without this label. */
  value: string | null;
  /** Busy time. The rows add up to the profile's. */
  total: number;
  /** How often the label was entered. `null` where the input does not say, and in a slice. */
  count: number | null;
  /** The ten with the most self time, with the times of this value alone. */
  functions: FunctionRow[];
}

export interface LineRow {
  /** `null` for time on no line of the function's own, such as that of a hidden callee. */
  line: number | null;
  self: number;
}

/**
 * A block of the event loop. In a file recorded without the loop's turns it is a busy stretch, which may hold several.
 * Its rows have the times of this stretch alone.
 */
export interface LongTask extends TimeSpent {
  thread: number;
  start: number;
  duration: number;
  /** The outermost app function that holds most of it, or `null` if none holds even a fifth. `starved` does not count. */
  entry: FunctionRow | null;
  /** The ten with the most self time. */
  functions: FunctionRow[];
  /** The labels that most of it has, such as the route that caused it. */
  labels: Record<string, string>;
}

/** A function's self time in the code of one of V8's compilers. */
export interface TierRow {
  tier: 'interpreted' | 'baseline' | 'maglev' | 'turbofan';
  self: number;
}

/** How often V8 threw optimised code away at one place, for one reason. */
export interface DeoptRow {
  /** The function that holds the place, even if it was inlined into another. */
  fn: FunctionRow;
  line: number | null;
  column: number | null;
  /** In V8's words, such as `wrong map`. */
  reason: string;
  count: number;
}

/** A stretch in which a thread was idle. */
export interface Wait {
  thread: number;
  start: number;
  duration: number;
  /** The {@link LongTask.entry} of the busy stretch on either side. */
  before: FunctionRow | null;
  after: FunctionRow | null;
}

// Narrowing

/**
 * A string matches a part of the name or file, and a `RegExp` is tried on each. An object's fields must all match,
 * strings exactly. A list matches what any of its items does.
 */
export type Matcher =
  | string
  | RegExp
  | { name?: string | RegExp; file?: string | RegExp | null; package?: string | RegExp; category?: Category | RegExp }
  | readonly Matcher[];

export interface Filter {
  /** Keeps only the stacks that contain a match. */
  focus?: Matcher;
  /** Drops the stacks that contain a match. It wins over `focus`. */
  ignore?: Matcher;
  /** Removes the matching frames. Their self time goes to the caller. */
  hide?: Matcher;
  /** Keeps only the samples whose labels all match. A string matches exactly, and `null` the lack of the label. */
  labels?: Record<string, string | RegExp | null>;
  /** Folds a function's direct calls of itself into one frame. */
  collapseRecursion?: boolean;
}

// Output

export interface TextOptions {
  /** Default 4096. */
  maxBytes?: number;
  /** Default `false`. */
  color?: boolean;
}

/** `cpuprofile` and `jsonxl` hold one thread in milliseconds. */
export type ExportFormat = 'cpuprofile' | 'speedscope' | 'folded' | 'pprof' | 'jsonxl' | 'heapprofile';

/** Immutable. Its figures are the sums over its threads, and time 0 is the first sample of the earliest. */
export interface Profile extends Disposable {
  readonly name: string;
  readonly unit: Unit;
  /** What its figures measure, such as `'time'` or `'cpu'`. */
  readonly metric: string;
  /** All that its input holds. */
  readonly metrics: readonly string[];
  /** The keys of its samples' labels, in alphabetical order. */
  readonly labelKeys: readonly string[];
  readonly threads: readonly Readonly<Thread>[];
  readonly marks: readonly Readonly<Mark>[];
  readonly warnings: readonly Readonly<Warning>[];

  /** The totals, and the `top` functions, files and packages by self time. Default 20. */
  summary(options?: { top?: number }): Summary;
  /** Largest first. */
  functions(options?: RowOptions): FunctionRow[];
  /** Frames without a file stand under their package, such as `(native)`. */
  files(options?: RowOptions): GroupRow[];
  packages(options?: RowOptions): GroupRow[];
  categories(options?: RowOptions): GroupRow<Category>[];
  /** A function's self time by line, largest first. Empty where the profile has no lines for it. */
  lines(fn: FunctionRef): LineRow[];
  /** A function's self time by tier, from slow code to fast. Empty unless the input is a log of `node --prof`. */
  tiers(fn: FunctionRef): TierRow[];
  /** Those of the costliest function first. Empty unless the input is a log of `node --prof --log-deopt`. */
  deopts(): DeoptRow[];
  /** A row for each value of one label, largest first. */
  labels(key: string): LabelRow[];
  /** Those of `threshold` or more, longest first. Default 100 ms. */
  waits(options?: { threshold?: number }): Wait[];
  /** Those of `threshold` or more, longest first. Default 50 ms. */
  longTasks(options?: { threshold?: number }): LongTask[];
  /** One row for each module that was loaded, largest total first. Empty unless recorded with `imports`, and in a slice. */
  imports(): ImportRow[];

  /** The call tree, outermost calls first. */
  topDown(options?: TreeOptions): TreeNode;
  /** Each function's self time, split by caller on each level below. */
  bottomUp(options?: TreeOptions): TreeNode;
  /** The root stands for the function, and its children are the function's callers. */
  callers(fn: FunctionRef, options?: TreeOptions): TreeNode;
  /** The root stands for the function, and its children are what the function calls. */
  callees(fn: FunctionRef, options?: TreeOptions): TreeNode;
  /** Replays the samples as calls, thread by thread. */
  forEachCall(open: (call: OpenCall) => void, close?: (call: ClosedCall) => void, options?: CallOptions): void;
  /** The calls of {@link forEachCall} as typed arrays. */
  flameChart(options?: CallOptions): FlameChart;
  /** Samples are numbered from 0, thread by thread, in time order. */
  sample(index: number): Sample;

  /** The stretch between two times or marks. It clips the samples at its edges and keeps the time axis. */
  slice(from?: number | string, to?: number | string): Profile;

  /** A matcher that matches nothing adds the warning `no-match`. */
  filter(options?: Filter): Profile;
  /** One thread, by its index in `threads` or by a name that no other has. */
  thread(indexOrName: number | string): Profile;

  /** The top-down tree as text, without idle time. `minPercent` is of the busy time; default 1. */
  hotPaths(options?: { minPercent?: number }): string;
  /** Writes one self-contained HTML file, and returns its absolute path. */
  writeReport(path?: Path, options?: ReportOptions): string;
  /** Writes the report to a temporary file, opens it in a browser, and returns its path. */
  openReport(options?: ReportOptions): string;
  /** A summary for a terminal or a coding agent. */
  toText(options?: TextOptions): string;
  /** The same in Markdown, in at most `maxBytes`; default 8192. */
  toMarkdown(options?: { maxBytes?: number }): string;
  /** The profile in another tool's format. */
  export(format: ExportFormat): Buffer;

  /** Frees the native memory now, not at the next garbage collection. Optional. */
  dispose(): void;
}

/** Such as `840ns`, `12.30µs`, `1.50s`, `2.00min` or `3.20 MB`. The default unit is milliseconds. */
export function formatValue(value: number, unit?: Unit): string;

// Recording

export interface ReportOptions {
  /** Whether the report holds the source of the project's hot files. Default `true`. */
  sources?: boolean;
}

export interface CaptureOptions {
  /** Milliseconds between samples. Default 1. */
  interval?: number;
  /** Labels each incoming HTTP request with its `route`, such as `GET /users/:id`. */
  requests?: boolean;
  /** Times the loading of each module, for {@link Profile.imports}. */
  imports?: boolean;
  /** Also samples what is allocated in V8's heap. `interval` is the mean of bytes between samples. Default 16,384. */
  allocations?: boolean | { interval?: number };
}

export interface AttachOptions extends CaptureOptions {
  /** That of the result. Default `time`. `allocated` and `retained` turn `allocations` on. */
  metric?: 'time' | 'cpu' | 'allocated' | 'retained';
  /** Milliseconds to record. Default 10,000. */
  duration?: number;
  /** Ends the recording early. The promise still gives what was recorded. */
  signal?: AbortSignal;
}

/** V8's `.cpuprofile` format, as Node's `Profiler.Profile`. Times are microseconds on the profile's own clock. */
export interface RawProfile {
  nodes: {
    id: number;
    callFrame: { functionName: string; scriptId: string; url: string; lineNumber: number; columnNumber: number };
    hitCount?: number | undefined;
    children?: number[] | undefined;
    deoptReason?: string | undefined;
    positionTicks?: { line: number; ticks: number }[] | undefined;
  }[];
  startTime: number;
  endTime: number;
  samples?: number[] | undefined;
  timeDeltas?: number[] | undefined;
  title?: string;
  x_marks?: { name: string; timestamp: number }[];
  x_threadName?: string;
  x_pid?: number;
  x_tid?: number;
}

/** As V8's sampler writes it. */
export interface SampledProfile extends RawProfile {
  samples: number[];
  timeDeltas: number[];
}

/** Each method gives the absolute path of the HTML file. */
export interface Report {
  writeToFile(path?: Path, options?: ReportOptions): string;
  writeToFileAsync(path?: Path, options?: ReportOptions): Promise<string>;
  /** Opens the report in a browser, or prints its path if there is none. */
  open(options?: ReportOptions): string;
}

/** A finished capture. Each writer gives the absolute path of its file. */
export interface Recording {
  /** Made on first access. Edits reach the `.cpuprofile` and JSONXL files, but not `profile` or the report. */
  readonly data: SampledProfile & Required<Pick<RawProfile, 'x_marks'>>;
  /** Analysed on first access. */
  readonly profile: Profile;
  /** With the option `allocations`: all that was allocated, collected or not, in bytes. */
  readonly allocations: Profile | null;
  /** With the option `allocations`: what of that was still alive at the end. */
  readonly retained: Profile | null;
  readonly report: Report;
  summary(options?: { top?: number }): Summary;
  /** Writes a `.cpuprofile`. */
  writeToFile(path?: Path): string;
  /** If the process exits first, the file is finished then. */
  writeToFileAsync(path?: Path): Promise<string>;
  writeJsonxlToFile(path?: Path): string;
  writeReport(path?: Path, options?: ReportOptions): string;
  openReport(options?: ReportOptions): string;
}

/**
 * Its actions run in order when it ends, or when its thread does. Its files are also written at a fatal signal.
 * An action that is added after the end runs at once.
 */
export interface Capture {
  /** Names this moment. After the end it does nothing. */
  mark(name: string): Capture;
  /** At a signal it is called only if the event loop is waiting. */
  onEnd(callback: (recording: Recording) => unknown): Capture;
  writeToFile(path?: Path): Capture;
  writeJsonxlToFile(path?: Path): Capture;
  writeReport(path?: Path, options?: ReportOptions): Capture;
  openReport(options?: ReportOptions): Capture;
  /** Runs every action, then throws the first failure, if any. Every call returns the same recording. */
  profileEnd(): Recording;
}

export interface Measurement<Value> extends Recording {
  /** What the function returned, or what its promise gave. */
  readonly value: Value;
}

/** Starts recording this thread. A running name returns its capture. */
export function profile(name?: string, options?: CaptureOptions): Capture;
/** Ends a running capture. */
export function profileEnd(name?: string): Recording;
/** Names this moment in one capture. Without `profileName`: in every recording that runs on this thread, if any. */
export function mark(name: string, profileName?: string): void;
/** Records one call, until its promise settles if it returns one. What it throws is passed on. */
export function measure<Value>(
  fn: () => Value,
  options?: CaptureOptions,
): 0 extends 1 & Value
  ? Measurement<Value>
  : Value extends PromiseLike<unknown>
    ? Promise<Measurement<Awaited<Value>>>
    : Measurement<Value>;
/**
 * Calls `fn`, and gives the labels to all that it starts, through promises, timers and callbacks. An inner call adds to
 * the outer one, and wins on the same key. With no recording running on this thread, it only calls `fn`.
 */
export function label<Value>(labels: Record<string, string | number>, fn: () => Value): Value;
/**
 * Records a process that is already running, with its workers. `target` is a pid, `host:port` or a `ws://` URL.
 * Only a pid gives CPU time and the event loop's turns, and leaves the addon loaded in the target.
 * Rejects with `CPUPROF_ATTACH` if it cannot be reached, is not the process that was named, or exits.
 */
export function attach(target: number | string, options?: AttachOptions): Promise<Profile>;
/** Short for `profile().writeToFile(path)`. */
export function writeToFile(path?: Path): Capture;
/** Short for `profile().writeJsonxlToFile(path)`. */
export function writeJsonxlToFile(path?: Path): Capture;
/** Short for `profile().writeReport(path, options)`. */
export function writeReport(path?: Path, options?: ReportOptions): Capture;
/** Short for `profile().openReport(options)`. */
export function openReport(options?: ReportOptions): Capture;
/** The report of any profile that {@link analyze} reads. `filename` is its title. */
export function createReport(data: ProfileInput, filename?: string): Report;

// Stalls

export interface Stall {
  /** The absolute path of its `.cpuprofile`. */
  path: string;
  duration: number;
  /** As {@link LongTask.entry}. */
  entry: FunctionRow | null;
}

export interface WatchOptions {
  /** The shortest block of the event loop that is kept, in milliseconds. Default 100. */
  threshold?: number;
  /** Default `'cpuprof-stalls'`. */
  dir?: Path;
  /** How many files to keep there. The oldest go first, and the longest of each cause last. Default 20. */
  keep?: number;
  /** Milliseconds between samples. Default: a quarter of `threshold`, and at most 25. */
  interval?: number;
  /** As {@link CaptureOptions.requests}. */
  requests?: boolean;
  /** Called on the watched thread, once it runs again. What it throws is printed. */
  onStall?: (stall: Stall) => unknown;
}

/** Records this thread from now on, and writes a profile of each long block with the seconds before it. */
export function watch(options?: WatchOptions): { stop(): Promise<void> };

// Test reporters

export interface ReporterOptions extends ReportOptions, Pick<CaptureOptions, 'interval' | 'allocations'> {
  /** Where `results.json` and `report.html` go, from the project's folder. Default: `cpuprof`. */
  outputDir?: Path;
  /** How many tests to print. Default: 10. */
  top?: number;
  /** The CPU time that a test may take, in milliseconds. */
  budget?: number;
  /** By text or regular expression, tried on `<file> <name>`. The first that matches wins over `budget`. */
  budgets?: Record<string, number>;
  /** The bytes that a test may allocate. It turns `allocations` on. */
  allocationBudget?: number;
  /** An earlier `results.json`, or a folder with those of its shards. */
  baseline?: Path;
  /** With 2, the run fails if the suite or a test costs twice as much as in the baseline or more, beyond the noise. */
  maxGrowth?: number;
  /** Count calls and blocks in place of time. `baseline` and `maxGrowth` then judge those, and all times are 0. */
  steps?: boolean;
}

/** Times are in milliseconds. Paths are relative to the project, with forward slashes. */
export interface TestResult {
  file: string;
  /** The name of the Jest or Vitest project. */
  project: string | null;
  /** The full title, its parts joined by spaces. */
  name: string;
  status: 'passed' | 'failed' | 'skipped';
  wall: number;
  /** The CPU time of the test's body, without `gc` and `loading`. */
  cpu: number;
  gc: number;
  loading: number;
  hooks: number;
  /** The runner's own CPU time since the body before, outside of hooks. Earlier releases did not write it. */
  between?: number;
  /** With the option `allocations`: the bytes that the test's body allocated in V8's heap. */
  allocated?: number;
  /** With the option `steps`: those of the body, and of its hooks. */
  steps?: number;
  hookSteps?: number;
  /** It drew on a clock, on real randomness or on polling, so its steps may differ between runs. */
  varies?: true;
  /** How often it did. With `open`, it called `randomInt` or `setInterval`. */
  draws?: { count: number; open?: true };
  budget: number | null;
  /** It is over `budget` or over `allocationBudget`. */
  overBudget: boolean;
  /** It ran at the same time as another test, so its figures hold that one's work too. */
  overlapping: boolean;
  /** The ten with the most self time. */
  functions: FunctionRow[];
  /** `hooks` without collecting and loading. */
  hookCpu?: number;
  /** For each function of the body and the hooks: its index in the run's `functions`, and its own cost. */
  costs?: [number, number][];
}

/** A hook or a fixture, summed over its calls. Namesakes in one file share a row. */
export interface HookResult extends Pick<TestResult, 'project' | 'cpu' | 'gc' | 'loading' | 'steps' | 'functions'> {
  /** `null` for a root hook of Mocha, which serves every file. */
  file: string | null;
  /** Such as `cart beforeEach`, or `fixture database`. */
  name: string;
  /** How many tests have it in their `hooks`. */
  tests: number;
}

/** What `results.json` holds. */
export interface TestResults {
  version: 1;
  /** Where the run was made. Files of earlier releases lack these. */
  commit?: string | null;
  node?: string;
  processor?: string | null;
  interval?: number;
  /** Every function that the tests' `costs` name. */
  functions?: { name: string; file: string | null; line: number | null; column: number | null; caller?: string }[];
  tests: TestResult[];
  /** With the option `steps`: a checksum of the code in each of those functions' files. */
  files?: Record<string, number>;
  /** Absent if no hook ran. */
  hooks?: HookResult[];
}
