// Vitest's own runner, with each test's body timed.

import { createRequire } from 'node:module';
import { TestRunner } from 'vitest';
import { watchFixtures } from './fixtures.mjs';

/** @import { RunnerTask, RunnerTestCase, RunnerTestSuite } from 'vitest' */

const require = createRequire(import.meta.url);

/** @type {typeof import('../recorder.js')} Through `require`, so that Vite does not transform it. */
const { newRecorder } = require('../recorder.js');

/**
 * A suite and those around it, from the file inwards.
 * @type {(suite: RunnerTestSuite | undefined) => RunnerTestSuite[]}
 */
const suitesTo = (suite) =>
  suite ? [...suitesTo(suite === suite.file ? undefined : (suite.suite ?? suite.file)), suite] : [];

/** @type {(suite: RunnerTestSuite, kinds: string[]) => boolean} */
const hasHooks = (suite, kinds) =>
  kinds.some((kind) => Reflect.get(TestRunner.getSuiteHooks(suite) ?? {}, kind)?.length > 0);

/** @type {(suite: RunnerTestSuite | undefined, kind: string) => string} */
function nameOf(suite, kind) {
  const [, ...names] = suitesTo(suite).map(({ name }) => name);
  return [...names, kind].join(' ');
}

/** @param {RunnerTask} task */
const willRun = ({ mode }) => mode === 'run' || mode === 'queued';

/** @type {(task: RunnerTask, suite: RunnerTestSuite) => boolean} */
const mayBeLast = (task, { shuffle, tasks }) =>
  shuffle || task.concurrent || tasks.findLastIndex(willRun) <= tasks.indexOf(task);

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
const TEAR_DOWN = 'tear-down';

export default class RecordingRunner extends TestRunner {
  /** @type {{ sampling?: import('../recorder.js').Sampling, root: string }} */
  #orders = this.injectValue('cpuprof');
  /** @type {import('../recorder.js').AnyRecorder | undefined} */
  #recorder;
  /** Vitest tells nothing of hooks, so they are what runs between the bodies, where a suite has any. */
  #endHooks = () => {};
  #runningBodies = 0;
  /** Whether the file may have fixtures to tear down at its end. */
  #hasPrepared = false;
  /** @type {WeakMap<RunnerTestCase, Set<string>>} */
  #fixtures = new WeakMap();

  /**
   * @param {string | false} [name] Of the hooks that follow, if any do.
   * @param {boolean} [leads]
   */
  #turnTo(name, leads = false) {
    this.#endHooks();
    this.#hasPrepared ||= Boolean(name);
    if (this.#recorder && name && this.#runningBodies === 0) this.#endHooks = this.#recorder.hook({ name }, leads);
  }

  /** @param {RunnerTask} task */
  #leave(task) {
    const suite = task.suite ?? task.file;
    const name = hasHooks(suite, AFTER_ALL)
      ? nameOf(suite, 'afterAll')
      : suite === task.file && this.#hasPrepared && TEAR_DOWN;
    this.#turnTo(name && mayBeLast(task, suite) && name);
  }

  /** @param {import('vitest').RunnerTestFile} file */
  onCollectStart(file) {
    const { moduleRunner } = /** @type {any} */ (this);
    if (this.#orders.sampling?.steps) require('./steps.js').watchFile(globalThis, moduleRunner, file.filepath);
    return super.onCollectStart(file);
  }

  /** @param {RunnerTestSuite} suite */
  async onBeforeRunSuite(suite) {
    await super.onBeforeRunSuite(suite);
    this.#recorder ??= newRecorder('vitest', this.#orders.sampling);
    if (!willRun(suite)) return;
    this.#turnTo(hasHooks(suite, BEFORE_ALL) && nameOf(suite, 'beforeAll'), true);
  }

  /** @param {RunnerTask} test */
  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test);
    if (!willRun(test)) return;
    const owner = ownerOf(test, BEFORE_EACH);
    this.#turnTo(owner && nameOf(owner, 'beforeEach'), true);
  }

  /** @param {RunnerTestCase} test */
  async runTask(test) {
    this.#turnTo();
    this.#runningBodies++;
    const fixtures = this.#fixtures.get(test) ?? new Set();
    this.#fixtures.set(test, fixtures);
    const unwatch = watchFixtures(test.context, fixtures, (name) =>
      this.#recorder?.recast(test, { name: `fixture ${name}` }),
    );
    this.#recorder?.begin(test, test.id, undefined, nameOf(test.suite, test.name));
    try {
      await TestRunner.getTestFn(test)();
    } finally {
      this.#recorder?.pause(test);
      this.#runningBodies--;
      unwatch();
      const owner = ownerOf(test, AFTER_EACH);
      if (owner) this.#turnTo(nameOf(owner, 'afterEach'));
      else if (fixtures.size > 0 || Reflect.get(test, 'onFinished')?.length) this.#turnTo(TEAR_DOWN);
      // Nothing more is told of a test that skips itself.
      else this.#leave(test);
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
      this.#hasPrepared = false;
    }
    await super.onAfterRunSuite(suite);
  }
}
