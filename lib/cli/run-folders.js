// The `run-N` folders that `cpuprof run` writes.

const fs = require('node:fs');
const { join } = require('node:path');
const { native } = require('../addon.js');

/** @param {string} path */
const isFolder = (path) => fs.statSync(path, { throwIfNoEntry: false })?.isDirectory();

/**
 * Returns the `run-N` subfolders in numeric order, or none if the path is not a folder.
 * @param {string} folder
 */
const runFoldersIn = (folder) => native((addon) => addon.runsIn(folder)).map((name) => join(folder, name));

/**
 * Splits an input into runs. Each `run-N` subfolder is one run, and any other input is a single run.
 * @param {string} input
 */
function runsOf(input) {
  const folders = input === '-' ? [] : runFoldersIn(input);
  return folders.length > 0 ? folders : [input];
}

module.exports = { isFolder, runFoldersIn, runsOf };
