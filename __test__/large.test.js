// Past half a million samples or 65,536 nodes, the passes are split over threads.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { scratchFolder } = require('./support/checks');
const { fromText, randomProfile, toHead } = require('./support/profiles');
const reference = require('./support/reference');

const path = join(scratchFolder(), 'large.cpuprofile');

function* formsOf(raw) {
  yield analyze(raw);
  for (const text of [JSON.stringify(raw), JSON.stringify(raw, null, 1), JSON.stringify(toHead(raw))]) {
    fs.writeFileSync(path, text);
    yield analyze(text);
    yield analyzeFile(path);
  }
}

function assertSelfTimes(raw) {
  const samples = reference.samplesOf(raw);
  const expected = new Map();
  for (const { stack, duration } of samples) {
    const [self, count] = expected.get(stack.at(-1).key) ?? [0, 0];
    expected.set(stack.at(-1).key, [self + duration, count + 1]);
  }
  const interval = Float64Array.from(samples, ({ duration }) => duration).sort()[samples.length >> 1];
  for (const profile of formsOf(raw)) {
    const rows = profile.functions().filter((row) => row.samples > 0);
    assert.equal(rows.length, expected.size);
    for (const row of rows) {
      const [self, count] = expected.get(reference.keyOf(row));
      assert.ok(row.samples === count && Math.abs(row.self - self) < 1e-3, `${row.name}: ${row.self}, not ${self}`);
    }
    assert.ok(Math.abs(profile.summary().interval - interval) < 1e-6);
  }
}

test('600,001 samples, some out of order, give the times of the rules in every form', () => {
  const raw = randomProfile(7);
  const repeated = (list) => Array.from({ length: 600_001 }, (_, index) => list[index % list.length]);
  const timeDeltas = repeated([980, 1020, 7, 1001, -40, 1100, 12_345, 995, 1003, 998, 1010]);
  assertSelfTimes({ ...raw, samples: repeated(raw.samples), timeDeltas });
});

test('a failed walk or a collection is repaired wherever the samples are split', () => {
  const raw = fromText('main > a\n(program)\nmain > b\n(program)\nmain > a\n(garbage collector)\n(garbage collector)');
  // With a part of 7n + 1 samples, each part starts at another of the seven.
  const repeated = (list) => Array.from({ length: 8 * 70_001 }, (_, index) => list[index % list.length]);
  const large = { ...raw, samples: repeated(raw.samples), timeDeltas: repeated([1000]) };
  for (const profile of [analyze(large), analyze(JSON.stringify(large))]) {
    const totals = Object.fromEntries(profile.functions().map(({ name, total }) => [name, total]));
    assert.deepEqual(totals, { main: 560_008, a: 400_006, b: 160_002, '(garbage collector)': 160_002 });
  }
});

test('among many samples, those of no node are (unknown), and their neighbours are judged by that', () => {
  const raw = fromText('a\n(program)\na\n(garbage collector)');
  const [a, program, , collector] = raw.samples;
  const pattern = [a, program, a, collector, 0, program, raw.nodes.length + 1, collector, 1, program, a, 2 ** 31 - 1];
  const samples = Array(100).fill(pattern).flat();
  const profile = analyze({ ...raw, samples, timeDeltas: samples.map(() => 1000) });
  const totals = Object.fromEntries(profile.functions().map(({ name, total }) => [name, total]));
  assert.deepEqual(totals, { a: 500, '(unknown)': 600, '(program)': 100, '(garbage collector)': 200 });
  assert.deepEqual(
    profile.warnings.map(({ code, count }) => [code, count]),
    [['unknown-node', 400]],
  );
});

test('70,000 nodes, with collections among their samples, give the times of the rules in every form', () => {
  const raw = randomProfile(7);
  const frame = raw.nodes.find(({ callFrame }) => callFrame.url).callFrame;
  const nodes = [{ ...raw.nodes[0], id: 1, children: [] }];
  const add = (parent, callFrame) => {
    parent.children.push(nodes.push({ id: nodes.length + 1, callFrame, hitCount: 0, children: [] }));
    return nodes.at(-1);
  };
  const collector = add(nodes[0], { ...nodes[0].callFrame, functionName: '(garbage collector)' });
  for (let outer = 0; outer < 700; outer++) {
    const caller = add(nodes[0], { ...frame, functionName: `outer${outer}` });
    for (let inner = 0; inner < 99; inner++) add(caller, { ...frame, functionName: '', lineNumber: inner });
  }
  const samples = Array.from({ length: 5000 }, (_, at) => (at % 9 ? 3 + ((at * 7919) % 70_000) : collector.id));
  assertSelfTimes({ ...raw, nodes, samples, timeDeltas: samples.map((id) => 900 + (id % 200)) });
});
