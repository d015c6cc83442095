const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { ProfileBuilder, analyze } = require('..');
const { allSamples, assertClose, byName, formsOf, scratchFolder, stacksOf, warningsOf } = require('./support/checks');
const { deepProfile, fromText, toHead } = require('./support/profiles');

const inNodesForms = (raw, options) => formsOf(raw).map((input) => analyze(input, options));
const inAllForms = (raw, options) => [...inNodesForms(raw, options), ...inNodesForms(toHead(raw), options)];
const durationsOf = (profile) => allSamples(profile).map(({ duration }) => duration);
const GC = '(garbage collector)';

function assertStacks(stacks, expected, options) {
  for (const profile of inAllForms(fromText(stacks.join('\n')), options)) assert.deepEqual(stacksOf(profile), expected);
}

describe('time', () => {
  test('samples are sorted by time, stably', () => {
    for (const profile of inAllForms(fromText('1: a\n5: b\n3: c\n3: d\n0.5: e\n8.5: f'))) {
      assert.deepEqual(stacksOf(profile), ['e', 'a', 'c', 'd', 'b', 'f']);
      assertClose(durationsOf(profile), [0.5, 2, 0, 2, 3.5, 1.6]);
      assert.equal(profile.sample(0).time, 0);
    }
  });

  test('lines and columns move with their samples', () => {
    for (const profile of inNodesForms({ ...fromText('0: a\n2: a\n1: a'), lines: [10, 30, 0], columns: [1, 3, 0] })) {
      assert.deepEqual(
        allSamples(profile).map(({ line, column }) => [line, column]),
        [
          [10, 1],
          [null, null],
          [30, 3],
        ],
      );
    }
  });

  test('a sample lasts until the next, the last the mean interval, and start-up belongs to nobody', () => {
    const raw = fromText('900: a\n901: b\n906: c');
    for (const profile of inAllForms({ ...raw, endTime: raw.endTime + 77_000 })) {
      assert.deepEqual(byName(profile), { a: 1, b: 5, c: 3 });
      assert.equal(profile.summary().duration, 9);
    }
  });

  test('a lone sample lasts until endTime, or 1 ms without a usable one', () => {
    const raw = fromText('a');
    for (const [endTime, a] of [
      [raw.endTime + 3000, 4],
      [undefined, 1],
      [0, 1],
      [raw.startTime, 1],
    ]) {
      for (const profile of inNodesForms({ ...raw, endTime })) assert.deepEqual(byName(profile), { a });
    }
  });

  test('hit counts are ignored where there are samples', () => {
    const raw = fromText('a\nb\nb');
    raw.nodes[1].hitCount = 500;
    for (const profile of inAllForms(raw)) assert.deepEqual(byName(profile), { a: 1, b: 2 });
  });

  test('without samples, hits share the recorded time and there is no timeline', () => {
    const { nodes } = fromText('a\na > b\na > b\na > b');
    const raw = { nodes, startTime: 1e6, endTime: 3e6 };
    for (const profile of [...inAllForms(raw), ...inAllForms({ ...raw, samples: [], timeDeltas: [] })]) {
      assert.deepEqual(byName(profile), { a: 500, b: 1500 });
      assert.deepEqual(byName(profile, 'total'), { a: 2000, b: 1500 });
      assert.deepEqual(
        profile.functions().map(({ samples }) => samples),
        [3, 1],
      );
      assert.deepEqual(warningsOf(profile), ['no-timeline']);
      assert.throws(() => profile.slice(0, 1), { code: 'CPUPROF_INVALID_ARGUMENT' });
    }
    for (const profile of inNodesForms({ nodes })) assert.deepEqual(byName(profile), { a: 1, b: 3 });
  });

  test('samples without deltas are spread from startTime to endTime, or last 1 ms', () => {
    const { nodes, samples } = fromText('a\nb\nb\nb');
    for (const timeDeltas of [undefined, [], [40]]) {
      const profiles = inNodesForms({ nodes, startTime: 1e6, endTime: 2e6, samples, timeDeltas });
      for (const profile of profiles) assert.deepEqual(byName(profile), { a: 250, b: 750 });
    }
    for (const profile of inNodesForms(toHead({ nodes, startTime: 1e6, endTime: 2e6, samples }))) {
      assert.deepEqual(byName(profile), { a: 250, b: 750 });
    }
    for (const profile of inNodesForms({ nodes, samples })) assert.deepEqual(byName(profile), { a: 1, b: 3 });
  });

  test('deltas of zero stay zero, and no figure is NaN', () => {
    for (const profile of inAllForms(fromText('0: a\n0: b\n0: a'))) {
      assert.deepEqual([profile.summary().total, profile.summary().samples], [0, 3]);
      assert.ok(Number.isFinite(profile.topDown().percent) && Number.isFinite(profile.bottomUp().parentPercent));
      assert.doesNotMatch(profile.hotPaths(), /NaN/);
    }
  });

  test('one (program) sample inside a call takes the stack before it', () => {
    const stacks = ['m > a', '(program)', 'm > b', '(program)', 'm'];
    assertStacks(stacks, ['m > a', 'm > a', 'm > b', 'm > b', 'm']);
    assertStacks(stacks, stacks, { repairProgram: false });
  });

  test('any other (program) sample stays', () => {
    for (const stacks of [
      ['m', '(program)', 'n'],
      ['m', '(program)', '(program)', 'm'],
      ['(program)', 'm', '(program)'],
      ['(idle)', '(program)', '(idle)'],
      [GC, '(program)', GC],
    ])
      assertStacks(stacks, stacks);
    assertStacks(['m', GC, '(program)', 'm'], ['m', `m > ${GC}`, '(program)', 'm']);
  });

  test('a collection sits on the stack before it, unless that is idle, (program) or nothing', () => {
    const stacks = [GC, 'm > a', GC, GC, '(idle)', GC, '(program)', GC];
    assertStacks(stacks, stacks.with(2, `m > a > ${GC}`).with(3, `m > a > ${GC}`));
    assertStacks(stacks, stacks, { gc: 'root' });
    assertClose(byName(analyze(fromText(stacks.join('\n'))), 'total'), {
      m: 3,
      a: 3,
      [GC]: 5,
      '(idle)': 1,
      '(program)': 1,
    });
  });

  test('recursion counts once in every total', () => {
    const lib = 'b@/app/node_modules/ink/b.js';
    for (const profile of inAllForms(fromText(`a > a > a\na > ${lib} > a > ${lib}`))) {
      assert.deepEqual(byName(profile, 'total'), { a: 2, b: 1 });
      for (const rows of [profile.files(), profile.packages(), profile.categories()]) {
        assert.deepEqual(rows.map(({ total }) => total).sort(), [1, 2]);
      }
    }
  });

  test('times past 32 bits of microseconds are exact', () => {
    for (const profile of inAllForms(fromText('0: a\n9000000: b\n9000000.001: c\n9000001: c'))) {
      assertClose(durationsOf(profile).slice(0, 3), [9e6, 0.001, 0.999]);
    }
  });

  test('maxSampleDuration turns the rest of a long sample into idle time', () => {
    for (const profile of inAllForms(fromText('0: a\n1: b\n7: a\n8: a\n8: a'), { maxSampleDuration: 2 })) {
      assert.deepEqual(byName(profile), { a: 4, b: 2, '(no samples)': 4 });
      assert.deepEqual([profile.summary().busy, profile.summary().idle], [6, 4]);
    }
  });

  test('maxSampleDuration leaves what is no time alone', () => {
    for (const unit of ['bytes', 'none']) {
      const built = new ProfileBuilder({ unit }).appendSample([{ name: 'a' }], 4096).build();
      assert.deepEqual(byName(analyze(built.export('speedscope'), { maxSampleDuration: 2 })), { a: 4096 });
    }
  });

  test('maxSampleDuration leaves a sample of exactly that length whole', () => {
    const raw = { ...fromText('a\nb\nb'), timeDeltas: [0, 1001, 1001] };
    assert.deepEqual(byName(analyze(raw, { maxSampleDuration: 1.001 })), { a: 1.001, b: 2.002 });
  });

  test('slice clips its edge samples and keeps the time axis and the ids', () => {
    const profile = analyze(fromText('0: a\n2: b\n4: c\n6: d'));
    assert.deepEqual(byName(profile.slice(1.5, 4.25)), { a: 0.5, b: 2, c: 0.25 });
    assert.deepEqual(stacksOf(profile.slice(2, 4)), ['b']);
    assert.deepEqual(byName(profile.slice(undefined, 3)), { a: 2, b: 1 });
    assert.deepEqual(byName(profile.slice(7)), { d: 1 });
    assert.equal(profile.slice(2.5, 3).sample(0).time, 2.5);
    assert.equal(profile.slice(50, 60).summary().total, 0);
    assert.equal(profile.slice(4, 6).functions()[0].id, profile.functions().find(({ name }) => name === 'c').id);
    assert.equal(profile.summary().total, 8);
  });
});

describe('identity', () => {
  const rowOf = (frame) => inAllForms(fromText(`${frame}\n${frame}`)).map((profile) => profile.functions()[0]);

  test('a function is its name, file, line and column, not its script id', () => {
    const raw = fromText('f@/a.js:1:1\nf@file:///a.js:1:1\ng@/a.js:1:1\nf@/b.js:1:1\nf@/a.js:2:1\nf@/a.js:1:2');
    raw.nodes[2].callFrame.scriptId = '99';
    for (const profile of inAllForms(raw)) {
      assert.deepEqual(
        profile.functions().map(({ self }) => self),
        [2, 1, 1, 1, 1],
      );
      assert.equal(profile.topDown().children.length, 5);
    }
  });

  test('positions come out 1-based, and unknowns are null', () => {
    for (const { name, line, column } of rowOf('@/a.js:12:5'))
      assert.deepEqual([name, line, column], ['(anonymous)', 12, 5]);
    for (const { file, line, column } of rowOf('sort@')) assert.deepEqual([file, line, column], [null, null, null]);
  });

  test('positions are already 1-based where typeId is CPU or the root is on line 0', () => {
    const [typed, rooted] = [{ ...fromText('f@/a.js:12:5'), typeId: 'CPU' }, fromText('f@/a.js:12:5')];
    rooted.nodes[0].callFrame.lineNumber = 0;
    for (const profile of [typed, rooted].flatMap((raw) => inNodesForms(raw))) {
      assert.deepEqual([profile.functions()[0].line, profile.functions()[0].column], [11, 4]);
    }
  });

  test('files are decoded paths', () => {
    for (const [url, file] of [
      ['file:///srv/my%20shop/%C3%BC.js', '/srv/my shop/ü.js'],
      ['file:///D:/shop/a.js', 'D:/shop/a.js'],
      ['D:\\shop\\a.js', 'D:/shop/a.js'],
      ['/srv/100%25.js', '/srv/100%25.js'],
      ['https://example.com/a%20b.js', 'https://example.com/a%20b.js'],
    ])
      for (const row of rowOf(`f@${url}`)) assert.equal(row.file, file);
  });

  test('C++ and Rust names are demangled', () => {
    for (const [mangled, shown] of [
      ['_ZN4shop4Cart3addEi', /^shop::Cart::add/],
      ['__ZN4shop4Cart3addEi', /^shop::Cart::add/],
      ['_RNvCs1234_4shop3pay', /^shop::pay$/],
      ['_Zebra', /^_Zebra$/],
      ['_Render', /^_Render$/],
    ])
      for (const row of rowOf(`${mangled}@`)) assert.match(row.name, shown);
  });

  for (const [frame, category, name] of [
    ['f@/nowhere/a.js', 'app', '(app)'],
    ['f@/nowhere/internal/net.js', 'app', '(app)'],
    ['f@/nowhere/my_node_modules/x/a.js', 'app', '(app)'],
    ['f@/s/node_modules/a/node_modules/@b/c/d.js', 'dependency', '@b/c'],
    ['f@/s/node_modules/.pnpm/ink@1.0.0/node_modules/ink/a.js', 'dependency', 'ink'],
    ['f@/s/.yarn/cache/ink-npm-1.0.0-ab.zip/node_modules/ink/a.js', 'dependency', 'ink'],
    ['f@D:\\s\\node_modules\\ink\\a.js', 'dependency', 'ink'],
    ['f@https://unpkg.com/ink@1.0.0/a.js', 'dependency', 'ink'],
    ['f@https://cdn.jsdelivr.net/npm/@b/c@2/d.js', 'dependency', '@b/c'],
    ...[
      'node:fs',
      'ext:core/01_core.js',
      'electron/js2c/init.js',
      'internal/timers.js',
      'native array.js',
      'net.js',
    ].map((url) => [`f@${url}`, 'runtime', '(runtime)']),
    ['sort@', 'native', '(native)'],
    ['RegExp: ^a+$@', 'regexp', '(regexp)'],
    ['f@wasm://wasm/0a1b', 'wasm', '(wasm)'],
    [GC, 'gc', '(gc)'],
    ['(program)', 'program', '(program)'],
    ['(idle)', 'idle', '(idle)'],
  ]) {
    test(`${frame} is ${category}, in ${name}`, () => {
      for (const row of rowOf(frame)) assert.deepEqual([row.category, row.package], [category, name]);
    });
  }

  test('app code belongs to the nearest package.json under root', () => {
    const root = scratchFolder();
    fs.mkdirSync(join(root, 'cart', 'src'), { recursive: true });
    fs.writeFileSync(join(root, 'package.json'), '{"name":"shop"}');
    fs.writeFileSync(join(root, 'cart', 'package.json'), '{"name":"@shop/cart"}');
    const raw = fromText(
      `0: a@${join(root, 'a.js')}\n9: b@${join(root, 'cart', 'src', 'b.js')}\n10: b@${join(root, 'cart', 'src', 'b.js')}`,
    );
    const packagesUnder = (folder) =>
      analyze(raw, { root: folder })
        .functions()
        .map((row) => row.package);
    assert.deepEqual(packagesUnder(root), ['shop', '@shop/cart']);
    assert.deepEqual(packagesUnder(join(root, 'cart')), ['(app)', '@shop/cart']);
    assert.deepEqual(packagesUnder(join(root, 'cart', 'src')), ['(app)', '(app)']);
  });

  test('a deopt reason on any node of a function reaches its row', () => {
    const raw = fromText('a\nb > a\nb\nc');
    Object.assign(raw.nodes[2], { deoptReason: 'no reason' });
    Object.assign(raw.nodes[3], { deoptReason: 'Function is too big' });
    for (const profile of inAllForms(raw)) {
      const reasons = Object.fromEntries(profile.functions().map((row) => [row.name, row.deoptReason]));
      assert.deepEqual(reasons, { a: 'Function is too big', b: null, c: null });
    }
  });
});

describe('damage', () => {
  const mended = (raw, self, warnings, forms = inAllForms) => {
    for (const profile of forms(raw)) {
      assertClose(byName(profile), self);
      assert.deepEqual(warningsOf(profile), warnings);
      for (const { message, count } of profile.warnings) assert.ok(message.length > 0 && count > 0);
      assert.deepEqual(profile.summary().warnings, profile.warnings);
    }
  };

  test('missing deltas take the mean of the others, the first left out', () => {
    mended({ ...fromText('a\nb\nc\nd\ne'), timeDeltas: [90_000, 1000, 3000] }, { a: 1, b: 3, c: 2, d: 2, e: 2 }, [
      'length-mismatch',
    ]);
  });

  test('extra deltas are ignored', () => {
    mended({ ...fromText('a\nb'), timeDeltas: [5, 2000, 90_000] }, { a: 2, b: 2 }, ['length-mismatch']);
  });

  test('a sample of an unknown node or of the root is (unknown)', () => {
    const raw = { ...fromText('a\na\na'), samples: [2, 404, 1] };
    mended(raw, { a: 1, '(unknown)': 2 }, ['unknown-node']);
    assert.deepEqual([analyze(raw).warnings[0].count, analyze(raw).functions()[0].category], [2, 'native']);
  });

  test('a child id with no node is skipped', () => {
    const raw = fromText('a\na > b');
    raw.nodes[1].children.unshift(404);
    mended(raw, { a: 1, b: 1 }, ['broken-tree'], inNodesForms);
  });

  test('a node with no parent hangs from the root', () => {
    const raw = fromText('a\na > b > c');
    raw.nodes[1].children = [];
    mended(raw, { a: 1, c: 1 }, ['broken-tree'], inNodesForms);
    for (const profile of inNodesForms(raw)) assert.deepEqual(stacksOf(profile), ['a', 'b > c']);
  });

  test('unescaped names and URLs are all read raw', () => {
    const raw = fromText('NAME@\nf@URL');
    for (const node of raw.nodes) {
      const { functionName, lineNumber, columnNumber, url } = node.callFrame;
      node.callFrame = { functionName, lineNumber, columnNumber, scriptId: 0, url };
    }
    const text = JSON.stringify(raw).replace('NAME', 'RegExp: "\\d+"').replace('URL', 'D:\\new\\tab.js');
    mended(text, { 'RegExp: "\\d+"': 1, f: 1 }, ['unescaped-strings'], () => [
      analyze(text),
      analyze(Buffer.from(text)),
    ]);
    assert.equal(
      analyze(text)
        .functions()
        .find(({ name }) => name === 'f').file,
      'D:/new/tab.js',
    );
  });

  test("stacks at V8's limit, which shows as 254 frames or more, are flagged", () => {
    mended(
      deepProfile(253, () => 'f'),
      { f: 2 },
      [],
    );
    mended(
      deepProfile(254, () => 'f'),
      { f: 2 },
      ['truncated-stacks'],
    );
  });

  test('long gaps are flagged when they hold over a quarter of busy time', () => {
    const withGap = (gap, name) => fromText(`${'a\n'.repeat(20)}${name}\n${20 + gap}: a`);
    for (const profile of inAllForms(withGap(12, 'b')))
      assert.deepEqual([warningsOf(profile), byName(profile).b], [['long-gaps'], 12]);
    assert.deepEqual(warningsOf(analyze(withGap(4, 'b'))), []);
    assert.deepEqual(warningsOf(analyze(withGap(12, '(idle)'))), []);
  });

  test('no nodes, or no samples and no hits, is an empty profile', () => {
    const unsampled = { ...deepProfile(3, () => 'f'), samples: [], timeDeltas: [] };
    for (const profile of [...inAllForms(unsampled), ...inNodesForms({ ...unsampled, nodes: [] })]) {
      const { name, unit, cpu, blocked, starved, backgroundCpu, memory, ...figures } = profile.summary();
      assert.deepEqual([cpu, blocked, starved, backgroundCpu, memory], Array(5).fill(null));
      for (const [key, value] of Object.entries(figures)) assert.deepEqual(value, Array.isArray(value) ? [] : 0, key);
      assert.deepEqual(
        [profile.topDown().children, profile.bottomUp().children, profile.flameChart().fn.length],
        [[], [], 0],
      );
      assert.equal(profile.slice(0, 1).summary().total, 0);
    }
  });
});
