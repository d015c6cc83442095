// What does a reporter cost? Usage: node bench/reporters.js [runner...]
// Runs a suite of 50 files and 500 tests with and without it, by turns. A third run, in which V8 only
// samples, shows the part that no reporter could avoid.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { machine, median } = require('./workloads.js');

const [FILES, TESTS, ROUNDS] = [50, 10, Number(process.env.ROUNDS ?? 3)];
const PACKAGE = join(__dirname, '..');
const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cpuprof-suite-')));

const ORDERS = `exports.report = (count) => {
  const orders = Array.from({ length: count }, (_, id) => ({ id, item: 'item-' + ((id * 7919) % 1009) }));
  return JSON.parse(JSON.stringify(orders)).sort((a, b) => (a.item < b.item ? -1 : 1)).map(({ id }) => id).join();
};`;

/** @param {number} file */
const testFile = (file) => `const { it } = globalThis.it ? globalThis : require('node:test');
const { report } = require('../orders.js');
for (let n = 1; n <= ${TESTS}; n++) it('file ${file} test ' + n, () => { require('node:assert').ok(report(n * 1500)); });`;

// The main process of `node --test` has no inspector.
const SAMPLE_ONLY = `if (!process.execArgv.includes('--test')) {
  const session = new (require('node:inspector').Session)();
  session.connect(); session.post('Profiler.enable'); session.post('Profiler.start');
}`;

/** @param {string} path */
const installed = (path) => join(PACKAGE, 'node_modules', path);
/** @param {string} name */
const ours = (name) => require.resolve(`cpuprof-native/${name}`);
const JEST = [installed('jest/bin/jest.js'), '--cacheDirectory=.cache', '--reporters=summary'];

/** @type {Record<string, { plain: string[], added: string[] }>} */
const RUNNERS = {
  'jest in band': { plain: [...JEST, '-i'], added: [`--reporters=${ours('jest')}`] },
  'jest, 2 workers': { plain: [...JEST, '-w2'], added: [`--reporters=${ours('jest')}`] },
  mocha: { plain: [installed('mocha/bin/mocha.js')], added: ['--reporter', ours('mocha')] },
  vitest: {
    plain: [installed('vitest/vitest.mjs'), 'run', '--globals', '--reporter=dot'],
    added: [`--reporter=${ours('vitest')}`],
  },
  'node:test': {
    plain: ['--test'],
    added: ['--import', ours('node-test/hooks'), '--test-reporter', ours('node-test')],
  },
};

/**
 * @param {string[]} args
 * @param {string} [NODE_OPTIONS]
 */
function seconds(args, NODE_OPTIONS) {
  const start = performance.now();
  const env = { ...process.env, NODE_OPTIONS };
  const { status, stderr, stdout } = spawnSync(process.execPath, args, { cwd: folder, env, encoding: 'utf8' });
  if (status !== 0 || /cpuprof: warning/.test(stdout + stderr)) throw new Error(stdout + stderr);
  return (performance.now() - start) / 1000;
}

try {
  fs.mkdirSync(join(folder, 'test'));
  const files = { 'package.json': '{}', 'orders.js': ORDERS, 'sample.js': SAMPLE_ONLY };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
  for (let file = 0; file < FILES; file++) fs.writeFileSync(join(folder, `test/${file}.test.js`), testFile(file));

  console.log(machine());
  const wanted = process.argv.slice(2);
  for (const [name, { plain, added }] of Object.entries(RUNNERS)) {
    if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) continue;
    // Fills the runner's caches.
    seconds([...plain, ...added]);
    const rounds = Array.from({ length: ROUNDS }, () => [
      seconds(plain),
      seconds([...plain, ...added]),
      seconds(plain, `--require ${JSON.stringify(join(folder, 'sample.js'))}`),
    ]);
    /** @param {number} column */
    const more = (column) => `${Math.round(median(rounds.map((round) => round[column] / round[0] - 1)) * 100)}%`;
    const without = median(rounds.map(([plain]) => plain)).toFixed(1);
    console.log(`${name}: ${without} s without it; ${more(1)} more with it; ${more(2)} more with sampling alone`);
  }
} finally {
  fs.rmSync(folder, { recursive: true });
}
