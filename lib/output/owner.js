// Drafts and locks are named after the process that made them, so that those of a killed process can be cleared.

const fs = require('node:fs');

/** A process on another machine or in another container counts as ended once its file is untouched for this long. */
const STALE_AFTER_MS = 60_000;

/** @param {() => string} read */
function orEmpty(read) {
  try {
    return read();
  } catch {
    return '';
  }
}

/**
 * Returns a process's start time, to detect a reused pid. The result is `ended` for a zombie, and empty outside Linux.
 * @param {number} pid
 */
const startOf = (pid) =>
  orEmpty(() => {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  });

/** Returns an id of the host and pid namespace, which is equal for processes that can see each other's pids. */
function pidSpace() {
  const text = orEmpty(require('node:os').hostname) + orEmpty(() => fs.readlinkSync('/proc/self/ns/pid'));
  return [...text].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) >>> 0, 0).toString(36);
}

/** @type {string | undefined} */
let own;

/** Returns the suffix that marks a file name as belonging to this process. */
function ownerSuffix() {
  own ??= `.cpuprof-${pidSpace()}-${process.pid}-${startOf(process.pid)}`;
  return own;
}

/**
 * @param {string} path
 * @returns {{ pid: number, isGone: boolean } | undefined} Nothing if the name has no owner.
 */
function ownerOf(path) {
  const [, space, digits, start] = /\.cpuprof-([0-9a-z]+)-(\d+)-(\d*)\.(?:tmp|lock)$/.exec(path) ?? [];
  if (!space) return undefined;
  const pid = Number(digits);
  if (!ownerSuffix().startsWith(`.cpuprof-${space}-`)) {
    const touched = fs.lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return { pid, isGone: Date.now() - touched > STALE_AFTER_MS };
  }
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ESRCH') return { pid, isGone: true };
  }
  return { pid, isGone: start !== '' && (startOf(pid) || start) !== start };
}

module.exports = { STALE_AFTER_MS, ownerOf, ownerSuffix };
