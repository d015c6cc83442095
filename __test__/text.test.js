const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('cpuprof-native');
const { fromText, randomProfile } = require('./support/profiles.js');

const LOADER = 'run@node:internal/main/run_main_module:1:1 > load@node:internal/modules/cjs/loader:9:1';
const shop = () =>
  analyze(
    fromText(`
      ${LOADER} > compile@
      ${LOADER} > main > price@file:///app/src/cart.js:12:3
      ${LOADER} > main > price@file:///app/src/cart.js:12:3
      (garbage collector)
      ${LOADER} > main > sortBy@file:///app/node_modules/sorter/i.js:4:1
      (idle)`),
    { root: '/app', name: 'shop' },
  );

test('the text has totals, packages, relative places, folded paths and the next command', () => {
  const text = shop().toText();
  assert.match(text, /^shop\n5\.00ms busy, 1\.00ms idle, 1\.00ms GC \(20\.0% of busy\); 6 samples/);
  assert.match(text, /1\.00ms +20\.0% +1\.00ms +sorter\n/);
  assert.match(text, /2\.00ms +40\.0% +3\.00ms +price +src\/cart\.js:12\n/);
  assert.match(text, /Hot paths\n +4\.00ms +80\.0% {2}main\n +3\.00ms +60\.0% {4}price\n/);
  assert.match(text, /1\.00ms +20\.0% {2}\(module loader\)\n/);
  assert.match(text, /\nDrill down: cpuprof FILE --function price$/);
  assert.doesNotMatch(text, /\(idle\)|run_main/);
});

test('colour is only added on request', () => {
  const coloured = shop().toText({ color: true });
  assert.notEqual(coloured, shop().toText());
  assert.equal(require('node:util').stripVTControlCharacters(coloured), shop().toText());
});

test('every budget is kept, and Markdown closes its block', () => {
  for (let seed = 1; seed <= 6; seed++) {
    const profile = analyze(randomProfile(seed), { name: 'é漢😀'.repeat(seed * 4) });
    for (let maxBytes = 0; maxBytes < 3000; maxBytes += 37) {
      const markdown = profile.toMarkdown({ maxBytes });
      for (const text of [markdown, profile.toText({ maxBytes }), profile.toText({ maxBytes, color: true })]) {
        assert.ok(Buffer.byteLength(text) <= maxBytes);
      }
      assert.equal((markdown.match(/^```/gm) ?? []).length % 2, 0);
    }
  }
});

test('phases come before the depths of the largest one', () => {
  const spine = Array.from({ length: 80 }, (_, level) => `step${level}`);
  const deep = spine.map((_, level) => `main > check > ${spine.slice(0, level + 1).join(' > ')}`);
  const text = analyze(
    fromText([...deep, ...Array(6).fill('main > parse'), ...Array(4).fill('main > emit')].join('\n')),
  ).toText({ maxBytes: 1200 });
  assert.match(text.split('Hot paths')[1], /check[\s\S]+parse[\s\S]+emit/);
});

test('names stay text in a terminal, in Markdown and in the command', () => {
  const withName = (name) => analyze(fromText(`${name}\n${name}`));
  assert.match(withName('a\x1b[2J\x07\u202eb').toText(), /a\\u\{1b\}\[2J\\u\{7\}\\u\{202e\}b/);
  assert.doesNotMatch(withName('a\x1b[2J\x07\u202eb').toText().replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
  assert.ok(withName('a|`<b>\\|').toMarkdown().includes('| `` a\\|`<b>\\\\\\| `` |'));
  assert.ok(withName("it's $(x)").toText().endsWith(`--function 'it'\\''s $(x)'`));
});
