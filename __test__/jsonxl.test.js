const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { analyze, measure } = require('cpuprof-native');
const { scratchFolder } = require('./support/checks.js');
const { fromText, randomProfile, seeded, toHead } = require('./support/profiles.js');

const CODEC = '../node_modules/@discoveryjs/discovery/lib/core/encodings/jsonxl-snapshot9.js';
const reference = import(pathToFileURL(join(__dirname, CODEC)));
const HEADER = [0, 0, ...Buffer.from('JSONXL'), 9, 0, 0, 0];

test('what the reference encoder writes reads as its JSON does', async () => {
  const { encode } = await reference;
  for (let seed = 1; seed <= 30; seed++) {
    const raw = randomProfile(seed);
    const fractional = { ...raw, timeDeltas: raw.timeDeltas.map((delta, index) => delta + index / 8) };
    for (const input of [raw, fractional, toHead(raw)]) {
      assert.deepEqual(analyze(encode(input)).summary({ top: 999 }), analyze(input).summary({ top: 999 }));
    }
  }
});

test('the reference decoder reads what we write', async () => {
  const { decode } = await reference;
  for (let seed = 1; seed <= 30; seed++) {
    const profile = analyze(randomProfile(seed), { name: 'é漢😀' });
    assert.deepEqual(decode(new Uint8Array(profile.export('jsonxl'))), JSON.parse(profile.export('cpuprofile')));
  }
});

test('JSONXL has all that the JSON has, and nothing that a filter dropped', async () => {
  const { decode } = await reference;
  const raw = fromText('a > b\nsecret\na > c\na');
  const node = raw.nodes.find((it) => it.callFrame.functionName === 'b');
  node.deoptReason = 'wrong map';
  node.positionTicks = [{ line: 3, ticks: 1 }];
  const { samples, timeDeltas, ...untimed } = raw;
  const inputs = [
    raw,
    untimed,
    { ...raw, timeDeltas: timeDeltas.map((delta) => delta + 0.25) },
    { ...raw, lines: [1, 2, 3, 2 ** 30], columns: [4, 5, 6, 7] },
    { ...raw, samples: [], timeDeltas: [], nodes: [{ ...raw.nodes[0], children: [] }] },
  ];
  const filtered = analyze(raw).filter({ focus: /^a$/ });
  for (const profile of [...inputs.map((input) => analyze(input)), filtered]) {
    assert.deepEqual(decode(new Uint8Array(profile.export('jsonxl'))), JSON.parse(profile.export('cpuprofile')));
  }
  assert.ok(filtered.export('jsonxl').includes('(dropped)'));
  assert.ok(!filtered.export('jsonxl').includes('secret'));
});

test('a recording is written whole, whatever it holds', async (t) => {
  const { decode } = await reference;
  const recording = measure(() => JSON.stringify(Array.from({ length: 50_000 }, String)));
  const manyKeys = Array.from({ length: 70 }, (_, index) => ({ [`key${index}`]: index }));
  recording.data.x_extra = [
    1.5,
    -3,
    2 ** 49,
    2 ** 60,
    null,
    true,
    false,
    'x',
    [],
    {},
    [[2 ** 40], manyKeys],
    { a: -0.25 },
  ];
  const path = recording.writeJsonxlToFile(join(scratchFolder(t), 'a.jsonxl'));
  assert.deepEqual(decode(new Uint8Array(readFileSync(path))), JSON.parse(JSON.stringify(recording.data)));
});

test('the legacy dialect, whose empty lists have a descriptor, is read too', () => {
  const bytes = analyze(fromText('a\nb')).export('jsonxl');
  // After the text pool and the definitions stand the two empty lists of shared prefixes and suffixes.
  const poolEnd = 14 + (bytes.readUInt16LE(12) >> 2);
  const emptyLists = poolEnd + 2 + (bytes[poolEnd] >> 1);
  assert.deepEqual([...bytes.subarray(emptyLists, emptyLists + 2)], [0, 0]);
  const legacy = Buffer.concat([bytes.subarray(0, emptyLists), Buffer.alloc(4), bytes.subarray(emptyLists)]);
  assert.deepEqual(analyze(legacy).summary(), analyze(bytes).summary());
});

test('a huge count is refused before it is made', () => {
  // An empty pool, then a list of 2³⁵ definitions as an arithmetic progression.
  const bomb = Buffer.from([...HEADER, 0, 0x07, 0, 0, 0x80, 0x80, 0x01, 8, 0, 0]);
  assert.throws(() => analyze(bomb), { code: 'CPUPROF_LIMIT', message: /limits\.bytes/ });
});

test('damaged bytes give a coded error or a profile', () => {
  const bytes = analyze(randomProfile(3)).export('jsonxl');
  assert.throws(() => analyze(bytes.subarray(0, -3)), { code: 'CPUPROF_MALFORMED', message: /byte \d+/ });
  const { below } = seeded(5);
  for (let round = 0; round < 300; round++) {
    const damaged = Buffer.from(bytes);
    damaged[8 + below(damaged.length - 8)] = below(256);
    try {
      assert.ok(Number.isFinite(analyze(damaged, { limits: { bytes: 1e7 } }).summary().total));
    } catch (error) {
      assert.match(error.code, /^CPUPROF_(MALFORMED|LIMIT|UNKNOWN_FORMAT)$/);
    }
  }
});
