// Prints a profile: its summary, one table or one function, as text, Markdown or JSON.

const { native } = require('../addon.js');
const { usesColor } = require('../output/color.js');
const { print } = require('../output/stdout.js');
const { describe, describeFunction, describeList } = require('../profile/output.js');
const { partsOf } = require('../profile/profile.js');
const { jsonText, noteWarnings } = require('./terminal.js');

/**
 * @import { FunctionRow, Profile, TreeNode } from '../../index.js'
 * @import { Options } from './flags.js'
 */

const OTHER_MATCHES = 10;

/**
 * The data behind `describeFunction`.
 * @param {Profile} profile
 * @param {Options} options
 */
function functionData(profile, { function: search, top = OTHER_MATCHES }) {
  /** @type {FunctionRow[]} */
  const [row, ...others] = JSON.parse(native(() => partsOf(profile).handle.search(search, Math.min(top + 1, 2 ** 31))));
  /** @param {TreeNode} root */
  const firstLevel = (root) => root.children.map(({ fn, total }) => ({ fn, total }));
  const [tiers, deopts] = [profile.tiers(row), profile.deopts().filter(({ fn }) => fn.id === row.id)];
  return {
    function: row,
    callers: firstLevel(profile.callers(row)),
    callees: firstLevel(profile.callees(row)),
    lines: profile.lines(row),
    ...(tiers.length > 0 && { tiers }),
    ...(deopts.length > 0 && { deopts }),
    ...(others.length > 0 && { others }),
  };
}

/**
 * The data behind `describe`.
 * @param {Profile} profile
 * @param {Options} options
 */
function summaryData(profile, { top = 20, sort, by }) {
  const keys = by === undefined ? profile.labelKeys : [by];
  const rows = { sort, top };
  return {
    ...profile.summary({ top }),
    ...(sort && { functions: profile.functions(rows), files: profile.files(rows), packages: profile.packages(rows) }),
    ...(keys.length > 0 && { labels: Object.fromEntries(keys.map((key) => [key, profile.labels(key)])) }),
    ...JSON.parse(native(() => partsOf(profile).handle.summaryDetails())),
  };
}

/**
 * @param {Profile} profile
 * @param {Options} options
 * @param {string} command The start of the drill-down command.
 */
function printSummary(profile, options, command) {
  const { json, markdown = false, top, by, sort, function: search } = options;
  /** @type {'functions' | 'files' | 'packages' | 'categories' | undefined} */
  const list = options.list;
  const [parts, style] = [partsOf(profile), { markdown, color: !markdown && usesColor(), top, by, sort, command }];
  let text;
  if (search !== undefined)
    text = json ? jsonText(functionData(profile, options)) : describeFunction(parts, search, style);
  else if (list) text = json ? jsonText(profile[list]({ sort, top })) : describeList(parts, list, style);
  else text = json ? jsonText(summaryData(profile, options)) : describe(parts, style);
  // A summary holds its warnings.
  if (search !== undefined || list) noteWarnings(profile);
  print(`${text.trimEnd()}\n`);
}

module.exports = { printSummary };
