// What JavaScript and the docs say of the formats agrees with the table in src/formats/table.rs.

const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { native } = require('../lib/addon.js');
const { EXPORT_FORMATS } = require('../lib/profile/export-formats.js');
const { PACKAGE, cpuprof, project } = require('./support/cli');

const FORMATS = JSON.parse(native((addon) => addon.formats())).map(([name, title, isRead, isWritten]) => ({
  name,
  title,
  isRead,
  isWritten,
}));
const WRITTEN = FORMATS.filter((it) => it.isWritten).map((it) => it.name);

const read = (path) => readFileSync(join(PACKAGE, path), 'utf8');
const allOf = (text, pattern) => Array.from(text.matchAll(pattern), ([, it]) => it);
const assertSame = (actual, expected) => assert.deepEqual([...actual].sort(), [...expected].sort());

/** The text below a heading of docs/formats.md, up to the next heading. */
const section = (heading) => read('docs/formats.md').split(`# ${heading}\n`)[1].split('\n#')[0];
const firstColumn = (heading) => allOf(section(heading), /^\| (.+?) +\|/gm).slice(2);

test('export, its type and the help name the formats that are written', async () => {
  assertSame(EXPORT_FORMATS, WRITTEN);
  assertSame(allOf(read('index.d.ts').match(/type ExportFormat =([^;]+);/)[1], /'([^']+)'/g), WRITTEN);
  const { stdout } = await cpuprof(project(), ['convert', '--help']);
  assertSame(stdout.match(/--format FORMAT +One of (.+)/)[1].split(', '), WRITTEN);
});

test('the docs list the formats that are read, refused and written', () => {
  const titles = (isRead) => FORMATS.filter((it) => it.isRead === isRead).map((it) => it.title);
  assertSame(firstColumn('Reading'), titles(true));
  assertSame(allOf(section('What is refused'), /^- (.+)$/gm), titles(false));
  assertSame(
    firstColumn('Writing'),
    WRITTEN.map((name) => `\`${name}\``),
  );
});
