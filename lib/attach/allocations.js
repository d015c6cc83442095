// Samples what one thread of the target allocates. Over the inspector, V8 tells all that was allocated or what of it
// is still alive, never both.

const { json, native } = require('../addon.js');
const { DEFAULT_ALLOCATION_INTERVAL } = require('../record/options.js');
const { OWN_FOLDER } = require('../record/recorder.js');
const { attachError } = require('./error.js');

/**
 * @typedef {import('../../index.js').RawProfile['nodes'][0]['callFrame']} CallFrame
 * @typedef {{ callFrame: CallFrame, selfSize: number, children: HeapNode[] }} HeapNode
 * @typedef {{ parent: number, callFrame: CallFrame, size: number }} Stack
 * @typedef {{ nodes: Stack[], toHeap: () => { x_cpuprof: object } }} Sampled It gives a `.heapprofile`.
 */

/** V8 keeps the sample of every collected object until sampling stops. Each stop costs a full collection. */
const RESTART_MS = 30_000;

/**
 * @param {import('./session.js').Session} session
 * @param {true | { interval?: number }} option
 * @param {'allocated' | 'retained'} metric
 * @returns {Promise<() => Promise<Sampled>>} What ends it.
 */
async function startAllocations(session, option, metric) {
  // V8 would let a second start pass, and then give the other tool's samples.
  if (await session.post('HeapProfiler.getSamplingProfile').catch(() => undefined)) {
    throw attachError("the target's heap profiler is in use, as by --heap-prof; record without allocations");
  }
  const keepsGarbage = metric === 'allocated';
  const start = () =>
    session.post('HeapProfiler.startSampling', {
      samplingInterval: Object(option).interval ?? DEFAULT_ALLOCATION_INTERVAL,
      includeObjectsCollectedByMajorGC: keepsGarbage,
      includeObjectsCollectedByMinorGC: keepsGarbage,
    });

  /** @type {Stack[]} */
  const stacks = [];
  /** @type {Map<string, number>} */
  const known = new Map();
  async function stop() {
    const { profile } = await session.post('HeapProfiler.stopSampling');
    /** @type {[HeapNode, number][]} */
    const open = [[profile.head, -1]];
    for (const [{ callFrame, selfSize, children }, parent] of open) {
      // As in the samples of time, so that a script has one name.
      callFrame.url = native((addon) => addon.recordedUrl(callFrame.url));
      const key = JSON.stringify([parent, callFrame]);
      const index = known.get(key) ?? stacks.push({ parent: Math.max(parent, 0), callFrame, size: 0 }) - 1;
      known.set(key, index);
      stacks[index].size += selfSize;
      for (const child of children) open.push([child, index]);
    }
  }

  /** @type {Promise<unknown>} */
  let restarted = start();
  await restarted;
  function restart() {
    if (session.ended.aborted) return clearInterval(timer);
    restarted = restarted.then(() => Promise.all([stop(), start()]));
    restarted.catch(() => {});
  }
  const timer = keepsGarbage ? setInterval(restart, RESTART_MS).unref() : undefined;

  return async () => {
    clearInterval(timer);
    await restarted;
    await stop();
    return {
      nodes: stacks,
      toHeap: () => JSON.parse(native((addon) => addon.assembleHeap(json({ metric, stacks }), OWN_FOLDER))),
    };
  };
}

module.exports = { startAllocations };
