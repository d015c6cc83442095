// Notes which module the loaders work for at each moment. `src/formats/v8/imports.rs` makes figures of the notes.

const { fileURLToPath } = require('node:url');
const { isPromise } = require('node:util').types;
const { json, native } = require('../../addon.js');
const { messageOf } = require('../../errors.js');
const { observeLoaders } = require('./loader-hooks.js');

/**
 * @typedef {object} Entry A module that was found. It has an index once it is loaded.
 * @property {string} file
 * @property {string} [parent]
 * @property {number} [index]
 * @property {boolean} [isRead]
 * @property {boolean} [hasRun]
 *
 * @typedef {object} Call A call of the loader. Which module it is for often turns out only inside it.
 * @property {Call} [outer]
 * @property {Entry} [entry]
 * @property {boolean} [isFirst] It was the first to find its module.
 * @property {boolean} [runsGraph]
 * @property {boolean} [runsModule]
 *
 * @typedef {{ call: Call, start: number }} Wait
 */

const { then } = Promise.prototype;

/** @param {string} text A URL. */
function pathOf(text) {
  try {
    if (text.startsWith('file:')) return fileURLToPath(text);
  } catch {
    // A hook can make up a URL that is no path.
  }
  return text;
}

/**
 * The innermost module that is loaded. Looking for one that never is counts for the module that asked.
 * @param {Call | undefined} call
 */
function ownerOf(call) {
  while (call && call.entry?.index === undefined) call = call.outer;
  return call?.entry;
}

/** @param {number} capture */
function watchImports(capture) {
  const clock = native((addon) => addon.now);
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  /** @type {Entry[]} */
  const loaded = [];
  let sentModules = 0;
  /** @type {Set<Entry>} Those compiled since a graph last ran, whose imports are being resolved. */
  const linking = new Set();
  /** @type {{ time: number, call: Call | undefined }[]} From each time on, that call is the innermost. */
  let steps = [];
  /** @type {Set<Wait>} */
  const waiting = new Set();
  /** @type {(Wait & { end: number })[]} */
  let waits = [];
  /** @type {Call | undefined} */
  let current;

  /** @type {Map<string, string>} Parsing a URL for every edge of a graph would slow the loading down. */
  const files = new Map();

  /** @param {unknown} url */
  function fileOf(url) {
    const text = String(url);
    const file = files.get(text) ?? pathOf(text);
    files.set(text, file);
    return file;
  }

  /** @param {string} file */
  function entryOf(file) {
    const entry = entries.get(file) ?? { file };
    entries.set(file, entry);
    return entry;
  }

  /**
   * @param {Call} call
   * @param {(result: any) => void} [onResult]
   */
  function enter(call, onResult) {
    const step = { time: clock(), call };
    call.outer = current;
    current = call;
    steps.push(step);
    // The program's own code runs next, and may never return.
    const runsProgram = call.runsGraph || call.runsModule;
    if (runsProgram) send(false);
    return (/** @type {unknown} */ result) => {
      onResult?.(result);
      current = call.outer;
      // A hit in the cache leaves no note, or a `require` in a hot function would fill the memory.
      if (steps.at(-1) === step && !call.isFirst && call.entry?.index === undefined) steps.pop();
      else steps.push({ time: clock(), call: current });
      if (runsProgram) send(false);
    };
  }

  /**
   * @param {Call | undefined} call It and the calls around it that had no module yet are for this one.
   * @param {Entry} entry
   */
  function claim(call, entry) {
    for (; call && !call.entry; call = call.outer) call.entry = entry;
  }

  /** @param {Entry} entry */
  function load(entry) {
    const { parent } = entry;
    claim(current, entry);
    if (entry.index !== undefined) return entry;
    // `createRequire` takes any path, so the named parent may be no module.
    const isModule = parent !== undefined && entries.get(parent)?.index !== undefined;
    entry.parent = isModule ? parent : (ownerOf(current)?.file ?? parent);
    entry.index = loaded.push(entry) - 1;
    return entry;
  }

  /** @param {Wait} wait */
  function endWait(wait) {
    if (waiting.delete(wait) && wait.call.entry?.isRead) waits.push({ ...wait, end: clock() });
  }

  /**
   * A call whose work may go on until its promise settles.
   * @param {Call} call
   */
  function enterAsync(call) {
    const wait = { call, start: clock() };
    return enter(call, (result) => {
      if (!isPromise(result)) return;
      waiting.add(wait);
      const end = () => endWait(wait);
      then.call(result, end, end);
    });
  }

  /**
   * @param {Call} call
   * @param {unknown} parentUrl
   * @param {{ url?: string } | undefined} resolved
   */
  function found(call, parentUrl, resolved) {
    if (!resolved?.url) return;
    const file = fileOf(resolved.url);
    // What the command line imports has the working directory for a parent.
    const parent = parentUrl && !String(parentUrl).endsWith('/') ? fileOf(parentUrl) : undefined;
    call.isFirst = !entries.has(file);
    const entry = entryOf(file);
    if (entry.index === undefined && !entry.isRead) {
      entry.parent = parent;
      claim(call, entry);
    } else if (parent && linking.has(entryOf(parent))) {
      call.entry ??= entryOf(parent);
    }
  }

  /** @type {import('./loader-hooks.js').Observer} */
  function observe(step, self, [first, second]) {
    switch (step) {
      case 'find': {
        /** @type {Call} */
        const call = {};
        return enter(call, (file) => {
          if (typeof file !== 'string' || entries.get(file)?.index !== undefined) return;
          call.isFirst = !entries.has(file);
          call.entry = entryOf(file);
          if (typeof second?.filename === 'string') call.entry.parent = second.filename;
        });
      }
      case 'run':
        return typeof first === 'string' ? enter({ entry: load(entryOf(first)), runsModule: true }) : undefined;
      case 'import':
        return enterAsync({});
      case 'request':
        return enter({});
      case 'resolve': {
        // Later versions of Node pass the parent first, and then a request.
        const [call, parentUrl] = [{}, second?.specifier === undefined ? second : first];
        const onResolved = (/** @type {any} */ resolved) => found(call, parentUrl, resolved);
        return enter(call, (result) =>
          isPromise(result) ? then.call(result, onResolved, () => {}) : onResolved(result),
        );
      }
      case 'read': {
        const entry = entryOf(fileOf(first));
        entry.isRead = true;
        return enterAsync({ entry, isFirst: true });
      }
      case 'compile': {
        const entry = entryOf(fileOf(first));
        entry.isRead = true;
        // `require` of a built-in cannot be timed apart, so one that is imported counts for its importer too.
        if (entry.file.startsWith('node:')) return enter({ entry: entries.get(entry.parent ?? '') });
        linking.add(entry);
        return enter({ entry: load(entry) });
      }
      case 'evaluate': {
        const entry = entries.get(fileOf(self.url));
        for (const wait of waiting) if (entry && wait.call.entry === entry) endWait(wait);
        if (entry?.index === undefined || entry.hasRun) return undefined;
        entry.hasRun = true;
        linking.clear();
        return enter({ entry, runsGraph: true });
      }
    }
  }

  /**
   * Hands the recorder the new notes, as `ImportNotes` in `src/store/imports.rs`.
   * @param {boolean} isAll If not, the notes on a module that may yet be loaded are held back.
   */
  function send(isAll) {
    const isReady = (/** @type {{ call?: Call }} */ { call }) => isAll || !call || call.entry?.index !== undefined;
    const now = clock();
    for (const wait of isAll ? waiting : []) {
      waits.push({ ...wait, end: now });
      wait.start = now;
    }
    const notes = {
      problem,
      modules: loaded.slice(sentModules).map(({ file, parent }) => [file, parent ?? null]),
      steps: steps.filter(isReady).map(({ time, call }) => [time, ownerOf(call)?.index ?? null, !!call?.runsGraph]),
      waits: waits.flatMap(({ call, start, end }) =>
        call.entry?.index === undefined ? [] : [[call.entry.index, start, end]],
      ),
    };
    [steps, waits, sentModules] = [
      steps.filter((it) => !isReady(it)),
      waits.filter((it) => !isReady(it)),
      loaded.length,
    ];
    native((addon) => addon.addImports(capture, json(notes)));
  }

  let stop = () => {};
  /** @type {string | undefined} */
  let problem;
  try {
    stop = observeLoaders(observe);
  } catch (error) {
    problem = messageOf(error);
  }
  send(false);
  return { stop, flush: () => send(true) };
}

module.exports = { watchImports };
