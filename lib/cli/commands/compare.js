const { resolve } = require('node:path');
const { compare } = require('../../../index.js');
const { usesColor } = require('../../output/color.js');
const { SELECTING_FLAGS } = require('../flags.js');
const { loadInputs } = require('../input.js');
const { writeWhole } = require('../interrupts.js');
const { refuseToOverwrite } = require('../overwrite.js');
const { usageError } = require('../parse.js');
const { runsOf } = require('../run-folders.js');
const { jsonText, note, noteWarnings } = require('../terminal.js');

/** @param {string | undefined} text */
function thresholdOf(text) {
  if (text === undefined) return undefined;
  const [, number, percent] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text) ?? [];
  if (!number)
    throw usageError(`--threshold must be a fraction such as 0.05, or a percentage such as 5%, not "${text}"`);
  return Number(number) / (percent ? 100 : 1);
}

/**
 * @param {string[]} runs
 * @param {import('../flags.js').Options} options
 * @param {Set<string>} said The warnings that are already on stderr.
 */
async function loadRuns(runs, options, said) {
  const profiles = [];
  for (const run of runs) {
    const profile = await loadInputs([run], options);
    // A lost recording affects the verdict, so this warning is repeated for each run that has it.
    const warnings = profile.warnings.filter(({ code }) => code === 'missing-recording' || !said.has(code));
    noteWarnings({ warnings }, `${run}: `);
    for (const { code } of warnings) said.add(code);
    profiles.push(profile);
  }
  return profiles;
}

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'compare',
  usage: 'cpuprof compare --base <input>... --head <input>...',
  about: 'Tell whether a change made it slower',
  flags: ['base', 'head', 'threshold', 'json', 'markdown', 'report', 'no-sources', ...SELECTING_FLAGS],
  examples: ['cpuprof compare --base before --head after --markdown'],
  async main(operands, options) {
    if (operands.length > 0) throw usageError(`"${operands[0]}" is on neither side: put it after --base or --head`);
    if (!options.base || !options.head) throw usageError('name both sides, as in: --base before --head after');
    const threshold = thresholdOf(options.threshold);
    const [base, head] = [options.base.flatMap(runsOf), options.head.flatMap(runsOf)];
    if ([...base, ...head].filter((run) => run === '-').length > 1) throw usageError('stdin (-) can be read only once');

    const said = new Set();
    const [before, after] = [await loadRuns(base, options, said), await loadRuns(head, options, said)];
    const { report } = options;
    if (report) refuseToOverwrite(resolve(report), [...base, ...head], options, before[0].unit);
    const comparison = compare(before, after, { threshold });
    const words = () => (options.markdown ? comparison.toMarkdown() : comparison.toText({ color: usesColor() }));
    process.stdout.write(`${options.json ? jsonText(comparison) : words()}\n`);
    const writeReport = () => comparison.writeReport(report, { sources: !options['no-sources'] });
    if (report) note(`report: ${await writeWhole(report, writeReport)}`);
    // The status is set last, so that a failure to write the report still gives status 2.
    if (comparison.verdict === 'regression') process.exitCode = 1;
  },
};
