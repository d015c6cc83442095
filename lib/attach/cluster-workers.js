// When a cluster's primary opens its inspector, Node has all its workers open theirs. We asked for none of those.

const { setTimeout: sleep } = require('node:timers/promises');
const { notice } = require('../output/notice.js');
const { closeNow } = require('./close-inspector.js');
const { socketUrlAt } = require('./endpoint.js');
const { claim } = require('./one-at-a-time.js');
const { addressName, listeners, nodeDescendants } = require('./processes.js');

const WORKERS_OPEN_WITHIN_MS = 200;

/** @param {number} pid */
const addressesOf = (pid) => listeners(pid).own.map(addressName);

/** @param {{ pid: number, known: Set<string> }} worker */
async function closeNewInspector({ pid, known }) {
  for (const address of addressesOf(pid).filter((it) => !known.has(it))) {
    // Another attach closes what it has opened.
    const release = await claim(pid).catch(() => undefined);
    if (!release) return;
    const url = await socketUrlAt(address).catch(() => undefined);
    const message = url && (await closeNow(pid, url));
    release();
    if (message) notice(message);
    if (!url) known.add(address);
  }
}

/**
 * Call it before the signal.
 * @param {number} pid
 * @returns {() => Promise<void>} What closes the inspectors that its workers have opened since.
 */
function watchClusterWorkers(pid) {
  const workers = nodeDescendants(pid)
    .filter(({ mayBeClusterWorker }) => mayBeClusterWorker)
    .map(({ pid }) => ({ pid, known: new Set(addressesOf(pid)) }));
  return async () => {
    if (workers.length === 0) return;
    await sleep(WORKERS_OPEN_WITHIN_MS);
    await Promise.all(workers.map(closeNewInspector));
  };
}

module.exports = { watchClusterWorkers };
