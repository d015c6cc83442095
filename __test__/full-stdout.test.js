// What the commands print goes to a file that can take only a part of it.

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { BIN, project } = require('./support/cli');
const { fromText } = require('./support/profiles');

/** In the shell's blocks of 512 bytes. */
const LIMIT = 4096;

/** Appends to a file that has room for three more bytes. */
function withLittleRoom(args) {
  const cwd = project({ 'a.json': JSON.stringify(fromText('a\nb')), out: ' '.repeat(LIMIT * 512 - 3) });
  const script = `ulimit -f ${LIMIT}; exec "$@" >> out`;
  return { cwd, ...spawnSync('sh', ['-c', script, 'sh', process.execPath, BIN, ...args], { cwd, encoding: 'utf8' }) };
}

for (const command of [
  'a.json',
  'a.json --json',
  'convert a.json --format folded',
  'report a.json -n',
  'compare --base a.json --head a.json',
  '--help',
]) {
  test(`output that is cut short is an error: ${command}`, { skip: process.platform !== 'linux' }, () => {
    const { status, stderr } = withLittleRoom(command.split(' '));
    assert.equal(status, 2);
    assert.match(stderr, /cannot write stdout: .*EFBIG/);
  });
}

test('a run whose summary is cut short still writes its report', { skip: process.platform !== 'linux' }, () => {
  const { cwd, status, stderr } = withLittleRoom(['run', '-n', '-o', 'runs', '--', process.execPath, '-e', '1']);
  assert.deepEqual([status, fs.existsSync(join(cwd, 'runs/report.html'))], [2, true]);
  assert.match(stderr, /cannot write stdout/);
});
