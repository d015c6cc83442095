const { codedError } = require('../errors.js');

/**
 * @param {string} message Names the cause and the remedy.
 * @param {unknown} [cause]
 */
const attachError = (message, cause) => codedError('CPUPROF_ATTACH', message, cause);

/** @param {string} name */
const coverageError = (name) =>
  attachError(
    `${name} measures its coverage, as under c8, and a recording would falsify that: start it without NODE_V8_COVERAGE`,
  );

module.exports = { attachError, coverageError };
