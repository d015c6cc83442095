const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { ProfileBuilder, analyze, analyzeFile, merge } = require('..');
const { openReport, skipWithoutBrowser: skip } = require('./support/browser');
const { save, savedProfile } = require('./support/gestures');
const { SHOP, follow, pageTest, recording, sharedBrowser, shop, texts, write } = require('./support/report');
const { hover } = require('./support/report-flame');

pageTest('shows the totals', shop, async (page) => {
  assert.equal(await page.title(), 'shop');
  assert.deepEqual(await texts(page.locator('.figure')), [
    'Busy 80.00ms 80.0%',
    'Idle 20.00ms 20.0%',
    'GC 5.00ms 6.3% of busy',
  ]);
  assert.deepEqual(await texts(page.locator('.categories li')), ['Dependencies 56.3%', 'Your code 37.5%', 'GC 6.3%']);
});

for (const width of [1440, 1000]) {
  pageTest(
    `fits a window ${width} pixels wide`,
    shop,
    async (page) => {
      await page.getByRole('link', { name: 'hottest' }).click();
      await page.getByLabel('Selected function').waitFor();
      const size = await page.evaluate(() => [
        document.documentElement.scrollWidth,
        document.documentElement.scrollHeight,
      ]);
      assert.deepEqual(size, [width, 900]);
      for (const part of ['.timeline', '.flame .stage', '.tables']) {
        const box = await page.locator(part).boundingBox();
        assert.ok(box.height > 50 && box.width > 500, part);
      }
      assert.equal(await page.evaluate(() => performance.getEntriesByName('flame').length), 1);
    },
    { viewport: { width, height: 900 } },
  );
}

pageTest('lists the keys', shop, async (page) => {
  await page.keyboard.press('?');
  assert.match(await page.getByRole('dialog', { name: 'Keys' }).innerText(), /1, 2, 3\s+Time order/);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

const MARKUP = ['</script><b>bold</b>', '<!--<script>', '<img src=x>', '__proto__', '&amp; \u2028 é😀'];
const TITLE = '</title><b>&lt;';
const marked = () => analyze(recording(MARKUP.map((name, i) => [[name], 9 - i])), { name: TITLE });
pageTest('shows names as text', marked, async (page) => {
  assert.equal(await page.locator('h1').textContent(), TITLE);
  assert.equal(await page.locator('.findings a b').last().textContent(), MARKUP[0]);
  const table = await page.getByRole('tabpanel').textContent();
  for (const name of MARKUP) assert.ok(table.includes(name), name);
  assert.equal(await hover(page, 0.1, 0), `${MARKUP[0]} This call 9.00ms 25.7%`);
});

function hitsOnly() {
  const { nodes } = recording([[['main', 'load'], 1]]);
  return analyze({ nodes: nodes.map((node, i) => ({ ...node, hitCount: i * 2 })), startTime: 0, endTime: 12_000 });
}
pageTest('lists warnings, and offers no time order without a timeline', hitsOnly, async (page) => {
  await page.getByRole('button', { name: '1 warning' }).click();
  assert.match(await page.getByRole('dialog').innerText(), /no-timeline\s+\w+/);
  await page.getByRole('button', { name: 'Close' }).click();
  assert.equal(await page.getByLabel('Timeline', { exact: true }).count(), 0);
  assert.match(await page.locator('.title p').innerText(), /^6 samples/);
  assert.ok(await page.getByRole('button', { name: 'Time order' }).isDisabled());
  assert.equal(await hover(page, 0.1, 1), 'load This stack 8.00ms 66.7%');
});

const allocations = () =>
  new ProfileBuilder({ unit: 'bytes' })
    .appendSample([{ name: 'grow' }], 3072)
    .appendSample([{ name: 'copy' }], 1024)
    .build();
pageTest('speaks of no time in another unit', allocations, async (page) => {
  assert.deepEqual(await texts(page.locator('.figure')), ['Total 4.00 KB']);
  assert.deepEqual(await texts(page.locator('.findings li')), [
    'The costliest function is grow 3.00 KB, 75.0% of the total',
  ]);
  assert.equal(await page.getByRole('button', { name: 'Save' }).count(), 0);
});

function figuresOf(profile) {
  const rows = profile.functions().map(({ id, ...row }) => row);
  return { rows, marks: profile.marks, warnings: profile.warnings, duration: profile.summary().duration };
}

let step = 0;
const uneven = analyze({
  ...recording(SHOP, () => 900 + ((step++ * 37) % 100)),
  x_marks: [{ name: 'here', timestamp: 40_000 }],
});
const saved = {
  'a recording': uneven,
  'a slice': uneven.slice(12.25, 70.5),
  'a filtered profile': uneven.filter({ focus: 'load' }),
  'counts of hits': hitsOnly(),
};
for (const [name, profile] of Object.entries(saved)) {
  pageTest(
    `saves ${name} with its figures and marks`,
    () => profile,
    async (page) => {
      assert.deepEqual(figuresOf(await savedProfile(page)), figuresOf(profile));
    },
  );
}

pageTest(
  'saves one thread of several',
  () => merge([uneven, shop()]),
  async (page) => {
    assert.ok(await page.getByRole('button', { name: 'Save' }).isDisabled());
    await follow(page, 'thread=1');
    assert.deepEqual(figuresOf(await savedProfile(page)).rows, figuresOf(shop()).rows);
  },
);

const annotated = (name) =>
  analyze({
    ...recording(SHOP),
    x_marks: [{ name, timestamp: 40_000 }],
    x_cpuprof: { version: 2, warnings: [{ code: name, message: name, count: 1 }] },
  });
pageTest(
  "saves format version 2, with only that thread's marks and warnings",
  () => merge([annotated('first'), annotated('second')]),
  async (page) => {
    await follow(page, 'thread=1');
    const path = await save(page);
    const { marks, warnings } = analyzeFile(path);
    assert.deepEqual([marks.map(({ name }) => name), warnings.map(({ code }) => code)], [['second'], ['second']]);
    assert.match(path, /-1\.cpuprofile$/);
    assert.equal(JSON.parse(fs.readFileSync(path)).x_cpuprof.version, 2);
  },
);

pageTest(
  'a thread without times leaves the others their timeline, and is in no range',
  () => merge([shop(), hitsOnly()]),
  async (page) => {
    assert.equal(await page.getByLabel('Timeline', { exact: true }).count(), 1);
    await follow(page, 'range=0,70');
    const { busy } = merge([shop(), hitsOnly()]).slice(0, 70).summary();
    // The first sample of the shop comes 1 ms after the start of the other thread.
    assert.equal(busy, 49);
    assert.match((await texts(page.locator('.figure')))[0], /^Busy 49\.00ms/);
  },
);

const bundled = () => analyze(recording([[['a'], 5]]), { sourceMaps: false });
const MAP = { version: 3, sources: ['original.ts'], names: [], mappings: 'AAAA;AACA;AACA;AACA;AACA' };
const savedFile = async (page, source) => {
  const sourceMaps = () => ({ ...MAP, sources: [source] });
  return (await savedProfile(page, { sourceMaps })).functions()[0].file;
};
pageTest('what is saved without source maps can be mapped later', bundled, async (page) => {
  assert.equal(await savedFile(page, 'later.ts'), '/shop/later.ts');
});
pageTest(
  'what is saved with source maps is not mapped twice',
  () => analyze(bundled().export('cpuprofile'), { sourceMaps: () => MAP }),
  async (page) => assert.equal(await savedFile(page, 'later.ts'), '/shop/original.ts'),
);

const waiting = () =>
  analyze(`Analysis of sampling node (pid 7) every 1 millisecond
Call graph:
    100 Thread_1
      100 main  (in node) + 1  [0x1]
        90 kevent  (in libsystem_kernel.dylib) + 8  [0x2]

Total number in stack (recursive counted multiple, when >=5):
`);
pageTest("what is saved keeps the kernel's waits idle", waiting, async (page) => {
  const { busy, idle } = (await savedProfile(page)).summary();
  assert.deepEqual([busy, idle], [10, 90]);
});

const empty = () => analyze(recording([]));
pageTest('opens an empty profile', empty, async (page) => {
  assert.match(await page.locator('.flame').innerText(), /No sample was taken in the profile/);
  assert.doesNotMatch(await page.locator('main').innerText(), /NaN|undefined|Infinity/);
});

test('runs no script but its own', { skip }, async () => {
  const path = write(shop());
  fs.appendFileSync(path, '<script>document.title = "changed"</script>');
  const { page, problems } = await openReport(await sharedBrowser(), path);
  assert.equal(await page.title(), 'shop');
  assert.match(problems.join(), /Content[ -]Security[ -]Policy/);
});

test('says so when the file is cut short', { skip }, async () => {
  const path = write(shop());
  fs.truncateSync(path, fs.statSync(path).size - 100);
  const { page } = await openReport(await sharedBrowser(), path);
  assert.match(await page.getByRole('alert').innerText(), /cannot be read/);
});

const unnamed = () => merge([0, 1].map(() => analyze({ ...recording(SHOP), x_threadName: '' }, { name: '' })));
pageTest('unnamed threads count from 0, as --thread does', unnamed, async (page) => {
  assert.deepEqual(await texts(page.locator('select option')), ['All 2 threads', 'Thread 0', 'Thread 1']);
});
