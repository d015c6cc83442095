// The page's answers beside time by function, each against what the library says of the same recording.
const assert = require('node:assert/strict');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile, formatValue } = require('..');
const { openReport, skipWithoutBrowser } = require('./support/browser');
const { cpuprof, project } = require('./support/cli');
const { clocked } = require('./support/clocks');
const { savedProfile } = require('./support/gestures');
const { follow, hashOf, pageTest, recording, sharedBrowser, tableTexts, texts } = require('./support/report');

const time = (value) => formatValue(value, 'milliseconds');
const splitOn = async (page) =>
  (await texts(page.getByRole('list', { name: 'Spent on' }).getByRole('listitem'))).map((it) => it.split(',')[0]);
const splitOf = (profile) => {
  const { cpu, blocked, starved } = profile.summary();
  return [`computing ${time(cpu)}`, `blocked ${time(blocked)}`, `starved ${time(starved)}`];
};

const mixed = () =>
  analyze(clocked([10, 'main price', 4], [1, '(idle)', 0, 20], [4, 'main read', 1, 9], [2, 'main price', 2, 0, 18]));

pageTest('splits busy time in any range, and saves the split', mixed, async (page) => {
  assert.deepEqual(await splitOn(page), ['computing 48.00ms', 'blocked 36.00ms', 'starved 36.00ms']);
  const opacities = await page.locator('.timeline .activity canvas').evaluate((canvas) => {
    const { width, height } = canvas;
    const pixel = (ms) => canvas.getContext('2d').getImageData((width * ms) / 140, height / 2, 1, 1).data;
    return [20, 50, 75, 110].map((ms) => Math.round(pixel(ms)[3] / 25.5));
  });
  assert.deepEqual(
    opacities.map((it) => (it === 10 ? 'solid' : it ? 'pale' : 'blank')),
    ['solid', 'blank', 'pale', 'solid'],
  );
  await follow(page, 'range=30,110');
  assert.deepEqual(await splitOn(page), splitOf(mixed().slice(30, 110)));
  assert.deepEqual(splitOf(await savedProfile(page)), splitOf(mixed().slice(30, 110)));
});

/** On the wall `waits` is the hottest by far, but only for lack of a core. Its first 100 ms had one. */
function crowded() {
  const data = clocked(
    [25, 'main > waits', 4],
    [40, 'main > works', 4, 0, 1],
    [10, 'main > waits', 1, 0, 29],
    [4, '(program)', 1, 2, 7],
  );
  data.x_cpuprof.labels = { sets: [{}, { job: 'a' }, { job: 'b' }], runs: [25, 1, 40, 2, 10, 1, 4, 0] };
  return analyze(data);
}

pageTest('charges no code for the wait for a core, wherever the text does not', crowded, async (page) => {
  assert.match((await texts(page.locator('.findings li'))).join('\n'), /hottest function is works 160.00ms, 56.7%/);
  assert.match(
    (await texts(page.locator('.findings li'))).join('\n'),
    /lasts 600.00ms \(\d+% starved, \d+% computing\)/,
  );
  assert.match((await texts(page.locator('.totals dl')))[0], /^Busy 640.00ms/);
  for (const [hash, profile, leavesOut] of [
    ['', crowded(), true],
    ['range=152,415', crowded().slice(152, 415), true],
    ['range=0,110', crowded().slice(0, 110), false],
    ['label=job=a', crowded().filter({ labels: { job: 'a' } }), true],
  ]) {
    await follow(page, `tab=functions&${hash}`);
    const text = profile.toText({ color: false });
    assert.equal(text.includes('Self and total leave out'), leavesOut, hash);
    assert.equal((await page.locator('.split').innerText()).includes('left out below'), leavesOut, hash);
    const figuresIn = (rows, pattern) => rows.flatMap((row) => pattern.exec(row)?.slice(1).join(' ') ?? []);
    const table = text.slice(text.indexOf('\nFunctions')).split('\n\n')[0].split('\n');
    const expected = figuresIn(table, /^ *(\S+) +(\S+%) +(\S+) .*?(works|waits)/);
    assert.ok(expected.length > 0, text);
    assert.deepEqual(figuresIn(await tableTexts(page), /^(\S+) (\S+%) (\S+) .*?(works|waits)/), expected, hash);
  }
  await follow(page, 'tab=by-job');
  assert.deepEqual(
    (await tableTexts(page)).slice(0, 2).map((row) => row.split(' ').slice(0, 3).join(' ')),
    ['160.00ms 56.7% b', '110.00ms 39.0% a'],
  );
  assert.match(crowded().toText({ color: false }), /160.00ms +56.7% +b .*\n.*110.00ms +39.0% +a /);
});

const withAddon = () => {
  const data = recording([[['main', 'btreeNext'], 10]]);
  data.nodes[2].callFrame.url = 'file:///shop/node_modules/db/build/db.node';
  return analyze(data);
};
pageTest("marks an addon's functions", withAddon, async (page) => {
  assert.deepEqual(await tableTexts(page, 'td.name'), ['btreeNext native', 'main']);
});

const SERVER = `const http = require('node:http'), { pbkdf2 } = require('node:crypto');
const kept = [];
function checkPassword(done) { pbkdf2('a', 'b', 2e4, 32, 'sha256', done); }
const server = http.createServer((req, res) => {
  kept.push(Buffer.alloc(4e6, 1));
  if (req.url === '/wait') setTimeout(() => res.end(), 150);
  else checkPassword(() => res.end());
}).listen(0, '127.0.0.1', async () => {
  const { port } = server.address();
  for (const path of ['/wait', '/login', '/wait', '/login', '/login']) {
    await new Promise((done) => http.get({ host: '127.0.0.1', port, path, agent: false }, (res) => res.resume().on('end', done)));
  }
  server.close();
});`;

/** Records a program, and checks its report and its profile. */
function runTest(name, flag, program, check) {
  test(name, { skip: skipWithoutBrowser }, async () => {
    const folder = project({ 'main.js': program });
    await cpuprof(folder, ['run', flag, '-n', '-o', 'out', '--', process.execPath, 'main.js']);
    const { page, problems } = await openReport(await sharedBrowser(), join(folder, 'out/report.html'));
    await check(page, analyzeFile(join(folder, 'out')));
    assert.deepEqual(problems, []);
    await page.close();
  });
}

runTest("shows a server's latency, pool and memory", '--requests', SERVER, async (page, profile) => {
  const routesOf = (it) => it.labels('route').filter(({ latency }) => latency);
  const { value, latency } = routesOf(profile).find(({ value }) => value.endsWith('/wait'));
  const { own, behind, awaiting, p50, p99 } = latency;
  await follow(page, 'tab=latency');
  const row = (await tableTexts(page)).find((text) => text.includes(value));
  assert.ok(row.startsWith(`${[own + behind + awaiting, own, behind, awaiting].map(time).join(' ')} ${value}`), row);
  assert.ok(row.endsWith(`${time(p50)} ${time(p99)} 2`), row);

  await follow(page, 'tab=pool');
  assert.match((await tableTexts(page)).join('\n'), / 3 \S+ crypto\.pbkdf2/);

  await follow(page, 'tab=memory');
  const { start, end, peak } = profile.summary().memory.buffers;
  const bytes = (value) => formatValue(value, 'bytes');
  const buffers = `${bytes(start)} ${bytes(end)} +${bytes(end - start)} ${bytes(peak)} Buffers`;
  assert.equal(
    (await tableTexts(page)).find((text) => text.endsWith('Buffers')),
    buffers,
  );
  assert.equal(await page.locator('.timeline polyline').count(), 3);

  const kept = (it) => [
    it.summary().memory,
    splitOf(it),
    routesOf(it).map((row) => [row.value, row.count, row.latency]),
  ];
  assert.deepEqual(kept(await savedProfile(page)), kept(profile));
  await follow(page, `label=route=${value}`);
  assert.deepEqual(kept(await savedProfile(page))[2], [[value, 2, latency]]);

  const choices = { tab: 'by-route', thread: '0', label: `route=${value}`, range: '1,200', fn: '1' };
  await follow(page, String(new URLSearchParams(choices)));
  await page.getByRole('button', { name: 'cpu', exact: true }).click();
  await page.locator('main:not([aria-busy=true])').getByRole('button', { name: 'cpu', pressed: true }).waitFor();
  const members = new URLSearchParams((await hashOf(page)).slice(1));
  for (const [key, text] of Object.entries(choices)) assert.equal(members.get(key), text);

  await page.setViewportSize({ width: 390, height: 800 });
  for (const [tab, heading] of [
    ['by-route', 'Each'],
    ['latency', 'Mean'],
    ['latency', 'Held up by'],
  ]) {
    await follow(page, `metric=cpu&tab=${tab}`);
    assert.ok(await page.getByRole('columnheader', { name: heading }).isVisible(), heading);
  }
});

const COUNTED =
  'function inner(i) { return i; }\nfunction outer() { for (let i = 0; i < 99; i++) inner(i); }\nouter();';
runTest('shows steps without time or stacks', '--steps', COUNTED, async (page, profile) => {
  await page.locator('.tables td.name').getByText('inner', { exact: true }).click();
  await page.keyboard.press('3');
  assert.deepEqual(await texts(page.locator('.totals dl')), [`Steps ${profile.summary().busy}`]);
  assert.deepEqual(await texts(page.locator('.function-panel dd b')), ['99']);
  assert.doesNotMatch(
    await page.locator('main').innerText(),
    /Callers|Callees|Top-down|Bottom-up|Total|\d(ms|µs)|sample/,
  );
});
