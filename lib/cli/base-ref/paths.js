const { isAbsolute, join, relative, sep } = require('node:path');

/** @type {(path: string, folder: string) => boolean} */
function isWithin(path, folder) {
  const rest = relative(folder, path);
  return isAbsolute(path) && !isAbsolute(rest) && rest.split(sep)[0] !== '..';
}

/**
 * The same place under another folder. A path that is not within `from` stays as it is.
 * @type {(path: string, from: string, to: string) => string}
 */
const moved = (path, from, to) => (isWithin(path, from) ? join(to, relative(from, path)) : path);

module.exports = { isWithin, moved };
