const { FLAGS, flagsOf } = require('./flags.js');

/** @import { Command } from './cpuprof.js' */

/** @param {string[][]} rows */
function columns(rows) {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`);
}

/** @param {string} name */
function flagRow(name) {
  const { short, value, help } = FLAGS[name];
  return [`${short ? `-${short},` : '   '} --${name}${value ? ` ${value}` : ''}`, help];
}

/**
 * The default command's help introduces the others too.
 * @param {Command} command
 * @param {Command[]} commands
 */
function helpText(command, commands) {
  const shown = command.name ? [command] : commands;
  const sections = [
    ['Usage:', ...columns(shown.map(({ usage, about }) => [usage, about]))],
    ['Options:', ...columns(flagsOf(command).map(flagRow))],
    ...shown
      .filter((other) => other !== command)
      .map(({ name, flags }) => [
        `Options of ${name}:`,
        ...columns(flags.filter((it) => !FLAGS[it].selects).map(flagRow)),
      ]),
    ['Examples:', ...shown.flatMap(({ examples }) => examples.map((example) => `  ${example}`))],
    [
      'An input is a profile, or - for stdin.',
      "Exit status: 0 done, 1 regression, 2 bad usage or input; run passes on its command's.",
    ],
  ];
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

module.exports = { helpText };
