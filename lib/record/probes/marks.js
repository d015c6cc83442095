// Passes on the marks of `mark()`, in any copy of the package, and those of `performance`.

const { MARK } = require('../entrances.js');
const { takers } = require('../notes.js');
const { sharedProbe } = require('./patches.js');

/** @param {string} name */
function markAll(name) {
  Reflect.get(process, MARK)?.(name);
}

const takeMarks = sharedProbe('marks', (patches) => {
  const { PerformanceObserver, performance } = require('node:perf_hooks');
  const now = () => takers.find((taker) => taker.now)?.now?.() ?? 0;
  /** @type {(name: string, time: number, end?: number) => void} */
  function add(name, time, end) {
    for (const taker of takers) taker.addMark?.(name, time, end);
  }
  patches.define(process, MARK, { value: (/** @type {string} */ name) => add(name, now()) });

  // It is called through the prototype, since fake timers replace the method of the object. The least of three readings
  // is the one least delayed.
  const read = Object.getPrototypeOf(performance).now.bind(performance);
  const origin = Math.min(...[1, 2, 3].map(() => -read() * 1000 + now()));
  /** @param {import('node:perf_hooks').PerformanceEntry[]} entries */
  function addEntries(entries) {
    for (const { entryType, name, startTime, duration } of entries) {
      const time = origin + startTime * 1000;
      add(name, time, entryType === 'measure' ? time + duration * 1000 : undefined);
    }
  }
  const observer = new PerformanceObserver((list) => addEntries(list.getEntries()));
  observer.observe({ entryTypes: ['mark', 'measure'] });
  patches.onUndo(() => observer.disconnect());
  return () => addEntries(observer.takeRecords());
});

module.exports = { markAll, takeMarks };
