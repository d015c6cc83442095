// No command writes over what it reads, by whatever name or link the file is reached.

const fs = require('node:fs');
const { basename, dirname } = require('node:path');
const { analyzeFile } = require('../../index.js');
const { usageError } = require('./parse.js');
const { runFoldersIn } = require('./run-folders.js');

/** @param {string} path `-` is stdin. */
function statOf(path) {
  try {
    return path === '-' ? fs.fstatSync(0, { bigint: true }) : fs.statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/**
 * @param {string} a
 * @param {string} b
 */
function isSame(a, b) {
  const [first, second] = [statOf(a), statOf(b)];
  // Some file systems report inode 0 for every file.
  return Boolean(first?.ino) && first?.ino === second?.ino && first?.dev === second?.dev;
}

/**
 * Whether `file` was read as part of the folder `input`. A report is not, nor is a profile in another unit.
 * @param {string} file
 * @param {string} input
 * @param {string | undefined} unit The unit of the profile that was read from the input.
 */
function isReadFromFolder(file, input, unit) {
  if (!statOf(input)?.isDirectory()) return false;
  /** @param {string} folder */
  const holdsIt = (folder) =>
    fs.readdirSync(folder).some((name) => !name.startsWith('.') && isSame(`${folder}/${name}`, file));
  if (![input, ...runFoldersIn(input)].some(holdsIt)) return false;
  try {
    const profile = analyzeFile(file, { sourceMaps: false });
    const isRead = profile.unit === unit;
    profile.dispose();
    return isRead;
  } catch {
    return false;
  }
}

/**
 * @param {string} file
 * @param {string} maps A source map, or a folder of them.
 */
function isMapIn(file, maps) {
  for (let path = fs.realpathSync(file); path !== dirname(path); path = dirname(path)) {
    if (isSame(dirname(path), maps)) return basename(file).endsWith('.map');
  }
  return false;
}

/**
 * @param {string} target The absolute path that is about to be written.
 * @param {string[]} inputs
 * @param {import('./flags.js').Options} options
 * @param {string} [unit] The unit of the profile that was read. Without it, files in input folders are not checked.
 */
function refuseToOverwrite(target, inputs, options, unit) {
  if (!statOf(target)?.isFile()) return;
  /** @type {string[]} */
  const maps = options['source-maps'] ?? [];
  const isInput =
    [...inputs, ...maps].some((input) => isSame(input, target)) ||
    maps.some((folder) => isMapIn(target, folder)) ||
    (unit !== undefined && inputs.some((input) => isReadFromFolder(target, input, unit)));
  if (isInput) throw usageError(`${target} is an input of this command: name another file to write`);
}

module.exports = { refuseToOverwrite };
