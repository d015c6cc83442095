// A stall has the length that the loop's turns give it, however far apart its samples are.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('..');
const { stallWriter } = require('../lib/watch/stall-writer.js');
const { byName } = require('./support/checks');
const { project } = require('./support/cli');
const { fromText } = require('./support/profiles');
const { readFileSync } = require('node:fs');

const STACKS = {
  '.': '(idle)',
  p: '(program)',
  o: '(profiler)',
  g: '(garbage collector)',
  t: 'processTimers@node:internal/timers:9:1 > work',
  i: 'processImmediate@node:internal/timers:1:1 > work',
  ...Object.fromEntries([...'ABCDE'].map((name) => [name, `processTimers@node:internal/timers:9:1 > ${name}`])),
};

/**
 * Each letter is a sample, 20 ms after the one before unless `times` says when. The loop waits until the first of
 * `edges`, works until the second, and so on. The recording ends 1 ms after the last.
 */
function stallFiles(letters, edges, times = {}) {
  const raw = fromText([...letters].map((letter, at) => `${times[at] ?? at * 20}: ${STACKS[letter]}`).join('\n'));
  const sampled = [...letters].map((_, at) => times[at] ?? at * 20);
  let noted = 0;
  const turns = [...edges, edges.at(-1) + 1].flatMap((edge, at) => {
    const began = edges[at - 1] ?? 0;
    // Except on Windows, libuv forgets the part of a wait before its last sample, and the wait's end is noted early.
    const counted = process.platform === 'win32' ? began : Math.max(began, ...sampled.filter((time) => time < edge));
    const waited = at % 2 === 0 ? edge - counted : 0;
    const step = (at % 2 === 0 ? began + waited : edge) - noted;
    noted += step;
    return [step * 1000 + (at === 0 ? raw.timeDeltas[0] : 0), waited * 1000];
  });
  const writer = stallWriter({ folder: project({}), keep: 9, threshold: 100, interval: 20 });
  writer.add({ ...raw, x_cpuprof: { version: 2, turns } });
  const found = [];
  // The second search must find nothing new.
  for (const _ of [1, 2]) {
    writer.write(false, (path, duration) => {
      const profile = analyze(readFileSync(path));
      assert.equal(profile.longTasks()[0].duration, duration);
      found.push(profile);
    });
  }
  return found;
}

const stalls = (...recording) => stallFiles(...recording).map((profile) => profile.longTasks()[0].duration);

test('five samples are a block of 81 to 119 ms', () => {
  assert.deepEqual(stalls('..ttttt..', [21, 139]), [118]);
  assert.deepEqual(stalls('..ttttt..', [30, 130]), [100]);
  assert.deepEqual(stalls('..ttttt..', [39, 121]), []);
});

test('a long wait that samples interrupted is no part of the block after it', () => {
  assert.deepEqual(stalls('......ttttt..', [115, 205]), []);
  assert.deepEqual(stalls('......ttttt..', [100.25, 205]), [104.75]);
  assert.deepEqual(stalls('......tttttt..', [118, 221]), [103]);
});

test('the newest sample, which V8 loses, does not shorten it', () => {
  assert.deepEqual(stalls('..tttt', [30, 135]), [105]);
});

test('a collection or a sample without a stack at its edge is part of it', () => {
  for (const letters of ['..ttttp..', '..ptttp..', '..iiiig..', '..giiii..'])
    assert.deepEqual(stalls(letters, [30, 135]), [105], letters);
});

test('two blocks with a wait between two samples stay apart', () => {
  assert.deepEqual(stalls('..ttttttttttt.', [25, 127, 133, 245]), [102, 112]);
});

test('a pause is no stall, in a turn or at the end of the recording', () => {
  assert.deepEqual(stalls('..tt.', [30, 165], { 3: 150, 4: 170 }), []);
  assert.deepEqual(stalls('..t', [30, 165]), []);
  assert.deepEqual(stalls('..ttt', [30, 175], { 1: 25, 2: 130, 3: 150, 4: 170 }), []);
});

test("the sample at a profile's start gives the recorder no time, but a tick in its work does", () => {
  const ownTime = (letters) => byName(stallFiles(letters, [30, 175])[0], 'self')['(profiler)'];
  assert.deepEqual(['..otttttt.', '..tttottt.', '..ttoottt.'].map(ownTime), [undefined, undefined, 40]);
});

test('a block is kept although that sample is its longest, but not if the recorder made it', () => {
  assert.deepEqual(stalls('..oABCDE.', [30, 150], { 2: 31 }), [120]);
  assert.deepEqual(stalls('..ooooAB.', [30, 150], { 2: 31 }), []);
});
