// The turns of the event loop, noted by the addon so that no JavaScript runs in a quick one.

const { native } = require('../addon.js');
const { hrtimeOffset } = require('../record/clock.js');
const { RESOLUTION, storedTurns } = require('../record/turns.js');

/**
 * @param {number} longTurn In microseconds, as is the period.
 * @param {number} period
 * @param {(wasLong: boolean) => void} afterTurn It is called after each long turn, and else once in a period.
 */
function logTurns(longTurn, period, afterTurn) {
  const log = native((addon) => new addon.TurnLog({ resolution: RESOLUTION, longTurn, period }, afterTurn));
  const offset = hrtimeOffset();
  return {
    take: storedTurns(() => log.take().map((value, index) => (index % 2 === 0 ? value - offset : value))),
    isInLongTurn: () => log.isInLongTurn(),
    stop: () => log.stop(),
  };
}

module.exports = { logTurns };
