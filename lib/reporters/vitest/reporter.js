const { join } = require('node:path');
const { usesColor } = require('../../output/color.js');
const { reporterOptions } = require('../options.js');
const { TestRun } = require('../run.js');

/** @import { TestModule, Vitest } from 'vitest/node' with { 'resolution-mode': 'import' } */

const RUNNER = join(__dirname, 'runner.mjs');
const ADVICE = 'The reporter needs Vitest 4.1 or later, its default runner, and tests that run in Node.js.';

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
    this.#vitest = vitest;
    const [major, minor] = vitest.version.split('.').map(Number);
    // Our runner would not load, and that would fail the tests.
    if (major < 4 || (major === 4 && minor < 1)) return;
    for (const project of vitest.projects.filter(({ config }) => !config.runner && !config.browser?.enabled)) {
      project.config.runner = RUNNER;
      /** @type {any} */ (project).provide('cpuprof', { interval: this.#settings.interval, root: vitest.config.root });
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
    const { text, failed } = run.finish();
    logger.log(text);
    if (failed) process.exitCode = 1;
  }
}

module.exports = VitestReporter;
