#!/usr/bin/env node
const { messageOf } = require('../errors.js');
const { print } = require('../output/stdout.js');
const { parse } = require('./parse.js');
const { note } = require('./terminal.js');

/**
 * @typedef {object} Command
 * @property {string} name
 * @property {string} usage
 * @property {string} about
 * @property {string[]} flags Names in the table of flags.
 * @property {string[]} examples
 * @property {boolean} [wrapsCommand] Whether the first operand ends the options.
 * @property {(operands: string[], options: import('./flags.js').Options) => Promise<void>} main
 */

/**
 * The first command is the default one, and has no name. Only the one that runs is loaded, unless a message names others.
 * @type {Record<string, () => Command>}
 */
const COMMANDS = {
  '': () => require('./commands/summary.js'),
  report: () => require('./commands/report.js'),
  viewer: () => require('./commands/viewer.js'),
  run: () => require('./commands/run.js'),
  attach: () => require('./commands/attach.js'),
  compare: () => require('./commands/compare.js'),
  convert: () => require('./commands/convert.js'),
};

/** @param {Command} command */
const helpOf = (command) =>
  require('./help.js').helpText(
    command,
    Object.values(COMMANDS).map((load) => load()),
  );

/** @param {string[]} args */
async function main(args) {
  if (args[0] === 'help') args = [...args.slice(1), '--help'];
  const named = args[0] && Object.hasOwn(COMMANDS, args[0]);
  const command = COMMANDS[named ? args[0] : '']();
  const { operands, options } = parse(args.slice(named ? 1 : 0), command, COMMANDS);
  if (options.help) {
    print(helpOf(command));
  } else if (options.version) {
    print(`${require('../../package.json').version}\n`);
  } else if (args.length === 0) {
    process.stderr.write(helpOf(command));
    process.exitCode = 2;
  } else {
    await command.main(operands, options);
  }
}

/** @param {NodeJS.ErrnoException & { commands?: string[] }} error */
function fail(error) {
  if (error.code === 'EPIPE') return;
  note(error.code?.startsWith('CPUPROF_') ? `${error.message} [${error.code}]` : messageOf(error), error.commands);
  // A command that failed under `run` keeps its own status.
  process.exitCode ||= 2;
}

main(process.argv.slice(2)).catch(fail);
// The streams are made only now, while another thread reads the input.
// It is not a failure when a reader such as `head` closes the pipe early.
process.stdout.on('error', fail);
process.stderr.on('error', () => {});
