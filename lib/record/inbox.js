// The folder through which recorded threads report to `cpuprof run`. Each writes `<id>.started`, which holds
// its name, and `<id>.cpuprofile` when it ends. The first without the second is a lost recording.

const fs = require('node:fs');
const { join } = require('node:path');

const INBOX_VARIABLE = 'CPUPROF_RUN_INBOX';

/**
 * @param {string} inbox
 * @param {number} threadId
 * @param {string} name
 */
function announce(inbox, threadId, name) {
  const id = join(inbox, `${process.hrtime.bigint()}-${process.pid}-${threadId}`);
  fs.writeFileSync(`${id}.started`, name);
  return `${id}.cpuprofile`;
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
      return { start, pid, name, file: entries.has(`${id}.cpuprofile`) ? join(inbox, `${id}.cpuprofile`) : null };
    })
    .sort((a, b) => a.start - b.start);
}

module.exports = { INBOX_VARIABLE, announce, announcedThreads };
