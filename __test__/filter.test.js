const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze, merge } = require('cpuprof-native');
const { allSamples, assertClose, byName, stacksOf } = require('./support/checks.js');
const { fromText, randomProfile, seeded } = require('./support/profiles.js');

const shop = () =>
  analyze(
    fromText(`
      main > Price > sort@file:///app/node_modules/sorter/i.js:1:1
      main > price > price > round@
      main > ship
      (idle)`),
  );

test('filters agree with filtering each stack by hand', () => {
  for (let seed = 1; seed <= 40; seed++) {
    const { pick, below } = seeded(seed);
    const whole = merge([analyze(randomProfile(seed)), analyze(randomProfile(seed + 100))]).slice(1.25);
    const names = whole.functions().map(({ name }) => name);
    const [focus, ignore, hide] = [pick(names), pick(names), pick(names)];
    const collapseRecursion = below(2) === 1;
    const has = (stack, name) => stack.some((fn) => fn.name === name);
    const expected = allSamples(whole)
      .filter(({ stack }) => has(stack, focus) && !has(stack, ignore))
      .map((sample) => ({ ...sample, stack: sample.stack.filter(({ name }) => name !== hide).map(({ id }) => id) }))
      .map((sample) => ({
        ...sample,
        stack: sample.stack.filter((id, at, all) => !collapseRecursion || id !== all[at - 1]),
      }))
      .filter(({ stack }) => stack.length > 0);
    const filtered = whole.filter({
      focus: { name: focus },
      ignore: { name: ignore },
      hide: { name: hide },
      collapseRecursion,
    });
    assert.deepEqual(
      allSamples(filtered).map((sample) => ({ ...sample, stack: sample.stack.map(({ id }) => id) })),
      expected,
    );
    assertClose(
      filtered.summary().total,
      expected.reduce((sum, { duration }) => sum + duration, 0),
    );
  }
});

test('each kind of matcher', () => {
  const kept = (focus) => shop().filter({ focus }).summary().total;
  assert.equal(kept('rice'), 2);
  assert.equal(kept('node_modules'), 1);
  assert.equal(kept({ name: 'rice' }), 0);
  assert.equal(kept({ name: 'sort', package: 'sorter', category: 'dependency' }), 1);
  assert.equal(kept({ name: 'sort', category: 'app' }), 0);
  assert.equal(kept({ file: null }), 2);
  assert.equal(kept(['ship', [{ package: /^sort/ }]]), 2);
});

test('a RegExp means what it means in JavaScript', () => {
  const kept = (focus) => shop().filter({ focus }).summary().total;
  assert.deepEqual(
    [kept(/^price$/), kept(/^price$/gi), kept(/(?<=sh)ip/), kept(/hip/y), kept(/^\p{Lu}/u)],
    [1, 2, 1, 0, 1],
  );
});

test('filters compose with slices and with each other, on one time axis', () => {
  const withoutPrices = shop().filter({ ignore: /price/i });
  assert.equal(withoutPrices.threads[0].start, 2);
  assert.deepEqual(byName(withoutPrices.slice(1, 2.5)), { ship: 0.5 });
  assert.deepEqual(stacksOf(withoutPrices.filter({ hide: 'main' })), ['(idle)']);
  assert.deepEqual(
    byName(analyze(shop().filter({ ignore: 'round' }).export('cpuprofile'))),
    byName(shop().filter({ ignore: 'round' })),
  );
});

test('a matcher without a match is named, and a wrong one refused', () => {
  const { warnings } = shop().filter({ hide: ['ship', /shipp/] });
  assert.deepEqual(warnings, [{ code: 'no-match', message: 'hide /shipp/ matches no function.', count: 1 }]);
  assert.equal(shop().slice(0, 1).filter({ focus: 'ship' }).warnings[0].code, 'no-match');
  for (const wrong of [{ focus: 3 }, { focus: {} }, { focus: { nmae: 'x' } }, { hid: 'x' }]) {
    assert.throws(() => shop().filter(wrong), { code: 'CPUPROF_INVALID_ARGUMENT' });
  }
});
