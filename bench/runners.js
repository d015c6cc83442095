// The test runners, with and without their reporters, and a project to run them in.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { dirname, join } = require('node:path');

/**
 * @typedef {object} Runner
 * @property {string[]} plain Node's arguments without the reporter.
 * @property {string[]} added Those that add it.
 * @property {(options: Record<string, string>) => { args: string[], env?: object }} withOptions In place of `added`.
 */

/** @param {string} path */
const installed = (path) => join(__dirname, '../node_modules', path);
/** @param {string} name */
const ours = (name) => require.resolve(`cpuprof-native/${name}`);

/** @type {(workers: string) => Runner} */
const jest = (workers) => ({
  plain: [installed('jest/bin/jest.js'), '--cacheDirectory=.cache', workers],
  added: ['--reporters=default', `--reporters=${ours('jest')}`],
  withOptions: (options) => ({
    args: ['--config', JSON.stringify({ reporters: ['default', [ours('jest'), options]] })],
  }),
});

const MOCHA = ['--reporter', ours('mocha')];
const NODE_TEST = ['--import', ours('node-test/hooks'), '--test-reporter', ours('node-test')];
const VITEST_CONFIG = `export default {
  test: { globals: true, testTimeout: 60000, reporters: ['dot', ...JSON.parse(process.env.MORE_REPORTERS ?? '[]')] },
};`;

/** @type {Record<string, Runner>} */
const RUNNERS = {
  'jest in band': jest('-i'),
  'jest, 2 workers': jest('-w2'),
  mocha: {
    plain: [installed('mocha/bin/mocha.js'), '--timeout=60000'],
    added: MOCHA,
    withOptions: (options) => ({
      args: [...MOCHA, ...Object.entries(options).map((entry) => `--reporter-option=${entry.join('=')}`)],
    }),
  },
  vitest: {
    plain: [installed('vitest/vitest.mjs'), 'run'],
    added: ['--reporter=dot', `--reporter=${ours('vitest')}`],
    withOptions: (options) => ({ args: [], env: { MORE_REPORTERS: JSON.stringify([[ours('vitest'), options]]) } }),
  },
  'node:test': {
    plain: ['--test'],
    added: NODE_TEST,
    withOptions: ({ baseline, outputDir }) => ({
      args: NODE_TEST,
      env: { CPUPROF_BASELINE: baseline, CPUPROF_OUTPUT_DIR: outputDir },
    }),
  },
};

/** @param {string[]} wanted Parts of names. None means all. */
const runnersNamed = (wanted) =>
  Object.entries(RUNNERS).filter(([name]) => wanted.length === 0 || wanted.some((part) => name.includes(part)));

/** In seconds, of the children that have ended and theirs. Only Linux tells it. */
function childrenCpu() {
  if (process.platform !== 'linux') return Number.NaN;
  const fields = fs.readFileSync('/proc/self/stat', 'utf8').replace(/.*\) /s, '').split(' ');
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

/**
 * @param {Record<string, string>} files By path.
 * @param {(run: (args: string[], env?: object) => { wall: number, cpu: number, output: string }) => void} use
 */
function inProject(files, use) {
  const cwd = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cpuprof-suite-')));
  try {
    for (const [path, text] of Object.entries({ 'package.json': '{}', 'vitest.config.mjs': VITEST_CONFIG, ...files })) {
      fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
      fs.writeFileSync(join(cwd, path), text);
    }
    use((args, more) => {
      const env = { ...process.env, ...more };
      const [start, cpu] = [performance.now(), childrenCpu()];
      const { status, stderr, stdout } = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
      const output = stdout + stderr;
      if (status !== 0 || /cpuprof: warning/.test(output)) throw new Error(output);
      return { wall: (performance.now() - start) / 1000, cpu: childrenCpu() - cpu, output };
    });
  } finally {
    fs.rmSync(cwd, { recursive: true });
  }
}

module.exports = { inProject, runnersNamed };
