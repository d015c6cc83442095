const fs = require('node:fs');
const { promisify } = require('node:util');
const { messageOf } = require('../errors.js');
const { discard, openDraft, outputPath, writeOutput } = require('./files.js');
const { notice } = require('./notice.js');
const { writeError } = require('./write-error.js');

/** @import { Pieces } from './files.js' */

const append = promisify(fs.writeFile);

/** @type {Set<() => void>} Each pending write has a function here that completes it synchronously. */
const unfinished = new Set();

/** Completes the pending writes synchronously, for when the process is about to end. */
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
// The recorder calls these before a signal ends the process.
require('../record/thread-state.js')
  .perThread('unfinished writes', () => new Set())
  .add(finishWrites);

/**
 * Works like `writeOutput`, but yields between pieces. If the process exits first, the file is still written.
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
  // A write to a pipe cannot be restarted at exit, so it is done synchronously.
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

module.exports = { writeOutputAsync };
