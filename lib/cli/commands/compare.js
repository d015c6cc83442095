const { resolve } = require('node:path');
const { compare } = require('../../../index.js');
const { usesColor } = require('../../output/color.js');
const { checkWritable } = require('../../output/files.js');
const { print } = require('../../output/stdout.js');
const { SELECTING_FLAGS } = require('../flags.js');
const { filterOf, loadInputs } = require('../input.js');
const { writeWhole } = require('../interrupts.js');
const { refuseToOverwrite } = require('../overwrite.js');
const { usageError } = require('../parse.js');
const { runsOf } = require('../run-folders.js');
const { jsonText, note, noteWarnings } = require('../terminal.js');

/** @import { Options } from '../flags.js' */

const NO_PROFILE = ['CPUPROF_UNKNOWN_FORMAT', 'CPUPROF_NO_PROFILE'];

/** @param {string | undefined} text */
function thresholdOf(text) {
  if (text === undefined) return undefined;
  const [, number, percent] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text) ?? [];
  if (!number)
    throw usageError(`--threshold must be a fraction such as 0.05, or a percentage such as 5%, not "${text}"`);
  return Number(number) / (percent ? 100 : 1);
}

/**
 * Returns a function that reads one run, and prints the warnings that no earlier run had.
 * @param {Options} options
 */
function runLoader(options) {
  const said = new Set();
  return async (/** @type {string} */ run, title = run, root = options.root) => {
    const profile = await loadInputs([run], { ...options, root });
    // A lost recording affects the verdict, so this warning is repeated for each run that has it.
    const warnings = profile.warnings.filter(({ code }) => code === 'missing-recording' || !said.has(code));
    noteWarnings({ warnings }, `${title}: `);
    for (const { code } of warnings) said.add(code);
    return profile;
  };
}

/**
 * @param {Options} options
 * @param {number | undefined} threshold
 */
async function ofRecordings(options, threshold) {
  const misplaced = ['runs', 'output-dir', 'steps'].find((name) => name in options);
  if (misplaced) throw usageError(`--${misplaced} needs --base-command and --head-command, or --base-ref`);
  if (!options.base || !options.head) throw usageError('name both sides, as in: --base before --head after');
  const [base, head] = [options.base.flatMap(runsOf), options.head.flatMap(runsOf)];
  const runs = [...base, ...head];
  if (runs.filter((run) => run === '-').length > 1) throw usageError('stdin (-) can be read only once');
  const load = runLoader(options);
  const profiles = [];
  try {
    for (const run of runs) profiles.push(await load(run));
  } catch (error) {
    const { compareResults, holdsResults } = require('../compare-results.js');
    const isNoProfile = NO_PROFILE.includes(/** @type {any} */ (error).code);
    if (profiles.length > 0 || !isNoProfile || !holdsResults(runs[0])) throw error;
    return void compareResults(options, threshold);
  }
  if (options.report) refuseToOverwrite(resolve(options.report), runs, options, profiles[0].unit);
  return compare(profiles.slice(0, base.length), profiles.slice(base.length), { threshold });
}

/**
 * @param {Options} options
 * @param {number | undefined} threshold
 * @param {string[]} command For `--base-ref`.
 */
function ofCommands(options, threshold, command) {
  const commands = [options['base-command'], options['head-command']];
  if (options.base || options.head) throw usageError('compare either commands or recordings, not one with the other');
  if (options.steps && options.runs) throw usageError('--steps counts one run of each side, so leave out --runs');
  if (options['base-ref']) {
    if (commands.some(Boolean) || command.length === 0)
      throw usageError('--base-ref runs one command on both sides, as in: --base-ref main -- npm test');
  } else if (!commands.every(Boolean))
    throw usageError("name both commands, as in: --base-command 'node old.js' --head-command 'node new.js'");
  // Invalid options should fail now, and not after the commands have run for an hour.
  filterOf(options);
  if (options.report) {
    refuseToOverwrite(
      resolve(options.report),
      [...command, ...commands.join(' ').split(/\s+/)].filter(Boolean),
      options,
    );
    checkWritable(resolve(options.report));
  }
  // The frames of stored runs are already mapped.
  const load = runLoader({ ...options, 'source-maps': undefined });
  return require('../compare-commands.js').compareCommands(command, options, threshold, load);
}

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'compare',
  usage: 'cpuprof compare --base <input>... --head <input>...',
  about: 'Tell whether a change made it slower',
  flags: [
    ...['base', 'head', 'base-command', 'head-command', 'base-ref', 'steps', 'runs', 'output-dir'],
    ...['threshold', 'json', 'markdown', 'report', 'no-sources'],
    ...SELECTING_FLAGS,
  ],
  examples: [
    'cpuprof compare --base-ref main -- npm test',
    "cpuprof compare --base-command 'node old.js' --head-command 'node new.js'",
    'cpuprof compare --base before --head after --markdown',
  ],
  async main(operands, options) {
    const hasCommands = options['base-command'] || options['head-command'] || options['base-ref'];
    if (operands.length > 0 && !options['base-ref']) {
      if (hasCommands) throw usageError('a word is on neither side: put each command in quotes');
      throw usageError(`"${operands[0]}" is on neither side: put it after --base or --head`);
    }
    const threshold = thresholdOf(options.threshold);
    const comparison = await (hasCommands
      ? ofCommands(options, threshold, operands)
      : ofRecordings(options, threshold));
    if (!comparison) return;
    const { report } = options;
    const words = () => (options.markdown ? comparison.toMarkdown() : comparison.toText({ color: usesColor() }));
    print(`${options.json ? jsonText(comparison) : words()}\n`);
    const writeReport = () => comparison.writeReport(report, { sources: !options['no-sources'] });
    if (report) note(`report: ${await writeWhole(report, writeReport)}`);
    // The status is set last, so that a failure to write the report still gives status 2.
    if (comparison.verdict === 'regression') process.exitCode = 1;
  },
};
