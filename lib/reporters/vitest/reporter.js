const { join } = require('node:path');
const { usesColor } = require('../../output/color.js');
const { notice } = require('../../output/notice.js');
const { besideCoverage } = require('../../steps/rivals.js');
const { reporterOptions } = require('../options.js');
const { TestRun } = require('../test-run.js');

/** @import { TestModule, Vitest } from 'vitest/node' with { 'resolution-mode': 'import' } */

const RUNNER = join(__dirname, 'runner.mjs');
/** Where Vitest 4.0 exports its reporters. */
const OLD_REPORTERS = 'vitest/reporters';
const ADVICE = 'The reporter needs Vitest 4.1 or later, its default runner, and tests that run in Node.js.';

/**
 * Naming any reporter turns Vitest's own off, so that one is put back where no other shows the failures.
 * @param {Vitest} vitest
 */
async function keepFailuresShown(vitest) {
  /** @type {object[]} */
  const reporters = /** @type {any} */ (vitest).reporters;
  // All of Vitest's reporters for the terminal, and their subclasses, have one of these methods.
  if (reporters.some((reporter) => 'reportSummary' in reporter || 'logTasks' in reporter)) return;
  const { DefaultReporter } = await import('vitest/node').then((exported) =>
    'DefaultReporter' in exported ? exported : import(OLD_REPORTERS),
  );
  const added = new DefaultReporter();
  reporters.unshift(added);
  added.onInit(vitest);
}

class VitestReporter {
  #settings;
  /** @type {Vitest | undefined} */
  #vitest;

  /** @param {import('../../../index.js').ReporterOptions} [options] */
  constructor(options) {
    this.#settings = reporterOptions(options);
  }

  /** @param {Vitest} vitest */
  onInit(vitest) {
    const coverage = this.#settings.steps ? vitest.config.coverage : undefined;
    if (coverage?.enabled && coverage.provider === 'v8') throw besideCoverage("Vitest's v8 coverage provider");
    this.#vitest = vitest;
    this.#setRunner(vitest);
    return keepFailuresShown(vitest);
  }

  /** @param {Vitest} vitest */
  #setRunner(vitest) {
    // Vitest 1 does not tell its version.
    const [major, minor] = (vitest.version ?? '1').split('.').map(Number);
    // These do not call `onTestRunEnd`, which warns for the others.
    if (major < 3) notice(`warning: no test is measured or judged. ${ADVICE}`);
    if (major < 3 && this.#settings.maxGrowth !== undefined) {
      notice('error: maxGrowth guards nothing');
      process.exitCode = 1;
    }
    // Our runner would not load, and that would fail the tests.
    if (major < 4 || (major === 4 && minor < 1)) return;
    for (const project of vitest.projects.filter(({ config }) => !config.runner && !config.browser?.enabled)) {
      project.config.runner = RUNNER;
      /** @type {any} */ (project).provide('cpuprof', { sampling: this.#settings.sampling, root: vitest.config.root });
    }
  }

  /** @param {readonly TestModule[]} modules */
  onTestRunEnd(modules) {
    const { config, logger } = /** @type {Vitest} */ (this.#vitest);
    const context = { root: config.root, shard: config.shard?.index, advice: ADVICE, color: usesColor() };
    const run = new TestRun(this.#settings, context);
    for (const module of modules) {
      const project = module.project.name || undefined;
      const { cpuprof } = /** @type {{ cpuprof?: import('../recorder.js').Part }} */ (module.meta());
      if (cpuprof) run.addParts([cpuprof], project);
      for (const test of module.children.allTests()) {
        const names = [test.name];
        for (let suite = test.parent; suite.type === 'suite'; suite = suite.parent) names.unshift(suite.name);
        const { state } = test.result();
        const status = state === 'pending' ? 'skipped' : state;
        run.addTest({ file: module.moduleId, project, name: names.join(' '), key: test.id, status });
      }
    }
    const { text, failure } = run.finish();
    logger.log(text);
    if (failure) process.exitCode = 1;
  }
}

module.exports = VitestReporter;
