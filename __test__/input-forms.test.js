const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { analyze, analyzeAsync, analyzeFile, analyzeFileAsync } = require('..');
const { native } = require('../lib/addon.js');
const { assertClose, byName, formsOf, scratchFolder } = require('./support/checks');
const { fromText, randomProfile, toHead } = require('./support/profiles');
const reference = require('./support/reference');

const folder = scratchFolder();
const options = { name: 'same' };

function written(name, content) {
  fs.writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** All that a profile says, without function ids, which each form may number in its own way. */
function figuresOf(profile) {
  const { functions, ...summary } = profile.summary({ top: 1e6 });
  const keys = new Map(functions.map((row) => [row.id, reference.keyOf(row)]));
  const { fn, ...chart } = profile.flameChart();
  return { summary, rows: functions.map(({ id, ...row }) => row), chart, calls: Array.from(fn, (id) => keys.get(id)) };
}

const reversed = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

test('every form of a random profile gives the same figures', async () => {
  for (let seed = 100; seed < 112; seed++) {
    const raw = randomProfile(seed);
    const text = JSON.stringify(raw);
    const path = written('random.data', text);
    const inputs = [raw, toHead(raw), { profile: raw }, { id: 4, result: { profile: raw } }].flatMap(formsOf);
    inputs.push(
      text,
      JSON.stringify(raw, reversed),
      text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
      JSON.stringify({ ...raw, extra: { nodes: [raw.nodes[1]], samples: [1] } }),
      new TextEncoder().encode(text).buffer,
      new TextEncoder().encode(`xx${text}yy`).subarray(2, -2),
    );
    const expected = figuresOf(analyze(raw, options));
    for (const [index, input] of inputs.entries()) {
      assert.deepEqual(figuresOf(analyze(input, options)), expected, `seed ${seed}, form ${index}`);
      assert.deepEqual(figuresOf(await analyzeAsync(input, options)), expected, `seed ${seed}, async form ${index}`);
    }
    for (const given of [path, [path], pathToFileURL(path)]) {
      assert.deepEqual(figuresOf(analyzeFile(given, options)), expected);
      assert.deepEqual(figuresOf(await analyzeFileAsync(given, options)), expected);
    }
  }
});

test('a profile large enough to be read in parallel gives the same figures', async () => {
  const raw = randomProfile(7, { nodeCount: 30_000, sampleCount: 60_000, functionCount: 900 });
  const [, bytes, indented] = formsOf(raw);
  assert.ok(bytes.length > 5 * 2 ** 20);
  const path = written('large.cpuprofile', bytes);
  const whole = analyze(raw, options);
  const rows = whole.functions().filter(({ total }) => total > 0);
  assertClose(
    Object.fromEntries(rows.map(({ self, total, samples, ...fn }) => [reference.keyOf(fn), { self, total, samples }])),
    reference.rows(reference.samplesOf(raw)),
    1e-5,
  );
  const expected = figuresOf(whole);
  const others = [analyze(bytes, options), analyze(indented, options), analyzeFile(path, options)];
  others.push(...(await Promise.all([analyzeAsync(bytes, options), analyzeFileAsync(path, options)])));
  for (const profile of others) assert.deepEqual(figuresOf(profile), expected);
  assert.throws(() => analyze(bytes.subarray(0, bytes.length >> 1)), { code: 'CPUPROF_MALFORMED' });
});

test('a string of any length and alphabet reads as its UTF-8 does', async () => {
  for (const name of ['plain', 'caf\u00e9\u00ff', '\u00c3\u00a9', '\u0141\u6f22\u{1f600}']) {
    for (const count of [3, 12_000]) {
      const stacks = [...Array.from({ length: count }, (_, index) => `f${index}`), name];
      const raw = fromText(stacks.join('\n'));
      const folded = stacks.map((stack) => `${'caller;'.repeat(13)}${stack} 1\n`).join('');
      for (const text of [JSON.stringify(raw), JSON.stringify(raw, reversed), folded]) {
        assert.equal(text.length > 2 ** 20, count > 3);
        const expected = analyze(Buffer.from(text)).export('folded');
        assert.ok(expected.includes(name));
        assert.ok(analyze(text).export('folded').equals(expected));
        assert.ok((await analyzeAsync(text)).export('folded').equals(expected));
      }
    }
  }
  const long = JSON.stringify(randomProfile(1))
    .replace(/[^ -~]/g, '')
    .padEnd(2 ** 21);
  assert.throws(() => analyze(`${long}x`), { code: 'CPUPROF_MALFORMED' });
  assert.throws(() => analyze(long, { limits: { bytes: 2 ** 20 } }), { code: 'CPUPROF_LIMIT' });
});

test('the input is never changed, and changing it afterwards changes nothing', () => {
  for (const input of [randomProfile(3), toHead(randomProfile(3)), Buffer.from(JSON.stringify(randomProfile(3)))]) {
    const before = JSON.stringify(input);
    const expected = figuresOf(analyze(input));
    const profile = analyze(input);
    assert.equal(JSON.stringify(input), before);
    (input.samples ?? input).fill(0);
    assert.deepEqual(figuresOf(profile), expected);
  }
});

test('nodes may name their parent instead of their children', () => {
  const raw = randomProfile(5);
  const parents = new Map(raw.nodes.flatMap(({ id, children = [] }) => children.map((child) => [child, id])));
  const nodes = raw.nodes.map(({ children, ...node }) => ({ ...node, parent: parents.get(node.id) }));
  for (const input of formsOf({ ...raw, nodes })) assert.deepEqual(figuresOf(analyze(input)), figuresOf(analyze(raw)));
});

test('several files are threads on one time axis, and their figures add up', () => {
  const late = fromText('work\nwork\n(idle)');
  const profile = analyzeFile([
    written('early.cpuprofile', JSON.stringify(fromText('work\nother'))),
    written(
      'late.cpuprofile',
      JSON.stringify({ ...late, startTime: late.startTime + 10_000, endTime: late.endTime + 10_000 }),
    ),
  ]);
  assert.deepEqual(
    profile.threads.map(({ start, total, busy }) => [start, total, busy]),
    [
      [0, 2, 2],
      [10, 3, 2],
    ],
  );
  assert.deepEqual(byName(profile), { work: 3, other: 1, '(idle)': 1 });
  assert.deepEqual([profile.summary().duration, profile.summary().total], [13, 5]);
  assert.deepEqual([profile.sample(2).thread, profile.sample(2).time], [1, 10]);
  assert.deepEqual([...profile.flameChart().thread], [0, 0, 1, 1]);
  assert.deepEqual(byName(profile.slice(1.5, 10.5)), { work: 0.5, other: 0.5 });
});

test('ES modules import every export by name', async () => {
  const imported = await import('cpuprof-native');
  for (const [name, value] of Object.entries(require('..'))) assert.equal(imported[name], value, name);
  assert.equal(imported.analyze(fromText('a\na')).summary().total, 2);
});

test('shared memory is copied before Rust borrows it', async (t) => {
  const text = Buffer.from(JSON.stringify(fromText('a\na')));
  const shared = new Uint8Array(new SharedArrayBuffer(text.length));
  shared.set(text);
  const addon = native((it) => it);
  const borrowers = [t.mock.method(addon, 'loadBytes'), t.mock.method(addon.ByteCopy.prototype, 'append')];
  for (const input of [shared, shared.buffer, new DataView(shared.buffer)]) {
    for (const load of [analyze, analyzeAsync]) assert.deepEqual(byName(await load(input)), { a: 2 });
  }
  const lent = borrowers.flatMap(({ mock }) => mock.calls.map((call) => call.arguments[0].buffer.constructor));
  assert.deepEqual(lent, Array(6).fill(ArrayBuffer));
});
