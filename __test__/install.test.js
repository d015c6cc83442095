// The package as a user gets it: packed, and installed in an empty folder where there is no Rust.

const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { before, describe, test } = require('node:test');
const manifest = require('../package.json');
const { launchBrowser, openReport, skipWithoutBrowser } = require('./support/browser');
const { PACKAGE, project } = require('./support/cli');

/** All but `ws` come with cross-spawn. */
const DEPENDENCIES = ['cross-spawn', 'isexe', 'path-key', 'shebang-command', 'shebang-regex', 'which', 'ws'];

const folder = project({ 'package.json': '{ "private": true }' });
const installed = join(folder, 'node_modules', manifest.name);
const run = (command, args, env) =>
  execFileSync(command, args, { cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });

before(() => {
  const tarball = run(process.execPath, [join(PACKAGE, 'scripts/tarball.js')]).trim();
  run('npm', [
    'install',
    '--offline',
    '--no-audit',
    '--ignore-scripts',
    '--install-links',
    tarball,
    ...DEPENDENCIES.map((name) => join(PACKAGE, 'node_modules', name)),
  ]);
  run(process.execPath, [join(PACKAGE, 'scripts/check-installed.js')], { PATH: '' });
});

test('it holds the product alone, and has no script and two dependencies', () => {
  const product = /^(LICENSE|README\.md|CHANGELOG\.md|package\.json|index\.(js|d\.ts)|lib\/.+\.m?js|types\/.+\.d\.ts)$/;
  const built = /^dist\/(viewer\.(json|html)|agent\.js|cpuprof\.[\w-]+\.node)$/;
  const files = fs
    .readdirSync(installed, { recursive: true })
    .filter((name) => fs.statSync(join(installed, name)).isFile());
  assert.deepEqual(
    files.filter((name) => !product.test(name) && !built.test(name)),
    [],
  );
  assert.equal(files.includes('dist/viewer.html'), fs.existsSync(join(__dirname, '../dist/viewer.html')));
  assert.equal(require(join(installed, 'package.json')).scripts, undefined);
  assert.deepEqual(
    fs.readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.')),
    [manifest.name, ...DEPENDENCIES],
  );
  assert.deepEqual(Object.keys(manifest.dependencies), ['cross-spawn', 'ws']);
});

test('its command runs', () => {
  assert.match(run(join(folder, 'node_modules/.bin/cpuprof'), ['check.cpuprofile']), /busyWork/);
});

test('its report opens in a browser', { skip: skipWithoutBrowser }, async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, problems } = await openReport(browser, join(folder, 'report.html'));
  await page.getByText('busyWork').first().waitFor();
  assert.equal(await page.title(), 'check');
  assert.deepEqual(problems, []);
});

test('every entry point has its code, and types for CommonJS and for ESM', () => {
  const entries = Object.keys(manifest.exports).filter((entry) => entry !== './package.json');
  const names = entries.map((entry) => manifest.name + entry.slice(1));
  const { resolve } = createRequire(join(folder, 'package.json'));
  for (const name of names) assert.ok(resolve(name).startsWith(installed));

  // Under --strict, a module without declarations is an error.
  const uses = `
    export const busy: number = entry0.analyze('').summary().busy;
    // @ts-expect-error The options are typed.
    new Reporter({ budget: 'none' });`;
  const lines = (line) => names.map(line).join('\n');
  const consumers = {
    'consumer.cts': `${lines((name, index) => `import entry${index} = require('${name}');`)}
      import Reporter = require('cpuprof-native/vitest'); ${uses}`,
    'consumer.mts': `${lines((name, index) => `import entry${index} from '${name}';`)}
      import { analyze, type Profile } from 'cpuprof-native';
      export const named: Profile = analyze('');
      import Reporter from 'cpuprof-native/vitest'; ${uses}`,
  };
  for (const [name, text] of Object.entries(consumers)) fs.writeFileSync(join(folder, name), text);
  const flags = '--noEmit --strict --module node16 --target es2023 --lib es2023 --skipDefaultLibCheck --types node';
  const modules = join(PACKAGE, 'node_modules');
  const { status, stdout } = spawnSync(
    process.execPath,
    [
      join(modules, 'typescript/bin/tsc'),
      ...flags.split(' '),
      '--typeRoots',
      join(modules, '@types'),
      ...Object.keys(consumers),
    ],
    { cwd: folder, encoding: 'utf8' },
  );
  assert.equal(status, 0, stdout);
});

describe('finding the binary', { skip: process.platform !== 'linux' || process.arch !== 'x64' }, () => {
  const [GNU, MUSL] = ['cpuprof.linux-x64-gnu.node', 'cpuprof.linux-x64-musl.node'];
  const ON_MUSL = 'process.report.getReport = () => ({ header: {} });';
  const binary = () => fs.readFileSync(join(installed, 'dist', GNU));

  /** What an analysis prints in a copy of the package that has these files in dist/. */
  function outcome(files, { setUp = '', flags = [] } = {}) {
    const copy = project(Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`dist/${name}`, bytes])));
    for (const name of ['index.js', 'lib', 'package.json']) {
      fs.cpSync(join(installed, name), join(copy, name), { recursive: true });
    }
    const script = `${setUp}
      try { console.log(require(process.argv[1]).analyze('main;work 7').summary().total); }
      catch (error) { console.log(error.code, error.message); }`;
    return run(process.execPath, [...flags, '-e', script, copy]).trim();
  }

  test('the usual case asks for no process report', () => {
    assert.equal(outcome({ [GNU]: binary() }, { setUp: 'process.report.getReport = () => process.exit(1);' }), '7');
  });

  test('on musl, its own is taken when that for glibc fails', () => {
    assert.equal(outcome({ [GNU]: 'for another C library', [MUSL]: binary() }, { setUp: ON_MUSL }), '7');
  });

  test('none was built', () => {
    assert.match(outcome({}), /^CPUPROF_NO_BINARY .*not built.*--ignore-scripts.*tarball/);
  });

  test('it is for another platform', () => {
    assert.match(
      outcome({ 'cpuprof.darwin-arm64.node': '' }),
      /^CPUPROF_NO_BINARY .*for linux-x64-gnu, only for darwin-arm64\. Install/,
    );
  });

  test('it is for another C library', () => {
    assert.match(
      outcome({ [GNU]: '' }, { setUp: ON_MUSL }),
      /^CPUPROF_NO_BINARY .*for linux-x64-musl, only for linux-x64-gnu/,
    );
    assert.match(outcome({ [MUSL]: '' }), /^CPUPROF_NO_BINARY .*for linux-x64-gnu, only for linux-x64-musl/);
  });

  test('it needs a later glibc', () => {
    const later = Buffer.from(binary().toString('latin1').replaceAll('GLIBC_2.14\0', 'GLIBC_9.14\0'), 'latin1');
    assert.match(
      outcome({ [GNU]: later }),
      /^CPUPROF_NO_BINARY .*needs glibc 9\.14 or later, and this system has 2\.\d+\. Use/,
    );
  });

  test('it is damaged', () => {
    assert.match(outcome({ [GNU]: 'no binary' }), /^CPUPROF_NO_BINARY .*could not load.*Install the package again/);
  });

  test('addons are turned off', () => {
    assert.match(
      outcome({ [GNU]: binary() }, { flags: ['--no-addons'] }),
      /^CPUPROF_NO_BINARY .*Leave out --no-addons/,
    );
  });
});
