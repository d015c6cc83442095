const { printable } = require('./quoting.js');

/**
 * Prints one line on stderr. It bypasses `process.stderr`, which can drop what is written at exit.
 * @param {string} message
 */
function notice(message) {
  try {
    require('node:fs').writeSync(2, `cpuprof: ${printable(message)}\n`);
  } catch {
    // A closed stderr must not change how the program ends.
  }
}

module.exports = { notice };
