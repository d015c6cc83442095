// Replaces earlier runs with new ones. If a step fails, all steps are undone.

const fs = require('node:fs');
const { basename, join } = require('node:path');
const { writeError } = require('../../output/write-error.js');
const { runFoldersIn } = require('../run-folders.js');
const { note } = require('../terminal.js');

/**
 * Only files named like this are ever deleted. A file is hidden as `.replaced.*` before it is deleted, and readers skip
 * it.
 */
const OWN_FILE = /^(\.replaced\.)*thread-\d+\.pid-\d+\.cpuprofile$/;

/** @param {string} runFolder */
const ownNamesIn = (runFolder) => fs.readdirSync(runFolder).filter((name) => OWN_FILE.test(name));

/** @param {string} folder */
const hasRuns = (folder) => runFoldersIn(folder).some((runFolder) => ownNamesIn(runFolder).length > 0);

/**
 * Throws what `replaceRuns` would, as far as that can be known before the command has run.
 * @param {string} folder
 * @param {number} count The number of new runs.
 */
function checkReplaceable(folder, count) {
  const earlier = runFoldersIn(folder);
  for (const name of fs.readdirSync(folder)) {
    const path = join(folder, name);
    const isNeeded = /^run-[1-9]\d*$/.test(name) && Number(name.slice(4)) <= count;
    if (!isNeeded && !earlier.includes(path)) continue;
    try {
      if (ownNamesIn(path).length > 0 || isNeeded) fs.accessSync(path, fs.constants.W_OK);
    } catch (error) {
      throw writeError(error, path);
    }
  }
}

/**
 * @param {string} from
 * @param {string} to
 */
function move(from, to) {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    // A run's folder can be a link to another disk.
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EXDEV') throw error;
    fs.copyFileSync(from, to);
  }
}

/**
 * @param {string} folder
 * @param {string} staging
 * @param {(() => void)[]} undo Each step adds the function that undoes it.
 * @returns {string[]} The earlier files, under their hidden names.
 */
function swap(folder, staging, undo) {
  const replaced = [];
  for (const runFolder of runFoldersIn(folder)) {
    for (const name of ownNamesIn(runFolder)) {
      const [path, hidden] = [join(runFolder, name), join(runFolder, `.replaced.${name}`)];
      fs.renameSync(path, hidden);
      undo.push(() => fs.renameSync(hidden, path));
      replaced.push(hidden);
    }
  }
  for (const staged of runFoldersIn(staging)) {
    const runFolder = join(folder, basename(staged));
    if (!fs.existsSync(runFolder)) {
      fs.renameSync(staged, runFolder);
      undo.push(() => fs.renameSync(runFolder, staged));
      continue;
    }
    for (const name of ownNamesIn(staged)) {
      undo.push(() => fs.rmSync(join(runFolder, name), { force: true }));
      move(join(staged, name), join(runFolder, name));
    }
  }
  return replaced;
}

/**
 * Removes all earlier runs, because they would otherwise be read as part of the new recording.
 * @param {string} folder
 * @param {string} staging The folder that holds the finished new `run-N` folders.
 */
function replaceRuns(folder, staging) {
  /** @type {(() => void)[]} */
  const undo = [];
  let replaced;
  try {
    replaced = swap(folder, staging, undo);
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  }
  for (const file of replaced) fs.rmSync(file, { force: true });
  for (const runFolder of runFoldersIn(folder)) {
    const names = fs.readdirSync(runFolder);
    const other = names.find((name) => !OWN_FILE.test(name));
    if (other) note(`${runFolder} holds files that cpuprof run did not write, such as ${other}; they stay`);
    else if (names.length === 0 && fs.lstatSync(runFolder).isDirectory()) fs.rmdirSync(runFolder);
  }
}

module.exports = { checkReplaceable, hasRuns, replaceRuns };
