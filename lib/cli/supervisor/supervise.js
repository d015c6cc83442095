// Runs the command once, under the preload, and forwards signals to it.

const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { codedError } = require('../../errors.js');
const { commandName } = require('../../output/command-name.js');
const { note } = require('../terminal.js');
const { announcedThreads } = require('../../record/inbox.js');
const { recordingVariables } = require('../../record/probes/children.js');
const { passOnRefusal, refuseCoverageIn } = require('../../steps/rivals.js');
const { openDropBox } = require('./drop-box.js');
const { runningPids, signalAll } = require('./processes.js');
const { startSignalProbe } = require('./signal-probe.js');

/**
 * On Windows, npm and the commands that it installs are batch files, which Node neither finds nor starts.
 * @type {typeof import('node:child_process').spawn}
 */
const spawn = require(process.platform === 'win32' ? 'cross-spawn' : 'node:child_process').spawn;

/** @typedef {{ code: number | null, signal: NodeJS.Signals | null }} Ending */

/** @type {NodeJS.Signals[]} */
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** npm and npx forward a Ctrl-C that has reached us already. Signals this close together count as one. */
const ECHO_MS = 200;
const HINT_AFTER_MS = 1000;
/** How long processes that outlive the command get to write their recordings. */
const GRACE_MS = { ended: 1000, interrupted: 10_000, released: 3000 };

/**
 * @param {string} inbox
 * @param {number} milliseconds
 */
async function untilRecorded(inbox, milliseconds) {
  const end = performance.now() + milliseconds;
  while (performance.now() < end && runningPids(inbox, { unrecorded: true }).length > 0) await sleep(25);
}

/**
 * @param {string[]} command
 * @param {string} finalInbox
 * @param {{ stdoutToStderr?: boolean, steps?: boolean, capture?: import('../../../index.js').CaptureOptions }
 *   & import('node:child_process').SpawnOptions} options
 * @returns {Promise<Ending>}
 */
async function supervise(
  [program, ...args],
  finalInbox,
  { stdoutToStderr, steps, capture = {}, env: given = process.env, ...spawning },
) {
  if (steps) refuseCoverageIn([program, ...args]);
  /** @type {{ signal: NodeJS.Signals, at: number, reachedAll: Promise<boolean> } | undefined} */
  let interrupt;
  /** @type {NodeJS.Timeout | undefined} */
  let hint;
  /** @type {import('node:child_process').ChildProcess | undefined} */
  let child;
  const { inbox, endLease, close } = openDropBox();
  const probe = startSignalProbe();

  /** @param {NodeJS.Signals} signal */
  async function onSignal(signal) {
    if (!interrupt) {
      interrupt = { signal, at: performance.now(), reachedAll: probe.groupWasSignalled() };
      hint = setTimeout(note, HINT_AFTER_MS, 'waiting for the command to end; Ctrl-C again kills it');
      if (!(await interrupt.reachedAll)) child?.kill(signal);
    } else if (performance.now() - interrupt.at > ECHO_MS) {
      // The program handles the signal and does not end. It has saved its recording by now.
      signalAll(runningPids(inbox), 'SIGKILL');
      child?.kill('SIGKILL');
    }
  }

  for (const signal of INTERRUPTS) process.on(signal, onSignal);
  try {
    const env = {
      ...given,
      ...recordingVariables(inbox, given.NODE_OPTIONS, JSON.stringify(steps ? { steps } : capture)),
    };
    // Node opens its compile cache before any preload runs.
    if (steps) Object.assign(env, { NODE_DISABLE_COMPILE_CACHE: '1' });
    child = spawn(program, args, { env, stdio: [0, stdoutToStderr ? 2 : 1, 2], ...spawning });
    const [code, signal] = await once(child, 'exit').catch((error) => {
      throw codedError(
        error.code,
        `cannot run ${/[\s=]/.test(program) ? commandName([program]) : program}: ${error.code === 'ENOENT' ? 'command not found' : error.code}`,
      );
    });

    // A shell dies of a signal without passing it on.
    if (interrupt && !(await interrupt.reachedAll))
      signalAll(runningPids(inbox, { unrecorded: true }), interrupt.signal);
    await untilRecorded(inbox, GRACE_MS[interrupt ? 'interrupted' : 'ended']);
    // A daemon now saves what it has, and is sampled no more.
    endLease();
    await untilRecorded(inbox, GRACE_MS.released);

    if (steps) passOnRefusal(announcedThreads(inbox));
    return interrupt && !code ? { code: null, signal: interrupt.signal } : { code, signal };
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, onSignal);
    clearTimeout(hint);
    probe.close();
    close(finalInbox, { pid: child?.pid, signal: child?.signalCode });
  }
}

module.exports = { INTERRUPTS, supervise };
