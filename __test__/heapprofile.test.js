const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile, compare, merge } = require('..');
const { project } = require('./support/cli');
const { pageTest } = require('./support/report');

const node = (functionName, selfSize, ...children) => ({
  children,
  selfSize,
  callFrame: {
    functionName,
    url: functionName === '(root)' ? '' : 'file:///shop/a.js',
    lineNumber: 2,
    columnNumber: 0,
  },
});
const HEAP = {
  head: node('(root)', 0, node('main', 10, node('parse', 3000, node('main', 5)), node('print', 700)), node('tick', 1)),
  samples: [{ size: 9999, nodeId: 2, ordinal: 1 }],
};
const ROWS = { main: [15, 3715], parse: [3000, 3005], print: [700, 700], tick: [1, 1] };
const rowsOf = (profile) => Object.fromEntries(profile.functions().map((it) => [it.name, [it.self, it.total]]));

test('an object, its text, its bytes and a reply are read alike, and survive an export', () => {
  const text = JSON.stringify(HEAP);
  const reply = { id: 1, result: { profile: HEAP } };
  for (const input of [HEAP, text, Buffer.from(text), reply, analyze(HEAP).export('heapprofile')]) {
    const profile = analyze(input);
    assert.deepEqual([profile.metric, profile.unit, profile.functions()[0].line], ['retained', 'bytes', 3]);
    assert.deepEqual(rowsOf(profile), ROWS);
  }
});

test('an export sums the threads, and refuses time', () => {
  assert.equal(analyze(merge([analyze(HEAP), analyze(HEAP)]).export('heapprofile')).summary().total, 2 * 3716);
  assert.throws(() => analyze('a;b 1\n').export('heapprofile'), { code: 'CPUPROF_INVALID_ARGUMENT' });
});

test('depth has no limit', () => {
  const open = '{"callFrame":{"functionName":"f"},"selfSize":1,"children":[';
  const deep = analyze(`{"head":${open.repeat(100_000)}${']}'.repeat(100_000)}}`);
  assert.equal(analyze(deep.export('heapprofile')).summary().total, 100_000);
});

test('damage is an error', () => {
  const heads = [node('a', -1), node('a', 'many'), node('a', 1, { selfSize: 1 }), node('a', 1, 7)];
  for (const input of [...heads.map((head) => ({ head })), JSON.stringify(HEAP).slice(0, 500)]) {
    assert.throws(() => analyze(input), { code: 'CPUPROF_MALFORMED' });
  }
});

test("a folder with Node's two files reads as time, or as the sum of the sizes", () => {
  const folder = project({ 'a.js': 'globalThis.kept = Array.from({ length: 2e5 }, (_, id) => ({ id }));' });
  spawnSync(process.execPath, ['--cpu-prof', '--heap-prof', '--heap-prof-name=a.heapprofile', 'a.js'], { cwd: folder });
  const sum = ({ selfSize, children }) => children.reduce((total, child) => total + sum(child), selfSize);
  const { head } = JSON.parse(fs.readFileSync(join(folder, 'a.heapprofile')));
  assert.equal(analyzeFile(folder).metric, 'time');
  assert.equal(analyzeFile(folder, { metric: 'retained' }).summary().total, sum(head));
});

const OF_TIME = /busy|blocks?\b|\bidle\b|\bGC\b|slower|\dms\b/i;

test('the text has no words of time, and says what is not seen', () => {
  const profile = analyze(HEAP);
  assert.match(profile.toText(), /3\.63 KB retained.*Buffers/);
  for (const text of [profile.toText(), profile.toMarkdown(), compare(profile, profile).toText()]) {
    assert.doesNotMatch(text, OF_TIME);
  }
});

pageTest(
  'nor has the report',
  () => analyze(HEAP),
  async (page) => {
    const text = await page.locator('body').innerText();
    assert.match(text, /parse[\s\S]*2\.93 KB/);
    assert.doesNotMatch(text, OF_TIME);
  },
);
