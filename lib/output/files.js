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
 * The open file that a path such as `/dev/stdout` stands for.
 * @param {string} path
 */
function descriptorOf(path) {
  const [, number] = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path) ?? [];
  return number ? Number(number) : { '/dev/stdout': 1, '/dev/stderr': 2 }[path];
}

/**
 * Where links lead, also when no file is there yet. They must form no circle.
 * @param {string} path
 */
function endOfLinks(path) {
  let end = path;
  while (fs.lstatSync(end, { throwIfNoEntry: false })?.isSymbolicLink()) {
    end = resolve(fs.realpathSync(dirname(end)), fs.readlinkSync(end));
  }
  return end;
}

/**
 * Opens the draft, which is then renamed to `final`. A link is followed, and a device, a pipe or a redirected stream
 * gets no draft: a rename would replace them.
 * @param {string} target
 * @returns {{ file: number, draft: string, final: string } | undefined}
 */
function openDraft(target) {
  const existing = fs.statSync(target, { throwIfNoEntry: false });
  if (existing && (!existing.isFile() || descriptorOf(target) !== undefined)) return undefined;
  const final = existing ? fs.realpathSync(target) : endOfLinks(target);
  fs.mkdirSync(dirname(final), { recursive: true });
  const draft = join(dirname(final), `.${basename(final).slice(0, 40)}.${uniqueName()}.tmp`);
  const file = fs.openSync(draft, 'wx', existing?.mode);
  try {
    // The umask has narrowed the mode.
    if (existing) fs.fchmodSync(file, existing.mode);
  } catch {
    // Some file systems have no modes.
  }
  return { file, draft, final };
}

/**
 * A stream that is redirected to a file is written where it stands. Opening its path would empty the file.
 * @param {string} target
 * @param {Pieces} pieces
 */
function writeThrough(target, pieces) {
  const redirected = fs.statSync(target).isFile() ? descriptorOf(target) : undefined;
  const file = redirected ?? fs.openSync(target, 'w');
  try {
    for (const piece of pieces) fs.writeFileSync(file, piece);
  } finally {
    if (redirected === undefined) fs.closeSync(file);
  }
}

/**
 * @param {string | URL | undefined} path
 * @param {string} extension
 * @param {Pieces} pieces
 * @returns {string} The absolute path.
 */
function writeOutput(path, extension, pieces) {
  const target = outputPath(path, extension);
  const opened = openDraft(target);
  if (!opened) {
    writeThrough(target, pieces);
    return target;
  }
  const { file, draft, final } = opened;
  try {
    try {
      for (const piece of pieces) fs.writeFileSync(file, piece);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(draft, final);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
  return target;
}

module.exports = { descriptorOf, openDraft, outputPath, temporaryPath, writeOutput };
