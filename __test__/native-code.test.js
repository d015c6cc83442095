const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const { pbkdf2Sync } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, measure, profile, profileEnd } = require('..');
const { project } = require('./support/cli');

const isRecordedNatively = [20, 22, 24, 26].includes(Number.parseInt(process.versions.node, 10));
const skip = process.platform !== 'linux' || !isRecordedNatively || spawnSync('cc', ['--version']).status !== 0;

const CLI = join(__dirname, '..', require('../package.json').bin.cpuprof);
const WRAPPER = 'module.exports = (addon, name) => addon.queue(name);';

function install(name, ...flags) {
  const file = join(project({ [`node_modules/${name}/index.js`]: WRAPPER }), 'node_modules', name, `${name}.node`);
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

test("a wait for an addon's job is named, and a nameless job after its package", { skip }, async () => {
  const addon = install('images');
  const queue = require(join(addon.file, '../index.js'));
  const names = { '/resize': 'generic', '/login': 'bcrypt:CompareAsyncWorker' };
  const server = http.createServer((req, res) => queue(addon, names[req.url]).then(() => res.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  async function client() {
    for (const path of ['/resize', '/login', '/resize', '/login']) {
      const request = http.get({ host: '127.0.0.1', port: server.address().port, path, agent: false });
      await once((await once(request, 'response'))[0].resume(), 'end');
    }
  }
  const recording = await measure(client, { requests: true }).finally(() => server.close());
  const stored = analyze(JSON.stringify(recording.data));
  const kindOf = (route) => stored.labels('route').find(({ value }) => value === route).awaited[0].kind;
  assert.deepEqual([kindOf('GET /resize'), kindOf('GET /login')], ['other', 'crypto']);
  const resize = stored.filter({ labels: { route: 'GET /resize' } }).toText();
  assert.match(resize, /GET \/resize takes .* waiting for (the full thread pool \()?an addon's job/);
  const json = execFileSync(process.execPath, [CLI, '-', '--json'], { input: JSON.stringify(recording.data) });
  const kinds = JSON.parse(json).pool.jobs.map(({ kind }) => kind);
  assert.deepEqual(kinds.sort(), ['bcrypt:CompareAsyncWorker', 'images']);
});
