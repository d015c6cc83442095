const { SELECTING_FLAGS } = require('../flags.js');
const { loadInputs } = require('../input.js');
const { deliverReport, printPath } = require('../results.js');

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'report',
  usage: 'cpuprof report <input>... [options]',
  about: 'Write an HTML report and open it',
  flags: ['output-dir', 'filename', 'no-open', 'no-sources', ...SELECTING_FLAGS],
  examples: ['cpuprof report app.cpuprofile -n -f report.html'],
  async main(inputs, options) {
    printPath(deliverReport(await loadInputs(inputs, options), options));
  },
};
