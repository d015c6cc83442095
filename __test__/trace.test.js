const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('cpuprof-native');
const { allSamples, byName, scratchFolder, warningsOf } = require('./support/checks.js');
const { fromText, randomProfile, seeded } = require('./support/profiles.js');
const { SPIN } = require('./support/spin.js');

/** A profile's events as Chrome writes them: chunks of three samples, from another thread. */
function eventsOf(
  { nodes, samples, timeDeltas, startTime },
  { pid = 1, tid = 1, id = '0x1', source, extra = [] } = {},
) {
  const event = (name, thread, ts, data) => ({ name, ph: 'P', pid, tid: thread, id, ts, args: { data } });
  const events = [event('Profile', tid, startTime, { startTime, source })];
  for (let at = 0; at < samples.length; at += 3) {
    const cpuProfile = { nodes: at === 0 ? nodes : undefined, samples: samples.slice(at, at + 3) };
    const data = { cpuProfile, timeDeltas: timeDeltas.slice(at, at + 3), ...extra[at / 3] };
    events.push(event('ProfileChunk', 99, startTime + at + 1, data));
  }
  return events;
}

test('shuffled chunks among other events give the figures of the profile', () => {
  const noise = [
    { name: 7, ph: 'X', pid: 'gpu', args: [[{}]] },
    { name: 'Profile', ph: 'P', pid: 4, id: 9 },
  ];
  for (let seed = 1; seed <= 20; seed++) {
    const raw = randomProfile(seed);
    const traceEvents = seeded(seed).shuffled([...eventsOf(raw), ...noise]);
    assert.deepEqual(analyze({ metadata: {}, traceEvents }).functions(), analyze(raw).functions());
  }
});

test('threads have names and a common clock, and user timings are marks', () => {
  const [page, worker] = [fromText('a\na'), { ...fromText('b\nb\nb'), startTime: 5_004_000 }];
  const timing = (name, ph, ts) => ({ name, ph, ts, cat: 'blink.user_timing', pid: 1, tid: 1 });
  const profile = analyze([
    { name: 'CpuProfile', ph: 'I', pid: 1, tid: 8, args: { data: { cpuProfile: worker } } },
    ...eventsOf(page),
    { name: 'thread_name', ph: 'M', pid: 1, tid: 8, args: { name: 'Worker' } },
    timing('réady', 'I', 5_001_700),
    timing('domLoading', 'R', 5_001_000),
    timing('a measure', 'b', 5_001_000),
  ]);
  assert.deepEqual(profile.threads, [
    { name: 'thread 1', pid: 1, tid: 1, start: 0, total: 2, busy: 2 },
    { name: 'Worker', pid: 1, tid: 8, start: 4, total: 3, busy: 3 },
  ]);
  assert.deepEqual(profile.marks, [{ name: 'réady', time: 1 }]);
});

test("samples are on the marks' clock, whatever the profile's own start", () => {
  const raw = fromText('before\nbefore\nafter');
  const mark = { name: 'half', ph: 'I', ts: raw.startTime + 2700, cat: 'blink.user_timing', pid: 1, tid: 1 };
  for (const skew of [0, 270_000, -270_000]) {
    const events = eventsOf(raw);
    events[0].args.data.startTime += skew;
    const profile = analyze([...events, mark]);
    assert.deepEqual([profile.marks, byName(profile.slice('half'))], [[{ name: 'half', time: 2 }], { after: 1 }]);
  }
});

test('a chunk without lines does not shift those of the next', () => {
  const profile = analyze(eventsOf(fromText('a\na\na\na\na'), { extra: [{}, { lines: [7, 0], columns: [2, 0] }] }));
  assert.deepEqual(
    allSamples(profile).map(({ line }) => line),
    [null, null, null, 7, null],
  );
  assert.equal(profile.sample(3).column, 2);
});

test('of two recordings of a thread, one is kept', () => {
  const twice = (first, second) =>
    analyze([
      ...eventsOf(fromText('a\na'), { source: first }),
      ...eventsOf(fromText('b\nb'), { id: 2, source: second }),
    ]);
  assert.deepEqual(byName(twice('Inspector', 'Internal')), { b: 2 });
  assert.deepEqual(byName(twice('Self', 'Inspector')), { b: 2 });
  assert.deepEqual(byName(twice()), { a: 2 });
  assert.deepEqual(warningsOf(twice()), ['duplicate-thread']);
});

test('a trace may lack its end, but not half an event', () => {
  const list = JSON.stringify(eventsOf(fromText('a\na'))).slice(0, -1);
  for (const text of [list, `${list},\r\n`, `${list},]`, `{"traceEvents":${list}`])
    assert.deepEqual(byName(analyze(text)), { a: 2 });
  assert.throws(() => analyze(list.slice(0, -5)), { code: 'CPUPROF_MALFORMED', message: /cut short at byte/ });
});

test('an enhanced trace brings its sources and maps', () => {
  const [url, original] = ['https://shop.example/js/app.js', '\n\nfunction price() {}'];
  const raw = fromText('a\na');
  Object.assign(raw.nodes[1].callFrame, { url, lineNumber: 0, columnNumber: 10 });
  const sourceMap = {
    version: 3,
    sources: ['cart.ts'],
    sourcesContent: [original],
    names: [],
    mappings: 'AAEA,SAAS,CAAK',
  };
  const rundown = (name, data) => ({
    name,
    cat: 'disabled-by-default-devtools.v8-source-rundown',
    ph: 'X',
    pid: 1,
    args: { data: { isolate: '5', scriptId: 3, ...data } },
  });
  const traceEvents = [
    rundown('ScriptCatchup', { url, sourceMapUrl: 'app.js.map' }),
    rundown('LargeScriptCatchup', { splitIndex: 1, splitCount: 2, sourceText: 'a(){}' }),
    rundown('LargeScriptCatchup', { splitIndex: 0, splitCount: 2, sourceText: 'function ' }),
    ...eventsOf(raw),
  ];
  const chrome = { metadata: { sourceMaps: [{ sourceMapUrl: `${url}.map`, sourceMap }] }, traceEvents };
  const edge = {
    meta: { fileDocumentType: 'x-msedge-session-log', type: 'performance' },
    scripts: [
      {
        url,
        sourceText: 'function a(){}',
        sourceMapURL: `data:application/json;base64,${btoa(JSON.stringify(sourceMap))}`,
      },
    ],
    payload: { traceEvents: eventsOf(raw) },
  };
  for (const file of [chrome, edge]) {
    const [{ name, file: source, line }] = analyze(file).functions();
    assert.deepEqual([name, source, line], ['price', 'https://shop.example/js/cart.ts', 3]);
    assert.deepEqual(byName(analyze(file, { sourceMaps: false })), { a: 2 });
  }
});

test('a trace without samples says how to record them', () => {
  assert.throws(() => analyze([{ name: 'Paint', ph: 'X' }]), {
    code: 'CPUPROF_NO_PROFILE',
    message: /v8\.cpu_profiler/,
  });
  assert.throws(() => analyze([{ name: 'Ada' }]), { code: 'CPUPROF_UNKNOWN_FORMAT' });
});

test('the command in the docs and in that error records samples', () => {
  const docs = readFileSync(join(__dirname, '../docs/formats.md'), 'utf8');
  const [, command] = /`(node [^`]*--trace-event-categories[^`]*)`/.exec(docs);
  assert.throws(
    () => analyze([{ name: 'Paint', ph: 'X' }]),
    ({ message }) => message.includes(command),
  );
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'app.js'), `${SPIN} function work() { spin(100); } work();`);
  execFileSync(process.execPath, command.split(' ').slice(1), { cwd });
  assert.ok(byName(analyzeFile(join(cwd, 'node_trace.1.log')), 'total').work > 0);
});

const { launchBrowser, skipWithoutBrowser } = require('./support/browser.js');

test('a trace from Chromium has the page and its worker', { skip: skipWithoutBrowser }, async (t) => {
  const spin = (name) =>
    `function ${name}() { const end = performance.now() + 300; let n = 0; while (performance.now() < end) for (let i = 0; i < 1e5; i++) n += i; return n; }`;
  const page = join(scratchFolder(), 'page.html');
  const worker = JSON.stringify(`${spin('inWorker')} setTimeout(() => postMessage(inWorker()), 50);`);
  writeFileSync(
    page,
    `<script>${spin('inPage')} performance.mark('begin'); inPage();
    new Worker(URL.createObjectURL(new Blob([${worker}]))).onmessage = () => { document.title = 'done'; };</script>`,
  );
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const tab = await browser.newPage();
  await browser.startTracing(tab, { categories: ['disabled-by-default-v8.cpu_profiler', 'blink.user_timing'] });
  await tab.goto(require('node:url').pathToFileURL(page).href);
  await tab.waitForFunction(() => document.title === 'done');
  const profile = analyze(await browser.stopTracing());

  const threadsWith = (name) =>
    profile.threads.filter((_, index) => name in byName(profile.thread(index))).map((thread) => thread.name);
  assert.deepEqual([threadsWith('inPage'), threadsWith('inWorker')], [['CrRendererMain'], ['DedicatedWorker thread']]);
  assert.deepEqual(
    profile.marks.map(({ name }) => name),
    ['begin'],
  );
});
