// Runs in a target that cannot load the addon. It keeps the notes on labels, for `src/recording/remote.rs` to read.

/** As in `src/recording/labels.rs`: only the last change in each cell counts. */
const CELLS_PER_SAMPLE = 8;

const now = () => Number(process.hrtime.bigint()) / 1000;

/** @param {number} interval Milliseconds between samples. */
function startJournal(interval) {
  /** @type {[number, Record<string, unknown>][]} */
  const entries = [];
  /** @type {Map<number, number>} The set of each open request. */
  const open = new Map();
  let cell = 0;
  /** @type {(name: string, ...args: unknown[]) => void} Serde takes a variant's only field without a list. */
  function add(name, ...args) {
    entries.push([now(), { [name]: args.length === 1 ? args[0] : args }]);
  }
  function addOpen() {
    for (const [context, set] of open) add('pointLabels', context, set);
    open.clear();
  }
  /** @type {import('../record/notes.js').Notes} */
  const notes = {
    beginOwnWork: () => add('beginOwnWork'),
    endOwnWork: () => add('endOwnWork'),
    nameLabels: (set, json) => add('nameLabels', set, json),
    forgetLabels() {
      addOpen();
      add('forgetLabels');
    },
    enterLabels(id) {
      const next = Math.round((now() * CELLS_PER_SAMPLE) / (interval * 1000));
      // The entry of this cell gives way to one that follows the notes which it rests on.
      if (next === cell && entries.at(-1)?.[1].enterLabels !== undefined) entries.pop();
      cell = next;
      add('enterLabels', id);
    },
    pointLabels: (context, set) => open.set(context, set),
    openRequest: (context, set) => open.set(context, set),
    settleLabels(context, set) {
      open.delete(context);
      add('settleLabels', context, set);
    },
  };
  function take() {
    addOpen();
    return entries.splice(0);
  }
  return { notes, take };
}

module.exports = { now, startJournal };
