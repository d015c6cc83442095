const { statSync } = require('node:fs');
const { SELECTING_FLAGS } = require('../flags.js');
const { loadInputs } = require('../input.js');
const { refuseToOverwrite } = require('../overwrite.js');
const { deliverReport, printPath, reportPathOf } = require('../results.js');

/**
 * A pipe gives its bytes only once.
 * @param {string} input
 */
function canBeReadAgain(input) {
  const stats = input === '-' ? undefined : statSync(input, { throwIfNoEntry: false });
  return stats?.isFile() || stats?.isDirectory();
}

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'report',
  usage: 'cpuprof report <input>... [options]',
  about: 'Write an HTML report and open it',
  flags: ['output-dir', 'filename', 'no-open', 'no-sources', ...SELECTING_FLAGS],
  examples: ['cpuprof report app.cpuprofile -n -f report.html'],
  async main(inputs, options) {
    const profile = await loadInputs(inputs, options);
    const path = reportPathOf(options);
    refuseToOverwrite(path, inputs, options, profile.unit);
    const reload = inputs.every(canBeReadAgain) ? loadInputs.bind(null, inputs) : undefined;
    await deliverReport(profile, path, options, reload);
    printPath(path);
  },
};
