const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { analyze, attach } = require('..');
const { dropQueries } = require('../lib/attach/script-urls.js');
const { commandName } = require('../lib/output/command-name.js');
const { PACKAGE, SPIN, cpuprof, project } = require('./support/cli');
const { startProcess } = require('./support/targets');

const SECRET = 'hush7';

/** All that a command printed and stored, with the report's payloads unpacked. */
function everything(folder, { stdout, stderr }) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => /\.(html|cpuprofile)$/.test(name));
  const texts = names.map((name) => fs.readFileSync(join(folder, name), 'utf8'));
  const payloads = texts.flatMap((text) => text.match(/H4sI[\w+/=]{40,}/g) ?? []);
  assert.ok(payloads.length > 0);
  return [stdout, stderr, ...texts, ...payloads.map((it) => gunzipSync(Buffer.from(it, 'base64')))].join('\n');
}

test('a command is named by its program and its script', () => {
  const files = { 'app.js': '', 'hook.js': '', '.env': '', 'package.json': '{"scripts":{"build":""}}' };
  const folder = project(files);
  for (const [command, name] of Object.entries({
    '/usr/bin/node app.js --key=S S': 'node app.js',
    'node --title S -r ./hook.js --env-file .env app.js hook.js': 'node app.js',
    'node --expose-gc app hook.js': 'node app',
    'node -e S app.js': 'node',
    'node - app.js': 'node',
    'node S app.js': 'node',
    'node --run build -- S': 'node --run build',
    'env KEY=S node app.js S': 'env node app.js',
    'env -u S node app.js': 'env',
    'KEY=S node app.js': 'KEY=…',
    'bash -lc S': 'bash',
    'npm run --silent lint -- S': 'npm run lint',
    'npm test S': 'npm test',
    'npm --otp S run build': 'npm',
    'yarn build S': 'yarn build',
    'npx -y tsx app.js S': 'npx tsx app.js',
    'npx https://ann:S@example.test/tool.tgz': 'npx',
    'eslint app.js': 'eslint',
  })) {
    assert.equal(commandName(command.split(' '), folder), name);
    if (!command.startsWith('/')) assert.equal(commandName([command], folder), name);
  }
});

test('a run holds no argument, evaluated code or code of a data: URL', async () => {
  const module = `data:text/javascript,${encodeURIComponent(`${SPIN}spin(40); // ${SECRET}`)}`;
  const code = `${SPIN}spin(40); eval('spin(20) // ${SECRET}'); import(${JSON.stringify(module)});
    new (require('worker_threads').Worker)(new URL(${JSON.stringify(module)}), { argv: ['${SECRET}'] });`;
  const here = project();
  const command = [process.execPath, '-e', code, `postgres://ann:${SECRET}@db`];
  const result = await cpuprof(here, ['run', '-n', '-o', 'out', '--imports', '--allocations', '--', ...command]);
  assert.equal(result.status, 0, result.stderr);
  const all = everything(join(here, 'out'), result);
  assert.match(all, /data:[\da-f]{8}/);
  assert.doesNotMatch(all, new RegExp(SECRET));
});

test("a raw recording holds no query, login or code of a script's URL", async () => {
  const here = project({
    'slow.mjs': `${SPIN}spin(30);`,
    'main.mjs': `import { createRequire } from 'node:module';
      import { runInThisContext } from 'node:vm';
      const capture = createRequire(import.meta.url)(${JSON.stringify(PACKAGE)}).profile('', { imports: true });
      const slow = ${JSON.stringify(`/* ${SECRET} */ ${SPIN}spin(30);`)};
      await import('./slow.mjs?key=${SECRET}');
      await import('data:text/javascript,' + encodeURIComponent(slow));
      runInThisContext(slow, { filename: 'https://ann:${SECRET}@example.test/a.js?key=${SECRET}' });
      console.log(JSON.stringify(capture.profileEnd().data));`,
  });
  const text = execFileSync(process.execPath, ['main.mjs'], { cwd: here, encoding: 'utf8' });
  for (const kept of [/slow\.mjs"/, /"data:[\da-f]{8}"/, /\/\/example\.test\/a\.js\?[\da-f]{8}"/])
    assert.match(text, kept);
  assert.doesNotMatch(text, new RegExp(SECRET));
});

test("a data: URL stays in another tool's profile, and leaves a capture's figures", async () => {
  const { analyze, measure } = require('..');
  const url = `data:text/javascript,${encodeURIComponent(`${SPIN}export { spin }; // ${SECRET}`)}`;
  const nodes = [{ id: 1, callFrame: { functionName: 'spin', url, lineNumber: 0, columnNumber: 0 } }];
  assert.equal(analyze({ nodes, samples: [1], timeDeltas: [0], startTime: 0, endTime: 9 }).functions()[0].file, url);
  const { spin } = await import(url);
  const files = measure(() => spin(40))
    .profile.files()
    .map(({ name }) => name)
    .join();
  assert.deepEqual([/data:[\da-f]{8}/.test(files), files.includes(SECRET)], [true, false], files);
});

test("a map that is kept for later does not keep its script's query", () => {
  const url = `file:///app/a.ts?key=${SECRET}`;
  const frame = { functionName: 'work', url, scriptId: '1', lineNumber: 0, columnNumber: 0 };
  const nodes = [
    { id: 1, callFrame: { ...frame, functionName: '(root)', url: '' }, children: [2] },
    { id: 2, callFrame: frame },
  ];
  const maps = { [url]: JSON.stringify({ version: 3, sources: ['a.ts'], names: [], mappings: 'AAAA' }) };
  const data = {
    nodes,
    startTime: 0,
    endTime: 2000,
    samples: [2],
    timeDeltas: [1000],
    x_cpuprof: { version: 2, scripts: { maps } },
  };
  const text = String(analyze(data, { sourceMaps: false }).export('cpuprofile'));
  assert.match(text, /mappings/);
  assert.doesNotMatch(text, new RegExp(SECRET));
});

test('errors repeat no argument', async () => {
  for (const args of [
    ['run', '-n', '--', `KEY=${SECRET}`, 'node'],
    ['run', '-n', '--', `node app.js ${SECRET}`],
    ['run', '-n', '--', 'true', SECRET],
    ['compare', '--base-command', `node -e "process.exit(3)" ${SECRET}`, '--head-command', 'node -e 0'],
    ['compare', '--base-command', 'node', SECRET, '--head-command', 'node'],
  ]) {
    const { status, stderr } = await cpuprof(project(), args);
    assert.ok(status !== 0 && stderr && !stderr.includes(SECRET), stderr);
  }
});

test('attach names no argument of the target or its children', { skip: process.platform !== 'linux' }, async (t) => {
  const folder = project({ 'child.js': `console.log('ready'); process.stdin.resume();` });
  const code = `require('child_process').spawn(process.execPath, ['child.js', '${SECRET}'], { stdio: ['pipe', 1, 2] })`;
  const target = await startProcess(t, process.execPath, ['--inspect-port=0', '-e', code, SECRET], folder);
  const profile = await attach(target.pid, { duration: 100, metric: 'retained' });
  assert.equal(profile.threads[0].name, `node (pid ${target.pid})`);
  assert.match(profile.toText(), /\(node child\.js\)/);
  assert.match(profile.toText(), /retained .* of what was allocated while recording/);
  assert.doesNotMatch(profile.toText(), new RegExp(SECRET));
});

test("a page's scripts lose their queries, and stay apart", () => {
  const url = 'https://example.test/a.js';
  const nodes = [`${url}?key=1`, `${url}?key=2`, `${url}?key=1`].map((url) => ({ callFrame: { url } }));
  const sources = { [`${url}?key=2`]: 'text' };
  dropQueries(nodes, [sources]);
  assert.deepEqual(
    nodes.map(({ callFrame }) => callFrame.url),
    [url, `${url}?2`, url],
  );
  assert.deepEqual(sources, { [`${url}?2`]: 'text' });
});
