// The folder through which recorded threads report to `cpuprof run`. Each writes `<id>.started`, which holds
// its name, and `<id>.cpuprofile` when it ends. The first without the second is a lost recording.
// `<id>.open` says that the thread has saved what it had at a signal, and records on.

const fs = require('node:fs');
const { join } = require('node:path');

const INBOX_VARIABLE = 'CPUPROF_RUN_INBOX';
/** It holds the capture options of every thread, as JSON. */
const OPTIONS_VARIABLE = 'CPUPROF_RUN_OPTIONS';

/**
 * @param {string} inbox
 * @param {number} threadId
 * @param {string} name
 * @param {number} [pid]
 */
function announce(inbox, threadId, name, pid = process.pid) {
  const id = join(inbox, `${process.hrtime.bigint()}-${pid}-${threadId}`);
  fs.writeFileSync(`${id}.started`, name);
  return `${id}.cpuprofile`;
}

/**
 * @param {string} path What `announce` gave.
 * @param {boolean} isOpen
 */
function setOpen(path, isOpen) {
  const marker = path.replace(/cpuprofile$/, 'open');
  if (isOpen) fs.writeFileSync(marker, '');
  else fs.rmSync(marker, { force: true });
}

/**
 * In the order in which they started.
 * @param {string} inbox
 */
function announcedThreads(inbox) {
  const entries = new Set(fs.readdirSync(inbox));
  return [...entries]
    .filter((entry) => entry.endsWith('.started'))
    .map((entry) => {
      const id = entry.slice(0, -'.started'.length);
      const [start, pid] = id.split('-').map(Number);
      const name = fs.readFileSync(join(inbox, entry), 'utf8') || `pid ${pid}`;
      const file = entries.has(`${id}.cpuprofile`) ? join(inbox, `${id}.cpuprofile`) : null;
      return { start, pid, name, file, isFinished: file !== null && !entries.has(`${id}.open`) };
    })
    .sort((a, b) => a.start - b.start);
}

module.exports = { INBOX_VARIABLE, OPTIONS_VARIABLE, announce, announcedThreads, setOpen };
