const { resolve } = require('node:path');
const { Readable } = require('node:stream');
const { spec } = require('node:test/reporters');
const { fileURLToPath } = require('node:url');
const { pathOf } = require('../../arguments.js');
const { usesColor } = require('../../output/color.js');
const { notice } = require('../../output/notice.js');
const { openMailbox, receive } = require('../mailbox.js');
const { optionsFromEnvironment } = require('../options.js');
const { TestRun } = require('../test-run.js');
const { destination, isConsole, othersShowFailures } = require('./destinations.js');
const { flagValues } = require('./flags.js');
const { inProcess } = require('./process.js');
const { forgetPasses, isReplayed } = require('./reruns.js');

/** @import { TestEvent } from 'node:test/reporters' */

const ADVICE = 'Add: --import cpuprof-native/node-test/hooks';

// At load, so that a misspelt option ends the run before any test.
const settings = optionsFromEnvironment();
const context = {
  root: process.cwd(),
  shard: flagValues('--test-shard').at(-1)?.split('/')[0],
  advice: ADVICE,
  color: isConsole(destination) && usesColor(destination === 'stderr' ? process.stderr : process.stdout),
};
const mailbox = openMailbox(pathOf(settings.outputDir));

/** Follows the events of one run. They come in the order of the tests' definitions. */
function startRun() {
  const own = { ...context, keepsResults: false };
  const run = new TestRun(settings, own);
  let [replayed, fresh] = [0, 0];
  /** @type {string[]} */
  const names = [];
  let hasFailures = false;
  return {
    /** @param {TestEvent} event */
    follow({ type, data }) {
      if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
      if (type === 'test:fail' && !data.todo) hasFailures = true;
      if ((type !== 'test:pass' && type !== 'test:fail') || data.details.type === 'suite') return;
      const file = data.file?.startsWith('file:') ? fileURLToPath(data.file) : (data.file ?? '');
      // A file without tests, or one that failed by itself, is reported as a test of its own name.
      if (data.nesting === 0 && resolve(data.name) === file) return;
      const path = [...names.slice(0, data.nesting), data.name];
      const wasReplayed = isReplayed(data.details);
      if (wasReplayed) replayed++;
      else if (!data.skip && !data.todo) fresh++;
      const status = data.skip || data.todo || wasReplayed ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
      // A todo runs like any other. A test that is cancelled before it starts lasts no time.
      const ran = !data.skip && (type === 'test:pass' || data.details.duration_ms > 0);
      run.addTest({ file, name: path.join(' '), key: path.join(' > '), status, ran });
    },
    finish() {
      const part = inProcess.finish?.('');
      run.addParts(part ? [part] : receive(mailbox));
      const note = `cpuprof: ${replayed} of ${replayed + fresh} tests passed in an earlier attempt, whose results.json stays\n`;
      if (replayed > 0 && fresh === 0) return note;
      own.keepsResults = replayed > 0;
      const { text, failure } = run.finish();
      if (failure) forgetPasses();
      if (failure) process.exitCode = 1;
      if (!isConsole(destination)) {
        if (hasFailures && !othersShowFailures) notice(`tests failed; see ${destination}`);
        if (failure) notice(`${failure}; see ${destination}`);
      }
      return replayed > 0 ? text + note : text;
    },
  };
}

/**
 * It prints the usual spec output too, unless another reporter is known to show the failures.
 * @param {AsyncIterable<TestEvent>} events
 */
async function* report(events) {
  /** @type {ReturnType<typeof startRun> | undefined} */
  let run;
  async function* followed() {
    for await (const event of events) {
      run ??= startRun();
      run.follow(event);
      if (!othersShowFailures) yield event;
      if (event.type !== 'test:watch:drained') continue;
      process.stdout.write(run.finish());
      run = undefined;
    }
  }
  yield* Readable.from(followed()).compose(new spec());
  if (run) yield run.finish();
}

module.exports = report;
