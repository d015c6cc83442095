// What `cpuprof run` puts in NODE_OPTIONS. It runs in every thread of the command.

const fs = require('node:fs');
const { basename } = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { messageOf } = require('../errors.js');
const { entryScript } = require('../record/entry-script.js');
const { INBOX_VARIABLE, OPTIONS_VARIABLE, announce, leaseOf } = require('../record/inbox.js');
const { ownWork } = require('../record/notes.js');
const { recordChildren } = require('../record/probes/children.js');
const { startPatches } = require('../record/probes/patches.js');
const { Recorder } = require('../record/recorder.js');
const { isHooksThread, saveOnWindowsInterrupt } = require('./start.js');

function threadName() {
  const script = basename(entryScript());
  const name = isMainThread ? script || 'node' : `worker ${threadId} ${script}`.trimEnd();
  return `${name} (pid ${process.pid})`;
}

/**
 * @typedef {{ inbox: string, owner: { pid: number, lease: string }, patches: ReturnType<typeof startPatches> }} Run
 * @param {Run} run
 */
function count({ inbox, owner, patches }) {
  const path = announce(inbox, threadId, threadName());
  const save = require('../steps/thread.js').countThread(inbox, path, threadName, patches);
  function onAbandoned() {
    save();
    patches.undo();
  }
  // Its samples are never read. It is there to tell of every way in which the thread ends.
  const endings = new Recorder({ isBare: true, isPreload: true, interval: 1000, owner, beforeEnd: save, onAbandoned });
  endings.saveAtEnd({ kind: 'script' });
}

/**
 * @param {Run} run
 * @param {import('../../index.js').CaptureOptions} options
 */
function sample({ inbox, owner, patches }, options) {
  const rename = () => !isMainThread && recorder.nameThread(threadName());
  const recorder = new Recorder({
    ...options,
    threadName: threadName(),
    isPreload: true,
    owner,
    beforeEnd: rename,
    onAbandoned: patches.undo,
  });
  recorder.saveAtEnd({ kind: 'inbox', path: announce(inbox, threadId, threadName()) });
  // A worker learns its script only after the preloads have run.
  if (!isMainThread) patches.onFirstRead(require('node:module'), 'runMain', rename);
}

/** @param {string} inbox */
function record(inbox) {
  const [patches, lease] = [startPatches(), leaseOf(inbox)];
  const options = JSON.parse(process.env[OPTIONS_VARIABLE] ?? '{}');
  const run = { inbox, patches, owner: { pid: Number(fs.readFileSync(lease, 'utf8')), lease } };
  if (options.steps) count(run);
  else sample(run, options);
  recordChildren(inbox, patches);
  saveOnWindowsInterrupt();
}

const inbox = process.env[INBOX_VARIABLE];
try {
  if (inbox && !isHooksThread && fs.existsSync(leaseOf(inbox))) ownWork(() => record(inbox));
} catch (error) {
  // The program's own status and output must not depend on its recording.
  require('../output/notice.js').notice(`cannot record process ${process.pid}: ${messageOf(error)}`);
}
