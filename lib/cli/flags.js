// This table defines every flag. The parser, the help, the suggestions and the drill-down command all read it.

const { EXPORT_FORMATS } = require('../profile/export-formats.js');

/**
 * @typedef {Record<string, any>} Options The flags that were given, by their long names.
 * @typedef {object} Flag
 * @property {string} help
 * @property {string} [short]
 * @property {string} [value] What the help calls its value. A flag without one is a switch.
 * @property {boolean} [multiple] Whether it collects its values in an array.
 * @property {boolean} [takesOperands] Whether the operands that follow it are its values too.
 * @property {number} [least] If set, the value must be a whole number that is at least this.
 * @property {string[]} [choices] The only values that it takes.
 * @property {boolean} [records] Whether it is the capture option of the same name.
 * @property {boolean} [selects] Whether it decides what is read, so that a drill-down must repeat it.
 */

/** @type {Record<string, Flag>} */
const FLAGS = {
  json: { help: 'Print the summary as JSON' },
  markdown: { help: 'Print the summary as Markdown' },
  top: { value: 'N', least: 0, help: 'How many rows to list' },
  function: {
    value: 'NAME',
    help: 'Callers, callees and hot lines of a function, by name, file, file:line or package',
  },
  list: {
    value: 'TABLE',
    choices: ['functions', 'files', 'packages', 'categories'],
    help: 'One table alone: functions, files, packages or categories',
  },
  sort: { value: 'BY', choices: ['self', 'total'], help: 'Rank by self (default) or by total' },
  by: { value: 'KEY', help: 'A table of the values of one label, such as route' },
  requests: { records: true, help: 'Label each incoming HTTP request with its route' },
  imports: { records: true, help: 'Time the loading of each module' },
  allocations: { records: true, help: 'Also record what is allocated, and what of it is retained' },
  steps: { help: 'Count calls and blocks, which have no noise, in place of time' },
  runs: { value: 'N', least: 1, help: 'Record N times, and keep each run' },
  duration: { value: 'TIME', help: 'How long to record: 500ms, 10s (default), 2min' },
  children: { help: 'Also record every Node process below it, such as the workers of a cluster or of pm2' },
  close: { help: "Close the inspector's port afterwards, even if it was open before" },
  base: { value: 'INPUT...', multiple: true, takesOperands: true, help: 'The runs before the change' },
  head: { value: 'INPUT...', multiple: true, takesOperands: true, help: 'The runs after the change' },
  'base-command': { value: 'COMMAND', help: 'A shell command to record as the base, in turn with the head' },
  'head-command': { value: 'COMMAND', help: 'A shell command to record as the head' },
  'base-ref': { value: 'REF', help: 'A git commit to run the command in, in turn with the work tree' },
  threshold: { value: 'FRACTION', help: 'The smallest change that matters: 0.05 (default) or 5%' },
  report: { value: 'FILE', help: 'Also write an HTML report of the head runs' },
  format: { value: 'FORMAT', help: `One of ${EXPORT_FORMATS.join(', ')}` },
  'output-dir': { short: 'o', value: 'DIR', help: 'The folder to write to' },
  filename: { short: 'f', value: 'FILE', help: 'The name of the file to write' },
  'no-open': { short: 'n', help: 'Do not open the report in a browser' },
  'no-sources': { help: 'Keep source code out of the report' },
  metric: { value: 'NAME', selects: true, help: 'What to measure, where the input holds more than time' },
  thread: { value: 'THREAD', selects: true, help: 'One thread, by its name or its index from 0' },
  from: { value: 'TIME', selects: true, help: "Start at a time (250, 250ms, 1.5s) or at a mark's name" },
  to: { value: 'TIME', selects: true, help: "End at a time or at a mark's name" },
  focus: {
    value: 'MATCH',
    multiple: true,
    selects: true,
    help: 'Keep the stacks with a match: text, /regexp/, package=NAME',
  },
  ignore: { value: 'MATCH', multiple: true, selects: true, help: 'Drop the stacks with a match' },
  hide: {
    value: 'MATCH',
    multiple: true,
    selects: true,
    help: 'Remove matching frames; their time goes to the caller',
  },
  label: { value: 'KEY=VALUE', multiple: true, selects: true, help: 'Keep the samples with this label' },
  'collapse-recursion': { selects: true, help: "Fold a function's direct calls of itself" },
  root: { value: 'DIR', selects: true, help: "The project's folder (default: the working directory)" },
  'source-maps': { value: 'PATH', multiple: true, selects: true, help: 'A source map, or a folder of them' },
  'no-source-maps': { selects: true, help: 'Leave frames as they were recorded' },
  help: { short: 'h', help: 'Print this help' },
  version: { short: 'v', help: 'Print the version' },
};

const SELECTING_FLAGS = Object.keys(FLAGS).filter((name) => FLAGS[name].selects);

const CAPTURE_FLAGS = Object.keys(FLAGS).filter((name) => FLAGS[name].records);

/**
 * @param {Options} options
 * @returns {import('../../index.js').CaptureOptions}
 */
const captureOptionsOf = (options) => ({
  ...Object.fromEntries(CAPTURE_FLAGS.map((name) => [name, options[name]])),
  ...(['allocated', 'retained'].includes(options.metric) && { allocations: true }),
});

/** @param {import('./cpuprof.js').Command} command */
const flagsOf = (command) => [...command.flags, 'help', 'version'];

module.exports = { CAPTURE_FLAGS, FLAGS, SELECTING_FLAGS, captureOptionsOf, flagsOf };
