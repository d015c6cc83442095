const { resolve } = require('node:path');
const { writeOutput } = require('../../output/files.js');
const { print } = require('../../output/stdout.js');
const { EXPORT_FORMATS } = require('../../profile/export-formats.js');
const { SELECTING_FLAGS } = require('../flags.js');
const { loadInputs } = require('../input.js');
const { writeWhole } = require('../interrupts.js');
const { refuseToOverwrite } = require('../overwrite.js');
const { usageError } = require('../parse.js');
const { printPath } = require('../results.js');
const { noteWarnings } = require('../terminal.js');

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'convert',
  usage: 'cpuprof convert <input>... --format FORMAT',
  about: "Write a profile in another tool's format",
  flags: ['format', 'filename', ...SELECTING_FLAGS],
  examples: ['cpuprof convert app.cpuprofile --format pprof -f app.pb.gz'],
  async main(inputs, options) {
    const { format, filename } = options;
    if (!EXPORT_FORMATS.includes(format)) {
      throw usageError(`--format must be one of ${EXPORT_FORMATS.join(', ')}${format ? `, not "${format}"` : ''}`);
    }
    // Folded stacks are the one format that is free of control characters.
    if (!filename && process.stdout.isTTY && format !== 'folded') {
      throw usageError(`${format} is not for a terminal: name a file with -f, or redirect stdout`);
    }
    const profile = await loadInputs(inputs, options);
    if (filename) refuseToOverwrite(resolve(filename), inputs, options, profile.unit);
    const bytes = profile.export(format);
    noteWarnings(profile);
    if (filename) printPath(await writeWhole(filename, () => writeOutput(filename, '', [bytes])));
    else print(bytes);
  },
};
