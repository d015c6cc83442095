// What a command is called in titles and messages: its program and its script. Any other argument may be a secret, so
// a word is shown only for its place in the command, and never for how it looks.

const fs = require('node:fs');
const { basename, resolve } = require('node:path');

const ASSIGNMENT = /^\w+=/;
const PACKAGE = /^(@[\w.-]+\/)?\w[\w.-]*(@[\w.^~-]+)?$/;
const SCRIPT_FILE = /\.([cm]?[jt]sx?|sh)$/;

/** These start the program that they are given. */
const LAUNCHERS = /^(env|cross-env|time|nice|nohup|npx|pnpx|bunx)$/;
const PACKAGE_MANAGERS = /^(npm|pnpm|yarn|bun)$/;
const INTERPRETERS = /^(node(js)?[-\d.]*|tsx|ts-node|nodemon|bun|sh|bash)$/;
/** After one of these there is no script. */
const EVALUATES = /^(-|-[a-z]*[cep]|--eval|--print)(=|$)/;
/** Node's flags whose value may be a file, which is then not the script. */
const TAKES_FILE = /^(-r|--(require|import)|--[\w-]*(loader|file|exists|dir|config|path|reporter|destination))$/;

/** @param {string} path */
function isFile(path) {
  try {
    return fs.statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * @param {string[]} args Those of an interpreter.
 * @param {string} folder
 * @returns {string[]} The words that name its script.
 */
function scriptOf(args, folder) {
  for (const [index, arg] of args.entries()) {
    const before = args[index - 1] ?? '';
    if (EVALUATES.test(arg)) break;
    if (before === '--run') return [before, arg];
    if (arg.startsWith('-') || TAKES_FILE.test(before)) continue;
    const path = resolve(folder, arg);
    if (['', '.js', '/index.js', '/package.json'].some((ending) => isFile(path + ending))) return [arg];
    const mayBeValue = /^-[^=]*[^=-]$/.test(before);
    if (!mayBeValue || SCRIPT_FILE.test(arg)) break;
  }
  return [];
}

/**
 * @param {string[]} args Those of a package manager.
 * @param {string} folder
 * @returns {string[]} The words that name its script.
 */
function packageScriptOf(args, folder) {
  const [first = '', second] = args.filter((arg) => !/^(-s|--silent|--if-present|--[\w-]+=.*)$/.test(arg));
  if (/^run(-script)?$/.test(first)) return second && !second.startsWith('-') ? [first, second] : [first];
  if (/^(test|start)$/.test(first)) return [first];
  try {
    const { scripts } = JSON.parse(fs.readFileSync(resolve(folder, 'package.json'), 'utf8'));
    return Object.hasOwn(scripts, first) ? [first] : [];
  } catch {
    return [];
  }
}

/**
 * @param {string[]} words
 * @param {string} folder
 * @returns {string[]}
 */
function shownWords([first = '', ...args], folder) {
  if (ASSIGNMENT.test(first)) return [`${first.split('=', 1)[0]}=…`];
  // A process's title is one word, and so is a whole command in quotes.
  if (/\s/.test(first.trim()) && !isFile(resolve(folder, first))) return shownWords(first.trim().split(/\s+/), folder);
  const program = basename(first).replace(/\.(exe|cmd)$/i, '');
  if (LAUNCHERS.test(program)) {
    const start = args.findIndex((arg) => !ASSIGNMENT.test(arg) && !/^(-y|--yes|--)$/.test(arg));
    const isProgram = start >= 0 && (PACKAGE.test(args[start]) || isFile(resolve(folder, args[start])));
    return isProgram ? [program, ...shownWords(args.slice(start), folder)] : [program];
  }
  const named = PACKAGE_MANAGERS.test(program) ? packageScriptOf(args, folder) : [];
  return [program, ...(named.length === 0 && INTERPRETERS.test(program) ? scriptOf(args, folder) : named)];
}

/**
 * @param {string[]} words The program and its arguments.
 * @param {string} [folder] Where it runs.
 */
const commandName = (words, folder = '.') => shownWords(words, folder).join(' ');

module.exports = { commandName };
