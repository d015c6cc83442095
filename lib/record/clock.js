// Taken at load, before a test can fake them. Fake timers leave `uptime` alone, so that is the clock we read.
const { uptime } = process;
const hrtime = process.hrtime.bigint;

/** In microseconds. */
const clock = () => uptime() * 1e6;

// Bun has the method on the object itself.
const { now = require('node:perf_hooks').performance.now } = Object.getPrototypeOf(
  require('node:perf_hooks').performance,
);
const readNow = now.bind(require('node:perf_hooks').performance);
const nowOffset = Math.min(...[1, 2, 3].map(() => -readNow() * 1000 + clock()));

/** The same clock at a third of the cost, for callers that read it at every callback. */
const quickClock = () => readNow() * 1000 + nowOffset;

/** What turns our clock into hrtime. The least of three readings is the one least delayed. */
const hrtimeOffset = () => Math.min(...[1, 2, 3].map(() => -clock() + Number(hrtime()) / 1000));

module.exports = { clock, hrtimeOffset, quickClock };
