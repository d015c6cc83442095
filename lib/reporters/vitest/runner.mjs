// Vitest's own runner, with each test's body timed.

import { createRequire } from 'node:module';
import { TestRunner } from 'vitest';

/** @import { RunnerTask, RunnerTestCase, RunnerTestSuite } from 'vitest' */

/** @type {typeof import('../recorder.js')} Through `require`, so that Vite does not transform it. */
const { Recorder } = createRequire(import.meta.url)('../recorder.js');

export default class RecordingRunner extends TestRunner {
  /** @type {{ sampling?: import('../recorder.js').Sampling, root: string }} */
  #orders = this.injectValue('cpuprof');
  /** @type {InstanceType<typeof Recorder> | undefined} */
  #recorder;
  /** Vitest tells nothing of hooks, so they are what runs between the bodies. */
  #endHooks = () => {};

  /** @param {boolean} [leads] Undefined where no hooks follow. */
  #turnTo(leads) {
    this.#endHooks();
    if (this.#recorder && leads !== undefined) this.#endHooks = this.#recorder.hook(leads);
  }

  /** @param {RunnerTestSuite} suite */
  async onBeforeRunSuite(suite) {
    await super.onBeforeRunSuite(suite);
    this.#recorder ??= new Recorder('vitest', this.#orders.sampling);
    this.#turnTo(true);
  }

  /** @param {RunnerTask} test */
  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test);
    this.#turnTo(true);
  }

  /** @param {RunnerTestCase} test */
  async runTask(test) {
    this.#turnTo();
    this.#recorder?.begin(test, test.id);
    try {
      await TestRunner.getTestFn(test)();
    } finally {
      this.#recorder?.pause(test);
      this.#turnTo(false);
    }
  }

  /** @param {RunnerTestSuite} suite */
  async onAfterRunSuite(suite) {
    if (this.#recorder && suite === suite.file) {
      this.#turnTo();
      const { evaluatedModules } = /** @type {any} */ (this).moduleRunner;
      /** @param {string} file */
      const lookUp = (file) => evaluatedModules.getModuleSourceMapById(file)?.map;
      Object.assign(suite.meta, { cpuprof: this.#recorder.finish(suite.file.filepath, this.#orders.root, lookUp) });
      this.#recorder = undefined;
    }
    await super.onAfterRunSuite(suite);
  }
}
