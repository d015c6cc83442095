const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { cpuprof, project, start } = require('./support/cli');

const library = (version) => `exports.version = '${version}';
  exports.work = function work() { let sum = 0; for (let i = 0; i < 1e7; i++) sum = (sum * 31 + i) % 1009; return sum; };`;

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd, stdio: 'pipe' });

/** A workspace whose library has changed since `main`. */
function repository(files) {
  const top = project({
    '.gitignore': 'node_modules\ndist\n',
    'package.json': '{ "name": "shop" }',
    'package-lock.json': '{}\n',
    'packages/lib/index.js': library('old'),
    'packages/app/main.js': `require('lib').work();
      const seen = ['lib', 'plugin', 'shop/packages/lib'].map((name) => require(name).version);
      require('node:fs').appendFileSync(process.env.LOG, seen + '\\n');`,
    'node_modules/plugin/index.js': "module.exports = require('lib');",
    ...files,
  });
  fs.symlinkSync('../packages/lib', join(top, 'node_modules/lib'));
  fs.symlinkSync(top, join(top, 'node_modules/shop'));
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'Start'],
  ])
    git(top, ...args);
  fs.writeFileSync(join(top, 'packages/lib/index.js'), library('new'));
  for (const hook of ['post-checkout', 'post-index-change'])
    fs.writeFileSync(join(top, '.git/hooks', hook), `#!/bin/sh\ntouch '${top}/hooked'`, { mode: 0o755 });
  const env = { TMPDIR: project(), LOG: join(project(), 'log') };
  const state = () =>
    execFileSync('find', ['.', '-exec', 'ls', '-di', '{}', '+'], { cwd: top, encoding: 'utf8' }).split('\n').sort();
  const before = state();
  const assertUntouched = () => assert.deepEqual([state(), fs.readdirSync(env.TMPDIR)], [before, []]);
  return { top, env, assertUntouched, log: () => fs.readFileSync(env.LOG, 'utf8').trim().split('\n') };
}

const against = (ref, ...command) => ['compare', '--base-ref', ref, '--runs', '1', '--json', '--', ...command];

test('from a subfolder, each side runs its own workspace packages, and their functions match', async () => {
  const { top, env, log, assertUntouched } = repository();
  const cwd = join(top, 'packages/app');
  const { status, stdout, stderr } = await cpuprof(cwd, against('main', 'node', join(cwd, 'main.js')), { env });
  assert.equal(status, 0, stderr);
  assert.deepEqual(log(), ['old,old,old', 'new,new,new', 'old,old,old', 'new,new,new']);
  const rows = JSON.parse(stdout).functions.filter(({ name }) => name === 'work');
  assert.deepEqual(
    rows.map(({ base, head }) => base > 0 && head > 0),
    [true],
  );
  assertUntouched();
});

test('under --steps, one run of each side gives the verdict', async () => {
  const { top, env } = repository();
  const args = ['compare', '--base-ref', 'main', '--steps', '--json', '--', 'node', 'packages/app/main.js'];
  const outcome = async (...words) => {
    const { verdict, total } = JSON.parse((await cpuprof(top, words, { env })).stdout);
    return [verdict, total.delta];
  };
  assert.deepEqual(await outcome(...args), ['unchanged', 0]);
  const same = ['base', 'head'].flatMap((side) => [`--${side}-command`, 'node packages/app/main.js']);
  assert.deepEqual(await outcome('compare', '--steps', '--json', ...same), ['unchanged', 0]);
  fs.writeFileSync(join(top, 'packages/lib/index.js'), library('new').replace('1e7', '11e6'));
  assert.deepEqual(await outcome(...args), ['regression', 1e6]);
});

test("a workspace's command on the PATH is the base's own", async () => {
  const tool = "#!/usr/bin/env node\nrequire('./main.js');";
  const { top, env, log } = repository({ 'packages/app/tool.js': tool });
  const bin = join(top, 'node_modules/.bin');
  fs.mkdirSync(bin);
  fs.symlinkSync('../../packages/app/tool.js', join(bin, 'tool'));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
  await cpuprof(top, against('main', 'tool'), { env: { ...env, PATH } });
  assert.deepEqual(log().slice(2), ['old,old,old', 'new,new,new']);
});

test('what stands in the way is named, and nothing is left', async () => {
  const { top, env, assertUntouched } = repository({ 'dist/main.js': '' });
  const refuses = async (cwd, args, message) => {
    const { status, stderr } = await cpuprof(cwd, args, { env });
    assert.match(stderr, message);
    assert.equal(status, 2);
  };
  await refuses(top, against('main'), /runs one command/);
  await refuses(top, against('mian', 'node'), /no commit "mian"/);
  await refuses(top, against('main', 'node', 'dist/main.js'), /base command failed.*lacks dist\/.*build/s);
  await refuses(top, against('main', 'node', '-e', `require('${top}/packages/lib').work()`), /is the work tree's/);
  fs.writeFileSync(join(top, 'package-lock.json'), '{ "packages": {} }');
  await refuses(top, against('main', 'node'), /package-lock.json differs in main.*\n {2}git worktree add.*\n.*npm ci/);
  assertUntouched();
  const clone = project();
  git(clone, 'clone', '--depth=1', `file://${top}`, '.');
  await refuses(clone, against('HEAD~1', 'node'), /shallow clone/);
});

test('Ctrl-C leaves nothing, and the checkout of a killed run goes with the next', async () => {
  const wait = "require('node:fs').writeFileSync(process.env.LOG, ''); setInterval(() => {}, 1000);";
  const { top, env, assertUntouched } = repository({ 'wait.js': wait });
  for (const signal of ['SIGINT', 'SIGKILL', 'SIGTERM']) {
    fs.rmSync(env.LOG, { force: true });
    const { child, ended } = start(top, against('main', 'node', 'wait.js'), { env });
    while (!fs.existsSync(env.LOG) && child.exitCode === null) await sleep(20);
    process.kill(-child.pid, signal);
    assert.equal((await ended).signal, signal);
    if (signal === 'SIGINT') assertUntouched();
    assert.equal(fs.readdirSync(env.TMPDIR).filter((it) => it.startsWith('base')).length, signal === 'SIGKILL' ? 1 : 0);
  }
});
