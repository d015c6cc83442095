// What loading each module costs, and which module asked for it.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { basename, join } = require('node:path');
const { describe, test } = require('node:test');
const { analyze, analyzeFile, merge } = require('..');
const { PACKAGE, SPIN, cpuprof, project } = require('./support/cli');

const RUN = ['run', '-n', '-o', 'out', '--imports'];
const short = (file) => file && basename(file);
const figures = (profile) => profile.imports().map((row) => [short(row.file), short(row.parent), row.self, row.total]);

/** A recording with a sample for each millisecond. A stack names files, and `file:name` a function in one. */
function recorded(stacks, importNotes) {
  const frame = (functionName, url, lineNumber) => ({ functionName, url, scriptId: '0', lineNumber, columnNumber: 0 });
  const nodes = [{ id: 1, callFrame: frame('(root)', '', -1), children: [] }];
  const samples = stacks.map((stack) =>
    stack.split(';').reduce((parent, word) => {
      const [file, name] = word.split(':');
      const callFrame = word.startsWith('/') ? frame(name ?? '', file, name ? 5 : 0) : frame(word, '', -1);
      nodes[parent - 1].children.push(nodes.length + 1);
      return nodes.push({ id: nodes.length + 1, callFrame, children: [] });
    }, 1),
  );
  const timeDeltas = samples.map((_, index) => (index ? 1000 : 0));
  const x_cpuprof = { version: 2, lastDuration: 1000, importNotes };
  return analyze({ nodes, samples, timeDeltas, startTime: 0, endTime: stacks.length * 1000, x_cpuprof });
}

const idle = (count) => Array(count).fill('(idle)');
const [MAIN, A, B, BACK] = [
  '/app/main.js',
  ...['a/a.js', 'b/b.js', 'a/back.js'].map((it) => `/app/node_modules/${it}`),
];
const CHAIN = [MAIN, A, B, BACK].map((file, index, files) => [file, files[index - 1] ?? null]);
const nested = () =>
  recorded(idle(10), {
    modules: CHAIN,
    steps: [0, 1, 2, 3, 2, 1, 0, null].map((module, index) => [500 + index * 1000, module, false]),
  });

describe('figures from notes', () => {
  test('a module has its own steps, and its total adds those below it', () => {
    assert.deepEqual(figures(nested()), [
      ['main.js', null, 2, 7],
      ['a.js', 'main.js', 2, 5],
      ['b.js', 'a.js', 2, 3],
      ['back.js', 'b.js', 1, 1],
    ]);
  });

  test('samples tell the modules of a graph apart, also after a top-level await', () => {
    const stacks = [`${B};${A}:helper`, B, `${A};evaluateSync`, '(program)', '(idle)', A, `${B}:later`];
    const steps = [
      [0, 0, true],
      [4000, null, false],
    ];
    const own = recorded(stacks, { modules: CHAIN.slice(0, 3), steps }).imports();
    assert.deepEqual(
      own.map((row) => row.self),
      [2, 1, 2],
    );
  });

  test('modules that wait together share the time in which the program did nothing else', () => {
    const waits = [
      [0, 0, 99_000],
      [1, 0, 4000],
    ];
    const stacks = [...idle(2), `${MAIN}:serve`, '(profiler)', ...idle(2)];
    assert.deepEqual(figures(recorded(stacks, { modules: CHAIN.slice(0, 2), waits })), [
      ['main.js', null, 3, 4],
      ['a.js', 'main.js', 1, 1],
    ]);
  });

  test('they survive an export, add up in a merge, and are not in a slice', () => {
    const profile = nested();
    assert.deepEqual(analyze(profile.export('cpuprofile')).imports(), profile.imports());
    assert.deepEqual(figures(merge([profile, profile]))[1], ['a.js', 'main.js', 4, 10]);
    assert.deepEqual(profile.slice(1, 3).imports(), []);
    assert.deepEqual(recorded(idle(2)).imports(), []);
  });

  test('a package that its chain enters twice counts once', async () => {
    const cwd = project({ 'a.cpuprofile': nested().export('cpuprofile') });
    const { imports, importedPackages } = JSON.parse((await cpuprof(cwd, ['a.cpuprofile', '--json'])).stdout);
    assert.deepEqual(imports, nested().imports());
    assert.deepEqual(importedPackages.slice(1), [
      { name: 'a', modules: 2, self: 3, total: 5, chain: [MAIN] },
      { name: 'b', modules: 1, self: 2, total: 3, chain: [MAIN, A] },
    ]);
    const { stdout } = await cpuprof(cwd, ['a.cpuprofile']);
    assert.match(stdout, /^ +3\.00ms +2\.00ms +1 +b +main\.js › a$/m);
    assert.match(stdout, /ms {4}a\/a\.js\n.*ms {6}b\/b\.js\n/);
  });

  test('a deep chain with hostile names stays text, within the limit', async () => {
    const file = (index) => `/app/node_modules/p${index}\x1b[2J/\n\`\`\`${'x'.repeat(200)}.js`;
    const modules = Array.from({ length: 3000 }, (_, index) => [file(index), file(index - 1)]);
    const profile = recorded(idle(3), { modules, steps: [[0, 2999, false]] });
    const cwd = project({ 'a.cpuprofile': profile.export('cpuprofile') });
    for (const flags of [[], ['--markdown']]) {
      const { stdout } = await cpuprof(cwd, ['a.cpuprofile', ...flags]);
      assert.match(stdout, /Imported packages.*Imported modules \(3000 /s);
      assert.ok(Buffer.byteLength(stdout) <= 4096 && !stdout.includes('\x1b') && !stdout.includes('\n```x'));
    }
  });

  test('damaged notes are refused, and a loader that could not be watched is a warning', () => {
    assert.throws(() => recorded(idle(2), { steps: [[0, 7, false]] }), /a module that they do not list/);
    assert.ok(recorded(idle(2), { problem: 'no such method' }).warnings.some(({ code }) => code === 'no-imports'));
  });
});

describe('recording', () => {
  const slow = `${SPIN}spin(40);`;

  test('require, import and import(), in every mix', async () => {
    const cwd = project({
      'main.mjs': "import './static.mjs'; import './common.cjs'; await import('./dynamic.mjs'); process.exit();",
      'static.mjs': `import './leaf.mjs'; import 'node:dns'; ${slow}`,
      'leaf.mjs': slow,
      'common.cjs': "require('./data.json'); require('dep'); require('dep'); try { require('./none') } catch {}",
      'data.json': '{}',
      'node_modules/dep/index.js': `require('zlib'); ${slow}`,
      'dynamic.mjs': `import './leaf.mjs'; await new Promise(setImmediate); ${slow}`,
    });
    const { status, stderr } = await cpuprof(cwd, [...RUN, '--', 'node', 'main.mjs']);
    assert.equal(status, 0, stderr);
    const rows = analyzeFile(join(cwd, 'out/run-1')).imports();
    assert.deepEqual(Object.fromEntries(rows.map((row) => [short(row.file), short(row.parent)])), {
      'main.mjs': null,
      'static.mjs': 'main.mjs',
      'leaf.mjs': 'static.mjs',
      'common.cjs': 'main.mjs',
      'data.json': 'common.cjs',
      'index.js': 'common.cjs',
      'dynamic.mjs': 'main.mjs',
    });
    for (const name of ['static.mjs', 'leaf.mjs', 'index.js', 'dynamic.mjs']) {
      assert.ok(rows.find((row) => short(row.file) === name).self >= 25, `${name} in ${JSON.stringify(rows)}`);
    }
  });

  test('require of an ES module', { skip: !process.features.require_module }, async () => {
    const cwd = project({ 'main.js': "require('./a.mjs');", 'a.mjs': "import './b.mjs';", 'b.mjs': slow });
    await cpuprof(cwd, [...RUN, '--', 'node', 'main.js']);
    const rows = figures(analyzeFile(join(cwd, 'out/run-1')));
    assert.deepEqual(
      rows.flatMap((row) => row.slice(0, 2)),
      ['main.js', null, 'a.mjs', 'main.js', 'b.mjs', 'a.mjs'],
    );
    assert.ok(rows[2][2] >= 25);
  });

  test('errors, warnings and the order of events stay as they are', async () => {
    const cwd = project({
      'main.js': `process.on('warning', (warning) => console.log(warning.code));
        require('dep');
        const attempt = (file) => import(file).then(() => console.log(file), (error) => console.log(error.name, error.code));
        (async () => {
          for (const file of ['./none.mjs', './syntax.mjs', './throws.mjs', './named.mjs', './a.txt', 'dep']) await attempt(file);
          console.log(Object.getOwnPropertySymbols(globalThis).filter((it) => /loader/.test(it.description)));
          import('./throws.mjs');
        })();`,
      'node_modules/dep/index.js': "require('punycode'); new Buffer(1);",
      'syntax.mjs': 'export export',
      'throws.mjs': 'throw new RangeError()',
      'named.mjs': "import { none } from 'dep';",
      'a.txt': '',
    });
    const plain = spawnSync(process.execPath, ['main.js'], { cwd, encoding: 'utf8' });
    const { stdout, status } = await cpuprof(cwd, [...RUN, '--', 'node', 'main.js']);
    assert.deepEqual([stdout.slice(0, plain.stdout.length), status], [plain.stdout, 1]);
  });

  test('a capture notes what is loaded while it runs, and nothing for hits in the cache', () => {
    const cwd = project({
      'main.js': `const { profile } = require(${JSON.stringify(PACKAGE)});
        require('./before.js');
        (async () => {
          await import('./before.mjs');
          const capture = profile('load', { imports: true, interval: 0.1 });
          for (let i = 0; i < 500; i++) {
            require('./before.js'), require('./during.js');
            await import('./before.mjs'), await import('./during.mjs');
          }
          const { data, profile: result } = capture.profileEnd();
          const { steps, waits } = data.x_cpuprof.importNotes;
          console.log(JSON.stringify([result.imports(), steps.length + waits.length, data.nodes]));
        })();`,
      ...Object.fromEntries(['before.js', 'before.mjs', 'during.js', 'during.mjs'].map((name) => [name, ''])),
    });
    const { stdout, stderr } = spawnSync(process.execPath, ['main.js'], { cwd, encoding: 'utf8' });
    const [rows, notes, nodes] = JSON.parse(stdout || assert.fail(stderr));
    const names = rows.map((row) => `${short(row.parent)} ${short(row.file)}`);
    assert.deepEqual(names.sort(), ['main.js during.js', 'main.js during.mjs']);
    assert.ok(notes < 100, `${notes} notes`);
    assert.ok(!nodes.some(({ callFrame }) => /record.(imports|loader-hooks)\.js$/.test(callFrame.url)));
  });
});
