// One profile of this thread, with our own work set apart and a clock that fits its samples.

const { clock, hrtimeOffset } = require('./clock.js');
const { assertNode } = require('./node-only.js');
const { chargeToProfiler, dropDeoptSamples, forgetStrayHits } = require('./overhead.js');
const { logOwnWork, ownWork } = require('./own-work.js');
const { startProfile } = require('./samplers.js');

/** @import { SampledProfile } from '../../index.js' */

/** @param {{ interval?: number, isPreload?: boolean, isRotated?: boolean }} options */
function startSampling({ interval = 1, isPreload = false, isRotated = false }) {
  assertNode();
  const assumedOffset = hrtimeOffset();
  const before = clock();
  const profile = startProfile(interval, !isPreload, isRotated);
  const after = clock();
  const endLog = logOwnWork();
  let offset = assumedOffset;
  /** @type {SampledProfile | undefined} */
  let stopped;

  /** @param {boolean} isLast */
  function finish(isLast) {
    const spans = endLog();
    const data = profile.stop(isLast);
    forgetStrayHits(data);
    // V8 stamps `startTime` before the slow part of starting, so `before` is the anchor if the clocks differ.
    const started = data.startTime - assumedOffset;
    if (started < before - 10 || started > after + 10) offset = data.startTime - before;
    chargeToProfiler(
      data,
      spans.map((time) => time + offset),
    );
    dropDeoptSamples(data, interval);
    return data;
  }

  return {
    /** Whether V8's profiler started after the program did. */
    isLate: profile.isLate,
    /** In microseconds. */
    now: clock,
    /**
     * Puts what `now()` gave on the profile's clock. Call it after `stop()`: V8 tells its clock only then, and that
     * is not hrtime on a Mac that has slept.
     * @param {number} time
     */
    align: (time) => Math.round(time + offset),
    /**
     * The raw profile; the same on every call.
     * @param {{ isLast?: boolean }} [options] Where no recording follows, the profiler is not kept warm.
     */
    stop({ isLast = false } = {}) {
      stopped ??= ownWork(() => finish(isLast));
      return stopped;
    },
  };
}

/**
 * Starts sampling this thread. Sessions overlap freely.
 * @param {Parameters<typeof startSampling>[0]} [options] The interval is in milliseconds.
 */
const startSession = (options = {}) => ownWork(() => startSampling(options));

module.exports = { startSession };
