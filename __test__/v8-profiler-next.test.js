// The recordings are what v8-profiler-next 1.10.0 exported on Node 20, for each of its generate types.
// Their program is /app/shop.js: `checkout` on line 7 calls `price` on line 2.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { assertClose, formsOf } = require('./support/checks');

for (const [type, tree] of [
  [0, 'head'],
  [1, 'nodes'],
]) {
  const path = join(__dirname, 'fixtures', 'recordings', `v8-profiler-next-type-${type}.cpuprofile`);
  const raw = JSON.parse(fs.readFileSync(path, 'utf8'));

  test(`generate type ${type}: positions, callers and times`, () => {
    assert.ok(tree in raw);
    const profile = analyzeFile(path);
    const price = profile.functions().find(({ name }) => name === 'price');
    assert.deepEqual([price.file, price.line, price.column, price.category], ['/app/shop.js', 2, 15, 'app']);
    assert.deepEqual(
      profile.callers(price).children.map(({ fn }) => [fn.name, fn.line, fn.column]),
      [['checkout', 7, 18]],
    );

    const span = raw.timestamps
      ? raw.timestamps.at(-1) - raw.timestamps[0]
      : raw.timeDeltas.slice(1).reduce((sum, delta) => sum + delta);
    const count = raw.samples.length;
    assertClose([profile.summary().samples, profile.summary().total], [count, (span / 1000 / (count - 1)) * count]);
  });

  test(`generate type ${type}: every form agrees, the live object with its methods too`, () => {
    const live = Object.assign(Object.create({ getHeader() {}, export() {} }), { delete() {} }, raw);
    const rowsOf = (profile) => profile.functions().map(({ id, ...row }) => row);
    for (const input of [live, ...formsOf(raw)]) assert.deepEqual(rowsOf(analyze(input)), rowsOf(analyzeFile(path)));
  });
}
