// Notes when the event loop turns. Samples cannot tell: a loaded server is never idle, blocked or not.

const { performance } = require('node:perf_hooks');
const { clearImmediate, setImmediate } = require('node:timers');
const { clock } = require('./clock.js');

/** In microseconds. Quicker turns are noted together, so that the list grows no faster than the samples do. */
const RESOLUTION = 1000;

const { nodeTiming } = performance;
const idleTime = () => nodeTiming.idleTime * 1000;

/**
 * Returns what gives the turns since its last call as they are stored: for each, the time since the one before, and how
 * long the loop waited.
 * @param {() => number[]} takeTotals For each turn its time, and how long the loop had waited in all by then.
 * @returns {(startTime: number, align: (time: number) => number) => number[]}
 */
function storedTurns(takeTotals) {
  const before = [0, Math.round(idleTime())];
  return (startTime, align) => {
    before[0] = startTime;
    return takeTotals().map((value, index) => {
      const rounded = index % 2 === 0 ? align(value) : Math.round(value);
      const step = rounded - before[index % 2];
      before[index % 2] = rounded;
      return step;
    });
  };
}

/** It needs no addon, so `attach` can send it to its target. */
function watchTurns() {
  /** @type {number[]} */
  const turns = [];
  let [noted, previous, previousIdle] = [clock(), 0, 0];

  function onTurn() {
    const [now, idle] = [clock(), idleTime()];
    if (now - noted >= RESOLUTION) {
      // A long turn needs its own start.
      if (previous > noted && now - previous >= RESOLUTION) turns.push(previous, previousIdle);
      turns.push(now, idle);
      noted = now;
    }
    [previous, previousIdle] = [now, idle];
    // Without a reference it runs in every turn, but neither causes one nor keeps the process alive.
    immediate = setImmediate(onTurn).unref();
  }
  let immediate = setImmediate(onTurn).unref();

  return {
    take: storedTurns(() => {
      if (previous > noted) turns.push(previous, previousIdle);
      noted = clock();
      return [...turns.splice(0), noted, idleTime()];
    }),
    stop: () => clearImmediate(immediate),
  };
}

module.exports = { RESOLUTION, storedTurns, watchTurns };
