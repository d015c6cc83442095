const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { gunzipSync } = require('node:zlib');
const { buildSync } = require('esbuild');
const { analyze, compare, formatValue } = require('..');
const { folder, follow, nextFrame, pageTest, recording, shop, tableTexts, texts, write } = require('./support/report');

const rowsOf = (page) => page.locator('.tables tbody tr');
const names = (page) => rowsOf(page).locator('.name > span:first-of-type').allTextContents();
const chosen = (page) => page.locator('.tables tr[aria-selected=true] .name > span').allTextContents();
const panelOf = (page) => page.getByRole('complementary', { name: 'Selected function' });
const openTab = (page, name) => page.locator('.tables').getByRole('tab', { name }).click();
const sortBy = (page, name) => page.locator('.tables th').getByRole('button', { name }).click();
const outline = (page) =>
  rowsOf(page).evaluateAll((rows) => rows.map((row) => `${row.ariaLevel} ${row.querySelector('.name > span').title}`));

async function press(page, ...keys) {
  for (const key of keys) await page.locator('.tables table').press(key);
  await nextFrame(page);
}

/** What the page should say of a time: its value and its share of the busy time. */
function amount(profile, value) {
  const busy = profile.functions().reduce((sum, row) => sum + (row.name === '(idle)' ? 0 : row.self), 0);
  return `${formatValue(value)} ${((100 * value) / busy).toFixed(1)}%`;
}
const busyOnly = (rows) => rows.filter(({ name }) => name !== '(idle)');
const amounts = (page) => tableTexts(page, 'tbody .amount');
const selfAndTotal = (profile, rows) =>
  busyOnly(rows).flatMap((row) => [row.self, row.total].map((value) => amount(profile, value)));

pageTest('lists the functions of the profile, and of a range', shop, async (page) => {
  assert.deepEqual(await names(page), ['parse', 'render', 'load', '(garbage collector)', 'main']);
  assert.deepEqual(await amounts(page), selfAndTotal(shop(), shop().functions()));
  await follow(page, 'range=5,70');
  const slice = shop().slice(5, 70);
  assert.deepEqual(await amounts(page), selfAndTotal(slice, slice.functions()));
});

pageTest('sorts either way, searches, and takes any text for a tab', shop, async (page) => {
  const byTotal = ['main', 'load', 'parse', 'render', '(garbage collector)'];
  await sortBy(page, 'Total');
  assert.deepEqual(await names(page), byTotal);
  await sortBy(page, 'Total');
  assert.deepEqual(await names(page), byTotal.toReversed());
  await sortBy(page, 'Function');
  assert.deepEqual(await names(page), byTotal.toSorted());
  for (const tab of ['__proto__', 'changes', 'file-99']) {
    await follow(page, `tab=${tab}&search=R`);
    assert.deepEqual(await names(page), ['(garbage collector)', 'parse', 'render']);
  }
  await follow(page, 'search=absent');
  assert.match(await page.getByRole('grid').innerText(), /Nothing matches/);
});

pageTest('leads from a file or a package to its functions', shop, async (page) => {
  await openTab(page, 'Files');
  assert.deepEqual(
    await amounts(page),
    selfAndTotal(
      shop(),
      shop()
        .files()
        .filter(({ name }) => name?.includes('/')),
    ),
  );
  await rowsOf(page).nth(1).click();
  assert.deepEqual(await names(page), ['render', 'load', 'main']);
  await page.getByTitle('Show all functions').click();
  assert.equal(await rowsOf(page).count(), 5);
  await page.getByRole('tab', { name: 'Functions' }).press('ArrowRight');
  await page.keyboard.press('ArrowRight');
  assert.deepEqual(await amounts(page), selfAndTotal(shop(), shop().packages()));
  await press(page, 'ArrowDown', 'Enter');
  assert.deepEqual(await names(page), ['yaml/index.js']);
  await press(page, 'ArrowDown', 'Enter');
  assert.deepEqual(await names(page), ['parse']);
});

pageTest('folds the top-down tree, and keeps the paths to matches', shop, async (page) => {
  await openTab(page, 'Top-down');
  assert.deepEqual(await outline(page), ['1 main', '2 load', '3 parse', '2 render']);
  const [main] = shop().topDown().children;
  const [load, render] = main.children;
  assert.deepEqual(await amounts(page), selfAndTotal(shop(), [main, load, ...load.children, render]));
  await press(page, 'Home', 'ArrowRight', 'ArrowLeft', 'End', 'ArrowRight', 'ArrowRight');
  assert.deepEqual(await outline(page), ['1 main', '2 load', '2 render', '3 render']);
  assert.deepEqual(await chosen(page), ['render']);
  await press(page, 'ArrowLeft', 'ArrowLeft', 'ArrowLeft');
  assert.deepEqual(await chosen(page), ['main']);
  await follow(page, 'tab=top-down&search=parse');
  assert.deepEqual(await outline(page), ['1 main', '2 load', '3 parse']);
});

pageTest('splits self time by caller in the bottom-up tree', shop, async (page) => {
  await openTab(page, 'Bottom-up');
  await rowsOf(page).nth(1).locator('.twisty').click();
  const [parse, render, ...rest] = busyOnly(shop().bottomUp().children);
  const expected = [parse, render, ...render.children, ...rest];
  assert.deepEqual(
    await names(page),
    expected.map(({ name }) => name),
  );
  assert.deepEqual(
    await amounts(page),
    expected.map(({ total }) => amount(shop(), total)),
  );
  await follow(page, 'tab=bottom-up&search=load');
  assert.deepEqual(await outline(page), ['1 parse', '1 load']);
});

const crowded = () => analyze(recording(Array.from({ length: 5000 }, (_, i) => [[`f${i}`], i === 77 ? 1 : 2])));
pageTest('draws only the visible rows, and pages through them', crowded, async (page) => {
  await press(page, 'End');
  assert.deepEqual(await chosen(page), ['f77']);
  assert.ok((await rowsOf(page).count()) < 20);
  await press(page, 'PageUp');
  const index = Number(await page.locator('tr[aria-selected=true]').getAttribute('aria-rowindex'));
  assert.ok(index > 4980 && index < 4999, `row ${index}`);
});

const deep = () => analyze(recording([[[...Array(199_999).fill('recur'), 'bottom'], 2]]));
pageTest('walks a 200,000-deep stack both ways', deep, async (page) => {
  await openTab(page, 'Top-down');
  await press(page, 'End');
  assert.equal((await outline(page)).at(-1), '200000 bottom');
  assert.ok((await rowsOf(page).last().locator('.name > span').boundingBox()).width > 30);
  await openTab(page, 'Bottom-up');
  await press(page, 'ArrowRight', 'ArrowRight', 'ArrowRight');
  assert.deepEqual(await outline(page), ['1 bottom', '2 recur', '3 recur']);
});

const MARKUP = ['</script><b>bold</b>', '__proto__'];
pageTest(
  'shows names as text',
  () => analyze(recording([[MARKUP, 2]])),
  async (page) => {
    assert.deepEqual(await names(page), MARKUP.toReversed());
    await rowsOf(page).last().click();
    assert.deepEqual(await panelOf(page).locator('h2, .neighbours span').allTextContents(), [
      MARKUP[0],
      '(top level)',
      MARKUP[1],
    ]);
  },
);

pageTest("shows a function's figures, timeline, callers and callees", shop, async (page) => {
  const panel = panelOf(page);
  await rowsOf(page).nth(2).click();
  const load = shop()
    .functions()
    .find(({ name }) => name === 'load');
  assert.deepEqual(await texts(panel.locator('dd')), selfAndTotal(shop(), [load]));
  for (const [label, { children }] of [
    ['Callers', shop().callers(load)],
    ['Callees', shop().callees(load)],
  ]) {
    const expected = children.map(({ name, total }) => `${name} ${amount(shop(), total)}`);
    assert.deepEqual(await texts(panel.getByLabel(label).locator('li')), expected);
  }
  const filled = await panel
    .locator('path')
    .evaluateAll((paths) => paths.map((path) => [6, 30, 100].map((x) => path.isPointInFill(new DOMPoint(x, 0.5)))));
  assert.deepEqual(filled, [
    [true, false, true],
    [true, false, false],
  ]);
  await panel.getByRole('button', { name: 'parse' }).click();
  assert.deepEqual(await chosen(page), ['parse']);
  await panel.getByRole('button', { name: 'Close' }).click();
  assert.equal(await panel.count(), 0);
});

for (const unit of ['bytes', 'none']) {
  const weighed = () =>
    analyze({
      $schema: 'https://www.speedscope.app/file-format-schema.json',
      shared: { frames: [{ name: 'main' }, { name: 'grow' }] },
      profiles: [
        {
          type: 'sampled',
          name: 'heap',
          unit,
          startValue: 0,
          endValue: 4096,
          samples: [[0, 1], [0]],
          weights: [3072, 1024],
        },
      ],
    });
  pageTest(`words a profile whose unit is ${unit}`, weighed, async (page) => {
    await press(page, 'End');
    const expected = [`${formatValue(1024, unit)} 25.0%`, `${formatValue(4096, unit)} 100.0%`];
    assert.deepEqual((await amounts(page)).slice(2), expected);
    assert.deepEqual(await texts(panelOf(page).locator('dd')), expected);
    assert.doesNotMatch(await panelOf(page).innerText(), /\dms|NaN|undefined/);
  });
}

function withSource() {
  const path = join(folder, 'sum.js');
  fs.writeFileSync(path, '\n\n\n\nfunction sum(a) {\n  a.sort(); // </script>\n  return a[0];\n}\n');
  const profile = recording([[['sum'], 4]]);
  const positionTicks = [
    { line: 6, ticks: 3 },
    { line: 7, ticks: 1 },
  ];
  Object.assign(profile.nodes[1], { hitCount: 4, positionTicks, deoptReason: 'wrong map' });
  profile.nodes[1].callFrame.url = pathToFileURL(path).href;
  return analyze(profile, { root: folder });
}
pageTest('shows time by line, and says when it is of more than the range', withSource, async (page) => {
  await press(page, 'Home');
  const lines = await texts(panelOf(page).locator('.listing li'));
  assert.deepEqual(
    lines.filter((line) => line.includes('ms')),
    ['3.00ms 6 a.sort(); // </script>', '1.00ms 7 return a[0];'],
  );
  assert.match(await panelOf(page).innerText(), /wrong map/);
  assert.doesNotMatch(await panelOf(page).innerText(), /whole profile/);
  await follow(page, 'range=1,3');
  await press(page, 'Home');
  assert.match(await panelOf(page).innerText(), /whole profile/);
});

function comparison() {
  const runs = (counts) =>
    [0, 1, 2, 1].map((noise) =>
      analyze(recording(Object.entries(counts).map(([name, count]) => [[name], count + noise]))),
    );
  return compare(runs({ slow: 100, steady: 300, old: 40 }), runs({ slow: 200, steady: 300, fresh: 60 }));
}
pageTest('opens a comparison on its changes', comparison, async (page) => {
  const signed = (value) => (value > 0 ? '+' : value < 0 ? '−' : '') + formatValue(Math.abs(value));
  const relative = { slow: '+99.0%', steady: '0.0%', old: 'gone', fresh: 'new' };
  const expected = comparison().functions.map(
    ({ verdict, name, base, head, delta, low, high }) =>
      `${verdict} ${name} /shop/ main.js:5 ${formatValue(base)} ${formatValue(head)} ${signed(delta)} ${relative[name]} ${signed(low)} to ${signed(high)}`,
  );
  assert.deepEqual((await tableTexts(page)).toSorted(), expected.toSorted());
  assert.deepEqual(await names(page), ['slow', 'fresh', 'steady', 'old']);
  await press(page, 'Home');
  assert.match(await panelOf(page).getByLabel('Change').innerText(), /101\.00ms → 201\.00ms, \+100\.00ms/);
  await press(page, 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowUp');
  assert.equal(await panelOf(page).locator('h2').textContent(), 'steady', 'the keys pass over what is gone');
  await follow(page, 'search=old');
  assert.deepEqual(await names(page), ['old']);
});

test('the kernel gives the bottom-up tree, callers and callees of the addon over random ranges', () => {
  const outfile = join(folder, 'kernel.js');
  const modules = ['payload/decode', 'kernel/tree', 'kernel/timings', 'kernel/bottom-up'];
  const contents = modules.map((path) => `export * from './${path}';`).join('');
  buildSync({ stdin: { contents, resolveDir: join(__dirname, '../viewer') }, bundle: true, format: 'cjs', outfile });
  const kernel = require(outfile);

  for (let seed = 1; seed < 60_000; seed += 7919) {
    let state = seed;
    const below = (limit) => {
      state = (state * 48271) % 2147483647;
      return state % limit;
    };
    const stack = [];
    const runs = Array.from({ length: 200 }, () => {
      stack.length = Math.max(0, stack.length - below(4));
      for (let calls = below(3); calls > 0 || stack.length === 0; calls--) stack.push('abcde'[below(5)]);
      return [below(30) === 0 ? ['(idle)'] : [...stack], 1 + below(8)];
    });
    const profile = analyze(recording(runs, () => 1 + below(2000)));
    const blocks = fs.readFileSync(write(profile), 'utf8').matchAll(/<script type="application\/gzip">([^<]*)/g);
    const bytes = gunzipSync(Buffer.concat([...blocks].map(([, text]) => Buffer.from(text, 'base64'))));
    const { header, parent, fn, threads } = kernel.decode(bytes);
    const tree = kernel.indexTree(parent, fn);
    const range = { from: below(300_000), to: 400_000 + below(300_000) };
    const timings = kernel.timeNodes(tree, threads, range);
    const slice = profile.slice(range.from / 1000, range.to / 1000);

    const { name } = header.functions;
    const ticks = (milliseconds) => Math.round(milliseconds * 1000);
    const ours = (branches, next) => branches.map((branch) => [name[branch.fn], branch.total, next?.(branch)]).sort();
    const theirs = ({ children }, next) => children.map((node) => [node.name, ticks(node.total), next?.(node)]).sort();
    const ourCallers = (branch) => ours(kernel.callersOf(tree, branch), ourCallers);
    const theirCallers = (node) => theirs(node, theirCallers);
    assert.deepEqual(
      ours(kernel.sampledBranches(tree, timings), ourCallers),
      theirCallers(slice.bottomUp()),
      `seed ${seed}`,
    );
    assert.ok(slice.functions().length >= 5);
    for (const row of slice.functions()) {
      const calls = kernel.branchOf(tree, timings, name.indexOf(row.name));
      assert.deepEqual(ourCallers(calls), theirCallers(slice.callers(row)), `seed ${seed}`);
      assert.deepEqual(ours(kernel.calleesOf(tree, timings, calls)), theirs(slice.callees(row)), `seed ${seed}`);
      const { self, total } = kernel.activityOf(tree, calls, threads, range, 7);
      const sums = [self, total].map((parts) => Math.round(parts.reduce((sum, part) => sum + part)));
      assert.deepEqual(sums, [ticks(row.self), ticks(row.total)], `seed ${seed}`);
    }
  }
});
