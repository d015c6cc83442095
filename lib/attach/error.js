const { codedError } = require('../errors.js');

/**
 * @param {string} message Names the cause and the remedy.
 * @param {unknown} [cause]
 */
const attachError = (message, cause) => codedError('CPUPROF_ATTACH', message, cause);

module.exports = { attachError };
