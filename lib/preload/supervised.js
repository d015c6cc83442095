// What `cpuprof run` puts in NODE_OPTIONS. It runs in every thread of the command.

const { existsSync } = require('node:fs');
const { basename, dirname } = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { messageOf } = require('../errors.js');
const { writeOutput } = require('../output/files.js');
const { jsonPieces } = require('../output/json.js');
const { recordChildren } = require('../record/children.js');
const { isHooksThread, saveAtEndings } = require('../record/endings.js');
const { entryScript } = require('../record/entry-script.js');
const { INBOX_VARIABLE, OPTIONS_VARIABLE, announce, setOpen } = require('../record/inbox.js');
const { watchTestRunners } = require('../record/inline-maps.js');
const { assertNode } = require('../record/node-only.js');
const { ownWork } = require('../record/own-work.js');
const { startThreadRecorder } = require('../record/thread-recorder.js');

function threadName() {
  const script = basename(entryScript());
  const name = isMainThread ? script || 'node' : `worker ${threadId} ${script}`.trimEnd();
  return `${name} (pid ${process.pid})`;
}

/**
 * The program's own status and output must not depend on its recording.
 * @param {() => void} action
 */
function attempt(action) {
  try {
    action();
  } catch (error) {
    require('../output/notice.js').notice(`cannot record process ${process.pid}: ${messageOf(error)}`);
  }
}

/** @param {string} inbox */
function record(inbox) {
  assertNode();
  const firstName = threadName();
  /** @type {ReturnType<typeof startThreadRecorder> | undefined} */
  let recorder;

  /** @param {boolean} isEnd */
  function write(isEnd) {
    // With the inbox gone, `run` has stopped waiting for this process.
    if (!recorder || !existsSync(dirname(path))) return;
    const running = recorder;
    if (isEnd) recorder = undefined;
    else setOpen(path, true);
    const data = isEnd ? running.end(true) : running.snapshot();
    // A worker learns its script only after the preloads have run.
    writeOutput(path, '', jsonPieces({ ...data, x_threadName: isMainThread ? firstName : threadName() }));
    if (isEnd) setOpen(path, false);
  }

  /** @param {boolean} isEnd */
  const save = (isEnd) => attempt(() => ownWork(() => write(isEnd)));
  process.on('exit', () => save(true));
  // First, so that a worker that has announced itself can always be asked for its recording.
  saveAtEndings(save, { onSignals: true });
  watchTestRunners();
  recordChildren(inbox);
  const path = announce(inbox, threadId, firstName);
  recorder = startThreadRecorder({ ...JSON.parse(process.env[OPTIONS_VARIABLE] ?? '{}'), isPreload: true });
}

const inbox = process.env[INBOX_VARIABLE];
if (inbox && !isHooksThread && existsSync(inbox)) attempt(() => ownWork(() => record(inbox)));
