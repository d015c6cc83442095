// Output goes to a temporary file (the draft) beside its target, and is then renamed. A full disk or a kill therefore
// leaves an existing file intact.

const fs = require('node:fs');
const { basename, dirname, join, resolve } = require('node:path');
const { threadId } = require('node:worker_threads');
const { pathOf } = require('../arguments.js');
const { ownerOf, ownerSuffix } = require('./owner.js');
const { writeError } = require('./write-error.js');

/** @typedef {Iterable<string | Uint8Array>} Pieces */

let namesGiven = 0;

/** Returns a name that no other process or thread uses. The random part is for containers, which share pids. */
function uniqueName() {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${stamp}.${process.pid}.${threadId}.${++namesGiven}.${Math.random().toString(36).slice(2, 6)}`;
}

/**
 * @param {string | URL | undefined} path
 * @param {string} extension The extension of the default name, which is used if there is no path.
 */
const outputPath = (path, extension) =>
  resolve(path === undefined ? `cpuprof.${uniqueName()}${extension}` : pathOf(path));

/** @param {string} extension */
const temporaryPath = (extension) => resolve(require('node:os').tmpdir(), `cpuprof.${uniqueName()}${extension}`);

/**
 * Returns the file descriptor that a path such as `/dev/stdout` refers to.
 * @param {string} path
 */
function descriptorOf(path) {
  const [, number] = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path) ?? [];
  return number ? Number(number) : { '/dev/stdout': 1, '/dev/stderr': 2 }[path];
}

/**
 * Follows symbolic links to their target, even if it does not exist yet. The links must not form a cycle.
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
 * Lists the missing folders on the way to `folder`, outermost first.
 * @param {string} folder
 */
function missingFolders(folder) {
  const missing = [];
  for (let path = resolve(folder); !fs.existsSync(path) && path !== dirname(path); path = dirname(path)) {
    missing.unshift(path);
  }
  return missing;
}

/**
 * Creates folders one by one. Node's recursive `mkdir` gives ENOENT for a read-only or full disk, and never returns
 * below `/proc`.
 * @param {string} folder
 */
function makeFolder(folder) {
  for (const path of missingFolders(folder)) {
    try {
      fs.mkdirSync(path);
    } catch (error) {
      // Another process may have created it meanwhile.
      if (!fs.existsSync(path)) throw error;
    }
  }
}

/**
 * A failure to clean up must not hide the error that led to it.
 * @param {string} draft
 */
function discard(draft) {
  try {
    fs.unlinkSync(draft);
  } catch {
    // It is gone already, or the folder has become read-only.
  }
}

/** @type {Set<string>} Folders are listed once, since a run can write thousands of files to one. */
const swept = new Set();

/**
 * Removes the drafts of processes that were killed as they wrote.
 * @param {string} folder
 */
function sweep(folder) {
  if (swept.has(folder)) return;
  swept.add(folder);
  try {
    for (const name of fs.readdirSync(folder)) {
      if (name.endsWith('.tmp') && ownerOf(join(folder, name))?.isGone) discard(join(folder, name));
    }
  } catch {
    // A folder can be writable without being readable.
  }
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
  makeFolder(dirname(final));
  sweep(dirname(final));
  const draft = join(dirname(final), `.${basename(final).slice(0, 40)}.${uniqueName()}${ownerSuffix()}.tmp`);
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
 * Writes without a draft. A redirected stream is written by its descriptor, because opening it would truncate it.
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
 * Throws the error that a write would give, as far as that can be known without creating anything.
 * @param {string} target
 */
function checkWritable(target) {
  try {
    const existing = fs.statSync(target, { throwIfNoEntry: false });
    if (existing?.isDirectory()) fs.closeSync(fs.openSync(target, 'r+'));
    if (existing && (!existing.isFile() || descriptorOf(target) !== undefined)) return;
    const folder = dirname(existing ? fs.realpathSync(target) : endOfLinks(target));
    const [outermost] = missingFolders(folder);
    // The trailing dot gives ENOTDIR if the path is a file.
    fs.accessSync(`${outermost ? dirname(outermost) : folder}/.`, fs.constants.W_OK);
  } catch (error) {
    throw writeError(error, target);
  }
}

/**
 * @param {{ file: number, draft: string, final: string }} opened
 * @param {Pieces} pieces
 */
function writeDraft({ file, draft, final }, pieces) {
  try {
    try {
      for (const piece of pieces) fs.writeFileSync(file, piece);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(draft, final);
  } catch (error) {
    discard(draft);
    throw error;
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
  try {
    const opened = openDraft(target);
    if (opened) writeDraft(opened, pieces);
    else writeThrough(target, pieces);
  } catch (error) {
    throw writeError(error, target);
  }
  return target;
}

module.exports = {
  checkWritable,
  descriptorOf,
  discard,
  makeFolder,
  missingFolders,
  openDraft,
  outputPath,
  temporaryPath,
  writeOutput,
};
