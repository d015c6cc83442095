// Notes when the event loop turns. Samples cannot tell: a loaded server is never idle, blocked or not.

const { performance } = require('node:perf_hooks');
const { clearImmediate, clearTimeout, setImmediate, setTimeout } = require('node:timers');
const { clock } = require('./clock.js');

/** In microseconds. Quicker turns are noted together, so that the list grows no faster than the samples do. */
const RESOLUTION = 1000;

/** In milliseconds. A shorter timer would fire about as often as a busy loop turns. */
const SHORTEST_REST = 2;

const { nodeTiming } = performance;
const idleTime = () => nodeTiming.idleTime * 1000;

/**
 * @typedef {object} TurnOptions
 * @property {(busy: number) => void} [afterTurn] It is told for how many microseconds the turn did not wait.
 * @property {number} [rest] A callback in every turn costs a saturated server 3% of its throughput. With this, a loop
 *   that hardly waits is looked at only every so many milliseconds, and a block can include that much earlier work.
 */

/** @param {TurnOptions} [options] */
function watchTurns({ afterTurn, rest = 0 } = {}) {
  /** @type {number[]} For each turn its time, and how long the loop had waited in all by then. */
  const turns = [];
  let idleAtStart = idleTime();
  let [noted, previous, previousIdle] = [clock(), 0, 0];
  /** Only the time in which the loop does not wait moves this clock. */
  const busyClock = () => clock() - idleTime();
  let busyAtTurn = busyClock();

  function onTurn() {
    const [now, idle] = [clock(), idleTime()];
    if (now - noted >= RESOLUTION) {
      // A long turn needs its own start.
      if (previous > noted && now - previous >= RESOLUTION) turns.push(previous, previousIdle);
      turns.push(now, idle);
      noted = now;
    }
    const isSaturated = idle - previousIdle < (now - previous) / 2;
    [previous, previousIdle] = [now, idle];
    if (isSaturated && rest >= SHORTEST_REST) timer = timer?.refresh() ?? setTimeout(onTurn, rest).unref();
    // Without a reference it runs in every turn, but neither causes one nor keeps the process alive.
    else immediate = setImmediate(onTurn).unref();
    if (!afterTurn) return;
    afterTurn(now - idle - busyAtTurn);
    busyAtTurn = clock() - idle;
  }
  let immediate = setImmediate(onTurn).unref();
  /** @type {NodeJS.Timeout | undefined} */
  let timer;

  return {
    /**
     * The turns since the last call as they are stored: for each, the time since the one before, and how long the loop waited.
     * @param {number} startTime
     * @param {(time: number) => number} align
     */
    take(startTime, align) {
      const all = [...turns.splice(0), ...(previous > noted ? [previous, previousIdle] : []), clock(), idleTime()];
      const before = [startTime, Math.round(idleAtStart)];
      [noted, idleAtStart] = all.slice(-2);
      return all.map((value, index) => {
        const rounded = index % 2 === 0 ? align(value) : Math.round(value);
        const step = rounded - before[index % 2];
        before[index % 2] = rounded;
        return step;
      });
    },
    busyInTurn: () => busyClock() - busyAtTurn,
    stop() {
      clearImmediate(immediate);
      clearTimeout(timer);
    },
  };
}

module.exports = { watchTurns };
