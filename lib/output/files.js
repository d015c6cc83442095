// Files are written beside their target and renamed, so that a full disk or a kill leaves an older file whole.

const fs = require('node:fs');
const { basename, dirname, join, resolve } = require('node:path');
const { threadId } = require('node:worker_threads');
const { pathOf } = require('../arguments.js');

/** @typedef {Iterable<string | Uint8Array>} Pieces */

let namesGiven = 0;

/** No other process or thread gives the same. The random part is for containers, whose pids are all alike. */
function uniqueName() {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${stamp}.${process.pid}.${threadId}.${++namesGiven}.${Math.random().toString(36).slice(2, 6)}`;
}

/**
 * @param {string | URL | undefined} path
 * @param {string} extension For a default name.
 */
const outputPath = (path, extension) =>
  resolve(path === undefined ? `cpuprof.${uniqueName()}${extension}` : pathOf(path));

/** @param {string} extension */
const temporaryPath = (extension) => resolve(require('node:os').tmpdir(), `cpuprof.${uniqueName()}${extension}`);

/**
 * Where the bytes go first, and what they are then renamed to. A device or a pipe is written directly,
 * and a link is followed: a rename would replace either.
 * @param {string} target
 */
function stage(target) {
  const existing = fs.statSync(target, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) return { draft: target };
  const final = existing ? fs.realpathSync(target) : target;
  fs.mkdirSync(dirname(final), { recursive: true });
  return {
    draft: join(dirname(final), `.${basename(final).slice(0, 40)}.${uniqueName()}.tmp`),
    final,
    mode: existing?.mode,
  };
}

/**
 * @param {string | URL | undefined} path
 * @param {string} extension
 * @param {Pieces} pieces
 * @returns {string} The absolute path.
 */
function writeOutput(path, extension, pieces) {
  const target = outputPath(path, extension);
  const { draft, final, mode } = stage(target);
  const file = fs.openSync(draft, final ? 'wx' : 'w', mode);
  try {
    try {
      for (const piece of pieces) fs.writeFileSync(file, piece);
    } finally {
      fs.closeSync(file);
    }
    if (final) fs.renameSync(draft, final);
  } catch (error) {
    if (final) fs.rmSync(draft, { force: true });
    throw error;
  }
  return target;
}

module.exports = { outputPath, stage, temporaryPath, writeOutput };
