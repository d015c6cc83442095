const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const { pbkdf2Sync } = require('node:crypto');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, profile, profileEnd } = require('..');
const { project } = require('./support/cli');

const isRecordedNatively = [20, 22, 24, 26].includes(Number.parseInt(process.versions.node, 10));
const skip = process.platform !== 'linux' || !isRecordedNatively || spawnSync('cc', ['--version']).status !== 0;

function install(name, ...flags) {
  const file = join(project({ [`node_modules/${name}/index.js`]: '' }), 'node_modules', name, `${name}.node`);
  execFileSync('cc', ['-shared', '-fPIC', ...flags, '-o', file, join(__dirname, 'fixtures/addon.c')]);
  return { file, ...require(file) };
}

/** Records each function for a while, and gives a way to ask for the hottest function under one, from the stored text. */
function record(callers) {
  profile();
  for (const call of Object.values(callers)) {
    for (const end = performance.now() + 150; performance.now() < end; ) call();
  }
  const stored = analyze(JSON.stringify(profileEnd().data));
  return (caller) => stored.filter({ focus: caller }).functions();
}

const hottest = ([first]) => [first.name, first.package];

test("an addon's time is its package's, wherever the addon spends it", { skip }, () => {
  const [named, stripped] = [install('named'), install('stripped', '-s')];
  const under = record({
    computes: () => named.compute(),
    hides: () => stripped.compute(),
    fills: () => stripped.fill(),
    decodes: () => named.decode(),
    derives: () => pbkdf2Sync('a', 'b', 5000, 32, 'sha256'),
  });
  assert.deepEqual(hottest(under('computes')), ['grind', 'named']);
  assert.deepEqual(hottest(under('hides')), ['stripped.node', 'stripped']);
  assert.match(hottest(under('fills')).join(), /(libc|musl|memset).*,stripped$/);
  assert.equal(under('decodes').find((it) => it.category !== 'gc').package, 'named');
  assert.ok(!under('derives').some((it) => it.file?.endsWith('.node')));
});

test('a file that was replaced after it was loaded lends no names', { skip }, () => {
  const replaced = install('replaced');
  fs.renameSync(install('other', '-O2').file, replaced.file);
  const under = record({ computes: () => replaced.compute() });
  assert.deepEqual(hottest(under('computes')), ['replaced.node', 'replaced']);
});
