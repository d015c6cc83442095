const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { test } = require('node:test');
const { gzipSync } = require('node:zlib');
const { analyze, analyzeFile } = require('..');

/** One sample of each frame, below the root. */
function v8(frames, timeDeltas = frames.map(() => 1000), startTime = 5e6) {
  const node = (id, frame) => ({
    id,
    callFrame: { scriptId: '7', url: '/a.js', lineNumber: 4, columnNumber: 9, ...frame },
  });
  const nodes = frames.map((frame, at) => ({
    ...node(at + 2, typeof frame === 'string' ? { functionName: frame } : frame),
    hitCount: 1,
  }));
  const samples = nodes.map(({ id }) => id);
  const root = { ...node(1, synthetic('(root)')), children: samples };
  const endTime = timeDeltas.reduce((sum, delta) => sum + delta, startTime);
  return { nodes: [root, ...nodes], startTime, endTime, samples, timeDeltas };
}

const synthetic = (functionName) => ({ functionName, scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 });
const bothWays = (input) => [analyze(input), analyze(JSON.stringify(input))];
const selves = (profile) => Object.fromEntries(profile.functions().map(({ name, self }) => [name, self]));
const codes = (profile) => profile.warnings.map(({ code }) => code);
const EPOCH = 1.7e15;

function folderOf(t, files) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-producers-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(join(folder, name), content);
  return folder;
}

test('a negative delta that was stored unsigned is negative', () => {
  const signed = v8(['a', 'b', 'c', 'd'], [1000, 5000, -2048, 7000]);
  const exact = v8(['a', 'b', 'c', 'd'], [1000, 5000, -700, 7000]);
  for (const wrap of [2 ** 32, 2 ** 64]) {
    for (const profile of bothWays({ ...signed, timeDeltas: signed.timeDeltas.with(2, wrap - 2048) })) {
      assert.deepEqual([selves(profile), codes(profile)], [selves(analyze(signed)), ['wrapped-deltas']]);
    }
  }
  const text = JSON.stringify(exact).replace('-700', 2n ** 64n - 700n);
  assert.deepEqual(selves(analyze(text)), selves(analyze(exact)));
  assert.equal(selves(analyze(v8(['a', 'b'], [0, 2 ** 32 - 2000]))).a, (2 ** 32 - 2000) / 1000);
});

test('positions may be strings of numbers', () => {
  const frame = { functionName: 'a', lineNumber: '11', columnNumber: '2' };
  const nested = {
    head: { functionName: '(root)', id: 1, children: [{ ...frame, url: '/a.js', id: 2 }] },
    samples: [2],
  };
  const places = (input) => bothWays(input).map((profile) => profile.functions().map((f) => [f.line, f.column]));
  assert.deepEqual(places(v8([frame])), [[[12, 3]], [[12, 3]]]);
  assert.deepEqual(places(nested), [[[11, 2]], [[11, 2]]]);
  assert.throws(() => analyze(v8([{ ...frame, lineNumber: 'top' }])), { code: 'CPUPROF_MALFORMED' });
});

test('stores, caches and runtimes are told from the app', () => {
  for (const [url, category, name = `(${category})`] of [
    ['/p/node_modules/.store/is-npm-npm-6.0.0-rc-1-0123456789/package/i.js', 'dependency', 'is-npm'],
    ['/p/node_modules/.store/react-dom-virtual-0123456789/package/i.js', 'dependency', 'react-dom'],
    ['/p/node_modules/.store/a-npm-1.0.0-0123456789/node_modules/a/i.js', 'dependency', 'a'],
    ['http://localhost/node_modules/.vite/deps/@vue_shared.js?v=1', 'dependency', '@vue/shared'],
    ['/p/node_modules/.vite/deps_ssr/chart__js_auto.js', 'dependency', 'chart.js'],
    ['/p/node_modules/.cache/vite/client/deps/a___b.js', 'dependency', 'b'],
    ['/p/node_modules/.vite/deps/chunk-QX4T7ZLM.js', 'dependency'],
    ['/p/node_modules/vite/dist/deps/a.js', 'dependency', 'vite'],
    ['/p/src/vite/deps/a.js', 'app'],
    ['C:\\Users\\u\\AppData\\Local\\deno\\npm\\registry.example\\@a\\b\\1.0.0_1\\i.js', 'dependency', '@a/b'],
    ['/p/npm/tools/build/v2/i.js', 'app'],
    ['https://deno.land/std/path/mod.ts', 'dependency', 'std'],
    ['https://deno.land/x/oak@v12.0.0/mod.ts', 'dependency', 'oak'],
    ['/p/vendor/jsr.io/@std/fs/1.0.0/mod.ts', 'dependency', '@std/fs'],
    ['/cache/@a/b@1.0.0@@@1/i.js', 'dependency', '@a/b'],
    ['/u/.bun/install/cache/zod@3.0.0/i.js', 'dependency', 'zod'],
    ['moz-extension://12-ab/node_modules/a/i.js', 'dependency', 'moz-extension://12-ab'],
    ['/p/my-extension/a.js', 'app'],
    ['cloudflare-internal:d1-api', 'runtime'],
    ['internal:fs/streams', 'runtime'],
    ['https://unpkg.com/a@1/a.wasm?v=2', 'wasm'],
  ]) {
    const [row] = analyze(v8([{ functionName: 'f', url }])).functions();
    assert.deepEqual([row.category, row.package], [category, name], url);
  }
});

test("code from new Function is the app's, in a recording and in its export", (t) => {
  const folder = folderOf(t, {});
  const program = `new Function('function spin() { const t = Date.now(); while (Date.now() - t < 100); } spin()')()`;
  execFileSync(process.execPath, ['--cpu-prof', '--cpu-prof-name=a.cpuprofile', '-e', program], { cwd: folder });
  const recorded = JSON.parse(fs.readFileSync(join(folder, 'a.cpuprofile'), 'utf8'));
  for (const profile of [...bothWays(recorded), analyze(analyze(recorded).export('cpuprofile'))]) {
    const row = profile.functions().find(({ name }) => name === 'spin');
    assert.deepEqual([row.category, row.package, row.file], ['app', '(eval)', null]);
  }
  const withoutScript = v8([{ functionName: 'f', url: '', scriptId: '0' }]);
  const builtInOfBun = v8([{ functionName: 'f', url: '' }], [1000], EPOCH);
  for (const profile of [withoutScript, builtInOfBun].flatMap(bothWays)) {
    assert.equal(profile.functions()[0].category, 'native');
  }
});

test('the waits of a Bun program that mostly waits are idle', () => {
  const deltas = Array.from({ length: 30 }, (_, at) => (at % 5 === 1 ? 1000 : 50_000));
  const profile = analyze(v8(Array(30).fill('tick'), deltas, EPOCH));
  assert.deepEqual(selves(profile), { tick: 30, '(no samples)': 23 * 49 });
});

test("an early Bun's sampled positions are the lines of one function", () => {
  const at = (functionName, lineNumber) => ({ functionName, lineNumber });
  const input = v8([at('a', 7), at('a', 3), at('a', 7), at('', 20), at('', 30)], undefined, EPOCH);
  for (const profile of bothWays(input)) {
    const rows = profile.functions();
    assert.deepEqual(
      rows.map(({ line, self }) => `${line}: ${self}`),
      ['3: 3', '20: 1', '30: 1'],
    );
    assert.deepEqual(
      profile.lines(rows[0]).map(({ line, self }) => `${line}: ${self}`),
      ['7: 2', '3: 1'],
    );
  }
  input.nodes[1].positionTicks = [{ line: 9, ticks: 1 }];
  assert.equal(analyze(input).functions().length, 4);
});

test('a long profile of mostly (program) and no (idle) gets a warning', () => {
  const warned = (count, last) => codes(analyze(v8([...Array(count).fill(synthetic('(program)')), ...last])));
  assert.deepEqual(warned(600, ['a']), ['no-idle']);
  assert.deepEqual(warned(600, [synthetic('(idle)')]), []);
  assert.deepEqual(warned(400, ['a']), []);
  assert.deepEqual(warned(400, Array(500).fill('a')), []);
});

test('folded stacks lose their comments, marks and tiers', () => {
  const lines = [
    '# rate 99',
    "node;JS:*'get total /my app/a.js:3:9_[j];read_[k] 1",
    'node;LazyCompile:~get total /my app/a.js:3:9_[i] 2',
    'node;JS:o+ node:fs:8:1 4',
    'node;Function::Call;~Cart 8',
  ];
  const rows = analyze(lines.join('\r\n')).functions();
  assert.deepEqual(rows.map((f) => [f.name, f.file, f.line, f.total].join('|')).sort(), [
    '(anonymous)|node:fs|8|4',
    'Function::Call|||8',
    'get total|/my app/a.js|3|3',
    'node|||15',
    'read|||1',
    '~Cart|||8',
  ]);
  assert.deepEqual(selves(analyze(analyze(v8(['#price', 'a'])).export('folded'))), { '#price': 1000, a: 1000 });
  assert.deepEqual(selves(analyze('worker 1 5\nmain;a 2\n')), { 'worker 1': 5, a: 2, main: 0 });
});

test('a folder counts a recording once, in whatever forms it holds it', (t) => {
  for (const deltas of [[0, 1000, 1000], Array.from({ length: 40 }, (_, at) => 1000 + at)]) {
    const text = JSON.stringify(
      v8(
        deltas.map((_, at) => `f${at % 3}`),
        deltas,
      ),
    );
    const one = analyze(text);
    const exports = ['speedscope', 'jsonxl', 'pprof', 'folded'].map((format) => [`a.${format}`, one.export(format)]);
    const files = { 'b.cpuprofile': text, 'c.gz': gzipSync(text), ...Object.fromEntries(exports) };
    const profile = analyzeFile(folderOf(t, files));
    assert.deepEqual([selves(profile), codes(profile)], [selves(one), ['duplicate-thread']]);
    assert.deepEqual(
      profile.threads.map(({ name }) => name),
      ['b.cpuprofile'],
    );
  }
  const folded = 'main;a 3\n';
  assert.equal(analyzeFile(folderOf(t, { 'a.folded': folded, 'a.folded.gz': gzipSync(folded) })).summary().total, 3);
});

test('a folder keeps runs that only look alike', (t) => {
  const run = (names, start, more) => JSON.stringify({ ...v8(names, undefined, start), ...more });
  for (const [a, b] of [
    [run(['a', 'b'], 5e6), run(['a', 'b'], 9e6)],
    [run(['a', 'b']), run(['b', 'a'])],
    [run(['a'], 5e6, { x_tid: 0 }), run(['a'], 5e6, { x_tid: 1 })],
    ['main;a 3\n', 'main;a 3\n'],
  ]) {
    const profile = analyzeFile(folderOf(t, { first: a, second: b }));
    assert.deepEqual([profile.threads.length, codes(profile)], [2, []]);
  }
});

test("another profiler's file is refused with what it is and what to do", () => {
  const bytes = (text) => Buffer.from(text, 'latin1');
  for (const [input, message] of [
    ['main;a 3 9\nmain 0 1\n', /differential.*cpuprof compare/],
    [{ version: 1, recording: { displayName: 'Timeline Recording 1' } }, /Safari.*speedscope/],
    ['Weight\tSelf Weight\t\tSymbol Name\n1.00 s\t0 s\t \tmain\n', /Instruments.*speedscope/],
    ['<?xml version="1.0"?>\n<trace-query-result>\n', /Instruments.*xctrace/],
    [{ version: 1.2, mode: 'wall', frames: {} }, /stackprof.*--stackcollapse/],
    [bytes('\x04\x08{\x0f:\x0cversion'), /stackprof/],
    ['# callgrind format\nevents: Ir\nfn=main\n3 20\n', /Callgrind.*speedscope/],
    ['version: 1\ncreator: xdebug\nevents: Time\n', /Callgrind/],
    [bytes('FLR\0\0\x02\0\x01'), /Flight Recorder.*jfrconv/],
    [bytes('Nettrace\x14\0\0\0!FastSerialization.1'), /\.NET.*dotnet-trace/],
    [bytes('SIMPLEPERF\x01\0'), /simpleperf.*Firefox/],
    [bytes('\n\x02\x50\x01\n\x02\x50\x01'), /Perfetto.*traceconv/],
    [{ snapshot: { meta: {} }, nodes: [1, 2] }, /heap snapshot.*Memory panel/],
    [{ version: 2, type: 'Inspector', nodes: [1, 2] }, /heap snapshot/],
    [{ profile: { frames: [], samples: [{ stack_id: 0 }] } }, /Sentry/],
    [{ result: [{ scriptId: '1' }] }, /coverage.*--cpu-prof/],
    [[[{ name: 'main', type: 'JS' }]], /0x.*v8\.log/],
    ['<!DOCTYPE html>\n<p>', /web page.*recording/],
    ['Statistical profiling result from a.log, (9 ticks).\n\n', /--prof-process.*recording/],
    [bytes('\x28\xb5\x2f\xfd\x04\0'), /zstd.*unpack/],
  ]) {
    assert.throws(() => analyze(input), { code: 'CPUPROF_UNKNOWN_FORMAT', message });
  }
});
