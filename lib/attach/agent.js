// Runs in each thread of a Node target. `scripts/build-agent.js` bundles it.
//
// Its methods interrupt the program at any point, even inside Node's lists of timers. So they leave timers and
// hooks alone, and queue an immediate to change them.

const { clearInterval, setImmediate, setInterval } = require('node:timers');
const { native, useAddon } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { addTaker } = require('../record/notes.js');
const { takeLabels } = require('../record/probes/labels.js');
const { Recorder, warmUp } = require('../record/recorder.js');
const { perThread } = require('../record/thread-state.js');
const { now, startJournal } = require('./journal.js');
const { recompile } = require('./recompile.js');
const { interruptedFrames } = require('./stack.js');

/**
 * @typedef {{ interval: number, requests?: boolean }} Options
 * @typedef {import('./stack.js').Frame['place'][]} Loops
 */

/**
 * It stays loaded, as every addon does. Gives the reason if it cannot be.
 * @param {string} path
 */
function loadAddon(path) {
  function open() {
    const loaded = { exports: {} };
    process.dlopen(loaded, path);
    return /** @type {import('../addon.js').Addon} */ (loaded.exports);
  }
  try {
    useAddon(perThread(`addon at ${path}`, open));
  } catch (error) {
    return `it cannot load the addon: ${messageOf(error)}`;
  }
}

/** The agent leaves when a whole period has passed without a word from `cpuprof`, which must have been killed. */
const LEASE_MS = 15_000;

/** The agent of a killed `cpuprof` may overlap with the next. They share the port, and the last to leave closes it. */
const VISIT = Symbol.for('cpuprof-native.attach');

/** @param {boolean} openedPort */
function createAgent(openedPort) {
  const host = /** @type {any} */ (process);
  if (!host[VISIT]) Object.defineProperty(host, VISIT, { value: { agents: 0, renewals: 0 }, configurable: true });
  const visit = host[VISIT];
  visit.agents++;
  visit.closesPort ||= openedPort;

  /** @type {Recorder | undefined} */
  let recorder;
  /** @type {ReturnType<typeof startJournal> | undefined} */
  let journal;
  /** @type {import('../record/recorder.js').Probe[]} */
  const probes = [];
  let [hasTurned, hasLeft, isRenewed, isWarm] = [false, false, true, false];
  /** @type {NodeJS.Timeout | undefined} */
  let lease;

  /** @param {() => void} action Runs once the event loop has been through all its phases. */
  const afterTurn = (action) => setImmediate(() => setImmediate(action));

  afterTurn(() => {
    hasTurned = true;
    if (hasLeft) return;
    lease = setInterval(() => {
      if (!isRenewed) leave();
      isRenewed = false;
    }, LEASE_MS).unref();
  });

  function stop() {
    for (const probe of probes.splice(0).reverse()) setImmediate(probe.stop);
    const recording = recorder?.stop(setImmediate);
    if (isWarm) native((addon) => addon.coolDown());
    isWarm = false;
    recorder = undefined;
    return recording;
  }

  /** Walks the heap, and gives how many microseconds that has held the thread. */
  function warmUpOnce() {
    const since = now();
    if (!isWarm) warmUp();
    isWarm = true;
    return now() - since;
  }

  function leave() {
    if (hasLeft) return;
    hasLeft = true;
    stop();
    setImmediate(() => clearInterval(lease));
    if (--visit.agents > 0) return;
    delete host[VISIT];
    if (!visit.closesPort) return;
    // SIGUSR1 asks for the port twice, by an interrupt and through the event loop. A blocked loop opens it again.
    if (!hasTurned) afterTurn(() => host[VISIT] || host._debugEnd());
    host._debugEnd();
  }

  return {
    stack: interruptedFrames,
    loadAddon,
    now,
    warmUp: warmUpOnce,
    renew() {
      isRenewed = true;
      visit.renewals++;
      return journal?.take() ?? [];
    },
    /**
     * Gives how many microseconds it has held the thread.
     * @param {Options} options
     * @param {Loops} loops
     */
    start(options, loops) {
      const since = now();
      // V8's profiler must see the loops being compiled again, and the recording must not hold that work.
      warmUpOnce();
      if (loops.length > 0) recompile(loops);
      recorder = new Recorder({ ...options, isBare: true, hasProbes: true });
      return now() - since;
    },
    stop() {
      const recording = stop();
      if (!recording) throw new Error('the recording has ended by itself');
      const text = native(() => recording.toCpuprofile()).toString();
      recording.dispose();
      return text;
    },
    /**
     * Without the addon, the inspector takes the samples. Gives the time from which they count.
     * @param {Options} options
     * @param {Loops} loops
     */
    startNotes({ interval, requests }, loops) {
      if (loops.length > 0) recompile(loops);
      journal = startJournal(interval);
      probes.push({ stop: addTaker(journal.notes) }, takeLabels());
      if (requests) probes.push(require('../record/probes/requests.js').labelRequests());
      return now();
    },
    stopNotes() {
      stop();
      return journal?.take();
    },
    leave,
  };
}

module.exports = { createAgent };
