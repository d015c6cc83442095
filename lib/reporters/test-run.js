// Runs in the reporter: joins the runner's outcomes with the measured parts, prints, and writes the files.

const fs = require('node:fs');
const { relative, resolve, sep } = require('node:path');
const { json, native } = require('../addon.js');
const { pathOf } = require('../arguments.js');
const { messageOf } = require('../errors.js');
const { writeOutput } = require('../output/files.js');
const { printable } = require('../output/quoting.js');
const { textOptions } = require('../profile/output.js');
const { pageOf } = require('../output/html-report.js');
const { assignBudgets } = require('./budgets.js');
const { isAmong, originOf, readRun } = require('./stored-runs.js');

/**
 * @import { NativeRun, NativeSuite } from '../../dist/addon.js'
 * @import { Part } from './recorder.js'
 *
 * @typedef {object} Outcome
 * @property {string} file
 * @property {string} [project]
 * @property {string} name
 * @property {string} [key] The recorder's, if that is not the name.
 * @property {import('../../index.js').TestResult['status']} status
 * @property {boolean} [ran] Whether the recorder saw it. By default it did, unless the test is skipped.
 *
 * @typedef {object} Context
 * @property {string} root
 * @property {string | number} [shard]
 * @property {string} advice What to do if tests were not measured.
 * @property {boolean} color
 * @property {boolean} [watchesJson] Whether writing `results.json` would start the next run.
 * @property {boolean} [keepsResults] Whether an earlier attempt's `results.json` has tests that this one did not run.
 */

/** Well under the 1 MiB that GitHub takes from a step. */
const MAX_BYTES = 200_000;

/** No method throws: a fault is a warning. */
class TestRun {
  #settings;
  #context;
  /** @type {NativeSuite | undefined} */
  #knownSuite;
  /** @type {Outcome[]} */
  #outcomes = [];
  /** @type {Map<string, { file: string, index: number }[]>} By project and key. */
  #measured = new Map();
  #measuredCount = 0;
  /** @type {Set<string>} */
  #warnings = new Set();

  /**
   * @param {import('./options.js').Settings} settings
   * @param {Context} context
   */
  constructor(settings, context) {
    this.#settings = settings;
    this.#context = context;
  }

  /** @param {Outcome} outcome */
  addTest(outcome) {
    this.#outcomes.push(outcome);
  }

  /**
   * @param {Iterable<Part>} parts
   * @param {string} [project]
   */
  addParts(parts, project) {
    this.#attempt('tests were not measured', () => {
      for (const { file, keys, packed, fault, warning } of parts) {
        if (packed) native(() => this.#suite().addFile(packed));
        else this.#warnings.add(`tests were not measured: ${fault}`);
        if (warning) this.#warnings.add(warning);
        for (const key of keys) {
          const namesakes = this.#measured.get(json([project, key])) ?? [];
          namesakes.push({ file, index: this.#measuredCount++ });
          this.#measured.set(json([project, key]), namesakes);
        }
      }
    });
  }

  /** What to print, and why the run must fail, if it must. */
  finish() {
    const { root, color, shard, watchesJson } = this.#context;
    const { top, outputDir, sources, maxGrowth, sampling } = this.#settings;
    const baseline = this.#readBaseline();
    const verdict = this.#attempt('the tests were not judged', () => {
      const [text, markdown] = [{ color }, { markdown: true }].map((style) =>
        textOptions({ root }, { ...style, top, maxBytes: MAX_BYTES }),
      );
      const run = json({ outcomes: this.#joined(), root, maxGrowth, origin: originOf(root, sampling.interval) });
      return native(() => this.#suite().finish(run, baseline.run, text, markdown));
    });
    const uncompared = baseline.fault ?? (verdict ? verdict.uncompared : 'the tests were not judged');
    const isUnguarded = maxGrowth !== undefined && Boolean(uncompared);
    if (!isUnguarded && uncompared && this.#settings.baseline !== undefined) this.#warnings.add(uncompared);
    const failures = [
      verdict?.overBudget && 'a test is over its CPU budget',
      verdict?.overAllocationBudget && 'a test is over its allocation budget',
      verdict?.overGrowth && 'the suite or a test has grown by maxGrowth or more',
      isUnguarded && `maxGrowth guards nothing: ${printable(uncompared ?? '')}`,
    ].filter(Boolean);
    const unguarded = isUnguarded ? `${failures.at(-1)}. To write a first baseline, run without maxGrowth.` : '';

    const lines = verdict ? ['', verdict.text, ''] : [];
    /** @type {(name: string, extension: string) => string} */
    const pathFor = (name, extension) =>
      resolve(root, pathOf(outputDir), `${name}${shard === undefined ? '' : `.${shard}`}${extension}`);
    /** @type {(name: string, extension: string, pieces: () => (string | Buffer)[]) => void} */
    const write = (name, extension, pieces) =>
      this.#attempt(`${name}${extension} was not written`, () => {
        const path = writeOutput(pathFor(name, extension), extension, pieces());
        lines.push(`cpuprof: ${name}: ${printable(relative('.', path))}`);
      });
    if (verdict) {
      // A failed test drops out of a baseline, so that too would let the next run pass.
      const hasFailed = failures.length > 0 || this.#outcomes.some(({ status }) => status === 'failed');
      const isRejected = hasFailed && maxGrowth !== undefined && isAmong(pathFor('results', '.json'), baseline.path);
      if (!watchesJson && !this.#context.keepsResults)
        write(isRejected ? 'rejected' : 'results', '.json', () => [verdict.results]);
      write('report', '.html', () => pageOf('Tests', { handle: this.#suite(), origin: { root } }, { sources }));
      const summary = process.env.GITHUB_STEP_SUMMARY;
      const markdown = `\n${verdict.markdown}\n${isUnguarded ? '\n**Failed:** no baseline was compared.\n' : ''}`;
      if (summary) this.#attempt('no step summary', () => fs.appendFileSync(summary, markdown));
    }
    for (const warning of this.#warnings) lines.push(`cpuprof: warning: ${printable(warning)}`);
    if (unguarded) lines.push(`cpuprof: error: ${unguarded}`);
    return { text: `${lines.join('\n')}\n`, failure: failures.join(', and ') || undefined };
  }

  #suite() {
    this.#knownSuite ??= native((addon) => new addon.NativeSuite());
    return this.#knownSuite;
  }

  /** Namesakes pair in their order. A test that a helper defines may be reported under the helper's file. */
  #joined() {
    /** @type {(test: Outcome, inAnyFile: boolean) => { file: string, index: number } | undefined} */
    const claim = ({ file, project, name, key = name, status, ran = status !== 'skipped' }, inAnyFile) => {
      const namesakes = (ran && this.#measured.get(json([project, key]))) || [];
      const at = namesakes.findIndex((measured) => inAnyFile || measured.file === file);
      return at < 0 ? undefined : namesakes.splice(at, 1)[0];
    };
    const claims = this.#outcomes.map((test) => claim(test, false));
    const tests = this.#outcomes.map((test, at) => {
      const measured = claims[at] ?? claim(test, true);
      const file = relative(this.#context.root, measured?.file || test.file).replaceAll(sep, '/');
      const { allocationBudget } = this.#settings;
      return {
        ...test,
        file,
        allocationBudget,
        measured: test.status === 'skipped' ? undefined : measured?.index,
      };
    });
    const missed = tests.filter(({ status, measured }) => status === 'passed' && measured === undefined).length;
    if (missed > 0) {
      this.#warnings.add(`${missed} of ${tests.length} tests were not measured or judged. ${this.#context.advice}`);
    }
    const { budgeted, warnings } = assignBudgets(tests, this.#settings);
    for (const warning of warnings) this.#warnings.add(warning);
    // Files end in another order each time.
    return budgeted.sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file));
  }

  /** @returns {{ path?: string, run?: NativeRun, fault?: string }} */
  #readBaseline() {
    const { baseline } = this.#settings;
    if (baseline === undefined) return { fault: 'no baseline is named' };
    const path = resolve(this.#context.root, pathOf(baseline));
    try {
      return { path, run: readRun([path]) };
    } catch (error) {
      return { path, fault: `the baseline was not read: ${messageOf(error)}` };
    }
  }

  /**
   * @template T
   * @param {string} loss
   * @param {() => T} work
   */
  #attempt(loss, work) {
    try {
      return work();
    } catch (error) {
      this.#warnings.add(`${loss}: ${messageOf(error)}`);
    }
  }
}

exports.TestRun = TestRun;
