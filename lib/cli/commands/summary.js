const { SELECTING_FLAGS } = require('../flags.js');
const { commandFor, loadInputs } = require('../input.js');

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: '',
  usage: 'cpuprof <input>... [options]',
  about: 'Print where the time went',
  flags: ['json', 'markdown', 'top', 'function', 'list', 'sort', 'by', ...SELECTING_FLAGS],
  examples: [
    'cpuprof app.cpuprofile',
    'cpuprof app.cpuprofile --function parse --hide category=runtime',
    'cpuprof app.cpuprofile --from 250 --to 1.5s --json',
  ],
  async main(inputs, options) {
    const loading = loadInputs(inputs, options);
    // Loaded while another thread reads the input.
    const { printSummary } = require('../summary.js');
    printSummary(await loading, options, commandFor(inputs, options));
  },
};
