const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const library = require('..');
const { fromText } = require('./support/profiles');

const declarations = fs.readFileSync(join(__dirname, '..', 'index.d.ts'), 'utf8');
const namesIn = (text, pattern) => [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]))].sort();

test('a strict consumer compiles against index.d.ts', () => {
  const tsc = join(dirname(require.resolve('typescript/package.json')), 'bin', 'tsc');
  const flags =
    '--ignoreConfig --noEmit --strict --exactOptionalPropertyTypes --module nodenext --target es2023 --lib es2024,esnext.disposable --types node';
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, ...flags.split(' '), 'fixtures/consumer.ts'], {
    cwd: __dirname,
    encoding: 'utf8',
  });
  assert.equal(status, 0, stdout + stderr);
});

test('the declared values are the exported ones', () => {
  assert.deepEqual(namesIn(declarations, /^export (?:function|class|const) (\w+)/gm), Object.keys(library).sort());
});

test('a profile has every declared member', () => {
  const members = namesIn(/^export interface Profile .*?^}/ms.exec(declarations)[0], /^ {2}(?:readonly )?(\w+)[(:]/gm);
  const profile = library.analyze(fromText('a'));
  assert.ok(members.includes('summary'));
  assert.deepEqual(
    members.filter((name) => profile[name] === undefined),
    [],
  );
});
