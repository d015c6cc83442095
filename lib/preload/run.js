// What `cpuprof run` puts in NODE_OPTIONS. It runs in every thread of the command, so it never loads the addon.

const { existsSync } = require('node:fs');
const { basename, dirname } = require('node:path');
const { isMainThread, parentPort, threadId } = require('node:worker_threads');
const { messageOf } = require('../errors.js');
const { writeOutput } = require('../output/files.js');
const { jsonPieces } = require('../output/json.js');
const { INBOX_VARIABLE, announce } = require('../record/inbox.js');
const { ownWork, startSession } = require('../record/session.js');
const { flushOnSignals } = require('../record/signals.js');

function threadName() {
  const evaluates = isMainThread && process.execArgv.some((arg) => /^(-e|-p|-pe|--eval|--print)(=|$)/.test(arg));
  const script = evaluates ? '' : basename(process.argv[1] ?? '');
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
  const firstName = threadName();
  const path = announce(inbox, threadId, firstName);
  /** @type {ReturnType<typeof startSession> | undefined} */
  let session = startSession({ interval: 1 });
  /** @type {import('../../index.js').RawProfile | undefined} */
  let data;

  /** @param {boolean} isEnd A program that handles a signal may die of it after all, or work on for hours. */
  function write(isEnd) {
    // With the inbox gone, `run` has stopped waiting for this process.
    if (!session || !existsSync(dirname(path))) return;
    const ending = session;
    session = isEnd ? undefined : startSession({ interval: 1 });
    data = data ? require('../record/join.js').joinRecordings(data, ending.stop()) : ending.stop();
    // A worker learns its script only after the preloads have run.
    const name = isMainThread ? firstName : threadName();
    writeOutput(path, '', jsonPieces({ ...data, x_threadName: name, x_pid: process.pid, x_tid: threadId }));
  }

  /** @param {boolean} isEnd */
  const flush = (isEnd) => attempt(() => ownWork(() => write(isEnd)));
  process.on('exit', () => flush(true));
  flushOnSignals(flush);
}

// Node's own thread for module hooks has no parent port. It never sees `exit`, so it would always seem lost.
const isHooksThread = !isMainThread && !parentPort;
const inbox = process.env[INBOX_VARIABLE];
if (inbox && !isHooksThread && existsSync(inbox)) attempt(() => ownWork(() => record(inbox)));
