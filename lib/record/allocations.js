// Samples what this thread allocates. The addon does the sampling: see `src/binding/allocations.rs`.

const { native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { heapTree, intervalOf } = require('./heap-profile.js');

/** @import { CallFrame } from './heap-profile.js' */

/** The major versions of Node whose C++ layouts the addon knows, and whether a sample has `is_live` in each. */
const HAS_LIVE_FLAG = new Map([20, 21, 22, 23, 24, 26].map((major) => [major, major >= 26]));

const INTERRUPTED = {
  code: 'allocations-interrupted',
  message: "An inspector session stopped V8's heap profiler as it disconnected, so the bytes are too low.",
  count: 1,
};

/**
 * @param {true | { interval?: number }} option
 * @returns {number | string} The number of the capture, or why there is none.
 */
function start(option) {
  const { node, deno, bun, electron } = process.versions;
  const hasLiveFlag = deno || bun || electron ? undefined : HAS_LIVE_FLAG.get(Number.parseInt(node, 10));
  if (hasLiveFlag === undefined) return 'that takes Node 20 to 24, or 26';
  try {
    return native((addon) => addon.startAllocations(intervalOf(option), hasLiveFlag));
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * Where V8 cannot sample, it says so and gives nothing, so that the times are still recorded.
 * @param {true | { interval?: number }} option
 */
function sampleAllocations(option) {
  const capture = start(option);
  if (typeof capture === 'string') {
    require('../output/notice.js').notice(`allocations are not recorded: ${capture}`);
    return undefined;
  }
  return {
    /** A running total, in bytes. */
    total: () => native((addon) => addon.allocatedBytes()),
    /**
     * Collects all garbage, and gives a `.heapprofile` for each metric.
     * @param {number} version That of the stored member.
     */
    heaps(version) {
      /** @type {[CallFrame[], number[][], boolean]} */
      const [frames, rows, isInterrupted] = JSON.parse(native((addon) => addon.readAllocations(capture)));
      return ['allocated', 'retained'].map((metric, column) => {
        const { head, nodes } = heapTree(
          rows.map(([parent, frame, ...sizes]) => ({ parent, callFrame: frames[frame], size: sizes[column] })),
        );
        const scripts = { maps: require('./script-maps.js').mapsInMemory(nodes) };
        return { head, x_cpuprof: { version, metric, scripts, warnings: isInterrupted ? [INTERRUPTED] : [] } };
      });
    },
    stop: () => native((addon) => addon.stopAllocations(capture)),
  };
}

module.exports = { sampleAllocations };
