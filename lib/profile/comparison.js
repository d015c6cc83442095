const { json, native } = require('../addon.js');
const { checkOptions, is } = require('../arguments.js');
const { writeOutput } = require('../output/files.js');
const { pageOf } = require('../output/html-report.js');
const { markdownStyle, plainStyle, textOptions } = require('./output.js');
const { partsOf } = require('./profile.js');

/**
 * @import { NativeComparison } from '../../dist/addon.js'
 * @import * as api from '../../index.js'
 */

/** Room for every table, and well under what a pull-request comment may hold. */
const MAX_BYTES = 16_384;

/** @implements {api.Comparison} */
class Comparison {
  #handle;
  #origin;

  /**
   * @param {NativeComparison} handle
   * @param {import('./profile.js').Origin} origin
   */
  constructor(handle, origin) {
    this.#handle = handle;
    this.#origin = origin;
    /** @type {[api.Verdict, number, api.Change]} */
    const [verdict, moreRuns, total] = JSON.parse(native(() => handle.figures()));
    this.verdict = verdict;
    this.moreRuns = moreRuns;
    this.total = total;
    /** @type {api.Change[]} */
    this.functions = [];
    // The rows can cost more than the comparison, and its text needs none. So they are made on first use.
    /** @type {api.Change[] | undefined} */
    let rows;
    Object.defineProperty(this, 'functions', {
      get: () => (rows ??= JSON.parse(native(() => handle.functions()))),
      set(given) {
        rows = given;
      },
    });
  }

  /** @type {import('./inspect.js').Inspector} */
  [Symbol.for('nodejs.util.inspect.custom')](...args) {
    return require('./inspect.js').inspectComparison(this, ...args);
  }

  /** @param {api.TextOptions} [options] */
  toText(options) {
    return this.#describe(plainStyle(options));
  }

  /** @param {{ maxBytes?: number }} [options] */
  toMarkdown(options) {
    return this.#describe(markdownStyle(options));
  }

  /**
   * @param {api.Path} [path]
   * @param {api.ReportOptions} [options]
   */
  writeReport(path, options) {
    const pieces = pageOf('Comparison', { handle: this.#handle, origin: this.#origin }, options);
    return writeOutput(path, '.html', pieces);
  }

  /** @param {import('./output.js').DescribeOptions} options */
  #describe({ maxBytes = MAX_BYTES, ...style }) {
    return native(() => this.#handle.text(textOptions(this.#origin, { ...style, maxBytes })));
  }
}

/**
 * @param {'independent' | 'paired' | 'sequential'} design How the runs were taken.
 * @param {api.Profile | readonly api.Profile[]} base
 * @param {api.Profile | readonly api.Profile[]} head
 * @param {number} [threshold]
 */
function compareAs(design, base, head, threshold) {
  const sides = [base, head].map((side) => Array.from(Array.isArray(side) ? side : [side], partsOf));
  const [baseHandles, headHandles] = sides.map((runs) => runs.map((run) => run.handle));
  const handle = native((addon) => new addon.NativeComparison(baseHandles, headHandles, threshold, json(design)));
  return new Comparison(handle, { root: sides[1][0].origin.root });
}

/** @type {typeof api.compare} */
function compare(base, head, options) {
  const { threshold, paired } = checkOptions(options, { threshold: is.notNegative, paired: is.boolean });
  return compareAs(paired ? 'paired' : 'independent', base, head, threshold);
}

module.exports = { compare, compareAs };
