const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { before, test } = require('node:test');
const { analyze, analyzeFile, compare } = require('..');
const { payloadOf } = require('./support/report');
const { cpuprof, project } = require('./support/cli');
const { fromText } = require('./support/profiles.js');

// Each function waits in its own code, so it has samples however busy the machine is.
const WAIT = 'for (let turn = 0; turn < 8; turn++) Atomics.wait(cell, 0, 0, 10);';
const APP = `const cell = new Int32Array(new SharedArrayBuffer(4));
const app = { get: (path, handler) => handler() };
app.get('/üsers', async (request) => { ${WAIT} });
const items = [1];
items.map(function (item) { ${WAIT} });
(() => { ${WAIT} })();
`;
const ALIASES = { 1: 'top level', 3: "app.get('/üsers') callback", 5: 'items.map callback' };
let folder;
const load = (root = folder) => analyzeFile(join(folder, 'out/run-1'), { root });
const aliasesOf = (rows) =>
  Object.fromEntries(rows.filter((row) => 'alias' in row).map((row) => [row.line, row.alias]));

before(async () => {
  folder = project({ 'app.js': APP });
  await cpuprof(folder, ['run', '-n', '-o', 'out', '--', 'node', 'app.js']);
});

test('rows keep their name and gain an alias', () => {
  const profile = load();
  assert.deepEqual(aliasesOf(profile.functions()), ALIASES);
  assert.deepEqual(profile.summary({ top: 1000 }).functions, profile.functions());
  assert.ok(profile.functions().every(({ name, alias }) => !alias || name === '(anonymous)'));
});

test('text, Markdown and comparisons show it', () => {
  const profile = load();
  assert.match(profile.toText(), /items\.map callback +app\.js:5:20/);
  assert.match(profile.toMarkdown(), /`app\.get\('\/üsers'\) callback`/);
  assert.match(profile.hotPaths(), /top level \(app\.js:1\)/);
  assert.match(profile.hotPaths(), /\(anonymous app\.js:6\)/);
  assert.match(compare(profile.filter({ ignore: 'app.js' }), profile).toText(), /items\.map callback/);
});

test('--function finds it', async () => {
  for (const search of ["app.get('/üsers') callback", '/üsers']) {
    const { stdout } = await cpuprof(folder, ['out', '--function', search]);
    assert.match(stdout, /^app\.get\('\/üsers'\) callback {2}app\.js:3:19/);
  }
});

test('a report has it only if it may have source', () => {
  const payload = (sources) => payloadOf(load(), { sources });
  assert.ok(payload(true).includes('items.map callback'));
  assert.ok(!payload(false).includes('items.map callback'));
});

test('it follows a rewrite of the same size, and the current folder', (t) => {
  const [root, start] = [project({}), process.cwd()];
  const raw = fromText('f\nf');
  const { callFrame } = raw.nodes.find((node) => node.callFrame.functionName === 'f');
  Object.assign(callFrame, { functionName: '', url: join(root, 'a.js'), lineNumber: 1, columnNumber: 6 });
  const aliases = () => aliasesOf(analyze(raw).functions());
  t.after(() => process.chdir(start));
  for (const name of ['a.map', 'a.map', 'b.map']) {
    fs.writeFileSync(callFrame.url, `\n${name}((x) => x);`);
    process.chdir(folder);
    assert.deepEqual(aliases(), {});
    process.chdir(root);
    assert.deepEqual(aliases(), { 2: `${name} callback` });
  }
});

test('there is none for a file that is outside the root, has changed or does not fit', () => {
  assert.deepEqual(aliasesOf(load(project()).functions()), {});
  const [path, loadedBefore] = [join(folder, 'app.js'), load()];
  fs.writeFileSync(path, APP.replace('items.map', 'other.map'));
  fs.utimesSync(path, new Date(), new Date(Date.now() + 60_000));
  assert.deepEqual(aliasesOf(load().functions()), {});
  assert.deepEqual(aliasesOf(loadedBefore.functions()), {});
  // The time says that it is the recorded text, but one of its functions is now a call.
  fs.writeFileSync(path, APP.replace(/^\(\(\) => .*/m, 'a(b);'));
  fs.utimesSync(path, 1, 1);
  assert.deepEqual(aliasesOf(load().functions()), {});
  fs.writeFileSync(path, APP);
  fs.utimesSync(path, 1, 1);
  assert.deepEqual(aliasesOf(load().functions()), ALIASES);
});
