// Vitest's own runner, with each test's body timed.

import { createRequire } from 'node:module';
import { TestRunner } from 'vitest';

/** @import { RunnerTask, RunnerTestCase, RunnerTestSuite } from 'vitest' */

/** @type {typeof import('../recorder.js')} Through `require`, so that Vite does not transform it. */
const { Recorder } = createRequire(import.meta.url)('../recorder.js');

/** @param {RunnerTestSuite | undefined} suite It and those around it, from the file inwards. @returns {RunnerTestSuite[]} */
const suitesTo = (suite) =>
  suite ? [...suitesTo(suite === suite.file ? undefined : (suite.suite ?? suite.file)), suite] : [];

/** @type {(suite: RunnerTestSuite, kinds: string[]) => boolean} */
const hasHooks = (suite, kinds) =>
  kinds.some((kind) => Reflect.get(TestRunner.getSuiteHooks(suite) ?? {}, kind)?.length > 0);

/** @type {(suite: RunnerTestSuite | undefined, kind: string) => string} */
const nameOf = (suite, kind) =>
  [
    ...suitesTo(suite)
      .slice(1)
      .map(({ name }) => name),
    kind,
  ].join(' ');

/**
 * The innermost suite that has such hooks for a test.
 * @type {(test: RunnerTask, kinds: string[]) => RunnerTestSuite | undefined}
 */
const ownerOf = (test, kinds) => suitesTo(test.suite ?? test.file).findLast((suite) => hasHooks(suite, kinds));

// What prepares may also clean up.
const BEFORE_EACH = ['beforeEach', 'aroundEach'];
const AFTER_EACH = [...BEFORE_EACH, 'afterEach'];
const BEFORE_ALL = ['beforeAll', 'aroundAll'];
const AFTER_ALL = [...BEFORE_ALL, 'afterAll'];

export default class RecordingRunner extends TestRunner {
  /** @type {{ sampling?: import('../recorder.js').Sampling, root: string }} */
  #orders = this.injectValue('cpuprof');
  /** @type {InstanceType<typeof Recorder> | undefined} */
  #recorder;
  /** Vitest tells nothing of hooks, so they are what runs between the bodies, where a suite has any. */
  #endHooks = () => {};
  #runningBodies = 0;

  /**
   * @param {string | false} [name] Of the hooks that follow, if any do.
   * @param {boolean} [leads]
   */
  #turnTo(name, leads = false) {
    this.#endHooks();
    if (this.#recorder && name && this.#runningBodies === 0) this.#endHooks = this.#recorder.hook({ name }, leads);
  }

  /** @param {RunnerTask} task It may be the last of its suite. */
  #leave(task) {
    const suite = task.suite ?? task.file;
    this.#turnTo(hasHooks(suite, AFTER_ALL) && nameOf(suite, 'afterAll'));
  }

  /** @param {RunnerTestSuite} suite */
  async onBeforeRunSuite(suite) {
    await super.onBeforeRunSuite(suite);
    this.#recorder ??= new Recorder('vitest', this.#orders.sampling);
    if (suite.mode === 'skip' || suite.mode === 'todo') return;
    this.#turnTo(hasHooks(suite, BEFORE_ALL) && nameOf(suite, 'beforeAll'), true);
  }

  /** @param {RunnerTask} test */
  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test);
    if (test.mode !== 'run' && test.mode !== 'queued') return this.#leave(test);
    const owner = ownerOf(test, BEFORE_EACH);
    this.#turnTo(owner && nameOf(owner, 'beforeEach'), true);
  }

  /** @param {RunnerTestCase} test */
  async runTask(test) {
    this.#turnTo();
    this.#runningBodies++;
    this.#recorder?.begin(test, test.id);
    try {
      await TestRunner.getTestFn(test)();
    } finally {
      this.#recorder?.pause(test);
      this.#runningBodies--;
      const owner = ownerOf(test, AFTER_EACH);
      this.#turnTo(Boolean(owner || test.onFinished?.length) && nameOf(owner, 'afterEach'));
    }
  }

  /** @param {RunnerTask} test */
  onAfterRunTask(test) {
    this.#leave(test);
    return super.onAfterRunTask(test);
  }

  /** @param {RunnerTestSuite} suite */
  async onAfterRunSuite(suite) {
    if (suite !== suite.file) this.#leave(suite);
    else if (this.#recorder) {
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
