const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { describe, test } = require('node:test');
const { analyzeFile } = require('..');
const { BIN, cpuprof, project } = require('./support/cli');
const { fromText } = require('./support/profiles');

const text = JSON.stringify(fromText('main > parse\nmain > parse\nmain > render'));
const cwd = project({ 'a.cpuprofile': text });

describe('cpuprof convert', { concurrency: 2 }, () => {
  for (const format of ['cpuprofile', 'speedscope', 'folded', 'pprof', 'jsonxl']) {
    test(`writes ${format} to a file, and prints its path`, async () => {
      const { stdout, stderr } = await cpuprof(cwd, [
        'convert',
        'a.cpuprofile',
        '--format',
        format,
        '-f',
        `out/${format}`,
      ]);
      const path = join(cwd, 'out', format);
      assert.deepEqual([stdout, stderr], [`${path}\n`, '']);
      assert.deepEqual(fs.readFileSync(path), analyzeFile(join(cwd, 'a.cpuprofile')).export(format));
    });
  }

  test('narrows, from stdin to stdout', async () => {
    const { stdout } = await cpuprof(cwd, ['convert', '-', '--format', 'folded', '--from', '0.5'], { input: text });
    assert.equal(stdout, 'main;parse 1500\nmain;render 1000\n');
  });

  test('tells its warnings on stderr', async () => {
    const { stdout, stderr } = await cpuprof(cwd, ['convert', 'a.cpuprofile', '--format', 'folded', '--focus', 'typo']);
    assert.equal(stdout, '');
    assert.match(stderr, /^cpuprof: .*typo.*\]\n$/);
  });

  test('-f /dev/stdout adds to a redirected stream, and prints no path', () => {
    const convert = `"$0" "$1" convert a.cpuprofile --format folded -f /dev/stdout`;
    const script = `{ echo a; ${convert}; echo b; } > log; ${convert} >> log; ${convert} | cat >> log`;
    execFileSync('sh', ['-c', script, process.execPath, BIN], { cwd });
    const folded = 'main;parse 2000\nmain;render 1000\n';
    assert.equal(fs.readFileSync(join(cwd, 'log'), 'utf8'), `a\n${folded}b\n${folded}${folded}`);
  });

  test('exits 2 and writes nothing without a format that fits', async () => {
    for (const [args, message] of [
      [[], /--format must be one of cpuprofile, speedscope/],
      [['--format', 'svg'], /not "svg"/],
      [['a.cpuprofile', '--format', 'cpuprofile'], /holds one thread/],
    ]) {
      const { status, stdout, stderr } = await cpuprof(cwd, ['convert', 'a.cpuprofile', '-f', 'never', ...args]);
      assert.deepEqual([status, stdout, fs.existsSync(join(cwd, 'never'))], [2, '', false]);
      assert.match(stderr, message);
    }
  });
});
