// `--test-rerun-failures` skips the bodies of the tests that Node saw pass, and Node knows nothing of our verdict.

const fs = require('node:fs');
const { resolve } = require('node:path');
const { messageOf } = require('../../errors.js');
const { notice } = require('../../output/notice.js');
const { flagValues } = require('./flags.js');

/** @param {object} details Those of a test's last event. */
const isReplayed = (details) => Reflect.get(details, 'passed_on_attempt') !== undefined;

/** Makes the next attempt run every test, since it may be their sum that has failed. */
function forgetPasses() {
  const given = flagValues('--test-rerun-failures').at(-1);
  if (!given) return;
  const path = resolve(given);
  // Node writes the file when its own reporter ends, which may be after ours.
  process.once('exit', () => {
    try {
      const attempts = JSON.parse(fs.readFileSync(path, 'utf8'));
      fs.writeFileSync(path, JSON.stringify(attempts.with(-1, {}), null, 2));
    } catch (error) {
      notice(`warning: delete ${given}, or a rerun will pass without measuring: ${messageOf(error)}`);
    }
  });
}

module.exports = { forgetPasses, isReplayed };
