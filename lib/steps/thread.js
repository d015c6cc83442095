// Counts the steps of one thread of `cpuprof run --steps`, and saves them however it ends.

const fs = require('node:fs');
const { basename } = require('node:path');
const { Worker, isMainThread, threadId } = require('node:worker_threads');
const { native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { announcedThreads } = require('../record/inbox.js');
const { connect, post } = require('../record/inspector.js');
const { newSteps, place, startCounting, take } = require('./counter.js');
const { replaceRandom, seed } = require('./random.js');
const { watchForCoverage } = require('./rivals.js');

const SAVE = 'cpuprof-native.saveSteps';
const WORKER_PATIENCE_MS = 5000;

/**
 * A worker that is terminated runs no more JavaScript. The inspector reaches it before that, even in a loop or a wait.
 * @param {string} inbox
 * @param {import('../record/probes/patches.js').Patches} patches
 * @returns {() => void} Has all workers save.
 */
function watchWorkers(inbox, patches) {
  const session = connect();
  /** @type {Map<number, string>} */
  const sessions = new Map();
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) =>
    sessions.set(Number(/^\[worker (\d+)\]/i.exec(workerInfo.title)?.[1] ?? workerInfo.workerId), sessionId),
  );
  post(session, 'NodeWorker.enable', { waitForDebuggerOnStart: false });
  const params = { expression: `process[Symbol.for('${SAVE}')]?.()` };
  const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params });
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  /** @param {number} worker */
  function save(worker) {
    const sessionId = sessions.get(worker);
    if (!sessionId || !fs.existsSync(inbox)) return;
    sessions.delete(worker);
    const isOwing = () =>
      announcedThreads(inbox).some((it) => it.id.endsWith(`-${process.pid}-${worker}`) && !it.isFinished);
    if (isOwing()) post(session, 'NodeWorker.sendMessageToWorker', { sessionId, message });
    for (let waited = 0; waited < WORKER_PATIENCE_MS && isOwing(); waited += 10) Atomics.wait(sleeper, 0, 0, 10);
  }
  /** @type {ProxyHandler<any>} */
  const savesFirst = {
    apply(terminate, worker, args) {
      save(worker.threadId);
      return Reflect.apply(terminate, worker, args);
    },
  };
  patches.wrap(Worker.prototype, 'terminate', (terminate) => new Proxy(terminate, savesFirst));
  return () => [...sessions.keys()].forEach(save);
}

/**
 * @param {string} inbox
 * @param {string} path Where the inbox expects this thread's file.
 * @param {() => string} threadName
 * @param {import('../record/probes/patches.js').Patches} patches
 * @returns {() => void} Saves all steps so far.
 */
function countThread(inbox, path, threadName, patches) {
  // The program may mock these.
  const { renameSync, writeFileSync } = fs;
  /** @param {() => void} work */
  function attempt(work) {
    try {
      work();
      return true;
    } catch (error) {
      if (fs.existsSync(inbox)) writeFileSync(path.replace(/cpuprofile$/, 'failed'), messageOf(error));
      return false;
    }
  }
  if (!attempt(startCounting)) return () => {};
  const steps = newSteps(null);
  const saveWorkers = isMainThread ? watchWorkers(inbox, patches) : undefined;
  // Folders are left out, since the two sides of a comparison lie in different ones.
  seed([threadId, ...process.argv.slice(1).map((word) => basename(word))].join(' '));
  replaceRandom(globalThis);
  /** @type {Error | undefined} */
  let rival;
  watchForCoverage(patches, (error) => {
    rival = error;
  });
  function save() {
    attempt(() => {
      if (rival) throw rival;
      take(steps);
      place(steps);
      writeFileSync(
        `${path}.draft`,
        native(() => steps.toCpuprofile(threadName(), threadId)),
      );
      renameSync(`${path}.draft`, path);
      saveWorkers?.();
    });
  }
  Object.defineProperty(process, Symbol.for(SAVE), { value: save, configurable: true });
  return save;
}

module.exports = { countThread };
