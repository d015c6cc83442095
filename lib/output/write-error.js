const { getSystemErrorMap } = require('node:util');

/**
 * Node's error names the draft, or no path at all. This one names what the user asked for, and keeps the code.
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
