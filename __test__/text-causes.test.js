// From the summary to the cause: rankings, searches, hot paths, waits and runs.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { inspect } = require('node:util');
const { analyze, analyzeFile, compare, merge } = require('..');
const { BIN, cpuprof, project } = require('./support/cli');
const { fromText } = require('./support/profiles');

const rawOf = (...runs) =>
  fromText(runs.flatMap(([count, ...stack]) => Array(count).fill(stack.flat().join(' > '))).join('\n'));
const inside = (name, count) =>
  Array.from({ length: count }, (_, at) => `${name}${at}@/p/node_modules/${name}/main.js:${at + 2}:1`);
const RULE = 'create@/p/node_modules/plugin/no-cycle.js:7:1';
const LINT = rawOf(
  [60, inside('tool', 9), RULE, inside('resolver', 9)],
  [30, inside('tool', 9), inside('hooks', 5), 'check@/p/rules/mine.js:3:1', inside('parser', 9)],
  [10, inside('tool', 9), 'create@/p/node_modules/tool/indent.js:4:1'],
);
const TIMER = 'processTimers@node:internal/timers:1:1';
const BUILD = [
  [20, 'compile@/p/a.js:2:1'],
  [300, '(idle)'],
  [20, TIMER, 'emit@/p/a.js:9:1'],
];

test('--list gives the rows of the API, and offers the next command', async () => {
  const cwd = project({ lint: JSON.stringify(LINT) });
  const ask = async (...flags) => (await cpuprof(cwd, ['./lint', ...flags])).stdout;
  const flags = ['--list', 'files', '--sort', 'total', '--top', '3'];
  assert.deepEqual(JSON.parse(await ask(...flags, '--json')), analyze(LINT).files({ sort: 'total', top: 3 }));
  const [, next] = /Drill down: cpuprof \S+ (.*)/.exec(await ask(...flags));
  assert.match(await ask(...next.split(' ')), /^resolver0 /);
  assert.match((await cpuprof(cwd, ['./lint', '--list', 'file'])).stderr, /--list must be one of/);
});

test('a name, a file, a place or a package means the match with the largest total', () => {
  const profile = analyze(LINT);
  for (const text of ['create', 'no-cycle.js', 'plugin/no-cycle.js:7', 'plugin', 'reat'])
    assert.deepEqual(
      profile.callees(text).children.map(({ name }) => name),
      ['resolver0'],
      text,
    );
  assert.equal(profile.callers('indent.js').total, 10);
  assert.throws(() => profile.lines('cycle.js'), { code: 'CPUPROF_INVALID_ARGUMENT' });
});

test('the summary shows the time under plugins, and hot paths keep every step into a package', () => {
  const text = analyze(LINT).toText();
  assert.match(text, /Under calls into other packages\n.*\n(.*\n)? +60\.00ms +60\.0% +tool +plugin\/no-cycle\.js/);
  const paths = text.slice(text.indexOf('Hot paths'));
  for (const step of ['create [plugin]', 'resolver0 [resolver]', 'hooks0 [hooks]', 'check [app]', 'parser0 [parser]'])
    assert.ok(paths.includes(step), `${step} in ${paths}`);
  assert.doesNotMatch(analyze(rawOf(...BUILD)).toText(), /Under calls/);
});

test('work after an await is pointed out beside totals', () => {
  const microtask = ['processTicksAndRejections@node:internal/process/task_queues:1:1', 'runMicrotasks@'];
  const raw = rawOf(
    [60, TIMER, inside('tool', 1), RULE, inside('resolver', 1)],
    [40, microtask, 'load@/p/node_modules/plugin/a.js:5:1'],
  );
  assert.match(analyze(raw).toText(), /40\.00ms comes after an await.*label\(\)/);
  assert.doesNotMatch(analyze(LINT).toText(), /await/);
});

test('a wait has what ran on either side, and who was busy meanwhile', () => {
  const build = analyze(rawOf(...BUILD));
  const waits = build.waits().map(({ start, duration, before, after }) => [start, duration, before.name, after.name]);
  assert.deepEqual([waits, build.waits({ threshold: 301 })], [[[20, 300, 'compile', 'emit']], []]);
  const worker = analyze({ ...rawOf([200, 'minify@/p/b.js:2:1']), x_threadName: 'worker 1', x_tid: 1 });
  assert.match(
    merge([build, worker]).toText(),
    /Longest waits\n.*\n +300\.00ms +20\.00ms +0 +compile +emit +180\.00ms in worker 1/,
  );
  for (const ending of [
    [1, 'parserOnIncoming@node:_http_server:9:1'],
    [200, '(idle)'],
  ])
    assert.doesNotMatch(analyze(rawOf(...BUILD, ending)).toText(), /Longest waits/);
});

test('a folder of runs reads as runs, in the API and in the command', async () => {
  const run = (count) => JSON.stringify(rawOf([count, 'work@/p/a.js:2:1']));
  const cwd = project({
    'out/run-1/a.cpuprofile': run(10),
    'out/run-2/a.cpuprofile': run(30),
    'out/report.html': '<p>',
  });
  const profile = analyzeFile(join(cwd, 'out'));
  assert.deepEqual(
    profile.labels('run').map(({ value, total }) => [value, total]),
    [
      ['2', 30],
      ['1', 10],
    ],
  );
  for (const inputs of [['out'], ['out/run-1', 'out/run-2'], ['out', '--thread', '0']]) {
    const { stdout } = await cpuprof(cwd, inputs);
    assert.match(stdout, /One run: 20\.00ms busy on average, ± 14\.14ms; from 10\.00ms to 30\.00ms in 2 runs/);
    assert.doesNotMatch(stdout, /Threads/);
  }
  assert.equal(JSON.parse((await cpuprof(cwd, ['out', '--json'])).stdout).runs.mean, 20);
});

test('columns line up, whatever the length of a name', () => {
  const text = analyze(rawOf([2, `${'n'.repeat(60)}@/p/a.js:2:1`], [1, 'b@/p/a.js:3:1'])).toText();
  const rows = text.slice(text.indexOf('Functions')).split('\n').slice(2, 4);
  assert.equal(rows[0].indexOf('/p/a.js'), rows[1].indexOf('/p/a.js'));
});

test('a source that was edited is said to be', async () => {
  const cwd = project({ 'a.js': '\nfunction work() {}' });
  fs.writeFileSync(join(cwd, 'a.cpuprofile'), JSON.stringify(rawOf([2, `work@${join(cwd, 'a.js')}:2:1`])));
  fs.utimesSync(join(cwd, 'a.cpuprofile'), 1e9, 1e9);
  assert.match((await cpuprof(cwd, ['a.cpuprofile', '--function', 'work'])).stdout, /edited after the recording/);
});

test('a reader that has seen enough ends the command quietly', { skip: process.platform === 'win32' }, () => {
  const cwd = project({ lint: JSON.stringify(rawOf([5000, inside('tool', 30)])) });
  const command = `"${process.execPath}" "${BIN}" convert ./lint --format speedscope -f /dev/stdout | head -c 1`;
  const { status, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', command], { cwd, encoding: 'utf8' });
  assert.deepEqual([status, stderr], [0, '']);
});

test('the API answers first guesses', () => {
  const profile = analyze(LINT);
  assert.match(inspect(profile), /^Profile {.*busy: '100\.00ms'.*60\.00ms resolver8/s);
  assert.match(inspect(profile.topDown()), /^TreeNode {.*name: 'tool0'/s);
  assert.match(inspect(compare(profile, profile)), /^Comparison {.*verdict: 'inconclusive'/s);
  assert.throws(() => analyze('app.cpuprofile'), { code: 'CPUPROF_UNKNOWN_FORMAT', message: /analyzeFile/ });
  profile.dispose();
  assert.equal(inspect(profile), 'Profile <disposed>');
});
