// What only Windows needs. On Linux, `npm run test:cross -- win32-x64-msvc` runs it under Wine.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { describe, test } = require('node:test');
const { BIN, PACKAGE, project } = require('./support/cli');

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
