const { json, native } = require('../addon.js');
const { check, checkOptions, is, rule } = require('../arguments.js');
const { invalidArgument } = require('../errors.js');

/**
 * @import { NativeProfile } from '../../dist/addon.js'
 * @import * as api from '../../index.js'
 * @typedef {{ root: string, paths?: string[] }} Origin The project's folder, and the files that hold just these samples.
 * @typedef {Pick<api.Profile, 'name' | 'unit' | 'metric' | 'metrics' | 'labelKeys' | 'threads' | 'marks' | 'warnings'>} Overview
 * @typedef {{ handle: NativeProfile, origin: Origin }} Parts
 */

const IS_MOMENT = rule(
  "a time or a mark's name",
  (value) => value == null || typeof value === 'string' || (typeof value === 'number' && !Number.isNaN(value)),
);
const IS_FUNCTION_ROW = rule("a function's row, id or name", (row) => typeof row?.name === 'string');
const IS_INDEX = rule('a whole number, 0 or more', (value) => Number.isInteger(value) && value >= 0);

/** @param {api.RowOptions} [options] */
function rowOptions(options) {
  const { sort = 'self', top = Infinity } = checkOptions(options, { sort: is.oneOf('self', 'total'), top: is.count });
  return { sort: json(sort), top };
}

/** @param {api.CallOptions} [options] */
const callOrder = (options) => json(checkOptions(options, { order: is.oneOf('time', 'weight') }).order ?? 'time');

/** Modules are loaded on first use: each adds to the start of a process that only wants a summary. */
const output = () => require('./output.js');

/** @param {string} text */
const parseFrozen = (text) => JSON.parse(text, (_, value) => Object.freeze(value));

/**
 * What the rest of this package needs of a profile, and its users do not.
 * @type {(profile: api.Profile) => Parts}
 */
let partsOf;

/** @implements {api.Profile} */
class Profile {
  #handle;
  #origin;
  /** @type {Overview | undefined} */
  #knownOverview;
  /** @type {import('./function-table.js').FunctionTable | undefined} */
  #knownTable;

  /**
   * @param {NativeProfile} handle
   * @param {Origin} origin
   */
  constructor(handle, origin) {
    native(() => handle.watch());
    this.#handle = handle;
    this.#origin = origin;
  }

  static {
    partsOf = (profile) => {
      check(
        'a profile',
        profile,
        rule('a Profile', (value) => typeof value === 'object' && value !== null && #handle in value),
      );
      const own = /** @type {Profile} */ (profile);
      return { handle: own.#handle, origin: own.#origin };
    };
  }

  get name() {
    return this.#overview().name;
  }

  get unit() {
    return this.#overview().unit;
  }

  get metric() {
    return this.#overview().metric;
  }

  get metrics() {
    return this.#overview().metrics;
  }

  get labelKeys() {
    return this.#overview().labelKeys;
  }

  get threads() {
    return this.#overview().threads;
  }

  get marks() {
    return this.#overview().marks;
  }

  get warnings() {
    return this.#overview().warnings;
  }

  /**
   * @param {{ top?: number }} [options]
   * @returns {api.Summary}
   */
  summary(options) {
    const { top = 20 } = checkOptions(options, { top: is.count });
    return JSON.parse(native(() => this.#handle.summary(top)));
  }

  /** @param {api.RowOptions} [options] */
  functions(options) {
    const { sort, top } = rowOptions(options);
    const table = this.#table();
    return Array.from(
      native(() => this.#handle.rankedFunctions(sort, top)),
      (id) => table.row(id),
    );
  }

  /** @param {api.RowOptions} [options] */
  files(options) {
    return this.#groups('files', options);
  }

  /** @param {api.RowOptions} [options] */
  packages(options) {
    return this.#groups('packages', options);
  }

  /** @param {api.RowOptions} [options] */
  categories(options) {
    return /** @type {api.GroupRow<api.Category>[]} */ (this.#groups('categories', options));
  }

  /**
   * @param {api.FunctionRef} fn
   * @returns {api.LineRow[]}
   */
  lines(fn) {
    const id = this.#idOf(fn);
    return JSON.parse(native(() => this.#handle.lines(id)));
  }

  /**
   * @param {api.FunctionRef} fn
   * @returns {api.TierRow[]}
   */
  tiers(fn) {
    const id = this.#idOf(fn);
    return JSON.parse(native(() => this.#handle.tiers(id)));
  }

  /** @returns {api.DeoptRow[]} */
  deopts() {
    return JSON.parse(native(() => this.#handle.deopts()));
  }

  /**
   * @param {{ threshold?: number }} [options]
   * @returns {api.LongTask[]}
   */
  longTasks(options) {
    const { threshold = 50 } = checkOptions(options, { threshold: is.notNegative });
    return JSON.parse(native(() => this.#handle.longTasks(threshold)));
  }

  /**
   * @param {{ threshold?: number }} [options]
   * @returns {api.Wait[]}
   */
  waits(options) {
    const { threshold = 100 } = checkOptions(options, { threshold: is.notNegative });
    return JSON.parse(native(() => this.#handle.waits(threshold)));
  }

  /**
   * @param {string} key
   * @returns {api.LabelRow[]}
   */
  labels(key) {
    check('key', key, is.string);
    return JSON.parse(native(() => this.#handle.labelRows(key)));
  }

  /** @returns {api.ImportRow[]} */
  imports() {
    return JSON.parse(native(() => this.#handle.imports()));
  }

  /** @param {api.TreeOptions} [options] */
  topDown(options) {
    return this.#tree('topDown', options);
  }

  /** @param {api.TreeOptions} [options] */
  bottomUp(options) {
    return this.#tree('bottomUp', options);
  }

  /**
   * @param {api.FunctionRef} fn
   * @param {api.TreeOptions} [options]
   */
  callers(fn, options) {
    return this.#tree({ callers: this.#idOf(fn) }, options);
  }

  /**
   * @param {api.FunctionRef} fn
   * @param {api.TreeOptions} [options]
   */
  callees(fn, options) {
    return this.#tree({ callees: this.#idOf(fn) }, options);
  }

  /**
   * @param {(call: api.OpenCall) => void} open
   * @param {(call: api.ClosedCall) => void} [close]
   * @param {api.CallOptions} [options]
   */
  forEachCall(open, close = () => {}, options = undefined) {
    check('open', open, is.function);
    check('close', close, is.function);
    const order = callOrder(options);
    const table = this.#table();
    const calls = native((addon) => new addon.NativeCalls(order));
    const next = () => native(() => calls.next(this.#handle));
    for (let events = next(); events.length > 0; events = next()) {
      for (let at = 0; at < events.length; at += 6) {
        const fn = table.sharedRow(events[at]);
        const [thread, depth, start, duration] = [events[at + 1], events[at + 2], events[at + 3], events[at + 4]];
        if (duration < 0) open({ fn, thread, depth, start });
        else close({ fn, thread, depth, start, duration, self: events[at + 5] });
      }
    }
  }

  /** @param {api.CallOptions} [options] */
  flameChart(options) {
    const order = callOrder(options);
    return native(() => this.#handle.flameChart(order));
  }

  /**
   * @param {number} index
   * @returns {api.Sample}
   */
  sample(index) {
    check('index', index, IS_INDEX);
    const sample = JSON.parse(native(() => this.#handle.sample(index)));
    return { ...sample, stack: sample.stack.map((/** @type {number} */ id) => this.#table().sharedRow(id)) };
  }

  /**
   * @param {number | string} [from]
   * @param {number | string} [to]
   */
  slice(from, to) {
    const ends = [check('from', from, IS_MOMENT), check('to', to, IS_MOMENT)];
    const finiteEnds = ends.map((end) => (typeof end === 'number' ? Math.max(-1e100, Math.min(end, 1e100)) : end));
    return this.#derive(() => this.#handle.slice(json(finiteEnds)));
  }

  /** @param {api.Filter} [options] */
  filter(options) {
    const valuesOf = (/** @type {string} */ key) => native(() => this.#handle.labelValues(key));
    const filter = require('./matchers.js').encodeFilter(options, this.#table(), valuesOf);
    return this.#derive(() => this.#handle.filter(filter));
  }

  /** @param {number | string} indexOrName */
  thread(indexOrName) {
    check(
      'a thread',
      indexOrName,
      rule('an index or a name', (value) => typeof value === 'string' || IS_INDEX.accepts(value)),
    );
    return this.#derive(() => this.#handle.thread(json(indexOrName)));
  }

  /** @param {{ minPercent?: number }} [options] */
  hotPaths(options) {
    const { minPercent = 1 } = checkOptions(options, { minPercent: is.notNegative });
    return native(() => this.#handle.hotPaths(minPercent));
  }

  /** @param {api.TextOptions} [options] */
  toText(options) {
    return output().describe(partsOf(this), output().plainStyle(options));
  }

  /** @param {{ maxBytes?: number }} [options] */
  toMarkdown(options) {
    return output().describe(partsOf(this), output().markdownStyle(options));
  }

  /**
   * @param {api.Path} [path]
   * @param {api.ReportOptions} [options]
   * @returns {string}
   */
  writeReport(path, options) {
    const pieces = require('../output/html-report.js').pageOfMetrics([this], options);
    return require('../output/files.js').writeOutput(path, '.html', pieces);
  }

  /** @param {api.ReportOptions} [options] */
  openReport(options) {
    const path = this.writeReport(require('../output/files.js').temporaryPath('.html'), options);
    require('../output/open.js').openInBrowser(path);
    return path;
  }

  /** @param {api.ExportFormat} format */
  export(format) {
    check('format', format, is.oneOf(...require('./export-formats.js').EXPORT_FORMATS));
    return native(() => this.#handle.export(format));
  }

  dispose() {
    native(() => this.#handle.dispose());
    this.#knownOverview = undefined;
    this.#knownTable = undefined;
  }

  /** @type {import('./inspect.js').Inspector} */
  [Symbol.for('nodejs.util.inspect.custom')](...args) {
    return require('./inspect.js').inspectProfile(this, ...args);
  }

  [Symbol.dispose]() {
    this.dispose();
  }

  /** @param {() => NativeProfile} make */
  #derive(make) {
    return new Profile(native(make), { root: this.#origin.root });
  }

  /** @returns {Overview} */
  #overview() {
    const overview = this.#knownOverview ?? parseFrozen(native(() => this.#handle.overview()));
    this.#knownOverview = overview;
    return overview;
  }

  #table() {
    this.#knownTable ??= new (require('./function-table.js').FunctionTable)(
      native(() => this.#handle.functionColumns()),
      (id) => native(() => this.#handle.alias(id)),
    );
    return this.#knownTable;
  }

  /**
   * @param {string} grouping
   * @param {api.RowOptions} [options]
   * @returns {api.GroupRow[]}
   */
  #groups(grouping, options) {
    const { sort, top } = rowOptions(options);
    return JSON.parse(native(() => this.#handle.groupRows(json(grouping), sort, top)));
  }

  /**
   * @param {Parameters<typeof import('./tree.js').treeOf>[2]} kind
   * @param {api.TreeOptions} [options]
   */
  #tree(kind, options) {
    return require('./tree.js').treeOf(this.#handle, () => this.#table(), kind, options);
  }

  /**
   * A row may be another profile's, so it is found by what identifies it and not by its id.
   * @param {api.FunctionRef} fn
   */
  #idOf(fn) {
    if (typeof fn === 'number') {
      if (this.#table().has(fn)) return fn;
      throw invalidArgument(`the profile has no function with the id ${fn}`);
    }
    if (typeof fn === 'string') return JSON.parse(native(() => this.#handle.search(fn, 1)))[0].id;
    const { name, file, line, column } = check('fn', fn, IS_FUNCTION_ROW);
    const path = file == null ? null : String(file);
    const id = native(() => this.#handle.findFunction(name, path, Number(line) || 0, Number(column) || 0));
    if (id === null)
      throw invalidArgument(`the profile has no function ${JSON.stringify(name)} at ${file}:${line}:${column}`);
    return id;
  }
}

/**
 * @param {readonly api.Profile[]} profiles
 * @param {boolean} areRuns
 */
function merged(profiles, areRuns) {
  const parts = Array.from(check('profiles', profiles, rule('a list of profiles', Array.isArray)), partsOf);
  const handle = native((addon) =>
    addon.merge(
      parts.map((part) => part.handle),
      areRuns,
    ),
  );
  const paths = parts.every(({ origin }) => origin.paths)
    ? parts.flatMap(({ origin }) => origin.paths ?? [])
    : undefined;
  return new Profile(handle, { root: parts[0].origin.root, paths });
}

/**
 * @param {api.Profile} profile
 * @param {api.Warning} warning
 */
function withWarning(profile, { code, message, count }) {
  const { handle, origin } = partsOf(profile);
  return new Profile(
    native(() => handle.withWarning(code, message, count)),
    origin,
  );
}

exports.Profile = Profile;
exports.merge = (/** @type {readonly api.Profile[]} */ profiles) => merged(profiles, false);
exports.mergeRuns = (/** @type {readonly api.Profile[]} */ runs) => merged(runs, true);
exports.partsOf = (/** @type {api.Profile} */ profile) => partsOf(profile);
exports.withWarning = withWarning;
