/**
 * @param {string} code
 * @param {string} message
 * @param {unknown} [cause]
 */
function codedError(code, message, cause) {
  return Object.assign(new Error(message, cause === undefined ? undefined : { cause }), { code });
}

/** @param {string} message */
const invalidArgument = (message) => codedError('CPUPROF_INVALID_ARGUMENT', message);

/** @param {unknown} error */
const messageOf = (error) => String(/** @type {Error | undefined} */ (error)?.message ?? error);

module.exports = { codedError, invalidArgument, messageOf };
