// Compares the `results.json` files of two test runs.

const { native } = require('../addon.js');
const { messageOf } = require('../errors.js');
const { usesColor } = require('../output/color.js');
const { print } = require('../output/stdout.js');
const { textOptions } = require('../profile/output.js');
const { readRun, resultFilesIn } = require('../reporters/stored-runs.js');
const { usageError } = require('./parse.js');
const { isFolder } = require('./run-folders.js');
const { jsonText } = require('./terminal.js');

const FLAGS = ['base', 'head', 'threshold', 'json', 'markdown'];
const TESTS_LISTED = 10;

/**
 * Whether a side that is no profile holds a test run.
 * @param {string} input
 * @param {unknown} error From reading it as a profile. The table of formats names what it refuses.
 */
const holdsResults = (input, error) =>
  isFolder(input) ? resultFilesIn(input).length > 0 : messageOf(error).includes("a test reporter's results.json");

/**
 * @param {import('./flags.js').Options} options
 * @param {number} [threshold]
 */
function compareResults(options, threshold = 0.05) {
  const misplaced = Object.keys(options).find((name) => !FLAGS.includes(name));
  if (misplaced) throw usageError(`--${misplaced} is for profiles, and not for results.json`);
  const [base, head] = [options.base, options.head].map((paths) => readRun(paths ?? []));
  const style = { markdown: options.markdown, color: usesColor(), top: TESTS_LISTED };
  const found = native(() => head.against(base, 1 + threshold, textOptions({ root: process.cwd() }, style)));
  print(`${options.json ? jsonText(JSON.parse(found.json)) : found.text}\n`);
  if (found.isRegression) process.exitCode = 1;
}

module.exports = { compareResults, holdsResults };
