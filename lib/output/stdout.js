const fs = require('node:fs');
const { writeError } = require('./write-error.js');

/**
 * Prints all of `output`, or throws. Node's own stream for a file drops the rest of a write that the disk cut short.
 * @param {string | Uint8Array} output
 */
function print(output) {
  if (!fs.fstatSync(1).isFile()) return void process.stdout.write(output);
  try {
    fs.writeFileSync(1, output);
  } catch (error) {
    throw writeError(error, 'stdout');
  }
}

module.exports = { print };
