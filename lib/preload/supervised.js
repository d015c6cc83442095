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

/** @param {string} inbox */
function record(inbox) {
  const [patches, lease] = [startPatches(), leaseOf(inbox)];
  const rename = () => !isMainThread && recorder.nameThread(threadName());
  const recorder = new Recorder({
    ...JSON.parse(process.env[OPTIONS_VARIABLE] ?? '{}'),
    threadName: threadName(),
    isPreload: true,
    owner: { pid: Number(fs.readFileSync(lease, 'utf8')), lease },
    beforeEnd: rename,
    onAbandoned: patches.undo,
  });
  recorder.saveAtEnd({ kind: 'inbox', path: announce(inbox, threadId, threadName()) });
  // A worker learns its script only after the preloads have run.
  if (!isMainThread) patches.onFirstRead(require('node:module'), 'runMain', rename);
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
