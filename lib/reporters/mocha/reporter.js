const imported = require('mocha');
const { pathOf } = require('../../arguments.js');
const { usesColor } = require('../../output/color.js');
const { openMailbox, receive } = require('../mailbox.js');
const { optionsFromText } = require('../options.js');
const { TestRun } = require('../test-run.js');
const { watchLoading } = require('./steps.js');
const { ORDERS, watchRunnables } = require('./watch.js');

/** @type {typeof imported} Mocha 12 is an ES module. */
const Mocha = /** @type {any} */ (imported).default ?? imported;

const ADVICE = 'With --parallel, add: --require cpuprof-native/mocha/hooks';

/** The usual spec output, and then ours. */
class MochaReporter extends Mocha.reporters.Spec {
  #run;
  #collect;

  /**
   * @param {import('mocha').Runner & { isParallelMode?(): boolean }} runner
   * @param {import('mocha').MochaOptions & { reporterOption?: object }} [options]
   */
  constructor(runner, options) {
    super(runner, options);
    const given = Object.entries(options?.reporterOption ?? options?.reporterOptions ?? {});
    const settings = optionsFromText(given.filter(([name]) => name !== 'maxDiffSize'));
    const orders = { root: process.cwd(), sampling: settings.sampling };
    const run = new TestRun(settings, { root: orders.root, advice: ADVICE, color: usesColor() });
    this.#run = run;

    if (runner.isParallelMode?.()) {
      const mailbox = openMailbox(pathOf(settings.outputDir));
      process.env[ORDERS] = JSON.stringify({ ...orders, mailbox, pid: process.pid });
      this.#collect = () => run.addParts(receive(mailbox));
    } else {
      // The class comes from a running test or hook, since the `mocha` that we see may be another copy.
      /** @type {(() => void) | undefined} */
      let stop;
      /** @param {import('mocha').Runnable} runnable */
      const watch = (runnable) => {
        stop ??= watchRunnables(runnable, orders, (part) => run.addParts([part]));
      };
      runner.once('test', watch).once('hook', watch);
      this.#collect = () => stop?.();
    }

    runner.on('test end', (test) => {
      const status = test.state === 'passed' || test.state === 'failed' ? test.state : 'skipped';
      run.addTest({ file: test.file ?? '', name: test.fullTitle(), status });
    });
  }

  /**
   * Mocha exits with the number that is passed on here.
   * @param {number} failures
   * @param {(failures: number) => void} [exit]
   */
  done(failures, exit) {
    this.#collect();
    const { text, failure } = this.#run.finish();
    process.stdout.write(text);
    exit?.(failures || (failure ? 1 : 0));
  }
}

watchLoading();

module.exports = MochaReporter;
