// The one recorder of a thread. Captures, the preloads, `run`, `watch`, `attach` and the reporters are policies over it.

const { dirname } = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { json, native } = require('../addon.js');
const { assertNode } = require('./node-only.js');
const { addTaker, ownWork } = require('./notes.js');
const { DEFAULT_ALLOCATION_INTERVAL } = require('./options.js');
const { startPatches } = require('./probes/patches.js');
const { perThread } = require('./thread-state.js');

/**
 * @typedef {object} Policy `CaptureOptions` in `src/recorder/capture.rs` says what the others mean.
 * @property {string} [title]
 * @property {string} [threadName]
 * @property {boolean} [isPreload]
 * @property {boolean} [isBare]
 * @property {boolean} [hasProbes] Whether it takes marks and labels.
 * @property {{ folder: string, keep: number, threshold: number }} [watch]
 * @property {{ pid?: number, lease?: string }} [owner]
 * @property {(path: string, duration: number) => void} [onStall]
 * @property {() => void} [beforeEnd] Is called when the thread is about to end, if JavaScript may still run.
 * @property {() => void} [onAbandoned] Its owner has gone, and it has ended.
 *
 * @typedef {{ flush?: () => void, stop: () => void }} Probe
 */

const OWN_FOLDER = dirname(dirname(__dirname));
/** @type {NodeJS.Signals[]} None of these ends a Node process. */
const HARMLESS = ['SIGCHLD', 'SIGCONT', 'SIGPIPE', 'SIGSTOP', 'SIGTSTP', 'SIGTTIN', 'SIGTTOU', 'SIGURG', 'SIGWINCH'];

const state = perThread(`recorder in ${OWN_FOLDER}`, () => ({
  isOpen: false,
  /** @type {Map<number, Recorder>} */
  running: new Map(),
  /** @type {ReturnType<typeof startPatches> | undefined} */
  patches: undefined,
}));

/** Runs the program's own callbacks too, so it is no work of ours. */
function beforeEnd() {
  for (const recorder of [...state.running.values()]) recorder.policy.beforeEnd?.();
  ownWork(flush);
}

function flush() {
  for (const recorder of state.running.values()) recorder.flush();
}

/** @type {Record<string, (...args: any[]) => string | undefined | void>} What the addon may ask or tell. */
const EVENTS = {
  stall: (id, path, duration) => state.running.get(id)?.policy.onStall?.(path, duration),
  ended(id) {
    const recorder = state.running.get(id);
    recorder?.stop();
    recorder?.policy.onAbandoned?.();
  },
  ending() {
    beforeEnd();
    perThread('unfinished writes', () => new Set()).forEach((finish) => void finish());
  },
  startInspector: (interval) => require('./inspector.js').startProfiler(interval),
  stopInspector: () => require('./inspector.js').stopProfiler(),
  mapLinks: (ids) => require('./inspector.js').mapLinks(ids),
};

/** @param {[string, ...unknown[]]} event */
const dispatch = ([name, ...args]) => EVENTS[name](...args) ?? undefined;

function open() {
  assertNode();
  const host = json({ nodeMajor: Number.parseInt(process.versions.node, 10), threadId, ownFolder: OWN_FOLDER });
  native((addon) => {
    addon.openRecorder(host, (event) => dispatch(JSON.parse(event)));
    addTaker(addon);
  });
  state.isOpen = true;
}

/**
 * From here on V8's profiler sees what is compiled. Its start walks the heap.
 * @param {boolean} [isPreload]
 */
function warmUp(isPreload = false) {
  if (!state.isOpen) open();
  native((addon) => addon.warmUp(isPreload));
}

/** Before Node 24, the one trace of a running worker is its pipe into our stream. That is not opened just to look. */
function hasUnnamedWorker() {
  if (Number.parseInt(process.versions.node, 10) >= 24) return false;
  const isStream = (/** @type {string} */ name) => /^NativeModule (net|internal\/fs\/sync_write_stream)$/.test(name);
  return Reflect.get(process, 'moduleLoadList')?.some(isStream) && process.stderr?.listenerCount?.('unpipe') > 0;
}

function listenToProcess() {
  const patches = startPatches();
  // First in line, since a listener of the program's may throw or exit. The files are written after the last.
  patches.listen(process, 'exit', { isFirst: true }, () => {
    beforeEnd();
    native((addon) => addon.noteExit(false));
  });
  // The CPU of a worker that is not recorded must not pass for the pool's.
  const expectWorker = () => native((addon) => addon.expectWorker());
  patches.subscribe('worker_threads', expectWorker);
  if (isMainThread && hasUnnamedWorker()) expectWorker();
  // libuv replaces the addon's handler of a signal with the first listener, and removes its own with the last.
  const guard = (/** @type {unknown} */ event) => String(event).startsWith('SIG') && native((it) => it.guardSignals());
  if (isMainThread) for (const event of ['newListener', 'removeListener']) patches.listen(process, event, {}, guard);
  // Node runs its exit hooks before a process signals itself, as readline does on Ctrl-Z. The addon ignores those in our work.
  patches.wrap(process, '_kill', (kill) => (/** @type {number} */ pid, /** @type {number} */ signal) => {
    const { signals } = require('node:os').constants;
    return HARMLESS.some((name) => signals[name] === signal) ? ownWork(() => kill(pid, signal)) : kill(pid, signal);
  });
  /** @type {ProxyHandler<any>} Node 26 runs no exit hooks before it. */
  const savesFirst = {
    // Sampling resumes only after our work. A tick that arrived during the call would kill the next program.
    apply: (execve, self, args) =>
      ownWork(() => {
        native((addon) => addon.noteExecve());
        return Reflect.apply(execve, self, args);
      }),
  };
  if (isMainThread && 'execve' in process) patches.wrap(process, 'execve', (execve) => new Proxy(execve, savesFirst));
  return patches;
}

/** Whether any script may have been compiled as it was loaded, so that only the thread has its map. */
const hasLoader = () =>
  Boolean(process.sourceMapsEnabled || process.env.JEST_WORKER_ID || process.env.VITEST) ||
  Object.keys(Reflect.get(require('node:module'), '_extensions') ?? {}).length > 3;

class Recorder {
  #id;
  /** @type {Probe[]} */
  #probes = [];

  /** @param {import('../../index.js').CaptureOptions & Policy} policy */
  constructor(policy) {
    const { interval = 1, allocations, title, threadName = isMainThread ? 'main' : `worker ${threadId}` } = policy;
    const { isPreload, isBare, hasProbes = !isBare, watch, owner } = policy;
    this.policy = policy;
    const options = json({
      ...{ isPreload, isBare, watch, owner, hasLoader: !isBare && hasLoader() },
      subject: { title, threadName, interval },
      allocations: allocations ? (Object(allocations).interval ?? DEFAULT_ALLOCATION_INTERVAL) : undefined,
    });
    /** @type {[number, boolean]} */
    const [id, hasAllocations] = ownWork(() => {
      warmUp(isPreload);
      flush();
      return JSON.parse(native((addon) => addon.startCapture(options)));
    });
    this.#id = id;
    this.hasAllocations = hasAllocations;
    ownWork(() => {
      state.running.set(id, this);
      state.patches ??= listenToProcess();
      if (hasProbes)
        this.#probes.push(require('./probes/marks.js').takeMarks(), require('./probes/labels.js').takeLabels());
      if (policy.requests) this.#probes.push(require('./probes/requests.js').labelRequests());
      if (policy.imports) this.#probes.push(require('./probes/imports.js').watchImports(id));
    });
  }

  /** @param {string} name */
  mark(name) {
    native((addon) => addon.addMark(name, addon.now(), undefined, this.#id));
  }

  /** @param {string} name */
  nameThread(name) {
    native((addon) => addon.nameThread(this.#id, name));
  }

  /**
   * Has it written by the addon if the thread ends first, however that happens.
   * @param {object} destination As `Destination` in `src/recorder/save.rs`.
   */
  saveAtEnd(destination) {
    native((addon) => addon.saveAtEnd(this.#id, json(destination)));
  }

  /** Hands over what the probes still hold. */
  flush() {
    for (const probe of this.#probes) probe.flush?.();
  }

  /**
   * Gives nothing for `watch`, and after the first call.
   * @param {(undo: () => void) => unknown} [when] For a caller that has interrupted the program at any point.
   */
  stop(when = (undo) => undo()) {
    return ownWork(() => {
      try {
        flush();
        const recording = native((addon) => addon.stopCapture(this.#id));
        recording?.watch();
        if (this.policy.watch) JSON.parse(native((addon) => addon.takeEvents())).forEach(dispatch);
        return recording;
      } finally {
        state.running.delete(this.#id);
        const probes = this.#probes.splice(0);
        when(() => {
          for (const probe of probes.reverse()) probe.stop();
          if (state.running.size > 0) return;
          state.patches?.undo();
          state.patches = undefined;
        });
      }
    });
  }
}

module.exports = { OWN_FOLDER, Recorder, beforeEnd, warmUp };
