const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze, analyzeAsync } = require('..');
const { byName } = require('./support/checks');
const { deepProfile, toHead } = require('./support/profiles');

const DEPTH = 200_000;
const raw = deepProfile(DEPTH, (level) => (level % 2 ? 'pong' : 'ping'));

/** Written by hand, since JSON.stringify recurses. */
function headText() {
  const opened = raw.nodes.map(
    ({ id, callFrame: { functionName, url } }) =>
      `{"functionName":"${functionName}","url":"${url}","id":${id},"children":[`,
  );
  return `{"head":${opened.join('')}${']}'.repeat(opened.length)},"samples":[${raw.samples}],"timestamps":[1000,2000]}`;
}

function depthOf(root) {
  let depth = 0;
  for (let node = root; node.children.length > 0; node = node.children[0]) depth++;
  return depth;
}

for (const [form, input] of Object.entries({
  'an object': () => raw,
  "V8's layout": () => JSON.stringify(raw),
  'another layout': () => JSON.stringify(raw).replaceAll('"id":', ' "id": '),
  'a nested object': () => toHead(raw),
  'nested text': headText,
})) {
  test(`200,000 frames deep, from ${form}`, async () => {
    const given = input();
    for (const profile of [analyze(given), await analyzeAsync(given)]) {
      assert.deepEqual(byName(profile, 'total'), { ping: 2, pong: 2 });
      assert.equal(profile.sample(1).stack.length, DEPTH);
      profile.dispose();
    }
  });
}

test('200,000 frames deep, in every query', () => {
  const profile = analyze(raw);
  const [pong, ping] = profile.functions();
  for (const rows of [profile.files(), profile.packages(), profile.categories()]) assert.equal(rows[0].total, 2);
  assert.equal(depthOf(profile.topDown().toJSON()), DEPTH);
  assert.equal(depthOf(profile.bottomUp()), DEPTH);
  assert.equal(depthOf(profile.callees(ping)), DEPTH - 1);
  assert.equal(depthOf(profile.callers(pong)), 1);
  let visited = 0;
  profile
    .topDown()
    .sort((a, b) => a.total - b.total)
    .traverse(() => visited++);
  assert.equal(visited, DEPTH + 1);
  for (const order of ['time', 'weight']) {
    let [opened, closed] = [0, 0];
    profile.forEachCall(
      () => opened++,
      () => closed++,
      { order },
    );
    assert.deepEqual([opened, closed, profile.flameChart({ order }).depth.at(-1)], [DEPTH, DEPTH, DEPTH - 1]);
  }
  assert.equal(profile.slice(0.5, 1).summary().total, 0.5);
  assert.match(profile.hotPaths(), /ping › … 199998 frames … › pong$/);
  assert.match(analyze(deepProfile(DEPTH, () => 'f')).hotPaths(), /f \[recursive ×200000\]$/);
});

test('deep nesting in a member that is not read is skipped', () => {
  const text = JSON.stringify({ extra: 0, ...deepProfile(1, () => 'f') }).replace(
    '0',
    '['.repeat(DEPTH) + ']'.repeat(DEPTH),
  );
  assert.deepEqual(byName(analyze(text)), { f: 2 });
});
