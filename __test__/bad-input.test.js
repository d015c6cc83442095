const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeAsync, analyzeFile, analyzeFileAsync, formatValue } = require('..');
const { formsOf, scratchFolder } = require('./support/checks');
const { fromText, randomProfile, seeded, toHead } = require('./support/profiles');

const folder = scratchFolder();
const sound = () => fromText('a\na > b\na > b > c');
const MALFORMED = { code: 'CPUPROF_MALFORMED' };
const UNKNOWN = { code: 'CPUPROF_UNKNOWN_FORMAT' };
const INVALID = { code: 'CPUPROF_INVALID_ARGUMENT' };

function assertRefused(raw, expected, options) {
  for (const input of formsOf(raw)) assert.throws(() => analyze(input, options), expected);
}

function assertFinite(value, where) {
  if (typeof value === 'number') assert.ok(Number.isFinite(value) && value >= 0, `${where} is ${value}`);
  else if (value && typeof value === 'object')
    for (const key of Object.keys(value)) assertFinite(value[key], `${where}.${key}`);
}

/** Either the input is refused with a code that blames it, or every query has an answer. */
function survives(input, label) {
  let profile;
  try {
    profile = analyze(input);
  } catch (error) {
    assert.match(String(error.code), /^CPUPROF_(MALFORMED|UNKNOWN_FORMAT|LIMIT)$/, `${label}: ${error.stack}`);
    return false;
  }
  assertFinite(
    [profile.summary(), profile.topDown().toJSON(), profile.bottomUp().toJSON(), profile.flameChart()],
    label,
  );
  assert.doesNotMatch(profile.hotPaths(), /NaN/, label);
  profile.dispose();
  return true;
}

test('a duplicate id is malformed, and named', () => {
  const raw = sound();
  raw.nodes.push({ ...raw.nodes[3], id: 731 }, { ...raw.nodes[3], id: 731 });
  assertRefused(raw, { ...MALFORMED, message: /shop.*\b731\b/ }, { name: 'shop' });
});

test('a cycle is malformed, and one of its nodes is named', () => {
  for (const target of [1, 2, 4]) {
    const raw = sound();
    raw.nodes[3].children = [target];
    assertRefused(raw, { ...MALFORMED, message: /\b[1-4]\b/ });
  }
  const raw = sound();
  raw.nodes.push({ ...raw.nodes[3], id: 71, children: [72] }, { ...raw.nodes[3], id: 72, children: [71] });
  assertRefused(raw, { ...MALFORMED, message: /\b7[12]\b/ });
});

test('a nested object that contains itself is malformed', () => {
  const raw = toHead(sound());
  raw.head.children[0].children.push(raw.head);
  assert.throws(() => analyze(raw), MALFORMED);
});

test('a cycle in members that are not read does no harm', () => {
  const raw = sound();
  Object.assign(raw, { self: raw });
  raw.nodes[1].owner = raw;
  assert.equal(analyze(raw).summary().total, 3);
  const wrapper = {};
  wrapper.profile = wrapper;
  assert.equal(survives(wrapper, 'a wrapper of itself'), false);
});

test('a file cut anywhere is malformed, with the byte offset', () => {
  for (const text of [JSON.stringify(sound()), JSON.stringify(sound(), null, 1), JSON.stringify(toHead(sound()))]) {
    for (let length = 20; length < text.length; length++) {
      assert.throws(() => analyze(text.slice(0, length)), {
        ...MALFORMED,
        message: new RegExp(`\\b(${length}|${length - 1})\\b`),
      });
    }
  }
});

test('a member of the wrong type is malformed', () => {
  for (const damage of [
    (raw) => raw.samples.fill('x'),
    (raw) => raw.timeDeltas.fill({}),
    (raw) => raw.timeDeltas.fill(Number.NaN),
    (raw) => raw.nodes.fill(null, 2),
    (raw) => Object.assign(raw, { samples: 'abc' }),
    (raw) => Object.assign(raw.nodes[1], { id: 'x' }),
    (raw) => Object.assign(raw.nodes[1], { children: 3 }),
    (raw) => Object.assign(raw.nodes[1].callFrame, { functionName: 3 }),
    (raw) => Object.assign(raw.nodes[1].callFrame, { lineNumber: 'x' }),
  ]) {
    const raw = sound();
    damage(raw);
    for (const input of formsOf(raw)) assert.throws(() => analyze(input), MALFORMED, `${damage}`);
  }
});

test('what is not a profile is an unknown format', () => {
  for (const input of ['', 'work.cpuprofile', '<html>', Buffer.alloc(0), Buffer.alloc(9), {}, new Map(), '{"a":1}']) {
    assert.throws(() => analyze(input), UNKNOWN);
  }
});

test('heap snapshots and source maps are refused by name', () => {
  assertRefused(
    { snapshot: { meta: {} }, nodes: [1, 2], edges: [], strings: [] },
    { ...UNKNOWN, message: /heap snapshot/i },
  );
  assertRefused({ version: 3, sources: ['a.ts'], names: [], mappings: 'AAAA' }, { ...UNKNOWN, message: /source map/i });
});

test('limits refuse only what is past them, and name their option', () => {
  for (const raw of [sound(), toHead(sound())]) {
    assertRefused(raw, { code: 'CPUPROF_LIMIT', message: /limits\.nodes/ }, { limits: { nodes: 3 } });
    assertRefused(raw, { code: 'CPUPROF_LIMIT', message: /limits\.samples/ }, { limits: { samples: 2 } });
    for (const input of formsOf(raw))
      assert.equal(analyze(input, { limits: { nodes: 4, samples: 3 } }).summary().total, 3);
  }
  const text = JSON.stringify(sound());
  assert.throws(() => analyze(text, { limits: { bytes: text.length - 1 } }), {
    code: 'CPUPROF_LIMIT',
    message: /limits\.bytes/,
  });
  assert.equal(analyze(text, { limits: { bytes: text.length } }).summary().total, 3);
});

test('errors name the file, and the async forms reject', async () => {
  const [missing, cut] = [join(folder, 'missing.cpuprofile'), join(folder, 'cut.cpuprofile')];
  fs.writeFileSync(cut, JSON.stringify(sound()).slice(0, 99));
  for (const [path, expected] of [
    [missing, { code: 'ENOENT', message: /missing\.cpuprofile/ }],
    [cut, { ...MALFORMED, message: /cut\.cpuprofile/ }],
    [7, INVALID],
    [[], INVALID],
  ]) {
    assert.throws(() => analyzeFile(path), expected);
    await assert.rejects(analyzeFileAsync(path), expected);
  }
  await assert.rejects(analyzeAsync(fs.readFileSync(cut)), MALFORMED);
  await assert.rejects(analyzeAsync(null), INVALID);
});

test('wrong arguments are refused', () => {
  const profile = analyze(sound());
  for (const input of [undefined, null, 7, true, Symbol('s'), 7n]) assert.throws(() => analyze(input), INVALID);
  for (const options of [
    'gc',
    { gc: 'top' },
    { name: 1 },
    { repairProgram: 0 },
    { maxSampleDuration: 0 },
    { maxSampleDuration: Number.NaN },
    { limits: { nodes: -1 } },
    { limits: { edges: 1 } },
    { colour: true },
  ]) {
    assert.throws(() => analyze(sound(), options), INVALID, JSON.stringify(options));
  }
  for (const [method, ...given] of [
    ['summary', { top: -1 }],
    ['functions', { top: 1.5 }],
    ['functions', { sort: 'name' }],
    ['files', { limit: 1 }],
    ['topDown', { minPercent: Number.NaN }],
    ['bottomUp', { maxDepth: -1 }],
    ['callers', 9999],
    ['callers', 2 ** 32 + 1],
    ['callees', 'no such name'],
    ['callees'],
    ['forEachCall'],
    ['forEachCall', () => {}, 7],
    ['flameChart', { order: 'name' }],
    ['sample', 3],
    ['sample', -1],
    ['sample', 0.5],
    ['sample', 2 ** 32],
    ['slice', 'no such mark'],
    ['slice', 2, 1],
    ['slice', Number.NaN],
    ['hotPaths', { minPercent: '1' }],
  ])
    assert.throws(() => profile[method](...given), INVALID, `${method} ${JSON.stringify(given)}`);
  for (const given of [['1'], [Number.NaN], [1, 'miles']]) assert.throws(() => formatValue(...given), INVALID);
});

test('a disposed profile refuses queries, and its slices live on', () => {
  for (const dispose of ['dispose', Symbol.dispose]) {
    const profile = analyze(sound());
    const [part, [row]] = [profile.slice(0, 2), profile.functions()];
    profile[dispose]();
    profile[dispose]();
    for (const method of [
      'summary',
      'functions',
      'files',
      'packages',
      'categories',
      'topDown',
      'bottomUp',
      'flameChart',
      'slice',
      'hotPaths',
    ]) {
      assert.throws(() => profile[method](), { ...INVALID, message: /disposed/ }, method);
    }
    assert.throws(() => profile.callers(row), INVALID);
    assert.throws(() => profile.sample(0), INVALID);
    assert.equal(part.summary().total, 2);
  }
});

test('damaged bytes are read or refused', () => {
  const { below, pick } = seeded(11);
  const scraps = [
    '',
    '0',
    '9',
    '-',
    '"',
    ',',
    '[',
    ']',
    '{',
    '}',
    '\\',
    'null',
    '1e308',
    '4294967296',
    '.5',
    '\xff',
    '\0',
  ];
  const raw = randomProfile(4, { nodeCount: 8, sampleCount: 30 });
  const texts = [raw, toHead(raw)]
    .flatMap((form) => formsOf(form).slice(1))
    .map((form) => Buffer.from(form).toString('latin1'));
  let read = 0;
  for (let round = 0; round < 3000; round++) {
    let text = pick(texts);
    for (let edits = below(2); edits >= 0; edits--) {
      const at = below(text.length);
      text = text.slice(0, at) + pick(scraps) + text.slice(at + below(3));
    }
    if (survives(Buffer.from(text, 'latin1'), `round ${round}`)) read++;
  }
  assert.ok(read > 100 && read < 2900, `${read} were read`);
});

test('objects with junk in any member are read or refused', () => {
  const junk = [
    undefined,
    null,
    true,
    -1,
    0.5,
    2 ** 32,
    1e308,
    -1e308,
    Number.NaN,
    Infinity,
    7n,
    '',
    '\ud800',
    Symbol('s'),
    [],
    [[]],
    {},
    () => {},
  ];
  for (const raw of [sound(), toHead(sound()), { nodes: sound().nodes, startTime: 0, endTime: 9 }]) {
    const holders = new Set([raw]);
    for (const holder of holders) {
      for (const [key, kept] of Object.entries(holder)) {
        if (kept && typeof kept === 'object') holders.add(kept);
        for (const [index, value] of junk.entries()) {
          holder[key] = value;
          survives(raw, `junk ${index} in ${key}`);
        }
        holder[key] = kept;
      }
    }
  }
});
