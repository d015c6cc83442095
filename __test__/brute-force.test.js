const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('..');
const { allSamples, assertClose, flatten } = require('./support/checks');
const { inPreorder, randomProfile, seeded } = require('./support/profiles');
const reference = require('./support/reference');

const { keyOf } = reference;
const OPTIONS = [{}, {}, { gc: 'root' }, { repairProgram: false }];

/** Each random profile whole, sliced, and sliced again. Cuts fall between microseconds, never on a sample. */
const cases = Array.from({ length: 24 }, (_, seed) => seed).flatMap((seed) => {
  // As in a recording, most nodes of the last ones have no samples.
  const raw = seed < 16 ? randomProfile(seed) : inPreorder(randomProfile(seed, { nodeCount: 500, functionCount: 200 }));
  const options = OPTIONS[seed % OPTIONS.length];
  const [profile, samples] = [analyze(raw, options), reference.samplesOf(raw, options)];
  const { below } = seeded(seed);
  const from = below(100_000) / 1000 + 0.0005;
  const to = from + 40 + below(80);
  const part = profile.slice(from, to);
  return [
    [`seed ${seed}`, profile, samples],
    [`seed ${seed}, sliced`, part, reference.slice(samples, from, to)],
    [`seed ${seed}, sliced twice`, part.slice(from + 10, to + 10), reference.slice(samples, from + 10, to)],
  ];
});

function property(title, check) {
  test(title, () => {
    for (const [label, profile, samples] of cases) {
      try {
        check(profile, samples);
      } catch (cause) {
        throw new Error(`${label}: ${cause.message}`, { cause });
      }
    }
  });
}

const keyed = (rows, key) =>
  Object.fromEntries(
    rows
      .filter(({ total }) => total > 0)
      .map((row) => [key(row), { self: row.self, total: row.total, samples: row.samples }]),
  );
const assertFalling = (values) => assert.ok(values.every((value, index) => index === 0 || value <= values[index - 1]));
const only = (tree, keep) =>
  Object.fromEntries(Object.entries(tree).filter(([path, node]) => keep(node, path.split(' > ').length)));

function replay(profile, options) {
  const calls = [];
  const open = [];
  profile.forEachCall(
    ({ fn, thread, depth, start }) => {
      assert.deepEqual([thread, depth], [0, open.length]);
      open.push({ key: keyOf(fn), depth, start });
      calls.push(open.at(-1));
    },
    ({ fn, depth, start, duration, self }) => {
      assert.deepEqual({ key: keyOf(fn), depth, start }, open.at(-1));
      Object.assign(open.pop(), { duration, self });
    },
    options,
  );
  assert.equal(open.length, 0);
  return calls;
}

property('summary totals', (profile, samples) => {
  const inCategory = (category) => reference.sum(samples.filter(({ stack }) => stack.at(-1).category === category));
  const { duration, total, busy, idle, gc, program, samples: count } = profile.summary();
  const all = reference.sum(samples);
  assertClose(
    { duration, total, busy, idle, gc, program, count },
    {
      duration: all,
      total: all,
      busy: all - inCategory('idle'),
      idle: inCategory('idle'),
      gc: inCategory('gc'),
      program: inCategory('program'),
      count: samples.length,
    },
  );
  assertClose([profile.threads[0].total, profile.threads[0].busy], [total, busy]);
});

property('the interval is the median duration', (profile, samples) => {
  const sorted = samples.map(({ duration }) => duration).sort((a, b) => a - b);
  assertClose(profile.summary().interval, sorted[sorted.length >> 1]);
});

property('functions, files, packages and categories', (profile, samples) => {
  const name = (row) => row.name;
  assertClose(keyed(profile.functions(), keyOf), reference.rows(samples));
  assertClose(
    keyed(profile.files(), name),
    reference.rows(samples, (fn) => fn.file ?? fn.package),
  );
  assertClose(
    keyed(profile.packages(), name),
    reference.rows(samples, (fn) => fn.package),
  );
  assertClose(
    keyed(profile.categories(), name),
    reference.rows(samples, (fn) => fn.category),
  );
});

property('rows come largest first, and top takes the first of them', (profile) => {
  for (const method of ['functions', 'files', 'packages', 'categories']) {
    for (const sort of ['self', 'total']) {
      assertFalling(profile[method]({ sort }).map((row) => row[sort]));
      assert.deepEqual(profile[method]({ sort, top: 3 }), profile[method]({ sort }).slice(0, 3));
    }
    assert.deepEqual(profile.summary({ top: 1000 })[method], profile[method]());
  }
});

for (const method of ['topDown', 'bottomUp']) {
  property(method, (profile, samples) => {
    const root = profile[method]();
    const total = reference.sum(samples);
    assertClose(flatten(root), reference[method](samples));
    assertClose([root.fn, root.parent, root.total, root.percent], [null, null, total, 100]);
    root.traverse((node) => {
      assertFalling(node.children.map((child) => child.total));
      for (const child of node.children) {
        assert.equal(child.parent, node);
        assertClose(
          [child.percent, child.parentPercent],
          [(child.total / total) * 100, (child.total / node.total) * 100],
        );
      }
    });
  });

  property(`${method}, pruned`, (profile, samples) => {
    const [whole, least] = [reference[method](samples), reference.sum(samples) * 0.0317];
    assertClose(
      flatten(profile[method]({ minPercent: 3.17 })),
      only(whole, ({ total }) => total >= least),
    );
    assertClose(
      flatten(profile[method]({ maxDepth: 2 })),
      only(whole, (_, depth) => depth <= 2),
    );
  });
}

for (const method of ['callers', 'callees']) {
  property(method, (profile, samples) => {
    for (const row of profile.functions()) {
      const root = profile[method](row);
      assertClose([root.fn, root.name, root.total], [null, row.name, row.total]);
      assertClose(flatten(root), reference[method](samples, keyOf(row)));
    }
  });
}

property('forEachCall in time order', (profile, samples) => assertClose(replay(profile), reference.calls(samples)));

property('forEachCall by weight lays the top-down tree out, heaviest first', (profile, samples) => {
  const found = {};
  const open = [];
  const calls = replay(profile, { order: 'weight' });
  const outside = { next: calls[0].start, last: Infinity };
  for (const { key, depth, start, duration, self } of calls) {
    const parent = open[depth - 1] ?? outside;
    assertClose(start, parent.next);
    assert.ok(duration <= parent.last);
    Object.assign(parent, { next: start + duration, last: duration });
    open[depth] = { path: depth ? `${parent.path} > ${key}` : key, next: start, last: Infinity };
    found[open[depth].path] = { self, total: duration };
  }
  assertClose(found, reference.topDown(samples));
});

property('flameChart holds the calls of forEachCall', (profile) => {
  for (const order of ['time', 'weight']) {
    const ids = [];
    profile.forEachCall(({ fn }) => ids.push(fn.id), undefined, { order });
    const calls = replay(profile, { order });
    assert.deepEqual(profile.flameChart({ order }), {
      fn: Uint32Array.from(ids),
      thread: new Uint32Array(ids.length),
      depth: Uint32Array.from(calls, ({ depth }) => depth),
      start: Float64Array.from(calls, ({ start }) => start),
      duration: Float64Array.from(calls, ({ duration }) => duration),
    });
  }
});

property('sample', (profile, samples) => {
  const plain = ({ time, duration, stack }) => ({ time, duration, stack: stack.map(keyOf).join(' > ') });
  assertClose(allSamples(profile).map(plain), samples.map(plain));
});
