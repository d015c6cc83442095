// What only Windows needs. On Linux, `npm run test:cross -- win32-x64-msvc` runs it under Wine.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { byName } = require('./support/checks');
const { BIN, PACKAGE, SPIN, project } = require('./support/cli');

const WORDS = ['a b', 'a&b', '%PATH%', 'say "a"', 'a b\\', '$a^(b)', ''];
const SAVE_ARGUMENTS = 'fs.writeFileSync("arguments.json", JSON.stringify(process.argv.slice(2)))';
const files = { 'save.js': `const fs = require('node:fs'); ${SAVE_ARGUMENTS}` };
const saved = (cwd) => JSON.parse(fs.readFileSync(join(cwd, 'arguments.json'), 'utf8'));

function node(cwd, args, variables) {
  const PATH = dirname(process.execPath) + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, NODE_TEST_CONTEXT: undefined, ...variables };
  return spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8' });
}

describe('on Windows', { skip: process.platform !== 'win32' }, () => {
  test('run starts npm', () => {
    const cwd = project({ ...files, 'package.json': '{ "scripts": { "test": "node save.js tested" } }' });
    const command = [BIN, 'run', '-n', '-o', 'out', '--', 'npm', 'test'];
    const { status, stderr } = node(cwd, command, { npm_config_update_notifier: 'false' });
    assert.equal(status, 0, stderr);
    assert.deepEqual(saved(cwd), ['tested']);
    assert.ok(fs.readdirSync(join(cwd, 'out/run-1')).length >= 2, 'both npm and its script are recorded');
  });

  // cross-spawn knows a missing command by the status 1, where the cmd.exe of Wine gives 9009.
  test('run names a command that is not there', { skip: 'WINEPREFIX' in process.env }, () => {
    const { stderr } = node(project(), [BIN, 'run', '-n', '--', 'no-such-command']);
    assert.match(stderr, /cannot run no-such-command: command not found/);
  });

  test('cmd.exe reads printed words as they were', () => {
    const cwd = project(files);
    const quote = `${JSON.stringify(WORDS)}.map(require('./lib/output/quoting.js').shellQuote).join(' ')`;
    const words = node(PACKAGE, ['-p', quote], { MSYSTEM: undefined, PSModulePath: '' }).stdout.trim();
    spawnSync(`"${process.execPath}" save.js ${words}`, { cwd, shell: true });
    assert.deepEqual(saved(cwd), WORDS, words);
  });

  test('the addon stays loaded when the only worker that used it has ended', () => {
    const use = `require(${JSON.stringify(join(PACKAGE, 'lib/addon.js'))}).native((addon) => addon.formats())`;
    const list = 'console.log(process.report.getReport().sharedObjects.join())';
    const program = `new worker_threads.Worker(${JSON.stringify(use)}, { eval: true }).on('exit', () => ${list})`;
    assert.match(node(PACKAGE, ['-e', program]).stdout, /cpuprof\.win32/);
  });
});

// MSVC names V8's functions differently, and passes their results differently.
describe('the recorder on Windows', { skip: process.platform !== 'win32' }, () => {
  const JOB = `const cpuprof = require(${JSON.stringify(PACKAGE)}); ${SPIN} function resize() { spin(300); }\n`;
  const PRELOAD = ['--require', join(PACKAGE, 'lib/preload/data.js')];

  function run(source, { flags = [], others = {}, status = 0 } = {}) {
    const cwd = project({ 'main.js': JOB + source, ...others });
    const ended = node(cwd, [...flags, 'main.js']);
    assert.equal(ended.status, status, ended.stderr);
    const written = fs.readdirSync(cwd, { recursive: true }).filter((name) => name.endsWith('.cpuprofile'));
    return { stdout: ended.stdout, written: written.map((name) => join(cwd, name)) };
  }

  function assertKept({ written }) {
    const profile = analyzeFile(written);
    assert.ok(byName(profile, 'total').resize > 150, profile.toText());
  }

  test('measure finds the work', () => assertKept(run("cpuprof.measure(resize).writeToFile('a.cpuprofile');")));

  test('work in an exit listener is kept, and so is the status', () => {
    assertKept(run("process.on('exit', resize); process.exit(3);", { flags: PRELOAD, status: 3 }));
  });

  test('a terminated worker is kept', () => {
    const others = { 'job.js': `${JOB} resize(); require('worker_threads').parentPort.postMessage(0); for (;;);` };
    const source =
      "const worker = new (require('worker_threads').Worker)('./job.js').on('message', () => worker.terminate());";
    assertKept(run(source, { flags: PRELOAD, others }));
  });

  test('watch writes a stall', () => {
    const ran = run(`cpuprof.watch({ threshold: 200, onStall: ({ entry }) => console.log(entry?.name) });
      setTimeout(resize, 100); setTimeout(() => {}, 2000);`);
    assert.match(ran.stdout, /resize/);
    assertKept(ran);
  });

  test('watch does not spin on a core between samples', () => {
    const { stdout } = run(`cpuprof.watch(); const before = process.cpuUsage();
      setTimeout(() => console.log(String(process.cpuUsage(before).user / 1000)), 2000);`);
    assert.ok(Number.parseFloat(stdout) < 300, `${stdout} ms of CPU in 2 s`);
  });

  test('the map of a script that a loader has compiled is kept', () => {
    const map = { version: 3, sources: ['job.js'], names: [], mappings: 'AAyCA' };
    const link = `data:application/json;base64,${btoa(JSON.stringify(map))}`;
    const compiled = JSON.stringify(
      `${SPIN.trim()} (function resize() { spin(100); })();\n//# sourceMappingURL=${link}`,
    );
    const source = `require('vm').runInThisContext(${compiled}, require('path').resolve('job.js'));`;
    const { written } = run(source, { flags: PRELOAD, others: { 'job.js': '' } });
    assert.match(analyzeFile(written).toText(), /job\.js:42/);
  });
});
