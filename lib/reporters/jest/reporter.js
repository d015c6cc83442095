const { relative } = require('node:path');
const { usesColor } = require('../../output/color.js');
const { besideCoverage } = require('../../steps/rivals.js');
const { reporterOptions } = require('../options.js');
const { TestRun } = require('../test-run.js');
const { tellWorkers } = require('./steps.js');

/**
 * @import { Config } from '@jest/types'
 * @import { Test, TestResult } from '@jest/test-result'
 */

const RUNNER = require.resolve('./runner.js');
const ADVICE = "Jest needs jest-circus; if it has that, set testRunner: 'cpuprof-native/jest/runner'.";

/** @param {string} status */
const statusOf = (status) => (status === 'passed' || status === 'failed' ? status : 'skipped');

class JestReporter {
  #sampling;
  #run;
  #showsFailures;
  /** @type {string | undefined} */
  #failure;

  /**
   * @param {Config.GlobalConfig} globalConfig
   * @param {import('../../../index.js').ReporterOptions} [options]
   */
  constructor({ collectCoverage, coverageProvider, reporters, rootDir, shard, watch, watchAll }, options) {
    const settings = reporterOptions(options);
    this.#sampling = settings.sampling;
    if (settings.steps && collectCoverage && coverageProvider === 'v8')
      throw besideCoverage("Jest's v8 coverage provider");
    tellWorkers(Boolean(settings.steps));
    // Naming any reporter turns Jest's own off.
    this.#showsFailures = !reporters?.some(([name]) => name === 'default' || name === 'agent');
    const color = usesColor(process.stderr);
    this.#run = new TestRun(settings, {
      root: rootDir,
      shard: shard?.shardIndex,
      advice: ADVICE,
      color,
      watchesJson: watch || watchAll,
    });
  }

  /**
   * Jest reads the file's configuration after this call, which spares users a second line of it.
   * @param {Test} test
   */
  onTestFileStart({ context }) {
    if ('cpuprof' in context.config) return;
    const { testRunner } = context.config;
    const cpuprof = { sampling: this.#sampling, testRunner: testRunner === RUNNER ? undefined : testRunner };
    context.config = Object.assign({}, context.config, { testRunner: RUNNER, cpuprof });
  }

  /**
   * @param {Test} test
   * @param {TestResult & { cpuprof?: import('../recorder.js').Part }} result
   */
  onTestResult({ context, path }, result) {
    if (this.#showsFailures && result.failureMessage) {
      process.stderr.write(`FAIL ${relative('.', path)}\n${result.failureMessage}\n`);
    }
    const project = context.config.displayName?.name;
    if (result.cpuprof) this.#run.addParts([result.cpuprof], project);
    // Jest keeps each result to the end.
    delete result.cpuprof;
    for (const { fullName, status } of result.testResults) {
      this.#run.addTest({ file: path, project, name: fullName, status: statusOf(status) });
    }
  }

  onRunComplete() {
    const { text, failure } = this.#run.finish();
    this.#failure = failure;
    process.stderr.write(text);
  }

  getLastError() {
    return this.#failure ? new Error(this.#failure) : undefined;
  }
}

module.exports = JestReporter;
