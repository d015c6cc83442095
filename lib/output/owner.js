// Drafts and locks are named after the process that made them, so that those of a killed process can be cleared.

const fs = require('node:fs');

/** A process on another machine or in another container cannot be asked for, so its silence has to tell. */
const SILENCE_MS = 60_000;

/** @param {() => string} read */
function orEmpty(read) {
  try {
    return read();
  } catch {
    return '';
  }
}

/**
 * When a process started, which tells it from a later one with its pid. Only Linux says; a zombie has `ended`.
 * @param {number} pid
 */
const startOf = (pid) =>
  orEmpty(() => {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  });

/** The same for all processes that see each other's pids. */
function pidSpace() {
  const text = orEmpty(require('node:os').hostname) + orEmpty(() => fs.readlinkSync('/proc/self/ns/pid'));
  return [...text].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) >>> 0, 0).toString(36);
}

/** @type {string | undefined} */
let own;

/** The end of the name of what this process owns. */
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
    return { pid, isGone: Date.now() - touched > SILENCE_MS };
  }
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ESRCH') return { pid, isGone: true };
  }
  return { pid, isGone: start !== '' && (startOf(pid) || start) !== start };
}

module.exports = { SILENCE_MS, ownerOf, ownerSuffix };
