const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { buildSync } = require('esbuild');
const { analyze, formatValue } = require('..');
const { folder, recording, write } = require('./support/report');
const { fromText } = require('./support/profiles');

const modules = [
  'payload/decode',
  'kernel/tree',
  'kernel/timings',
  'kernel/track',
  'kernel/left-heavy',
  'kernel/flame',
  'kernel/reshape',
  'kernel/activity',
  'kernel/labels',
  'kernel/cpuprofile',
  'views/format',
];
const outfile = join(folder, 'kernel.js');
const contents = modules.map((path) => `export * from './${path}';`).join('');
buildSync({ stdin: { contents, resolveDir: join(__dirname, '../viewer') }, bundle: true, format: 'cjs', outfile });
const kernel = require(outfile);

function randomCase(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const stack = ['a'];
  const runs = Array.from({ length: 300 }, () => {
    stack.length = Math.max(0, stack.length - below(4));
    for (let calls = below(3); calls > 0 || stack.length === 0; calls--) stack.push('abcde'[below(5)]);
    const pause = ['(idle)', '(garbage collector)'][below(40)];
    return [pause ? [pause] : [...stack], 1 + below(8)];
  });
  const profile = analyze(recording(runs, () => 1 + below(2000)));
  return { below, profile, ...decoded(profile) };
}

function decoded(profile) {
  const blocks = fs.readFileSync(write(profile), 'utf8').matchAll(/<script type="application\/gzip">([^<]*)/g);
  const payload = kernel.decode(gunzipSync(Buffer.concat([...blocks].map(([, text]) => Buffer.from(text, 'base64')))));
  return { ...payload, tree: kernel.indexTree(payload.parent, payload.fn) };
}

const seeds = Array.from({ length: 10 }, (_, i) => 1 + i * 7919);
const ticks = (milliseconds) => Math.round(milliseconds * 1000);

test('times functions over a range as the addon does', () => {
  for (const seed of seeds) {
    const { below, profile, header, threads, tree } = randomCase(seed);
    const range = { from: below(400_000), to: 500_000 + below(400_000) };
    const { name } = header.functions;
    const { self, total, samples } = kernel.timeGroups(tree, kernel.timeNodes(tree, threads, range), name.length);
    const actual = name.flatMap((text, id) => (total[id] > 0 ? [[text, self[id], total[id], samples[id]]] : []));
    const rows = profile.slice(range.from / 1000, range.to / 1000).functions();
    const expected = rows.map((row) => [row.name, ticks(row.self), ticks(row.total), row.samples]);
    assert.deepEqual(actual.sort(), expected.sort(), `seed ${seed}`);
  }
});

test('words values as formatValue does', () => {
  const values = [0, 0.00084, 0.0009996, 0.0123, 0.999999, 1.005, 999.996, 1023.6, 1500, 59_999, 3.2e6, 7e12];
  for (const unit of ['milliseconds', 'bytes', 'none']) {
    for (const value of values) assert.equal(kernel.formatTicks({ unit, scale: 1 }, value), formatValue(value, unit));
  }
});

for (const order of ['time', 'weight']) {
  test(`draws the addon's calls by ${order}, however many samples share a pixel`, () => {
    for (const seed of seeds) {
      const { below, profile, header, threads, tree } = randomCase(seed);
      const heavy = () => kernel.leftHeavy(tree, kernel.timeNodes(tree, threads), () => false);
      const track = new kernel.Track(order === 'time' ? threads[0] : heavy());
      const columns = 4 + below(300);
      const step = Math.floor(track.to / columns) | 1;
      const raster = { from: 0, to: step * columns, columns };
      const [firstRow, stopRow] = [below(2), 3 + below(6)];

      // A call is drawn over the columns whose centres it holds.
      const columnOf = (time) => Math.min(Math.round(time / step), columns);
      const expected = [];
      profile.forEachCall(
        () => {},
        ({ fn, depth, start, duration }) => {
          const [from, to] = [ticks(start), ticks(start + duration)];
          if (depth < firstRow || depth >= stopRow || columnOf(from) === columnOf(to)) return;
          expected.push([fn.name, depth, columnOf(from), columnOf(to), from, to]);
        },
        { order },
      );
      const actual = [];
      kernel.forEachBox(tree, track, raster, firstRow, stopRow, (node, row, left, right) => {
        const { from, to } = kernel.callAt(tree, track, raster, left, row);
        actual.push([header.functions.name[tree.fn[node]], row, left, right, Math.round(from), Math.round(to)]);
      });
      assert.ok(expected.length > 0);
      assert.deepEqual(actual.sort(), expected.sort(), `seed ${seed}`);
    }
  });
}

/** The self time of each stack of a weighted tree, by its names. */
function stacksOf({ tree, weights }, names) {
  const paths = [''];
  for (let node = 1; node < tree.fn.length; node++) paths[node] = paths[tree.parent[node]] + names[tree.fn[node]];
  assert.equal(new Set(paths).size, paths.length, 'equal stacks are merged');
  return new Map(paths.map((path, node) => [path, weights.self[node]]).filter(([, self]) => self > 0));
}

test('folds frames, and merges callers and callees, as rewriting each stack does', () => {
  for (const seed of seeds) {
    const { header, threads, tree } = randomCase(seed);
    const names = [...header.functions.name.map((name) => (name.length > 1 ? name[1].toUpperCase() : name)), '*'];
    const whole = { tree, weights: kernel.timeNodes(tree, threads) };
    const check = (actual, rewrite) => {
      const expected = new Map();
      for (const [path, self] of stacksOf(whole, names)) {
        if (rewrite(path)) expected.set(rewrite(path), (expected.get(rewrite(path)) ?? 0) + self);
      }
      assert.ok(expected.size > 1);
      assert.deepEqual(stacksOf(actual, names), expected, `seed ${seed}`);
    };
    const inFold = new Uint8Array(tree.fn.length);
    tree.fn.forEach((id, node) => {
      inFold[node] = names[id] === 'a' || (names[id] === 'b' && inFold[tree.parent[node]]);
    });
    const folded = kernel.foldFrames(tree, inFold, names.length - 1);
    check(kernel.weigh(folded, whole.weights.self), (path) => path.replace(/a[ab]*/g, '*'));
    const calls = kernel.outermostCalls(whole, names.indexOf('c'));
    check(kernel.mergeCallees(whole, calls), (path) => path.match(/c.*/)?.[0]);
    check(kernel.mergeCallers(whole, calls), (path) => [...(path.match(/.*?c/)?.[0] ?? '')].reverse().join(''));
  }
});

test("bins the timeline as the addon's slices do", () => {
  for (const seed of seeds) {
    const { profile, header, threads, tree } = randomCase(seed);
    const { categories, functions } = header;
    const bins = kernel.binActivity(
      tree,
      threads,
      { from: 1000, to: 701_000 },
      7,
      categories.length,
      functions.category,
    );
    for (let bin = 0; bin < 7; bin++) {
      const rows = profile.slice(1 + bin * 100, 101 + bin * 100).categories();
      const expected = categories.map((name) => ticks(rows.find((row) => row.name === name)?.self ?? 0));
      assert.deepEqual([...bins.subarray(bin * categories.length, (bin + 1) * categories.length)], expected);
    }
  }
});

test('sums and saves labels as the addon has them', () => {
  const sets = [{}, { job: 'resize' }, { job: 'mail', tenant: 'b' }];
  const labels = { sets, runs: [3, 1, 1, 0, 2, 2] };
  const profile = analyze({ ...fromText('a\na\na\nb\nc\nc'), x_cpuprof: { version: 2, labels } });
  const { header, tree, threads } = decoded(profile);
  const saved = analyze([...kernel.writeCpuprofile(header, tree, threads[0], null, header.threads[0].saved)].join(''));
  const totals = (it, key) => it.labels(key).map(({ value, total }) => [value, ticks(total)]);
  assert.equal(header.labels.length, 2);
  for (const of of header.labels) {
    const selfOf = kernel.timeLabels(tree, threads, of, null);
    const summed = of.values.map((value, index) => [value, [...selfOf.get(index).values()].reduce((a, b) => a + b)]);
    assert.deepEqual([summed, totals(saved, of.key)], [totals(profile, of.key), totals(profile, of.key)]);
  }
});
