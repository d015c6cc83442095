// Counts the steps of one thread of `cpuprof run --steps`, and saves them however it ends.

const fs = require('node:fs');
const { basename, join } = require('node:path');
const vm = require('node:vm');
const { Worker, isMainThread, threadId } = require('node:worker_threads');
const { native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { announcedThreads } = require('../record/inbox.js');
const { connect, post } = require('../record/inspector.js');
const { ownWork } = require('../record/notes.js');
const { newSteps, place, startCounting, take } = require('./counter.js');
const { replaceRandom, seed } = require('./random.js');
const { watchForCoverage } = require('./rivals.js');

const SAVE = 'cpuprof-native.saveSteps';
const TEST_FILE = /\.(test|spec)\.\w+$|[\\/]__tests__[\\/]/;
const DRAFT = '.draft';
const PATIENCE_MS = 10_000;

/** @param {() => boolean} isBusy */
function waitWhile(isBusy) {
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  for (let waited = 0; waited < PATIENCE_MS && isBusy(); waited += 10) Atomics.wait(sleeper, 0, 0, 10);
}

/**
 * Jest and Vitest kill a child that takes half a second to end, and saving can take longer.
 * @param {string} inbox
 * @param {import('../record/probes/patches.js').Patches} patches
 */
function delayKills(inbox, patches) {
  /** @param {number} pid */
  const isSaving = (pid) =>
    fs.existsSync(inbox) &&
    announcedThreads(inbox).some(
      (it) => it.pid === pid && !it.failure && fs.existsSync(join(inbox, `${it.id}.cpuprofile${DRAFT}`)),
    );
  /** @type {ProxyHandler<any>} */
  const waitsFirst = {
    apply(kill, child, args) {
      waitWhile(() => isSaving(child.pid));
      return Reflect.apply(kill, child, args);
    },
  };
  patches.wrap(require('node:child_process').ChildProcess.prototype, 'kill', (kill) => new Proxy(kill, waitsFirst));
}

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
  /** @param {number} worker */
  function save(worker) {
    const sessionId = sessions.get(worker);
    if (!sessionId || !fs.existsSync(inbox)) return;
    sessions.delete(worker);
    const isOwing = () =>
      announcedThreads(inbox).some((it) => it.id.endsWith(`-${process.pid}-${worker}`) && !it.isFinished);
    if (isOwing()) post(session, 'NodeWorker.sendMessageToWorker', { sessionId, message });
    waitWhile(isOwing);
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
 * Folders are left out of the seeds, since the two sides of a comparison lie in different ones.
 * @param {import('../record/probes/patches.js').Patches} patches
 */
function seedThread(patches) {
  seed([threadId, ...process.argv.slice(1).map((word) => basename(word))].join(' '));
  replaceRandom(globalThis);
  // A runner's workers look alike, and get their files in any order.
  startCounting().session.on(
    'Debugger.scriptParsed',
    ({ params: { url } }) => TEST_FILE.test(url) && seed(basename(url)),
  );
  /** @type {ProxyHandler<any>} */
  const seedsSandbox = {
    apply(createContext, self, args) {
      const context = Reflect.apply(createContext, self, args);
      replaceRandom({ Math: vm.runInContext('Math', context, 'node:vm') });
      return context;
    },
  };
  patches.wrap(vm, 'createContext', (createContext) => new Proxy(createContext, seedsSandbox));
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
  seedThread(patches);
  /** @type {Error | undefined} */
  let rival;
  watchForCoverage(patches, (error) => {
    rival = error;
  });
  function write() {
    if (rival) throw rival;
    writeFileSync(path + DRAFT, '');
    take(steps);
    place(steps);
    const bytes = native(() => steps.toCpuprofile(threadName(), threadId));
    writeFileSync(path + DRAFT, bytes);
    renameSync(path + DRAFT, path);
    saveWorkers?.();
  }
  // A signal waits for work of ours.
  const save = () => void ownWork(() => attempt(write));
  delayKills(inbox, patches);
  Object.defineProperty(process, Symbol.for(SAVE), { value: save, configurable: true });
  return save;
}

module.exports = { countThread };
