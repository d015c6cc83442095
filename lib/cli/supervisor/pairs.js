// Records two commands in turn, so that whatever else the machine does falls on both alike.

const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { codedError } = require('../../errors.js');
const { writeError } = require('../../output/write-error.js');
const { clearProgress } = require('../terminal.js');
const { lockFolder } = require('./lock.js');
const { stage } = require('./record.js');
const { checkReplaceable, replaceRuns } = require('./replace.js');
const { lostWarning } = require('./store.js');
const { supervise } = require('./supervise.js');

/**
 * @import { Options } from '../flags.js'
 * @typedef {'base' | 'head'} Side
 * @typedef {object} Places
 * @property {string} scratch Holds the inboxes and the commands' output.
 * @property {string} staging Holds a folder of runs for each side.
 */

/** @type {Side[]} */
const SIDES = ['base', 'head'];
const OUTPUT_SHOWN = 64 << 10;

/**
 * The Thue–Morse order, AB BA BA AB: it cancels a steady drift, and has no period for a recurring load to fall in with.
 * @param {number} pair From 0.
 */
const orderOf = (pair) => (pair.toString(2).replaceAll('0', '').length % 2 ? [...SIDES].reverse() : SIDES);

/** @param {number} output A file descriptor. */
function showOutput(output) {
  const { size } = fs.fstatSync(output);
  const end = Buffer.alloc(Math.min(size, OUTPUT_SHOWN));
  fs.readSync(output, end, 0, end.length, size - end.length);
  clearProgress();
  if (size > end.length) process.stderr.write('…');
  process.stderr.write(end);
  if (size > 0 && end.at(-1) !== 0x0a) process.stderr.write('\n');
}

/**
 * Runs one side's command in the shell, or `options.launch` without one. Its output is shown only if it fails.
 * @param {Side} side
 * @param {number} number From 1, or 0 for a run that only fills caches.
 * @param {Places} places
 * @param {Options} options
 * @param {() => Promise<unknown>} interrupted
 * @returns {Promise<string | undefined>} The folder of the run, unless it was interrupted or is run 0.
 */
async function recordSide(side, number, { scratch, staging }, options, interrupted) {
  const { command, ...launch } = options.launch ?? { command: [options[`${side}-command`]], shell: true };
  const name = `run-${number}`;
  const places = { inboxes: join(scratch, 'inboxes', side), staging: join(staging, side) };
  const inbox = join(places.inboxes, name);
  fs.mkdirSync(inbox, { recursive: true });
  const output = fs.openSync(join(scratch, `${side}.log`), 'w+');
  /** @type {(code: string, what: string) => Error} */
  const failure = (code, what) => {
    showOutput(output);
    return codedError(code, `${number ? `run ${number}` : 'the warm-up run'} of the ${side} command ${what}`);
  };
  try {
    const settings = { ...launch, steps: options.steps };
    const { code, signal } = await supervise(command, inbox, { ...settings, stdio: ['ignore', output, output] });
    if (await interrupted()) return undefined;
    if (code !== 0) throw failure('COMMAND_FAILED', signal ? `was killed by ${signal}` : `failed with status ${code}`);
    if (number === 0) return undefined;
    /** @type {import('./record.js').Recorded} */
    const recorded = { runs: [], lost: [], unreported: [], unread: [] };
    if (await stage(recorded, name, places, options)) return join(places.staging, name);
    const why = recorded.lost.length > 0 ? lostWarning(recorded.lost).message : 'it must start a Node.js process';
    throw failure('CPUPROF_NO_PROFILE', `left nothing to read: ${why}`);
  } finally {
    fs.closeSync(output);
    fs.rmSync(inbox, { recursive: true, force: true, maxRetries: 3 });
  }
}

/**
 * Lends the folders to record in. With `folder`, the runs replace those in its `base` and `head`, if `work` has a result.
 * @template T
 * @param {string | undefined} folder
 * @param {number} most The number of pairs that there may be.
 * @param {(places: Places) => Promise<T | undefined>} work
 */
async function withPlaces(folder, most, work) {
  const lock = folder ? await lockFolder(folder) : undefined;
  const kept = folder ? SIDES.map((side) => ({ side, path: join(folder, side) })) : [];
  let scratch;
  try {
    for (const { path } of kept) if (fs.existsSync(path)) checkReplaceable(path, most);
    try {
      scratch = fs.mkdtempSync(resolve(tmpdir(), 'cpuprof-compare-'));
    } catch (error) {
      throw writeError(error, tmpdir());
    }
    const staging = lock?.staging ?? scratch;
    const result = await work({ scratch, staging });
    for (const { side, path } of result ? kept : []) {
      fs.mkdirSync(path, { recursive: true });
      replaceRuns(path, join(staging, side));
    }
    return result;
  } finally {
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    lock?.release();
  }
}

module.exports = { orderOf, recordSide, withPlaces };
