const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, compare, merge } = require('..');
const { openReport, skipWithoutBrowser } = require('./support/browser');
const { cpuprof } = require('./support/cli');
const { clocked } = require('./support/clocks.js');
const { fromText } = require('./support/profiles.js');
const { folder, sharedBrowser, texts } = require('./support/report');

/** One block in which `price` is starved, a wait, and one in which `shell` blocks. */
const DATA = clocked([20, 'price', 1, 0, 19], [100, 'render', 1], [1, '(idle)', 0, 700], [200, 'shell', 0.05, 0.95]);
const splitOf = ({ cpu, blocked, starved }) => [cpu, blocked, starved];
const selfOf = (profile) =>
  Object.fromEntries(profile.functions().flatMap(({ name, self }) => (self > 0 ? [[name, self]] : [])));
const withClocks = (clocks) => ({ ...DATA, x_cpuprof: { ...DATA.x_cpuprof, clocks } });
const saved = (name, data) => {
  fs.writeFileSync(join(folder, name), JSON.stringify(data));
  return name;
};

test('busy time and each block are split in three, and time stays what it is', () => {
  for (const profile of [analyze(DATA), analyze(JSON.stringify(DATA))]) {
    assert.deepEqual(profile.metrics, ['time', 'cpu']);
    assert.deepEqual(selfOf(profile), { '(idle)': 700, price: 400, shell: 200, render: 100 });
    assert.deepEqual(splitOf(profile.summary()), [130, 190, 380]);
    assert.deepEqual(profile.warnings, []);
    assert.deepEqual(
      profile.longTasks().map((task) => [task.entry.name, task.duration, ...splitOf(task)]),
      [
        ['render', 500, 120, 0, 380],
        ['shell', 200, 10, 190, 0],
      ],
    );
  }
});

test('what the input does not say is null', () => {
  const [plain, partial] = [analyze(fromText('a\nb')), analyze(withClocks({ cpu: DATA.x_cpuprof.clocks.cpu }))];
  assert.deepEqual(splitOf(plain.summary()), [null, null, null]);
  assert.deepEqual(splitOf(partial.summary()), [130, 570, null]);
  assert.deepEqual(splitOf(merge([analyze(DATA), partial]).summary()), [260, 1140, null]);
  assert.deepEqual(splitOf(merge([analyze(DATA), plain]).summary()), [null, null, null]);
  assert.throws(() => analyze(fromText('a\nb'), { metric: 'cpu' }), /no metric "cpu"/);
});

test('a damaged member is refused', () => {
  const { cpu } = DATA.x_cpuprof.clocks;
  for (const clocks of [{}, { cpu: [1] }, { cpu, starved: [] }, { cpu: cpu.map(() => -1) }, { cpu: 'x' }])
    assert.throws(() => analyze(JSON.stringify(withClocks(clocks))), {
      code: 'CPUPROF_MALFORMED',
      message: /x_cpuprof is damaged/,
    });
});

test('clocks follow their samples when those are put in order, and never exceed them', () => {
  const x_cpuprof = { version: 2, lastDuration: 1000, clocks: { cpu: [100, 300, 200, 5000] } };
  const data = { ...fromText('0: a\n2: c\n1: b\n3: d'), x_cpuprof };
  assert.deepEqual(selfOf(analyze(data, { metric: 'cpu' })), { a: 0.1, b: 0.2, c: 0.3, d: 1 });
});

test('clocks survive narrowing, cutting, joining and exports', () => {
  const profile = analyze(DATA);
  assert.deepEqual(splitOf(profile.slice(10, 450).summary()), [69.5, 0, 370.5]);
  assert.deepEqual(splitOf(profile.filter({ ignore: 'render' }).summary()), [30, 190, 380]);
  assert.deepEqual(splitOf(analyze(DATA, { maxSampleDuration: 10 }).summary()), [120, 190, 190]);
  const later = { ...DATA, startTime: DATA.startTime + 1.4e6, x_cpuprof: { ...DATA.x_cpuprof, earlier: [DATA] } };
  assert.deepEqual(splitOf(analyze(later).summary()), [260, 380, 760]);
  for (const format of ['cpuprofile', 'jsonxl'])
    assert.deepEqual(splitOf(analyze(profile.filter({ ignore: 'price' }).export(format)).summary()), [110, 190, 0]);
});

test('the metric cpu keeps the times of the wall, and reads back as itself', () => {
  const cpu = analyze(DATA, { metric: 'cpu' });
  assert.deepEqual(selfOf(cpu), { render: 100, price: 20, shell: 10 });
  assert.deepEqual(splitOf(cpu.summary()), [130, null, null]);
  assert.deepEqual(selfOf(cpu.slice(10, 450)), { render: 50, price: 19.5 });
  assert.deepEqual(
    cpu.longTasks({ threshold: 5 }).map(({ start, duration }) => [start, duration]),
    [
      [0, 120],
      [1200, 10],
    ],
  );
  assert.equal(cpu.waits()[0].duration, 700);
  for (const format of ['cpuprofile', 'jsonxl', 'pprof', 'speedscope']) {
    const read = analyze(cpu.export(format), { metric: 'cpu' });
    assert.deepEqual([read.metric, selfOf(read)], ['cpu', selfOf(cpu)], format);
  }
});

test('the text says which it was, and blames no code for the wait for a core', async () => {
  const file = saved('split.cpuprofile', DATA);
  const text = async (...flags) => (await cpuprof(folder, [file, ...flags])).stdout.replaceAll(/\.00ms/g, 'ms');
  const summary = await text();
  assert.match(summary, /700ms busy, .*; of busy, 130ms computing, 190ms blocked, 380ms starved\n/);
  assert.match(summary, /500ms +0ms +76% starved, 24% computing +render .*\n +200ms +1.20s +blocked +shell/);
  for (const table of [summary, await text('--list', 'functions')])
    assert.match(
      table,
      /self CPU.*\n +200ms +62.5% +200ms +10ms +shell.*\n.* render.*\n +20ms +6.\d% +20ms +20ms +price/,
    );
  assert.match(summary, /Hot paths\n.*shell/);
  assert.match(await text('--function', 'price'), /20ms self.*\nCPU: 20ms self, 20ms total\n.*leave out 380ms/);
  assert.match(await text('--metric', 'cpu'), /130ms of CPU/);
  assert.doesNotMatch((await cpuprof(folder, [saved('calm.cpuprofile', clocked([80, 'a', 1]))])).stdout, /self CPU/);
});

test('a cause of stalls has the sum of their splits', async () => {
  const data = clocked([100, 'load', 0.2, 0.8], [1, '(idle)', 0, 100], [100, 'load', 0.2, 0.8]);
  data.x_cpuprof.spans = [0, 200_000].map((start) => ['(stall)', start + 700, start + 100_700]);
  const file = saved('stalls.cpuprofile', data);
  const { stalls } = JSON.parse((await cpuprof(folder, [file, '--json'])).stdout);
  assert.deepEqual(stalls.map(splitOf), [[40, 160, 0]]);
  assert.match((await cpuprof(folder, [file])).stdout, /80% blocked, 20% computing +load/);
});

test('a noisy neighbour is no change, and a new blocking call is', () => {
  const runs = (blocked) =>
    [0, 3, 0.5, 6, 1].map((starved) => analyze(clocked([300, 'work', 1, 0, starved], [50, 'save', 0.5, blocked])));
  assert.equal(compare(runs(0.5), runs(0.5).reverse()).verdict, 'unchanged');
  const slower = compare(runs(0.5), runs(2));
  assert.deepEqual([slower.verdict, slower.functions[0].name, slower.total.delta], ['regression', 'save', 75]);
});

test('the interval is that of the busy samples, when each wait is one sample', () => {
  const turns = Array.from({ length: 30 }, () => [
    [2, '(idle)', 0, 400],
    [1, 'tick', 1, 0, 2],
  ]);
  const profile = analyze(clocked(...turns.flat()));
  assert.deepEqual([profile.summary().interval, profile.warnings], [1, []]);
});

test("a short block without the program's code neither cuts a wait nor ends it", () => {
  const NODE = 'processTimers@node:internal/timers:1:1';
  const waitsOf = (...runs) =>
    analyze(clocked([5, 'compile', 1], ...runs, [5, 'emit', 1]))
      .waits()
      .map(({ duration, before, after }) => [duration, before?.name, after?.name]);
  const idle = (ms) => [1, '(idle)', 0, ms];
  for (const stray of ['(profiler)', '(garbage collector)', '(program)', NODE]) {
    assert.deepEqual(waitsOf(idle(400), [2, stray, 1], idle(298)), [[700, 'compile', 'emit']], stray);
    assert.deepEqual(waitsOf(idle(700), [1, stray, 1], [2, '(program)', 1]), [[700, 'compile', 'emit']], stray);
  }
  assert.equal(waitsOf(idle(400), [1, `${NODE} > tick`, 1], idle(300)).length, 2);
  assert.equal(waitsOf(idle(400), [50, NODE, 1], idle(300)).length, 2);
  assert.deepEqual(
    waitsOf(
      ...Array(40)
        .fill([idle(1), [9, NODE, 1]])
        .flat(),
    ),
    [],
    'Node at work is no wait',
  );
});

test('the report switches to CPU', { skip: skipWithoutBrowser }, async () => {
  const file = saved('report.cpuprofile', DATA);
  for (const first of ['time', 'cpu']) {
    await cpuprof(folder, ['report', file, '-n', '-f', `${first}.html`, '--metric', first]);
    const { page, problems } = await openReport(await sharedBrowser(), join(folder, `${first}.html`));
    await page.locator('.tables td.name').getByText('shell', { exact: true }).click();
    for (const metric of first === 'time' ? ['time', 'cpu', 'time'] : ['cpu', 'time']) {
      await page.getByRole('button', { name: metric, exact: true }).click();
      await page
        .locator('main:not([aria-busy=true])')
        .getByRole('button', { name: metric, exact: true, pressed: true })
        .waitFor();
      assert.equal((await texts(page.locator('.function-panel dd b')))[0], metric === 'cpu' ? '10.00ms' : '200.00ms');
    }
    assert.deepEqual(problems, []);
  }
});

test('every thread knows its wait for a core, also if a tick came as it started', {
  skip: !require('node:fs').existsSync('/proc/thread-self/schedstat'),
}, async () => {
  const { Worker } = require('node:worker_threads');
  const program = `const { measure } = require(${JSON.stringify(require.resolve('..'))});
    const { starved } = measure(() => { for (const end = Date.now() + 30; Date.now() < end; ); }, { interval: 0.05 }).summary();
    require('node:worker_threads').parentPort.postMessage(starved);`;
  const told = () => new Promise((resolve) => new Worker(program, { eval: true }).once('message', resolve));
  assert.ok((await Promise.all(Array.from({ length: 12 }, told))).every((starved) => starved !== null));
});
