const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { runInNewContext } = require('node:vm');
const { PACKAGE, cpuprof, project } = require('./support/cli');

const BODY = `mark('up');
  console.log(label({ job: 'sum' }, () => 42));
  try { analyze({}); } catch (error) { console.log(error.message); }
  try { label('job'); } catch (error) { console.log(error.message); }
  try { mark('up', []); } catch (error) { console.log(error.message); }`;

const PRINTED =
  /^42\nanalyze\(\) .* Mark cpuprof-native as external.*\nlabels must be an object\nname must be a string/;

function app() {
  const cwd = project({
    'main.cjs': `const { analyze, label, mark } = require('cpuprof-native'); ${BODY}`,
    'main.mjs': `import { analyze, label, mark } from 'cpuprof-native'; ${BODY}`,
  });
  fs.mkdirSync(join(cwd, 'node_modules'));
  fs.symlinkSync(PACKAGE, join(cwd, 'node_modules/cpuprof-native'), 'junction');
  return cwd;
}

/** Each gives its errors and warnings. */
const BUNDLERS = {
  async esbuild(cwd, kind) {
    const options = { bundle: true, platform: 'node', format: kind === 'mjs' ? 'esm' : 'cjs', logLevel: 'silent' };
    const files = { entryPoints: [join(cwd, `main.${kind}`)], outfile: join(cwd, `out.${kind}`) };
    return (await require('esbuild').build({ ...options, ...files })).warnings;
  },
  async webpack(cwd, kind) {
    const { compilation } = await promisify(require('webpack'))({
      mode: 'production',
      target: 'node20',
      entry: join(cwd, `main.${kind}`),
      experiments: { outputModule: kind === 'mjs' },
      output: { path: cwd, filename: `out.${kind}`, module: kind === 'mjs' },
    });
    return [...compilation.errors, ...compilation.warnings];
  },
};

for (const [name, bundle] of Object.entries(BUNDLERS)) {
  for (const kind of ['cjs', 'mjs']) {
    test(`${name} bundles label() and mark() as ${kind}, and a recording sees them`, async () => {
      const cwd = app();
      assert.deepEqual(await bundle(cwd, kind), []);
      const { stdout } = spawnSync(process.execPath, [`out.${kind}`], { cwd, encoding: 'utf8' });
      assert.match(stdout, PRINTED);
      await cpuprof(cwd, ['run', '-n', '-o', 'runs', '--', process.execPath, `out.${kind}`]);
      const profile = require('..').analyzeFile(join(cwd, 'runs/run-1'));
      assert.equal(profile.labels('job').find(({ value }) => value === 'sum').count, 1);
      assert.deepEqual(
        profile.marks.map((it) => it.name),
        ['up'],
      );
    });
  }
}

test('code that is shared with a browser bundles by default, and runs without Node', async () => {
  const cwd = app();
  const entry = join(cwd, 'main.mjs');
  require('esbuild').buildSync({ bundle: true, entryPoints: [entry], outfile: join(cwd, 'esbuild.js') });
  await promisify(require('webpack'))({ mode: 'production', entry, output: { path: cwd, filename: 'webpack.js' } });
  for (const file of ['esbuild.js', 'webpack.js']) {
    const lines = [];
    runInNewContext(fs.readFileSync(join(cwd, file), 'utf8'), { console: { log: (line) => lines.push(line) } });
    assert.match(lines.join('\n'), PRINTED);
  }
});

test('a bundle that was made with conditions of its own names the package too', () => {
  const cwd = app();
  const files = { entryPoints: [join(cwd, 'main.cjs')], outfile: join(cwd, 'out.cjs') };
  require('esbuild').buildSync({
    bundle: true,
    platform: 'node',
    conditions: ['production'],
    logLevel: 'silent',
    ...files,
  });
  const { stdout } = spawnSync(process.execPath, ['out.cjs'], { cwd, encoding: 'utf8' });
  assert.match(stdout, /^42\n.* Mark cpuprof-native as external/);
});

test('the entry for bundlers has every export, and is the whole package where Node loads it', () => {
  assert.deepEqual({ ...require('../lib/bundled/index.js') }, { ...require('..') });
  const text = fs.readFileSync(join(PACKAGE, 'lib/bundled/index.js'), 'utf8');
  assert.deepEqual(text.match(/(?<=^exports\.)\w+/gm).sort(), Object.keys(require('..')).sort());
});

test('recording on Bun or Deno says that it needs Node', () => {
  for (const runtime of ['bun', 'deno']) {
    const script = `process.versions.${runtime} = '2.0.0'; require(${JSON.stringify(PACKAGE)}).profile();`;
    const { stderr } = spawnSync(process.execPath, ['-e', script], { encoding: 'utf8' });
    assert.match(stderr, new RegExp(`recording needs Node.js, and this is ${runtime}`, 'i'));
  }
});
