// Loads a profile from the inputs and the selecting flags, and writes the command that selects the same samples again.

const { messageOf } = require('../errors.js');
const { analyzeFile, analyzeFileAsync, analyzeStdin } = require('../load/analyze.js');
const { pathWord, shellQuote } = require('../output/quoting.js');
const { merge, mergeRuns } = require('../profile/profile.js');
const { FLAGS, SELECTING_FLAGS } = require('./flags.js');
const { usageError } = require('./parse.js');
const { runsOf } = require('./run-folders.js');
const { withProgress } = require('./terminal.js');

/**
 * @import { Profile } from '../../index.js'
 * @import { Options } from './flags.js'
 */

/** @type {Record<string, number>} */
const MILLISECONDS_IN = { us: 0.001, µs: 0.001, ms: 1, s: 1000, min: 60_000 };

/** @param {Options} options */
const loadOptionsOf = (options) => ({
  metric: options.metric,
  root: options.root,
  sourceMaps: !options['no-source-maps'] && (options['source-maps'] ?? true),
});

/** @param {string} text A time such as `250`, `250ms` or `1.5s`. */
function millisecondsOf(text) {
  const time = /^(-?(?:\d+\.?\d*|\.\d+))(us|µs|ms|s|min)?$/.exec(text);
  return time ? Number(time[1]) * MILLISECONDS_IN[time[2] ?? 'ms'] : undefined;
}

/**
 * Parses `--from` or `--to`. Text such as `5s` is a time, unless the profile has a mark of that name.
 * @param {Profile} profile
 * @param {string | undefined} text
 */
function momentOf(profile, text) {
  return profile.marks.some(({ name }) => name === text) ? text : (millisecondsOf(text ?? '') ?? text);
}

/**
 * Tells a path such as `/src/ui` from a regular expression. It is a path if at least two of these signs are present:
 * flags other than `i`, an unescaped slash within, and no operator.
 * @param {string} source
 * @param {string} flags
 */
const isPath = (source, flags) =>
  [!/^i?$/.test(flags), /(?<!\\)\//.test(source), !/[\\^$*+?()[\]{}|]/.test(source)].filter(Boolean).length >= 2;

/** @param {string} text */
function textOrExpression(text) {
  const [, source, flags] = /^\/(.+)\/([imsuv]*)$/s.exec(text) ?? [];
  try {
    return source === undefined || isPath(source, flags) ? text : new RegExp(source, flags);
  } catch (error) {
    throw usageError(messageOf(error));
  }
}

/**
 * `KEY=` asks for the samples without that label. A key that is given twice may have either value.
 * @param {string[]} pairs
 */
function labelsOf(pairs) {
  /** @type {Record<string, string | RegExp | null>} */
  const labels = Object.create(null);
  /** @param {string | RegExp} test */
  const sourceOf = (test) => (typeof test === 'string' ? `^${test.replace(/[^\w\s]/g, '\\$&')}$` : test.source);
  for (const pair of pairs) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) throw usageError(`--label needs a key and a value, as in --label job=resize, not "${pair}"`);
    const [earlier, test] = [labels[key], value ? textOrExpression(value) : null];
    labels[key] = earlier && test ? new RegExp(`${sourceOf(earlier)}|${sourceOf(test)}`) : test;
  }
  return labels;
}

/**
 * Parses a matcher: `text`, `/regexp/flags`, or one field, as in `package=lodash` and `name=/^get/`.
 * @param {string} text
 * @returns {import('../../index.js').Matcher}
 */
function matcherOf(text) {
  const [, field, value = text] = /^(name|file|package|category)=(.*)$/s.exec(text) ?? [];
  const test = textOrExpression(value);
  return field ? { [field]: test } : test;
}

/**
 * Builds the filter that the flags ask for. Throws if a regular expression is invalid.
 * @param {Options} options
 */
const filterOf = ({ focus, ignore, hide, label, 'collapse-recursion': collapseRecursion }) =>
  (focus || ignore || hide || label || collapseRecursion) && {
    focus: focus?.map(matcherOf),
    ignore: ignore?.map(matcherOf),
    hide: hide?.map(matcherOf),
    labels: label && labelsOf(label),
    collapseRecursion,
  };

/**
 * Whether the flags select by time or thread. Both are relative to a run, so each run must then be cut separately.
 * @param {Options} options
 */
const cutsRuns = ({ from, to, thread }) => Boolean(from || to || thread);

/**
 * @param {Profile} whole
 * @param {Options} options
 */
function cut(whole, { from, to, thread }) {
  const sliced = from || to ? whole.slice(momentOf(whole, from), momentOf(whole, to)) : whole;
  return thread ? sliced.thread(/^\d+$/.test(thread) ? Number(thread) : thread) : sliced;
}

/**
 * @param {Profile} profile
 * @param {Options} options
 */
function filtered(profile, options) {
  const filter = filterOf(options);
  return filter ? profile.filter(filter) : profile;
}

/**
 * Applies the options to each run, and merges the results.
 * @param {string[][]} runs The files or folders of each run.
 * @param {string} title
 * @param {Options} options
 */
async function loadRuns(runs, title, options) {
  const load = { ...loadOptionsOf(options), name: runs.length > 1 ? `${title} (sum of ${runs.length} runs)` : title };
  const parts = [];
  for (const paths of runs) {
    parts.push(cut(await analyzeFileAsync(paths, load), options));
  }
  return filtered(parts.length > 1 ? mergeRuns(parts) : parts[0], options);
}

/**
 * @param {string[]} inputs
 * @param {Options} options
 * @returns {Promise<Profile>}
 */
async function read(inputs, options) {
  const load = loadOptionsOf(options);
  const files = inputs.filter((input) => input !== '-');
  if (files.length === inputs.length) return analyzeFileAsync(files, load);
  const piped = await analyzeStdin(load);
  if (files.length === 0) return piped;
  return merge(inputs.map((input) => (input === '-' ? piped : analyzeFile(input, load))));
}

/**
 * @param {string[]} inputs
 * @param {Options} options
 */
async function loadInputs(inputs, options) {
  if (inputs.length === 0) throw usageError('name a profile to read, or - for stdin');
  if (inputs.indexOf('-') !== inputs.lastIndexOf('-')) throw usageError('stdin (-) can be read only once');
  const what = inputs.length > 1 ? `${inputs.length} inputs` : inputs[0].replace(/^-$/, 'stdin');
  return withProgress(`reading ${what}`, async () => {
    const whole = await read(inputs, options);
    const runs = inputs.flatMap(runsOf).map((run) => [run]);
    // A thread's index and a mark mean something only within one run.
    const isCutByRun =
      cutsRuns(options) && runs.length > inputs.length && whole.labelKeys.includes('run') && !inputs.includes('-');
    if (!isCutByRun) return filtered(cut(whole, options), options);
    whole.dispose();
    return loadRuns(runs, what, options);
  });
}

/**
 * Returns the shell command that reads the same samples again.
 * @param {string[]} inputs
 * @param {Options} options
 */
function commandFor(inputs, options) {
  const paths = inputs.map((input) => (input === '-' ? input : pathWord(input)));
  const flags = SELECTING_FLAGS.filter((name) => name in options).flatMap((name) =>
    [options[name]].flat().flatMap((value) => {
      if (!FLAGS[name].value) return [`--${name}`];
      return String(value).startsWith('-') ? [`--${name}=${value}`] : [`--${name}`, String(value)];
    }),
  );
  return ['cpuprof', ...paths, ...flags].map(shellQuote).join(' ');
}

module.exports = { millisecondsOf, commandFor, cutsRuns, filterOf, loadInputs, loadOptionsOf, loadRuns };
