const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyzeFile, profile } = require('..');
const { openReport, skipWithoutBrowser } = require('./support/browser');
const { cpuprof } = require('./support/cli');
const { clocked } = require('./support/clocks');
const { folder, sharedBrowser, texts } = require('./support/report');

const ALL = ['time', 'cpu', 'allocated', 'retained'];
const metricsIn = (path) =>
  Array.from(fs.readFileSync(path, 'utf8').matchAll(/gzip" data-metric="(\w+)"/g), (it) => it[1]);

const PROGRAM = `function hoard() {
  const kept = [];
  for (let i = 0; i < 3000; i++) {
    const made = new Array(1000).fill(i);
    if (i % 4 === 0) kept.push(made);
  }
  return kept;
}
globalThis.kept = hoard();`;

test('switches between time, allocated and retained', { skip: skipWithoutBrowser }, async () => {
  const [script, runs, again] = ['hoard.js', 'runs', 'again.html'].map((name) => join(folder, name));
  fs.writeFileSync(script, PROGRAM);
  await cpuprof(folder, ['run', '--allocations', '-n', '-o', runs, '--', process.execPath, script]);
  assert.deepEqual(metricsIn(join(runs, 'report.html')), ALL);
  await cpuprof(folder, ['report', runs, '-n', '-f', again, '--metric', 'retained']);
  assert.deepEqual(metricsIn(again), ['retained', 'time', 'cpu', 'allocated']);
  await cpuprof(folder, ['report', runs, '-n', '-f', again, '--from', '1']);
  assert.deepEqual(metricsIn(again), ['time', 'cpu'], 'a range of time says nothing of allocations');

  const { page, problems } = await openReport(await sharedBrowser(), join(runs, 'report.html'));
  const shows = async (metric) => {
    await page
      .locator('main:not([aria-busy=true])')
      .getByRole('button', { name: metric, exact: true, pressed: true })
      .waitFor();
    const { stdout } = await cpuprof(folder, [runs, '--metric', metric, '--function', 'hoard']);
    assert.deepEqual(await texts(page.locator('.function-panel h2')), ['hoard'], 'the selection carries over');
    assert.equal((await texts(page.locator('.function-panel dd b')))[0], /^(.+) self \(/m.exec(stdout)[1]);
    const [subtitle] = await texts(page.locator('.totals .title p'));
    assert.equal(subtitle.includes('allocated while recording'), metric === 'retained');
  };
  await page.getByRole('searchbox').fill('hoard');
  await page.locator('.tables td.name').getByText('hoard', { exact: true }).click();
  for (const metric of ['allocated', 'retained', 'time']) {
    await page.getByRole('button', { name: metric, exact: true }).click();
    await shows(metric);
  }
  await page.evaluate(() => history.back());
  await shows('retained');
  assert.deepEqual(problems, []);
});

test("a recording's report holds each of its metrics", async () => {
  const capture = profile('hoard', { allocations: true });
  new Function(PROGRAM)();
  const recording = capture.profileEnd();
  assert.deepEqual(metricsIn(recording.writeReport(join(folder, 'recording.html'))), ALL);
  assert.deepEqual(metricsIn(await recording.report.writeToFileAsync(join(folder, 'async.html'))), ALL);
  assert.deepEqual(metricsIn(recording.allocations.writeReport(join(folder, 'one.html'))), []);
  assert.deepEqual(metricsIn(recording.profile.writeReport(join(folder, 'time.html'))), ['time', 'cpu']);
});

test("a profile's report is the command's, with time and CPU", async () => {
  const [input, ours, its] = ['clocked.cpuprofile', 'ours.html', 'its.html'].map((name) => join(folder, name));
  fs.writeFileSync(
    input,
    JSON.stringify(clocked([9, 'main price', 4, 0, 3], [1, '(idle)', 0, 20], [4, 'main read', 1, 9])),
  );
  for (const metrics of [
    ['time', 'cpu'],
    ['cpu', 'time'],
  ]) {
    await cpuprof(folder, ['report', input, '-n', '-f', its, '--metric', metrics[0]]);
    analyzeFile(input, { metric: metrics[0], root: folder }).writeReport(ours);
    assert.deepEqual(metricsIn(ours), metrics);
    assert.ok(fs.readFileSync(ours).equals(fs.readFileSync(its)), metrics[0]);
  }
});
