// The preload that records in each test file's process.

const { isMainThread } = require('node:worker_threads');
const { pathOf } = require('../../arguments.js');
const { mailboxOf, send } = require('../mailbox.js');
const { optionsFromEnvironment } = require('../options.js');
const { flagValues, isTestRunner } = require('./flags.js');
const { TAKEN, inProcess } = require('./process.js');

const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const isolation = [...flagValues('--test-isolation'), ...flagValues('--experimental-test-isolation')];
const runsTests = !isTestRunner || isolation.at(-1) === 'none';

// A process that a test forks inherits the preload, and a root hook would make it print a report. The children of a
// script that calls `run()` inherit it too, and they are the ones with the tests.
const isTaken = isChild ? process.env[TAKEN] === 'child' : Boolean(process.env[TAKEN]);

if (runsTests && isMainThread && !isTaken) {
  // First, or our own variable would be checked for a misspelling in every file's process.
  const { sampling, outputDir } = optionsFromEnvironment();
  process.env[TAKEN] = isChild ? 'child' : 'main';
  if (sampling.steps) {
    const { enterFile, prepareSteps } = require('../steps/accounts.js');
    prepareSteps('node-test');
    enterFile(process.argv[1] ?? '');
  }
  const finish = require('./watch.js').watchTests(sampling);
  if (isChild) {
    const [mailbox, file] = [mailboxOf(pathOf(outputDir), process.ppid), process.argv[1]];
    process.on('exit', () => {
      const part = finish(file);
      if (part) send(mailbox, part);
    });
  } else {
    inProcess.finish = finish;
  }
}
