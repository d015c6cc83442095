const { existsSync } = require('node:fs');
const { parseArgs } = require('node:util');
const { codedError } = require('../errors.js');
const { FLAGS, flagsOf } = require('./flags.js');
const { closest } = require('./suggest.js');

/** @import { Command } from './cpuprof.js' */

/** @type {NonNullable<import('node:util').ParseArgsConfig['options']>} */
const PARSER_OPTIONS = Object.fromEntries(
  Object.entries(FLAGS).map(([name, { value, short }]) => [
    name,
    { type: value ? 'string' : 'boolean', ...(short && { short }) },
  ]),
);

/** @param {string} message */
const usageError = (message) => codedError('USAGE', message);

/** @param {Command} command */
const titleOf = ({ name }) => `cpuprof ${name}`.trim();

/**
 * @param {{ name: string, rawName: string }} token
 * @param {Command} command
 * @param {Record<string, () => Command>} commands
 */
function unknownFlag({ name, rawName }, command, commands) {
  const owners = Object.values(commands)
    .map((load) => load())
    .filter(({ flags }) => flags.includes(name))
    .map((it) => `"cpuprof ${it.name || '<input>'}"`);
  if (owners.length > 0) return usageError(`${rawName} is an option of ${owners.join(' and ')} only`);
  const meant = closest(name, flagsOf(command));
  return usageError(
    `unknown option ${rawName}. ${meant ? `Did you mean --${meant}?` : `See ${titleOf(command)} --help`}`,
  );
}

/** @param {{ name: string, rawName: string, value?: string, inlineValue?: boolean }} token */
function flagValue({ name, rawName, value, inlineValue }) {
  const flag = FLAGS[name];
  if (!flag.value) {
    if (value !== undefined) throw usageError(`${rawName} takes no value`);
    return true;
  }
  const isNextFlag = !inlineValue && /^-[-a-z]/i.test(value ?? '');
  if (!value || isNextFlag) throw usageError(`${rawName} needs a value: ${rawName} ${flag.value}`);
  if (flag.choices && !flag.choices.includes(value))
    throw usageError(`${rawName} must be one of ${flag.choices.join(', ')}, not "${value}"`);
  if (flag.least === undefined) return value;
  if (/^\d{1,15}$/.test(value) && Number(value) >= flag.least) return Number(value);
  throw usageError(`${rawName} must be a whole number, ${flag.least} or more, not "${value}"`);
}

/**
 * A first word that names no command is read as a file. This gives a mistyped command a better error.
 * @param {string} word
 * @param {Record<string, () => Command>} commands
 */
function refuseMistypedCommand(word, commands) {
  const meant = closest(word, Object.keys(commands).filter(Boolean));
  if (meant && !existsSync(word)) throw usageError(`no file or command "${word}". Did you mean cpuprof ${meant}?`);
}

/**
 * @param {string[]} args What follows the command's name.
 * @param {Command} command
 * @param {Record<string, () => Command>} commands
 */
function parse(args, command, commands) {
  /** @type {import('./flags.js').Options} */
  const options = {};
  const operands = [];
  let lastFlag = '';
  for (const token of parseArgs({ args, options: PARSER_OPTIONS, strict: false, tokens: true }).tokens) {
    if (token.kind === 'option') {
      if (!flagsOf(command).includes(token.name)) throw unknownFlag(token, command, commands);
      const value = flagValue(token);
      options[token.name] = FLAGS[token.name].multiple ? [...(options[token.name] ?? []), value] : value;
      lastFlag = token.name;
    } else if (token.kind === 'positional') {
      if (command.wrapsCommand) return { operands: args.slice(token.index), options };
      if (!command.name && token.index === 0) refuseMistypedCommand(token.value, commands);
      if (FLAGS[lastFlag]?.takesOperands) options[lastFlag].push(token.value);
      else operands.push(token.value);
    }
  }
  const views = ['function', 'list', 'by'].filter((name) => name in options);
  if (views.length > 1) throw usageError(`choose one of --${views.join(' and --')}`);
  if (options.json && options.markdown) throw usageError('choose one of --json and --markdown');
  return { operands, options };
}

module.exports = { parse, usageError };
