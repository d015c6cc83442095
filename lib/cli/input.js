// From the inputs and the selecting flags to a profile, and back to the command that selects it again.

const { buffer } = require('node:stream/consumers');
const api = require('../../index.js');
const { messageOf } = require('../errors.js');
const { shellQuote } = require('../output/quoting.js');
const { FLAGS, SELECTING_FLAGS } = require('./flags.js');
const { usageError } = require('./parse.js');
const { withProgress } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 */

/** @type {Record<string, number>} */
const MILLISECONDS_IN = { us: 0.001, µs: 0.001, ms: 1, s: 1000, min: 60_000 };

/** @param {Options} options */
const loadOptionsOf = (options) => ({
  root: options.root,
  sourceMaps: !options['no-source-maps'] && (options['source-maps'] ?? true),
});

/**
 * A mark wins over a time that is spelt the same.
 * @param {Profile} profile
 * @param {string | undefined} text
 */
function momentOf(profile, text) {
  const time = /^(-?(?:\d+\.?\d*|\.\d+))(us|µs|ms|s|min)?$/.exec(text ?? '');
  if (!time || profile.marks.some(({ name }) => name === text)) return text;
  return Number(time[1]) * MILLISECONDS_IN[time[2] ?? 'ms'];
}

/**
 * `text`, `/regexp/flags`, or one field, as in `package=lodash` and `name=/^get/`.
 * @param {string} text
 * @returns {import('../../index.js').Matcher}
 */
function matcherOf(text) {
  const [, field, value = text] = /^(name|file|package|category)=(.*)$/s.exec(text) ?? [];
  const [, source, flags] = /^\/(.+)\/([imsuv]*)$/s.exec(value) ?? [];
  let test;
  try {
    test = source === undefined ? value : new RegExp(source, flags);
  } catch (error) {
    throw usageError(messageOf(error));
  }
  return field ? { [field]: test } : test;
}

/**
 * @param {Profile} whole
 * @param {Options} options
 */
function narrow(whole, { from, to, thread, focus, ignore, hide, 'collapse-recursion': collapseRecursion }) {
  let profile = whole;
  if (from || to) profile = profile.slice(momentOf(whole, from), momentOf(whole, to));
  if (thread) profile = profile.thread(/^\d+$/.test(thread) ? Number(thread) : thread);
  if (!(focus || ignore || hide || collapseRecursion)) return profile;
  return profile.filter({
    focus: focus?.map(matcherOf),
    ignore: ignore?.map(matcherOf),
    hide: hide?.map(matcherOf),
    collapseRecursion,
  });
}

/**
 * @param {string[]} inputs
 * @param {Options} options
 * @returns {Promise<Profile>}
 */
async function read(inputs, options) {
  const load = loadOptionsOf(options);
  const files = inputs.filter((input) => input !== '-');
  if (files.length === inputs.length) return api.analyzeFileAsync(files, load);
  const piped = await api.analyzeAsync(await buffer(process.stdin), { ...load, name: 'stdin' });
  if (files.length === 0) return piped;
  return api.merge(inputs.map((input) => (input === '-' ? piped : api.analyzeFile(input, load))));
}

/**
 * @param {string[]} inputs
 * @param {Options} options
 */
async function loadInputs(inputs, options) {
  if (inputs.length === 0) throw usageError('name a profile to read, or - for stdin');
  if (inputs.indexOf('-') !== inputs.lastIndexOf('-')) throw usageError('stdin (-) can be read only once');
  const what = inputs.length > 1 ? `${inputs.length} inputs` : inputs[0].replace(/^-$/, 'stdin');
  return narrow(await withProgress(`reading ${what}`, () => read(inputs, options)), options);
}

/**
 * The shell command that reads the same samples again.
 * @param {string[]} inputs
 * @param {Options} options
 */
function commandFor(inputs, options) {
  // A bare word could be taken for a command, and a leading dash for a flag.
  const paths = inputs.map((input) => (/^(-.|[a-z]+$)/.test(input) ? `./${input}` : input));
  const flags = SELECTING_FLAGS.filter((name) => name in options).flatMap((name) =>
    [options[name]].flat().flatMap((value) => {
      if (!FLAGS[name].value) return [`--${name}`];
      return String(value).startsWith('-') ? [`--${name}=${value}`] : [`--${name}`, String(value)];
    }),
  );
  return ['cpuprof', ...paths, ...flags].map(shellQuote).join(' ');
}

module.exports = { commandFor, loadInputs, loadOptionsOf, narrow };
