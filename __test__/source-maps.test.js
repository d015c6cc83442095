const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeAsync, analyzeFile, analyzeFileAsync } = require('cpuprof-native');
const { transformSync } = require('esbuild');
const { cpuprof, project } = require('./support/cli.js');
const { fromText } = require('./support/profiles.js');

const SOURCE = '// Prices\n\nexport function addTax(price: number) {\n  return price * 1.2;\n}\n';
const built = transformSync(SOURCE, { loader: 'ts', format: 'esm', minify: true, sourcemap: true });
const MAP = { ...JSON.parse(built.map), sources: ['../src/tax.ts'] };
const [HEAD, SHORT_NAME] = built.code.match(/^function (\w+)\(/);
const LINKED = `${built.code}//# sourceMappingURL=app.js.map\n`;
const REMOTE = 'https://cdn.example/dist/app.js?v=2';

/** Two samples in the built function, in each of the scripts. */
function recording(...scripts) {
  const raw = fromText(scripts.map((_, index) => `f${index}\nf${index}`).join('\n'));
  scripts.forEach((script, index) => {
    const { url, line = 0 } = typeof script === 'string' ? { url: script } : script;
    const node = raw.nodes.find(({ callFrame }) => callFrame.functionName === `f${index}`);
    node.callFrame = {
      ...node.callFrame,
      functionName: SHORT_NAME,
      url,
      lineNumber: line,
      columnNumber: HEAD.length - 1,
    };
  });
  return raw;
}

function app(map = MAP, files = {}) {
  const linked = map && { 'dist/app.js.map': typeof map === 'string' ? map : JSON.stringify(map) };
  const root = project({ 'dist/app.js': LINKED, ...linked, ...files });
  return { root, raw: recording(join(root, 'dist/app.js')) };
}

const hot = (profile) => profile.functions().filter((row) => row.self > 0);
const places = (profile, root = '') =>
  hot(profile)
    .map(({ name, file, line }) => `${name} ${file.replace(`${root}/`, root ? '' : '/')}:${line}`)
    .sort();
const codes = (profile) => profile.warnings.map(({ code }) => code);
const outcome = ({ root, raw }, options) => {
  const profile = analyze(raw, { root, ...options });
  return [...places(profile, root), ...codes(profile)];
};
const ORIGINAL = 'addTax src/tax.ts:3';
const RECORDED = `${SHORT_NAME} dist/app.js:1`;

test('a linked map needs no file member, and can be turned off', () => {
  assert.equal(MAP.file, undefined);
  assert.deepEqual(outcome(app()), [ORIGINAL]);
  assert.deepEqual(outcome(app({ ...MAP, file: 'other.js' })), [ORIGINAL]);
  assert.deepEqual(outcome(app(), { sourceMaps: false }), [RECORDED]);
});

test('inline maps, short and long, in both encodings', () => {
  for (const padding of ['', 'x'.repeat(10_000)]) {
    const json = JSON.stringify({ ...MAP, x_padding: padding });
    for (const data of [`;charset=utf-8;base64,${btoa(json)}`, `,${encodeURIComponent(json)}`]) {
      const script = `${built.code}//# sourceMappingURL=data:application/json${data}\n`;
      assert.deepEqual(outcome(app(null, { 'dist/app.js': script })), [ORIGINAL]);
    }
  }
});

test('a rewrite is noticed, even at the same size and time', () => {
  const rewrite = (path, text) => {
    fs.writeFileSync(path, text);
    fs.utimesSync(path, 1e9, 1e9);
  };
  const mapOf = (name) => JSON.stringify({ x_padding: 'x'.repeat(300_000), ...MAP }).replaceAll('addTax', name);
  const inline = (name) => `${built.code}//# sourceMappingURL=data:application/json;base64,${btoa(mapOf(name))}\n`;
  const ways = [
    ['dist/app.js.map', mapOf],
    ['dist/app.js.map', (name) => `\uFEFF${mapOf(name)}`],
    ['dist/app.js', inline],
  ];
  for (const [file, textOf] of ways) {
    const made = app();
    for (const name of ['addTax', 'addTax', 'addVat', 'addTax']) {
      rewrite(join(made.root, file), textOf(name));
      assert.deepEqual(outcome(made), [`${name} src/tax.ts:3`]);
    }
  }

  const made = app();
  for (const name of ['addTax', 'addVat']) {
    assert.deepEqual(outcome(made, { sourceMaps: () => mapOf(name) }), [`${name} src/tax.ts:3`]);
  }
  assert.deepEqual(outcome(made), [ORIGINAL]);
  const map = join(made.root, 'dist/app.js.map');
  rewrite(map, fs.readFileSync(map, 'utf8').replace('{', '['));
  assert.deepEqual(outcome(made), [RECORDED, 'source-map-broken']);
  fs.rmSync(map);
  assert.deepEqual(outcome(made), [RECORDED, 'source-map-missing']);
});

test('an indexed map, whose sections have roots of their own', () => {
  const sections = [
    { offset: { line: 0, column: 0 }, map: MAP },
    { offset: { line: 1, column: 0 }, map: { ...MAP, sourceRoot: '../lib', sources: ['vat.ts'] } },
  ];
  const { root } = app({ version: 3, sections }, { 'dist/app.js': built.code + LINKED });
  const url = join(root, 'dist/app.js');
  assert.deepEqual(outcome({ root, raw: recording(url, { url, line: 1 }) }), ['addTax lib/vat.ts:3', ORIGINAL]);
});

test('sourceRoot and webpack:// sources', () => {
  for (const members of [
    { sourceRoot: '../src', sources: ['tax.ts'] },
    { sourceRoot: '../src/', sources: ['./tax.ts'] },
    { sources: ['webpack:///./src/tax.ts'] },
    { sources: ['webpack://shop/./src/tax.ts?a1b2'] },
    { sources: ['webpack://@acme/shop/./src/tax.ts'] },
    { sourceRoot: 'webpack:///', sources: ['./src/tax.ts'] },
  ])
    assert.deepEqual(outcome(app({ ...MAP, ...members })), [ORIGINAL], JSON.stringify(members));
});

test("Turbopack's sources are files of the project, and its own code is a dependency", () => {
  for (const [source, file] of [
    ['turbopack:///[project]/src/tax.ts', 'src/tax.ts'],
    ['turbopack://[project]/src/tax.ts', 'src/tax.ts'],
    ['turbopack:///%5Bproject%5D/app/%5Bid%5D/page.ts', 'app/[id]/page.ts'],
    ['turbopack:///[turbopack]/runtime.ts', 'node_modules/turbopack/runtime.ts'],
  ])
    assert.deepEqual(outcome(app({ ...MAP, sources: [source] })), [`addTax ${file}:3`]);
});

test('a source is not taken for the bundle of the same path, as Next.js lays them out', () => {
  const output = {
    'package.json': '{"private":true}',
    '.next/package.json': '{"type":"commonjs"}',
    '.next/server/app/page.js': `${built.code}//# sourceMappingURL=page.js.map`,
    '.next/server/app/page.js.map': JSON.stringify({ ...MAP, sources: ['webpack://shop/./app/page.js'] }),
  };
  for (const sources of [{ 'app/page.js': SOURCE }, {}]) {
    const root = project({ ...output, ...sources });
    const raw = recording(join(root, '.next/server/app/page.js'));
    assert.deepEqual(outcome({ root, raw }), ['addTax app/page.js:3']);
  }
});

test("Next.js's own sources are not taken for the app's", () => {
  const map = { ...MAP, sources: ['webpack://shop/../../src/shared/tax.ts'] };
  const installed = app(map, { 'node_modules/next/dist/shared/tax.js': '' });
  assert.deepEqual(outcome(installed), ['addTax node_modules/next/src/shared/tax.ts:3']);
});

test('the sources in an ignore list are dependencies, also once stored', () => {
  const listed = { ...MAP, ignoreList: [0, 7] };
  const before = { offset: { line: 0, column: 0 }, map: { version: 3, sources: ['a.ts'], mappings: '' } };
  for (const [map, category] of [
    [listed, 'dependency'],
    [{ ...MAP, x_google_ignoreList: [0] }, 'dependency'],
    [{ version: 3, sections: [before, { ...before, map: listed }] }, 'dependency'],
    [{ ...MAP, ignoreList: [], x_google_ignoreList: [0] }, 'app'],
    [{ ...MAP, ignoreList: 'all' }, 'app'],
  ]) {
    const { root, raw } = app(map);
    const profile = analyze(raw, { root });
    for (const it of [profile, analyze(profile.export('cpuprofile'))])
      assert.deepEqual([hot(it)[0].name, hot(it)[0].category], ['addTax', category]);
  }
});

test('segments in any order, and a source with a text and no name', () => {
  // Column 12 of the script comes first, and then column 10, which is the function's parenthesis.
  assert.deepEqual(outcome(app({ ...MAP, mappings: 'YAGE,FADoB' })), [ORIGINAL]);
  assert.deepEqual(outcome(app({ ...MAP, sources: [null] })), ['addTax dist/app.js (source 1):3']);
  assert.deepEqual(outcome(app({ ...MAP, sources: [null], sourcesContent: [] })), [RECORDED, 'source-map-broken']);
});

test('comments may follow the link to a map, but code may not', () => {
  const ending = (text) => outcome(app(MAP, { 'dist/app.js': built.code + text }));
  const link = '//# sourceMappingURL=app.js.map';
  for (const text of [
    `${link}\n/* built today */`,
    `${link} /* built today */\n`,
    `${link}\r\n/*!\r\n * src/*.ts\r\n */ // end\r\n`,
    `${link}\n/*\n${' * licence\n'.repeat(900)} */\n`,
    '/*# sourceMappingURL=app.js.map */ /* built today */',
  ])
    assert.deepEqual(ending(text), [ORIGINAL], text.slice(0, 60));
  assert.deepEqual(ending(`${link}\n/* a */ run(); /* b */`), [RECORDED]);
});

test("the maps of Vite's bundled dependencies apply by themselves", () => {
  const bundle = 'node_modules/.vite/deps/tax.js';
  const map = JSON.stringify({ ...MAP, sources: ['../../tax/index.ts'] });
  const root = project({ [bundle]: `\n${built.code}`, [`${bundle}.map`]: map.replace('"mappings":"', '$&;') });
  const server = 'http://localhost:5173';
  for (const url of [`${server}/${bundle}?v=1f`, `${server}/shop/${bundle}`, `${server}/@fs${root}/${bundle}`])
    assert.deepEqual(outcome({ root, raw: recording({ url, line: 1 }) }), ['addTax node_modules/tax/index.ts:3']);
  const other = analyze(recording({ url: `${server}/${bundle}`, line: 7 }), { root });
  assert.deepEqual([hot(other)[0].name, codes(other)], [SHORT_NAME, ['source-map-stale']]);
});

test('a dependency that leaves out its map is no cause for a warning', () => {
  const root = project({ 'node_modules/tax/app.js': LINKED });
  const raw = recording(join(root, 'node_modules/tax/app.js'));
  assert.deepEqual(outcome({ root, raw }), [`${SHORT_NAME} node_modules/tax/app.js:1`]);
});

test('a source takes the package of its nearest package.json', () => {
  const files = { 'package.json': '{"name":"shop"}', 'packages/tax/package.json': '{"name":"@shop/tax"}' };
  for (const [source, expected] of [
    ['../src/tax.ts', ['shop', 'app']],
    ['../packages/tax/src/tax.ts', ['@shop/tax', 'app']],
    ['../node_modules/@vat/rates/tax.ts', ['@vat/rates', 'dependency']],
  ]) {
    const { root, raw } = app({ ...MAP, sources: [source] }, { ...files, [source.slice(3)]: SOURCE });
    const [row] = hot(analyze(raw, { root }));
    assert.deepEqual([row.package, row.category], expected);
  }
});

test('the nearest package.json is found through links, detours and folders that do not exist', () => {
  const root = project({ 'package.json': '{"name":"shop"}', 'tax/package.json': '{"name":"tax"}', 'tax/src/a.js': '' });
  const elsewhere = project({ 'package.json': '{"name":"outside"}' });
  fs.symlinkSync(root, join(elsewhere, 'link'));
  for (const [file, expected] of [
    [`${root}/tax${'/a'.repeat(1500)}.js`, 'tax'],
    [`${root}${'/tax/..'.repeat(400)}/a.js`, 'shop'],
    [`${root}/gone/tax/a.js`, 'shop'],
    [`${elsewhere}/link/tax/src/a.js`, 'tax'],
    [`${elsewhere}/a.js`, '(app)'],
  ])
    assert.equal(hot(analyze(recording(file), { root }))[0].package, expected);
});

test('the caller supplies maps for a remote or moved bundle', async () => {
  const { root: maps } = app();
  const root = project();
  for (const [script, source] of [
    [REMOTE, 'https://cdn.example/src/tax.ts'],
    ['/srv/dist/app.js', '/srv/src/tax.ts'],
  ]) {
    const raw = recording(script);
    const file = join(project({ 'a.cpuprofile': JSON.stringify(raw) }), 'a.cpuprofile');
    assert.deepEqual(places(analyze(raw, { root })), [`${SHORT_NAME} ${script}:1`]);
    for (const [sourceMaps, expected] of [
      [[join(maps, 'dist/app.js.map')], join(maps, 'src/tax.ts')],
      [[maps], join(maps, 'src/tax.ts')],
      [(asked) => (asked === script ? MAP : undefined), source],
      [() => JSON.stringify(MAP), source],
    ]) {
      const options = { root, sourceMaps };
      const loads = [
        analyze(raw, options),
        analyzeFile(file, options),
        analyzeAsync(raw, options),
        analyzeFileAsync(file, options),
      ];
      for (const profile of await Promise.all(loads)) assert.deepEqual(places(profile), [`addTax ${expected}:3`]);
    }
  }
});

test('a look-up is asked once a script, and a script it has nothing for keeps its own map', () => {
  const [given, asked] = [app(), []];
  assert.deepEqual(outcome(given, { sourceMaps: (file) => void asked.push(file) }), [ORIGINAL]);
  assert.deepEqual(asked, [join(given.root, 'dist/app.js')]);
  assert.throws(() => outcome(given, { sourceMaps: async () => MAP }), /sourceMaps/);
  assert.throws(() => outcome(given, { sourceMaps: [join(given.root, 'none.map')] }), /none\.map/);
});

test('named maps pair by path or file member, and never by a guess', () => {
  const json = JSON.stringify(MAP);
  const root = project({
    'a/app.js.map': json,
    'b/app.js.map': json,
    'c/1.map': JSON.stringify({ ...MAP, file: 'app.js' }),
  });
  const given = { root, raw: recording(REMOTE) };
  assert.deepEqual(outcome(given, { sourceMaps: [join(root, 'c/1.map')] }), [ORIGINAL]);
  assert.deepEqual(outcome(given, { sourceMaps: [root] }).slice(1), ['source-map-ambiguous']);
});

test('among namesakes the longest shared ending pairs, and an installed script needs its package', () => {
  const maps = ['a', 'x/a', 'b', 'dep/lib', 'lib'].map((folder) => [`${folder}/index.js.map`, JSON.stringify(MAP)]);
  const root = project(Object.fromEntries(maps));
  const folders = ['x/a', 'y/a', 'c', 'node_modules/other/lib', '1/b', '2/b'];
  const raw = recording(...folders.map((folder) => `/srv/${folder}/index.js`));
  const recorded = folders.slice(1).map((folder) => `${SHORT_NAME} /srv/${folder}/index.js:1`);
  const profile = analyze(raw, { root, sourceMaps: [root] });
  assert.deepEqual(places(profile, root), ['addTax x/src/tax.ts:3', ...recorded].sort());
  const ambiguous = profile.warnings.map(({ code, message }) => `${code} ${message.split(':')[0]}`);
  assert.deepEqual(
    ambiguous.sort(),
    ['1/b', '2/b', 'c', 'y/a'].map((folder) => `source-map-ambiguous /srv/${folder}/index.js`),
  );
});

test('a missing or broken map is a warning, and the frame stays', () => {
  assert.deepEqual(outcome(app(null)), [RECORDED, 'source-map-missing']);
  for (const map of ['{"version":3,', '[]', '<html>', { ...MAP, mappings: '!!' }, { ...MAP, sources: [] }])
    assert.deepEqual(outcome(app(map)), [RECORDED, 'source-map-broken'], JSON.stringify(map));
  assert.deepEqual(outcome(app(null, { 'dist/app.js': built.code })), [RECORDED]);
});

test('a script that changed after the profile was written is mapped only by a named map', () => {
  const { root, raw } = app();
  const file = join(root, 'a.cpuprofile');
  fs.writeFileSync(file, JSON.stringify(raw));
  assert.deepEqual(places(analyzeFile(file, { root }), root), [ORIGINAL]);
  fs.utimesSync(file, 1e9, 1e9);
  const stale = analyzeFile(file, { root });
  assert.deepEqual([...places(stale, root), ...codes(stale)], [RECORDED, 'source-map-stale']);
  assert.deepEqual(places(analyzeFile(file, { root, sourceMaps: [root] }), root), [ORIGINAL]);
});

test('exported frames are never mapped twice, but those left as recorded can be mapped later', () => {
  const given = app();
  const { root, raw } = given;
  const again = { sourceMaps: () => ({ ...MAP, sources: ['twice.ts'], mappings: `AAAA;AAAA;AAAA` }) };
  for (const format of ['cpuprofile', 'speedscope']) {
    const exported = (options) => ({ root, raw: analyze(raw, { root, ...options }).export(format) });
    assert.deepEqual(outcome(exported(), again), [ORIGINAL], format);
    assert.deepEqual(outcome(exported({ sourceMaps: false })), [ORIGINAL], format);
  }
});

test('frames stored without their missing map keep the warning, until a later load finds the map', () => {
  const { root, raw } = app(null);
  const stored = { root, raw: analyze(raw, { root }).export('cpuprofile') };
  assert.deepEqual(outcome(stored), [RECORDED, 'source-map-missing']);
  assert.deepEqual(outcome(stored, { sourceMaps: () => MAP }), [ORIGINAL]);
  assert.deepEqual(outcome(stored, { sourceMaps: [root] }), [RECORDED, 'source-map-missing', 'source-map-unused']);
});

test('nothing is read outside the root, through a link, or from a pipe', async () => {
  const outside = app(MAP, { 'src/tax.ts': SOURCE }).root;
  assert.deepEqual(places(analyze(recording(join(outside, 'dist/app.js')), { root: project() }), outside), [RECORDED]);

  const linkedScript = project({ 'dist/app.js.map': JSON.stringify(MAP) });
  fs.symlinkSync(join(outside, 'dist/app.js'), join(linkedScript, 'dist/app.js'));
  assert.deepEqual(outcome({ root: linkedScript, raw: recording(join(linkedScript, 'dist/app.js')) }), [RECORDED]);

  const [link, pipe, piped] = [app(null), app(null), app()];
  fs.symlinkSync(join(outside, 'dist/app.js.map'), join(link.root, 'dist/app.js.map'));
  fs.rmSync(join(piped.root, 'dist/app.js'));
  execFileSync('mkfifo', [join(pipe.root, 'dist/app.js.map'), join(piped.root, 'dist/app.js')]);
  const url = encodeURI(join(outside, 'dist/app.js.map'));
  const absolute = app(null, { 'dist/app.js': `${built.code}//# sourceMappingURL=${url}` });
  for (const given of [link, pipe, absolute]) assert.deepEqual(outcome(given), [RECORDED, 'source-map-missing']);
  assert.deepEqual(outcome(piped), [RECORDED]);

  const { root, raw } = app({ ...MAP, sourcesContent: undefined, sources: [join(outside, 'src/tax.ts')] });
  fs.writeFileSync(
    join(root, 'a.cpuprofile'),
    JSON.stringify({ ...raw, lines: [1, 1], columns: [HEAD.length + 4, HEAD.length + 4] }),
  );
  const shown = async (...flags) => (await cpuprof(root, ['a.cpuprofile', '--function', 'addTax', ...flags])).stdout;
  const [within, beyond] = await Promise.all([shown('--root', join(root, '..')), shown()]);
  assert.match(within, /price \* 1\.2/);
  assert.match(beyond, /tax\.ts:3/);
  assert.doesNotMatch(beyond, /price \* 1\.2/);
});

test('--source-maps and --no-source-maps', async () => {
  const { root, raw } = app();
  fs.writeFileSync(join(root, 'local.cpuprofile'), JSON.stringify(raw));
  fs.writeFileSync(join(root, 'remote.cpuprofile'), JSON.stringify(recording(REMOTE)));
  const [named, off] = await Promise.all([
    cpuprof(root, ['remote.cpuprofile', '--source-maps', 'dist']),
    cpuprof(root, ['local.cpuprofile', '--no-source-maps']),
  ]);
  assert.match(named.stdout, /addTax.*src\/tax\.ts:3/);
  assert.match(off.stdout, /dist\/app\.js:1/);
  assert.doesNotMatch(off.stdout, /addTax/);
});
