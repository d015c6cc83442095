// Runs in the reporter: joins the runner's outcomes with the measured parts, prints, and writes the files.

const fs = require('node:fs');
const { join, relative, resolve, sep } = require('node:path');
const { json, native } = require('../addon.js');
const { pathOf } = require('../arguments.js');
const { messageOf } = require('../errors.js');
const { writeOutput } = require('../output/files.js');
const { printable } = require('../output/quoting.js');
const { textOptions } = require('../profile/output.js');
const { pageOf } = require('../output/html-report.js');
const { assignBudgets } = require('./budgets.js');

/**
 * @import { NativeSuite } from '../../dist/addon.js'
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
      for (const { file, keys, packed, fault } of parts) {
        if (packed) native(() => this.#suite().addFile(packed));
        else this.#warnings.add(`tests were not measured: ${fault}`);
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
    const { top, outputDir, sources, maxGrowth } = this.#settings;
    this.#readBaseline();
    const verdict = this.#attempt('the tests were not judged', () => {
      const [text, markdown] = [{ color }, { markdown: true }].map((style) =>
        textOptions({ root }, { ...style, top, maxBytes: MAX_BYTES }),
      );
      const outcomes = json(this.#joined());
      return native(() => this.#suite().finish(outcomes, root, text, markdown));
    });
    if (maxGrowth !== undefined && verdict && !verdict.isCompared) {
      this.#warnings.add('maxGrowth guards nothing: no test of this run has a time in the baseline');
    }
    const lines = verdict ? ['', verdict.text, ''] : [];
    /** @type {(name: string, extension: string, pieces: () => (string | Buffer)[]) => void} */
    const write = (name, extension, pieces) =>
      this.#attempt(`${name}${extension} was not written`, () => {
        const path = resolve(root, pathOf(outputDir), `${name}${shard === undefined ? '' : `.${shard}`}${extension}`);
        lines.push(`cpuprof: ${name}: ${printable(relative('.', writeOutput(path, extension, pieces())))}`);
      });
    if (verdict) {
      if (!watchesJson && !this.#context.keepsResults) write('results', '.json', () => [verdict.results]);
      write('report', '.html', () => pageOf('Tests', { handle: this.#suite(), origin: { root } }, { sources }));
      const summary = process.env.GITHUB_STEP_SUMMARY;
      if (summary) this.#attempt('no step summary', () => fs.appendFileSync(summary, `\n${verdict.markdown}\n`));
    }
    for (const warning of this.#warnings) lines.push(`cpuprof: warning: ${printable(warning)}`);
    const failures = [
      verdict?.overBudget && 'a test is over its CPU budget',
      verdict?.overAllocationBudget && 'a test is over its allocation budget',
      verdict?.overGrowth && 'a test has grown by maxGrowth or more',
    ];
    return { text: `${lines.join('\n')}\n`, failure: failures.filter(Boolean).join(', and ') || undefined };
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
      const { maxGrowth, allocationBudget } = this.#settings;
      return {
        ...test,
        file,
        maxGrowth,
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

  #readBaseline() {
    const { baseline } = this.#settings;
    if (baseline === undefined) return;
    this.#attempt('the baseline was not read', () => {
      const path = resolve(this.#context.root, pathOf(baseline));
      const files = fs.statSync(path).isDirectory() ? resultFilesIn(path) : [path];
      if (files.length === 0) throw new Error(`${path} holds no results.json`);
      for (const file of files) {
        this.#attempt(`the baseline ${file} was not read`, () => {
          const bytes = fs.readFileSync(file);
          native(() => this.#suite().addBaseline(bytes));
        });
      }
    });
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

/** @param {string} folder */
const resultFilesIn = (folder) =>
  fs
    .readdirSync(folder)
    .filter((name) => /^results(\..+)?\.json$/.test(name))
    .map((name) => join(folder, name));

exports.TestRun = TestRun;
