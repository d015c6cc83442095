// Gathers a recording's marks and spans: its own, those of `mark()` in any copy of the package, and those of
// `performance`.

const { clock } = require('./clock.js');
const { MARK } = require('./entrances.js');
const { perThread } = require('./thread-state.js');

/** @typedef {{ name: string, time: number, end?: number }} Mark One with an end is a span. */

/** @type {Set<Mark[]>} */
const running = perThread('marks', () => new Set());

/** @param {string} name */
function markAll(name) {
  for (const marks of running) marks.push({ name, time: clock() });
}

function collectMarks() {
  const { PerformanceObserver, performance } = require('node:perf_hooks');
  /** @type {Mark[]} */
  const marks = [];
  running.add(marks);
  Object.defineProperty(process, MARK, { value: markAll, configurable: true });
  // It is called through the prototype, since fake timers replace the method of the object.
  const origin = clock() - Object.getPrototypeOf(performance).now.call(performance) * 1000;

  /** @param {import('node:perf_hooks').PerformanceEntry[]} entries */
  function addEntries(entries) {
    for (const { entryType, name, startTime, duration } of entries) {
      const time = origin + startTime * 1000;
      marks.push({ name, time, end: entryType === 'measure' ? time + duration * 1000 : undefined });
    }
  }
  const observer = new PerformanceObserver((list) => addEntries(list.getEntries()));
  observer.observe({ entryTypes: ['mark', 'measure'] });
  const since = clock();

  return {
    /** @param {string} name */
    add: (name) => void marks.push({ name, time: clock() }),
    /** Gives those since the last call. The program chooses the times of its entries, and some lie outside. */
    take() {
      addEntries(observer.takeRecords());
      const until = clock();
      const inside = marks.splice(0).filter(({ time, end = time }) => end >= since && time <= until);
      return inside.sort((a, b) => a.time - b.time);
    },
    stop() {
      running.delete(marks);
      if (running.size === 0) Reflect.deleteProperty(process, MARK);
      observer.disconnect();
    },
  };
}

module.exports = { collectMarks, markAll };
