// The folder through which recorded threads report to `cpuprof run`. Each writes `<id>.started`, which holds its name,
// and the addon writes the others: `<id>.cpuprofile`, `<id>.open` while the thread records on after a save, and
// `<id>.failed` with the reason if it cannot save.

const fs = require('node:fs');
const { join } = require('node:path');

const INBOX_VARIABLE = 'CPUPROF_RUN_INBOX';
/** It holds the capture options of every thread, as JSON. */
const OPTIONS_VARIABLE = 'CPUPROF_RUN_OPTIONS';

/**
 * The file that holds the pid of `cpuprof run` for as long as that waits. Without it, threads save and stop recording.
 * @param {string} inbox
 */
const leaseOf = (inbox) => join(inbox, 'lease');

/**
 * @param {string} inbox
 * @param {number} threadId
 * @param {string} name
 * @param {{ pid?: number, failure?: string }} [more]
 */
function announce(inbox, threadId, name, { pid = process.pid, failure } = {}) {
  const id = join(inbox, `${process.hrtime.bigint()}-${pid}-${threadId}`);
  if (failure) fs.writeFileSync(`${id}.failed`, failure);
  fs.writeFileSync(`${id}.started`, name);
  return `${id}.cpuprofile`;
}

/**
 * In the order in which they started.
 * @param {string} inbox
 */
function announcedThreads(inbox) {
  const entries = new Set(fs.readdirSync(inbox, { withFileTypes: true }).flatMap((it) => (it.isFile() ? it.name : [])));
  const read = (/** @type {string} */ name) => (entries.has(name) ? fs.readFileSync(join(inbox, name), 'utf8') : '');
  return [...entries]
    .filter((entry) => entry.endsWith('.started'))
    .map((entry) => {
      const id = entry.slice(0, -'.started'.length);
      const [start, pid] = id.split('-').map(Number);
      const [name, failure] = [read(entry) || `pid ${pid}`, read(`${id}.failed`)];
      const file = entries.has(`${id}.cpuprofile`) ? join(inbox, `${id}.cpuprofile`) : null;
      const isFinished = entries.has(`${id}.failed`) || (file !== null && !entries.has(`${id}.open`));
      return { id, start, pid, name, file, failure, isFinished };
    })
    .sort((a, b) => a.start - b.start);
}

module.exports = { INBOX_VARIABLE, OPTIONS_VARIABLE, announce, announcedThreads, leaseOf };
