const { resolve } = require('node:path');
const { nameOfTarget } = require('../../attach/endpoint.js');
const { writeOutput } = require('../../output/files.js');
const { jsonPieces } = require('../../output/json.js');
const { announce } = require('../../record/inbox.js');
const { captureOptionsOf } = require('../flags.js');
const { millisecondsOf } = require('../input.js');
const { usageError } = require('../parse.js');
const { JOB_FLAGS, runJob } = require('../supervisor/job.js');
const { passOn } = require('../supervisor/record.js');
const { INTERRUPTS } = require('../supervisor/supervise.js');
const { note, noteWarnings } = require('../terminal.js');

/**
 * @param {number | string} target
 * @param {number} duration
 * @returns {() => void} What ends it.
 */
function showProgress(target, duration) {
  const [what, since] = [`recording ${target}`, performance.now()];
  if (!process.stderr.isTTY) {
    note(`${what} for ${duration / 1000} s`);
    return () => {};
  }
  function draw() {
    const seconds = Math.floor(Math.min(performance.now() - since, duration) / 1000);
    process.stderr.write(`\r\x1b[Kcpuprof: ${what}: ${seconds} of ${duration / 1000} s; Ctrl-C ends it early`);
  }
  draw();
  const timer = setInterval(draw, 250);
  return () => {
    clearInterval(timer);
    process.stderr.write('\r\x1b[K');
  };
}

/**
 * Records the target, and puts its threads in the inbox as they would have under `run`.
 * @param {number | string} target
 * @param {{ duration: number, root: string, signal: AbortSignal }} options
 * @param {string} inbox
 */
async function recordInto(target, options, inbox) {
  let endProgress = () => {};
  /** @param {import('../../../index.js').Warning[]} warnings */
  function onStart(warnings) {
    noteWarnings({ warnings });
    endProgress = showProgress(nameOfTarget(target), options.duration);
  }
  const { recordTarget } = require('../../attach/record.js');
  const { threads } = await recordTarget(target, { ...options, onStart }).finally(() => endProgress());
  for (const { id, name, pid, data } of threads) {
    const path = announce(inbox, id, name, { pid, failure: data ? undefined : 'ended, or blocked in native code' });
    if (data) writeOutput(path, '', jsonPieces(data));
  }
}

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'attach',
  usage: 'cpuprof attach <pid | host:port | ws://...>',
  about: 'Record a process that is already running',
  flags: ['duration', 'close', ...JOB_FLAGS],
  examples: ['cpuprof attach 4121', 'cpuprof attach localhost:9229 --duration 30s -o slow'],
  async main(operands, options) {
    if (operands.length !== 1) throw usageError('name one process to record, as in: cpuprof attach 4121');
    const { DEFAULT_DURATION, targetOf } = require('../../attach/api.js');
    const target = targetOf(operands[0]);
    const duration = options.duration === undefined ? DEFAULT_DURATION : millisecondsOf(options.duration);
    if (!duration || duration < 0)
      throw usageError(`--duration must be a time such as 500ms, 10s or 2min, not "${options.duration}"`);

    const interrupt = new AbortController();
    for (const signal of INTERRUPTS) process.on(signal, () => interrupt.abort());
    const settings = {
      ...captureOptionsOf(options),
      metric: options.metric,
      duration,
      close: options.close,
      root: resolve(options.root ?? '.'),
      signal: interrupt.signal,
    };
    await runJob(
      { title: `attach ${nameOfTarget(target)}`, record: (inbox) => recordInto(target, settings, inbox), inputs: [] },
      options,
      // Ctrl-C is the usual way to end a recording, and so no failure.
      (signal) => {
        for (const name of INTERRUPTS) process.removeAllListeners(name);
        if (signal !== 'SIGINT') passOn({ code: null, signal });
      },
    );
  },
};
