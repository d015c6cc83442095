// The flags that Node runs with, wherever they were given: Node tells only those of the command line.

const fs = require('node:fs');

const MAJOR = Number.parseInt(process.versions.node, 10);

/** As Node splits NODE_OPTIONS: double quotes hold spaces, and a backslash escapes inside them. */
const wordsOf = (text = '') =>
  (text.match(/(?:"(?:\\.|[^"\\])*"|[^ "])+/g) ?? []).map((word) =>
    word.replace(/"((?:\\.|[^"\\])*)"/g, (_, quoted) => quoted.replace(/\\(.)/g, '$1')),
  );

/**
 * @param {string[]} words
 * @param {string} flag
 */
const valuesIn = (words, flag) =>
  words.flatMap((word, at) => {
    const [name] = word.split('=', 1);
    if (name.replaceAll('_', '-') !== flag) return [];
    return [name === word ? (words[at + 1] ?? '') : word.slice(name.length + 1)];
  });

/** The options of `node.config.json`, or of the file that is named instead, as flags. */
function configuredWords() {
  const { execArgv } = process;
  const byDefault = execArgv.includes('--experimental-default-config-file') ? 'node.config.json' : undefined;
  const path = valuesIn(execArgv, '--experimental-config-file')[0] ?? byDefault;
  if (!path) return [];
  try {
    const { nodeOptions, test, testRunner } = JSON.parse(fs.readFileSync(path, 'utf8'));
    // Each release ignores the others' name for the runner's section. The newer name also turns the runner on.
    const section = MAJOR > 24 ? test && { test: true, ...test } : MAJOR === 24 && testRunner;
    return Object.entries({ ...nodeOptions, ...section }).flatMap(([name, given]) =>
      [given].flat().flatMap((value) => (value === false ? [] : value === true ? `--${name}` : `--${name}=${value}`)),
    );
  } catch {
    // Node has read it, so it has changed since. With fewer flags known, the reporter prints more.
    return [];
  }
}

const words = [...configuredWords(), ...wordsOf(process.env.NODE_OPTIONS), ...process.execArgv];

/** @param {string} flag */
const flagValues = (flag) => valuesIn(words, flag);

/** Whether this is the main process of `node --test`. A child may read the same configuration. */
const isTestRunner = words.includes('--test') && !process.env.NODE_TEST_CONTEXT;

module.exports = { flagValues, isTestRunner };
