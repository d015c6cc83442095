// Saves recordings at the endings that run no `exit` handler: a signal, and a worker that is terminated or outlived.
// The addon interrupts a thread that is busy. Without the addon only signals are seen, and only by a loop that turns.

const { Worker, isMainThread, parentPort, threadId } = require('node:worker_threads');
const { withAddon } = require('./optional-addon.js');
const { isInOwnWork, ownWork } = require('./own-work.js');
const { perThread } = require('./thread-state.js');

/** @typedef {(isEnd: boolean) => void} Save Synchronous. A program that handles a signal may work on for hours. */

/** Why a worker is asked to save. A main thread is given the number of a signal. */
const [ENDING, GOING_ON] = [0, -1];
/** The reason that the watchdog of `watch` gives to any thread. */
const STALLED = -2;
const SIGNALS = /** @type {const} */ ({ SIGINT: 2, SIGTERM: 15 });

/** Node's own thread for module hooks has no parent port, and runs nothing of the program's. */
const isHooksThread = !isMainThread && !parentPort;

/** @type {Set<Save>} */
const saves = perThread('saves', () => new Set());
/** @type {Set<number>} The thread ids of the workers that this thread has started. */
const children = perThread('children', () => new Set());
/** @type {Map<number, () => void>} What each signal that is still watched does. */
const onSignal = perThread('signal handlers', () => new Map());
/** @type {Set<() => unknown>} */
const stallHandlers = perThread('stall handlers', () => new Set());

/**
 * @param {number} reason
 * @param {number[]} [ids] Each asks its own workers in turn.
 */
function askWorkers(reason, ids = [...children]) {
  if (ids.length > 0) ownWork(() => withAddon((addon) => addon.askWorkers(ids, reason)));
}

/** @param {boolean} isEnd */
function saveAll(isEnd) {
  ownWork(() => {
    for (const save of saves) save(isEnd);
    askWorkers(isEnd ? ENDING : GOING_ON);
  });
}

/** May be called in the middle of any JavaScript, so it waits for ours to end. */
function serveRequest() {
  const reason = withAddon((addon) => addon.takeRequest(threadId, isInOwnWork()));
  if (typeof reason !== 'number') return;
  try {
    if (reason === STALLED) for (const handler of stallHandlers) handler();
    else if (isMainThread) onSignal.get(reason)?.();
    else saveAll(reason === ENDING);
  } finally {
    withAddon((addon) => addon.finishRequest(threadId));
  }
}

const listen = () => perThread('listens', () => withAddon((addon) => addon.listenForRequests(threadId, serveRequest)));

/** Makes the workers of this thread save before they are terminated, and before the thread exits. */
function watchWorkers() {
  perThread('watches workers', () => {
    require('node:diagnostics_channel').subscribe('worker_threads', (/** @type {any} */ { worker }) => {
      const id = worker.threadId;
      children.add(id);
      worker.once('exit', () => children.delete(id));
    });
    const { terminate } = Worker.prototype;
    Worker.prototype.terminate = function (/** @type {[]} */ ...args) {
      if (this.threadId > 0) askWorkers(ENDING, [this.threadId]);
      return terminate.apply(this, args);
    };
    process.on('exit', () => askWorkers(ENDING));
  });
}

/**
 * Saves once, and then lets the signal do what it would have done.
 * @param {keyof typeof SIGNALS} signal
 */
function watchSignal(signal) {
  const number = SIGNALS[signal];
  // Not `listenerCount`, from which tsx hides its own listener.
  const isAlone = () => process.rawListeners(signal).length === 1;
  /** @param {boolean} isFatal Whether the addon is to end a process that is blocked in native code. */
  const setFatal = (isFatal) => withAddon((addon) => addon.setSignalFatal(number, isFatal));
  let hasSaved = false;

  function save() {
    const isFatal = isAlone();
    setFatal(false);
    try {
      if (isFatal || !hasSaved) saveAll(isFatal);
      hasSaved = true;
    } finally {
      if (isFatal) withAddon((addon) => addon.dieOfSignal(number));
    }
  }

  function listener() {
    try {
      save();
    } finally {
      onSignal.delete(number);
      process.off(signal, listener);
      if (process.rawListeners(signal).length === 0) process.kill(process.pid, signal);
    }
  }

  // First in line and gone before the others run: signal-exit acts only when it finds itself alone.
  process.prependListener(signal, listener);
  onSignal.set(number, save);
  setFatal(isAlone());
  process.on('newListener', (event) => event === signal && setFatal(false));
  process.on('removeListener', (event) => event === signal && setFatal(onSignal.has(number) && isAlone()));
  process.prependListener('exit', () => setFatal(false));
}

function watchSignals() {
  perThread('watches signals', () => {
    listen();
    withAddon((addon) => addon.saveSignalActions());
    watchSignal('SIGINT');
    watchSignal('SIGTERM');
    withAddon((addon) => addon.watchSignals());
    // A script that never waits would end without a turn of the event loop, and a signal sent to it would be lost.
    setImmediate(() => {});
  });
}

/**
 * @param {Save} save
 * @param {{ onSignals: boolean }} options Only a preload may touch the program's signals.
 */
function saveAtEndings(save, { onSignals }) {
  saves.add(save);
  watchWorkers();
  if (!isMainThread) listen();
  else if (onSignals) watchSignals();
}

/**
 * Returns what removes the handler again.
 * @param {() => unknown} handler It is called in the middle of a block, whenever a watchdog asks.
 */
function onStalled(handler) {
  listen();
  stallHandlers.add(handler);
  return () => stallHandlers.delete(handler);
}

module.exports = { STALLED, isHooksThread, onStalled, saveAtEndings };
