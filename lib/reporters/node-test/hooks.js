// The preload that records in each test file's process.

const { isMainThread } = require('node:worker_threads');
const { pathOf } = require('../../arguments.js');
const { mailboxOf, send } = require('../mailbox.js');
const { optionsFromEnvironment } = require('../options.js');
const { TAKEN, flagValues, inProcess } = require('./process.js');

const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const isolation = [...flagValues('--test-isolation'), ...flagValues('--experimental-test-isolation')];
const runsTests = isChild || !process.execArgv.includes('--test') || isolation.includes('none');

// A process that a test forks inherits the preload, and a root hook would make it print a report.
if (runsTests && isMainThread && !process.env[TAKEN]) {
  process.env[TAKEN] = '1';
  const { interval, outputDir } = optionsFromEnvironment();
  const finish = require('./watch.js').watchTests(interval);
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
