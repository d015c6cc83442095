// The examples of the README and of docs/ run, and their links lead somewhere.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { before, describe, test } = require('node:test');
const { BIN, PACKAGE, project } = require('./support/cli');
const { QUIET, suite } = require('./support/suites');

const PAGES = [
  'README.md',
  ...fs
    .readdirSync(join(PACKAGE, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const FENCED = /^```(\w*)\n(.*?)^```$/gms;
/** These install, build, test, fuzz or benchmark the package itself. */
const LEFT_OUT = /^(npm (install|start|test|run)|cargo|node bench\/)/;

const read = (path) => fs.readFileSync(join(PACKAGE, path), 'utf8');
const blocksOf = (page) => Array.from(read(page).matchAll(FENCED), ([, language, text]) => ({ language, text }));

/** A user's project, with the package and the tools that the docs name installed. */
function userProject(files) {
  const tools = { esbuild: 'bin/esbuild', jest: 'bin/jest.js', mocha: 'bin/mocha.js', vitest: 'vitest.mjs' };
  const folder = suite(files, Object.fromEntries([...Object.keys(tools), 'lodash-es'].map((name) => [name, name])));
  const bin = join(folder, 'node_modules/.bin');
  fs.mkdirSync(bin);
  fs.symlinkSync(BIN, join(bin, 'cpuprof'));
  for (const [name, path] of Object.entries(tools)) fs.symlinkSync(join('..', name, path), join(bin, name));
  return folder;
}

function run(cwd, command) {
  const PATH = [join(cwd, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
  // Mocha is a link here, so it would not find the reporter beside itself.
  const NODE_PATH = join(cwd, 'node_modules');
  const offline = { npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  const { status, stdout, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', command], {
    cwd,
    env: { ...process.env, ...QUIET, ...offline, PATH, NODE_PATH, BROWSER: 'true', NODE_TEST_CONTEXT: undefined },
    encoding: 'utf8',
    timeout: 120_000,
  });
  const foundRegression = status === 1 && command.startsWith('cpuprof compare') && /^\W*Regression/.test(stdout);
  // A Rust without the wasm32 target builds no viewer, and viewer.test.js checks what the command then says.
  if (command.startsWith('cpuprof viewer') && !fs.existsSync(join(PACKAGE, 'dist/viewer.html'))) return stdout;
  assert.ok(status === 0 || foundRegression, `${command}\nended with ${status}:\n${stdout}${stderr}`);
  // What fails at exit leaves the status alone.
  assert.doesNotMatch(stderr, /CPUPROF_|Error/, command);
  return stdout + stderr;
}

/** The lines of a `sh` block, and those after a prompt in a `text` block. */
function commandsOf({ language, text }) {
  const pattern = { sh: /^(.+)$/gm, text: /^\$ (.+)$/gm }[language];
  return pattern ? Array.from(text.matchAll(pattern), ([, line]) => line).filter((line) => !LEFT_OUT.test(line)) : [];
}

/** Of the output that a `text` block shows: the lines of words alone. */
const headingsOf = ({ language, text }) => (language === 'text' && text.match(/^[A-Z][a-z ]+$/gm)) || [];

describe('examples', () => {
  const program = 'Array.from({ length: 5e4 }, Math.random).sort();';
  const files = {
    'package.json': '{ "name": "shop", "scripts": { "test": "node app.js" } }',
    'app.js': program,
    'build.js': program,
    'bench/compare-workload.js': read('bench/compare-workload.js'),
    'server.js': read('examples/server.js'),
    'orders.js': read('examples/orders.js'),
  };
  const PROFILES = ['app', 'a1', 'a2', 'b1', 'b2', 'out/run-1/thread-0'].concat(
    ['before', 'after'].flatMap((side) => [1, 2].map((run) => `${side}/run-${run}/thread-0.pid-1`)),
  );
  let recorded;

  before(() => {
    const folder = project(files);
    run(folder, 'node --cpu-prof --cpu-prof-name=app.cpuprofile server.js');
    recorded = fs.readFileSync(join(folder, 'app.cpuprofile'));
  });

  for (const page of PAGES) {
    const blocks = blocksOf(page);
    if (!blocks.some((block) => block.language === 'js' || commandsOf(block).length > 0)) continue;
    // A page's examples run in their order, and may use what the earlier ones wrote.
    test(page, () => {
      const folder = userProject({
        ...files,
        ...Object.fromEntries(PROFILES.map((name) => [`${name}.cpuprofile`, recorded])),
      });
      if (blocks.some(({ text }) => text.includes('--base-ref')))
        run(
          folder,
          'git init -b main && git add *.js* && git -c user.name=test -c user.email=test@example.com commit -m Start',
        );
      for (const block of blocks) {
        if (block.language === 'ts') fs.writeFileSync(join(folder, 'src/main.ts'), block.text);
        if (block.language === 'js') {
          fs.writeFileSync(join(folder, 'example.js'), block.text);
          run(folder, 'node example.js');
        }
        for (const command of commandsOf(block)) {
          const printed = run(folder, command).split('\n');
          for (const heading of headingsOf(block))
            assert.ok(printed.includes(heading), `${command} prints "${heading}"`);
        }
      }
    });
  }
});

test('the script of npm start', () => {
  const folder = suite(
    Object.fromEntries(['quick-start.js', 'word-count.js'].map((name) => [name, read(`examples/${name}`)])),
  );
  assert.match(run(folder, 'node quick-start.js'), /ms +[\d.]+% .*Open report\.html/s);
});

test("the commands of the test reporters' table", async (t) => {
  const commands = Array.from(
    read('docs/test-reporters.md').matchAll(/\| `((?:npx|node) [^`]+)` +\|$/gm),
    ([, it]) => it,
  );
  assert.equal(commands.length, 4);
  const example = 'examples/test-reporters';
  const files = fs.readdirSync(join(PACKAGE, example)).filter((name) => /\.(m?js|json)$/.test(name));
  for (const command of commands) {
    await t.test(command, () => {
      const folder = userProject(Object.fromEntries(files.map((name) => [name, read(`${example}/${name}`)])));
      assert.match(run(folder, command), /Costliest tests\n.*cart totals a large order/);
      assert.equal(require(join(folder, 'cpuprof/results.json')).tests.length, 3);
    });
  }
});

test('every relative link and anchor resolves', () => {
  const prose = (page) => read(page).replace(FENCED, '');
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchorsOf = (page) => Array.from(prose(page).matchAll(/^#+ (.+)$/gm), ([, heading]) => slug(heading));
  const links = PAGES.flatMap((page) =>
    Array.from(prose(page).matchAll(/\]\((?!\w+:)([^)]+)\)/g), ([, to]) => ({ page, to })),
  );
  assert.ok(links.length >= PAGES.length);
  const broken = links.filter(({ page, to }) => {
    const [path, anchor] = to.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !fs.existsSync(join(PACKAGE, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  assert.deepEqual(broken, []);
});
