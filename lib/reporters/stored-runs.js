// Finds and reads the `results.json` files of earlier runs.

const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { native } = require('../addon.js');
const { isFolder } = require('../cli/run-folders.js');
const { codedError, messageOf } = require('../errors.js');

/** @param {string} folder */
const resultFilesIn = (folder) =>
  fs
    .readdirSync(folder)
    .filter((name) => /^results(\..+)?\.json(\.gz)?$/.test(name))
    .sort()
    .map((name) => join(folder, name));

/** @param {string[]} paths Files, or folders with the files of a run's shards. */
function readRun(paths) {
  const run = native((addon) => new addon.NativeRun());
  for (const path of paths) {
    const files = isFolder(path) ? resultFilesIn(path) : [path];
    if (files.length === 0) throw codedError('ENOENT', `${path} holds no results.json`);
    for (const file of files) {
      const bytes = fs.readFileSync(file);
      try {
        native(() => run.add(bytes));
      } catch (error) {
        throw Object.assign(/** @type {Error} */ (error), { message: `${file}: ${messageOf(error)}` });
      }
    }
  }
  return run;
}

/**
 * Without links, though it may not exist yet.
 * @param {string} path
 * @returns {string}
 */
const realPath = (path) =>
  fs.existsSync(path) || dirname(path) === path
    ? fs.realpathSync.native(path)
    : join(realPath(dirname(path)), basename(path));

/**
 * Whether writing `file` would change the baseline.
 * @param {string} file
 * @param {string} [baseline]
 */
const isAmong = (file, baseline) =>
  baseline !== undefined && [file, dirname(file)].map(realPath).includes(realPath(baseline));

/**
 * @param {string} root
 * @param {number} [interval]
 */
function originOf(root, interval = 1) {
  const git = require('node:child_process').spawnSync('git', ['rev-parse', '--verify', '--quiet', 'HEAD'], {
    cwd: root,
    encoding: 'utf8',
    timeout: 5000,
  });
  const processor = require('node:os').cpus()[0]?.model.trim();
  return { commit: git.stdout?.trim() || undefined, node: process.versions.node, processor, interval };
}

module.exports = { isAmong, originOf, readRun, resultFilesIn };
