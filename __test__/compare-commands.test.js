const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, compare } = require('..');
const { cpuprof, project, start } = require('./support/cli');

const APP = `
  const [side, status] = process.argv.slice(2);
  require('node:fs').appendFileSync('order', side);
  console.log('out of ' + side);
  console.error('error of ' + side);
  if (status === 'wait') setInterval(() => {}, 1000);
  else process.exitCode = Number(status ?? 0);
`;
const both = (base, head) => [
  'compare',
  '--base-command',
  `node app.js ${base}`,
  '--head-command',
  `node app.js ${head}`,
];
const orderIn = (folder) => fs.readFileSync(join(folder, 'order'), 'utf8');

test('pairs see a change that drift hides', () => {
  const runs = (factor) => [200, 410, 290, 520, 240, 350].map((time) => analyze(`f ${time * factor}\ng 7\n`));
  assert.equal(compare(runs(10), runs(12)).verdict, 'inconclusive');
  const paired = compare(runs(10), runs(12), { paired: true });
  assert.equal(paired.verdict, 'regression');
  assert.match(paired.toText(), /^Regression \(6 runs of base, 6 runs of head, in pairs\)/);
  assert.throws(() => compare(runs(1), runs(1).slice(1), { paired: true }), /as many runs each, not 6 and 5/);
  assert.throws(() => compare(runs(1), runs(1), { paired: 'yes' }), /paired/);
});

test('runs the commands in balanced order, and keeps the runs until a later comparison is complete', async () => {
  const folder = project({ 'app.js': APP });
  const kept = () =>
    ['base', 'head'].map((side) =>
      fs
        .readdirSync(join(folder, 'out', side))
        .sort()
        .join(),
    );
  const { stdout, stderr } = await cpuprof(folder, [...both('A', 'B'), '--runs', '3', '-o', 'out', '--json']);
  assert.ok(JSON.parse(stdout).total.base > 0);
  assert.match(stderr, /pair 3 of 3/);
  assert.doesNotMatch(stderr, /out of|error of/);
  assert.equal(orderIn(folder), 'ABBABA');
  assert.deepEqual(kept(), ['run-1,run-2,run-3', 'run-1,run-2,run-3']);

  const failed = await cpuprof(folder, [...both('A', 'B 1'), '-o', 'out']);
  assert.deepEqual([failed.status, failed.stdout, orderIn(folder)], [2, '', 'ABBABAAB']);
  assert.match(failed.stderr, /out of B\nerror of B\n.*run 1 of the head command failed with status 1/);
  assert.deepEqual(kept(), ['run-1,run-2,run-3', 'run-1,run-2,run-3']);

  await cpuprof(folder, [...both('A', 'B'), '--runs', '1', '-o', 'out']);
  assert.deepEqual(kept(), ['run-1', 'run-1']);
  assert.deepEqual(fs.readdirSync(join(folder, 'out')).sort(), ['base', 'head']);
});

test('stops at the first look that has a verdict', async () => {
  const folder = project({ 'app.js': APP });
  const { status, stdout, stderr } = await cpuprof(folder, [...both('A', 'B'), '--threshold', '1000000']);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^\w+ \((6|10|16|24) runs of base, \1 runs of head, in pairs\)/);
  assert.match(stderr, /pair 6 of at most 80/);
  assert.deepEqual(fs.readdirSync(folder).sort(), ['app.js', 'order']);
});

test('Ctrl-C ends it without a verdict, and leaves nothing behind', {
  skip: process.platform === 'win32',
}, async () => {
  const [folder, TMPDIR] = [project({ 'app.js': APP }), project()];
  const { child, ended, printed } = start(folder, [...both('A wait', 'B'), '-o', 'out'], { env: { TMPDIR } });
  await printed('pair 1');
  while (!fs.existsSync(join(folder, 'order'))) await new Promise((done) => setTimeout(done, 20));
  process.kill(-child.pid, 'SIGINT');
  const { signal, stdout } = await ended;
  assert.deepEqual(
    [signal, stdout, fs.readdirSync(TMPDIR), fs.existsSync(join(folder, 'out'))],
    ['SIGINT', '', [], false],
  );
});

test('says what is wrong with its arguments', async () => {
  const folder = project({ 'app.js': APP });
  for (const [args, message] of [
    [['compare', '--base-command', 'node app.js'], /name both commands/],
    [[...both('A', 'B'), '--base', 'x'], /either commands or recordings/],
    [['compare', '--base', 'x', '--head', 'y', '--runs', '2'], /--runs needs --base-command/],
    [[...both('A', 'B'), '--focus', '/(/'], /regular expression/],
    [['compare', '--base-command', 'echo hello', '--head-command', 'echo'], /hello\s.*must start a Node.js process/s],
  ]) {
    const { status, stderr } = await cpuprof(folder, args);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(fs.readdirSync(folder), ['app.js']);
});
