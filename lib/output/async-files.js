const fs = require('node:fs');
const { promisify } = require('node:util');
const { messageOf } = require('../errors.js');
const { discard, openDraft, outputPath, writeOutput } = require('./files.js');
const { notice } = require('./notice.js');
const { writeError } = require('./write-error.js');

/** @import { Pieces } from './files.js' */

const append = promisify(fs.writeFile);

/** @type {Set<() => void>} For each write under way, what does it all at once. */
const unfinished = new Set();

/** For when the event loop will not turn again. */
function finishWrites() {
  for (const finish of unfinished) {
    unfinished.delete(finish);
    try {
      finish();
    } catch (error) {
      notice(messageOf(error));
    }
  }
}

process.prependListener('exit', finishWrites);

/**
 * `writeOutput` with the event loop turning between pieces. If the process exits first, the file is still written.
 * @param {string | URL | undefined} path
 * @param {string} extension
 * @param {() => Pieces} pieces Starts from the beginning on each call.
 * @returns {Promise<string>} The absolute path.
 */
async function writeOutputAsync(path, extension, pieces) {
  const target = outputPath(path, extension);
  let opened;
  try {
    opened = Reflect.get(process, '_exiting') ? undefined : openDraft(target);
  } catch (error) {
    throw writeError(error, target);
  }
  // What has gone down a pipe cannot be written again at exit.
  if (!opened) return writeOutput(target, extension, pieces());

  const { file, draft, final } = opened;
  const finish = () => {
    discard(draft);
    writeOutput(target, extension, pieces());
  };
  unfinished.add(finish);
  try {
    try {
      for (const piece of pieces()) await append(file, piece);
    } finally {
      fs.closeSync(file);
    }
    if (unfinished.has(finish)) fs.renameSync(draft, final);
    else fs.accessSync(final);
  } catch (error) {
    discard(draft);
    throw writeError(error, target);
  } finally {
    unfinished.delete(finish);
  }
  return target;
}

module.exports = { finishWrites, writeOutputAsync };
