const { resolve } = require('node:path');
const { nameOfTarget } = require('../../attach/endpoint.js');
const { messageOf } = require('../../errors.js');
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

const clearProgress = () => process.stderr.isTTY && process.stderr.write('\r\x1b[K');

/**
 * @param {string} target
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
    clearProgress();
  };
}

/**
 * Records the targets, and puts their threads in the inbox as they would have under `run`.
 * @param {(number | string)[]} named
 * @param {{ duration: number, root: string, signal: AbortSignal, children?: boolean }} options
 * @param {string} inbox
 */
async function recordInto(named, { children, ...options }, inbox) {
  const { recordTogether, withChildren } = require('../../attach/together.js');
  const targets = children ? withChildren(named.map(Number)) : named;
  const isAlone = new Set(targets).size === 1;
  let endProgress = () => {};
  const { threads, failed } = await recordTogether(targets, options, {
    onStart: (target, warnings) => noteWarnings({ warnings }, isAlone ? '' : `${nameOfTarget(target)}: `),
    onAllStarted(count) {
      const what = isAlone ? nameOfTarget(targets[0]) : `${count} ${count === 1 ? 'process' : 'processes'}`;
      endProgress = showProgress(what, options.duration);
    },
    onFailure(target, error) {
      clearProgress();
      note(`${nameOfTarget(target)} is left out: ${messageOf(error)}`);
    },
  }).finally(() => endProgress());
  for (const { id, name, pid, data } of threads) {
    const path = announce(inbox, id, name, { pid, failure: data ? undefined : 'ended, or blocked in native code' });
    if (data) writeOutput(path, '', jsonPieces(data));
  }
  // The error's own words are not stored, since they may hold an inspector's URL.
  for (const target of failed) {
    const name = typeof target === 'number' ? `pid ${target}` : nameOfTarget(target);
    announce(inbox, 0, name, { pid: Number(target) || 0, failure: 'refused, ended or not reached' });
  }
}

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'attach',
  usage: 'cpuprof attach <pid | host:port | ws://...>...',
  about: 'Record processes that are already running',
  flags: ['duration', 'children', 'close', ...JOB_FLAGS],
  examples: [
    'cpuprof attach 4121',
    'cpuprof attach 4121 --children',
    'cpuprof attach localhost:9229 --duration 30s -o slow',
  ],
  async main(operands, options) {
    if (operands.length === 0) throw usageError('name a process to record, as in: cpuprof attach 4121');
    const { DEFAULT_DURATION, targetOf } = require('../../attach/api.js');
    const targets = operands.map(targetOf);
    if (options.children && targets.some((target) => typeof target !== 'number'))
      throw usageError('--children needs pids, since an address does not tell what runs below it');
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
      children: options.children,
      root: resolve(options.root ?? '.'),
      signal: interrupt.signal,
    };
    await runJob(
      {
        title: `attach ${targets.map(nameOfTarget).join(' ')}`,
        record: (inbox) => recordInto(targets, settings, inbox),
        inputs: [],
      },
      options,
      // Ctrl-C is the usual way to end a recording, and so no failure.
      (signal) => {
        for (const name of INTERRUPTS) process.removeAllListeners(name);
        if (signal !== 'SIGINT') passOn({ code: null, signal });
      },
    );
  },
};
