// When each label set was in force on this thread, as one recording stores it.
//
// The label can change a hundred times between two samples. So changes are moved to a grid a few times finer than
// the samples, and only the last in each cell is kept. That favours no label, and the log grows as the samples do.

const { clock } = require('./clock.js');

/** @import { Context, LabelSet } from './labels.js' */

const CELLS_PER_SAMPLE = 8;
/** Changes whose set is not known yet are looked at again when this many more have come. */
const BATCH = 4096;

/**
 * @param {number} interval Milliseconds between samples.
 * @param {(context: Context) => LabelSet} setOf The set of a context, as far as it is known now.
 */
function labelLog(interval, setOf) {
  const cellWidth = (interval * 1000) / CELLS_PER_SAMPLE;
  /** For each change, its cell and the index of its set. Index 0 is the set without labels. */
  let changes = new Uint32Array(2 * BATCH);
  let [length, origin, lastCell, nextLook] = [0, clock(), -1, BATCH];
  /** @type {Map<LabelSet, number>} */
  let indexes = new Map();
  /** @type {Map<LabelSet, Map<string, number>>} */
  let counts = new Map();
  /** @type {{ at: number, context: Context }[]} The changes within requests whose route may still change. */
  let open = [];
  /** @type {Context | undefined} The context of the last cell, which a later change in that cell replaces. */
  let latest;

  /** @param {LabelSet} set */
  const indexOf = (set) => indexes.get(set) ?? indexes.set(set, indexes.size + 1).size;

  /** @param {boolean} isFinal */
  function settle(isFinal) {
    open = open.filter(({ at, context }) => {
      if (!isFinal && !context.set) return true;
      changes[at] = indexOf(setOf(context));
      return false;
    });
    nextLook = open.length * 2 + BATCH;
  }

  function closeCell() {
    const index = latest?.set ? indexOf(latest.set) : 0;
    if (length === changes.length) {
      const grown = new Uint32Array(length * 2);
      grown.set(changes);
      changes = grown;
    }
    changes[length++] = lastCell;
    changes[length++] = index;
    if (latest && !latest.set && open.push({ at: length - 1, context: latest }) >= nextLook) settle(false);
  }

  return {
    /**
     * @param {Context | undefined} context
     * @param {number} time
     */
    change(context, time) {
      const cell = Math.round((time - origin) / cellWidth);
      if (cell !== lastCell && lastCell >= 0) closeCell();
      lastCell = cell;
      latest = context;
    },
    /**
     * @param {LabelSet} set
     * @param {string} key
     */
    count(set, key) {
      const byKey = counts.get(set) ?? new Map();
      counts.set(set, byKey.set(key, (byKey.get(key) ?? 0) + 1));
    },
    /**
     * What has happened since the last call, as `src/store/labels.rs` reads it.
     * @param {(time: number) => number} sinceStart Turns our clock into microseconds since the profile's start.
     */
    take(sinceStart) {
      if (lastCell < 0) return undefined;
      closeCell();
      settle(true);
      const counted = [...counts].flatMap(([set, byKey]) => Array.from(byKey, (entry) => [indexOf(set), ...entry]));
      const steps = [];
      for (let at = 0, before = 0; at < length; at += 2) {
        if (at > 0 && changes[at + 1] === changes[at - 1]) continue;
        const time = sinceStart(origin + changes[at] * cellWidth);
        steps.push(time - before, changes[at + 1]);
        before = time;
      }
      const sets = [{}, ...Array.from(indexes.keys(), (set) => set.labels)];
      [length, origin, lastCell, indexes, counts] = [0, clock(), latest ? 0 : -1, new Map(), new Map()];
      return { sets, changes: steps, counts: counted };
    },
  };
}

module.exports = { labelLog };
