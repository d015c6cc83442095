// Does the recorder crash or grow under many starts, stops and terminated workers?
// Usage: node bench/recorder-stress.js [rounds]. A round is 2,000 starts across 8 workers. It fails with status 1.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
const { profile } = require('../index.js');

const WORKERS = 8;
const STARTS_PER_ROUND = 2000;
const STARTS_PER_WORKER = 25;
/** The allocator's own swings stay below this. */
const MOST_GROWTH_MB = 40;

function work() {
  for (const end = performance.now() + 2; performance.now() < end; );
}

/** Its last capture is running when it ends, in the way that `workerData` names. */
async function startAndStop() {
  let seen = 0;
  for (let count = 1; count <= STARTS_PER_WORKER; count++) {
    const capture = profile(`capture ${count}`, { allocations: count % 5 === 0 });
    work();
    if (count % 2) await new Promise(setImmediate);
    if (count === STARTS_PER_WORKER) {
      assert.ok(seen > 0, 'no capture of this worker saw its work');
      if (workerData === 'exits') process.exit();
      if (workerData !== 'returns') parentPort?.postMessage('terminate');
      if (workerData === 'waits') return setInterval(() => {}, 1000);
      while (workerData === 'spins') work();
      while (workerData === 'restarts') profile('last').profileEnd();
    }
    seen += Number(capture.profileEnd().data.nodes.some((node) => node.callFrame.functionName === 'work'));
  }
}

async function round() {
  const endings = ['returns', 'spins', 'waits', 'restarts', 'exits'];
  let left = STARTS_PER_ROUND / STARTS_PER_WORKER;
  const lane = async () => {
    while (left > 0) {
      const worker = new Worker(__filename, { workerData: endings[left-- % endings.length] });
      worker.on('message', () => setTimeout(() => worker.terminate(), left % 7));
      await once(worker, 'exit');
    }
  };
  await Promise.all(Array.from({ length: WORKERS }, lane));
}

/** Only Linux tells the last two. */
function held() {
  const count = (/** @type {string} */ path) => (fs.existsSync(path) ? fs.readdirSync(path).length : 0);
  return {
    megabytes: process.memoryUsage.rss() >> 20,
    files: count('/proc/self/fd'),
    threads: count('/proc/self/task'),
  };
}

async function main() {
  const after = [];
  for (let left = Math.max(2, Number(process.argv[2] ?? 3)); left > 0; left--) {
    await round();
    after.push(held());
    console.log(`Node ${process.version}, ${after.length * STARTS_PER_ROUND} starts:`, after.at(-1));
  }
  const [first, last] = [after[0], after[after.length - 1]];
  assert.ok(last.files <= first.files && last.threads <= first.threads, 'files or threads were left');
  assert.ok(last.megabytes - first.megabytes < MOST_GROWTH_MB, 'memory has grown');
}

isMainThread ? main() : startAndStop();
