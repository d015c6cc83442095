// Compares the `results.json` files of two test runs.

const fs = require('node:fs');
const { native } = require('../addon.js');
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
 */
function holdsResults(input) {
  if (isFolder(input)) return resultFilesIn(input).length > 0;
  // A pipe has been read to its end.
  if (!fs.statSync(input, { throwIfNoEntry: false })?.isFile()) return false;
  const bytes = fs.readFileSync(input);
  return native((addon) => addon.isTestResults(bytes));
}

/**
 * @param {import('./flags.js').Options} options
 * @param {number} [threshold]
 */
function compareResults(options, threshold) {
  const misplaced = Object.keys(options).find((name) => !FLAGS.includes(name));
  if (misplaced) throw usageError(`--${misplaced} is for profiles, and not for results.json`);
  const [base, head] = [options.base, options.head].map((paths) => readRun(paths ?? []));
  const style = { markdown: options.markdown, color: usesColor(), top: TESTS_LISTED };
  const found = native(() => head.against(base, threshold, textOptions({ root: process.cwd() }, style)));
  print(`${options.json ? jsonText(JSON.parse(found.json)) : found.text}\n`);
  if (found.isRegression) process.exitCode = 1;
}

module.exports = { compareResults, holdsResults };
