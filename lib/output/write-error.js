const { getSystemErrorMap } = require('node:util');

/**
 * Rewords a system error to name the user's path, and keeps its code. Node's message names the draft or no path.
 * An error that is not the system's is returned as it is.
 * @param {unknown} error
 * @param {string} path
 */
function writeError(error, path) {
  const { code, errno, syscall } = /** @type {NodeJS.ErrnoException} */ (error ?? {});
  if (errno === undefined || syscall === undefined) return error;
  const [, reason = 'system error'] = getSystemErrorMap().get(errno) ?? [];
  const cause = /** @type {Error} */ (error).cause ?? error;
  return Object.assign(new Error(`cannot write ${path}: ${reason} (${code})`, { cause }), {
    code,
    errno,
    syscall,
    path,
  });
}

module.exports = { writeError };
