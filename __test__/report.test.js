const assert = require('node:assert/strict');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { after, before, describe, test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { buildSync } = require('esbuild');
const { analyze, formatValue } = require('..');
const { launchBrowser, openReport, skipWithoutBrowser } = require('./support/browser');

const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-report-'));
after(() => fs.rmSync(folder, { recursive: true, force: true }));

let reports = 0;
const write = (profile) => profile.writeReport(join(folder, `${reports++}.html`));

function urlOf(name) {
  if (name.startsWith('(')) return '';
  return name === 'parse' ? 'file:///shop/node_modules/yaml/index.js' : 'file:///shop/main.js';
}

/** A V8 profile from `[stack, count]` pairs, each sample lasting `microseconds()`. */
function recording(runs, microseconds = () => 1000) {
  const frame = (functionName) => ({ functionName, url: urlOf(functionName), lineNumber: 4, columnNumber: 0 });
  const nodes = [{ id: 1, callFrame: frame('(root)'), children: [] }];
  const known = new Map();
  const enter = (parent, name) => {
    const key = `${parent} ${name}`;
    if (!known.has(key)) {
      known.set(key, nodes.push({ id: nodes.length + 1, callFrame: frame(name), children: [] }));
      nodes[parent - 1].children.push(nodes.length);
    }
    return known.get(key);
  };
  const samples = runs.flatMap(([stack, count]) => Array(count).fill(stack.reduce(enter, 1)));
  return { nodes, samples, timeDeltas: samples.map(microseconds), startTime: 0, endTime: (samples.length + 1) * 1000 };
}

const SHOP = [
  [['main', 'load'], 10],
  [['main', 'render', 'render'], 20],
  [['(garbage collector)'], 5],
  [['(idle)'], 20],
  [['main', 'load', 'parse'], 45],
];

describe('the report page', { skip: skipWithoutBrowser }, () => {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser?.close());

  /** A test on an open report, which also fails on any error, request or breach of the page's policy. */
  function pageTest(name, profile, check, options) {
    test(name, async () => {
      const { page, problems } = await openReport(browser, write(profile()), options);
      await check(page);
      assert.deepEqual(problems, []);
      await page.close();
    });
  }

  const shop = () => analyze(recording(SHOP), { name: 'shop' });
  const texts = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
  const names = (page) => page.locator('td.name span').allTextContents();
  const shown = (page) => page.getByLabel('Shown').textContent();
  const nextFrame = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const canvasOf = (page) => page.getByLabel('Call stacks');

  /** The middle of a row of the flame graph, a fraction of the way across. */
  async function pointAt(page, across, row) {
    const { x, y, width } = await canvasOf(page).boundingBox();
    return [x + width * across, y + row * 19 + 9];
  }

  /** The function under a point, and the first figure of its tooltip. */
  async function hover(page, across, row) {
    await page.mouse.move(...(await pointAt(page, across, row)));
    await nextFrame(page);
    return (await texts(page.getByRole('tooltip').locator('h2, dl > :first-child > *'))).join(' ');
  }

  /** Red, green, blue and alpha near the top of a row, clear of its label. */
  const pixelAt = (page, across, row) =>
    canvasOf(page).evaluate(
      (canvas, [x, y]) => [...canvas.getContext('2d').getImageData(canvas.width * x, y * devicePixelRatio, 1, 1).data],
      [across, row * 19 + 1],
    );

  async function scrollToEnd(page, region) {
    await page.locator(`${region} .scroller`).evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await nextFrame(page);
  }

  pageTest('shows the totals and each busy function', shop, async (page) => {
    assert.equal(await page.title(), 'shop');
    assert.deepEqual(await texts(page.locator('.figure')), [
      'Busy 80.00ms 80.0%',
      'Idle 20.00ms 20.0%',
      'GC 5.00ms 6.3% of busy',
    ]);
    assert.deepEqual(await texts(page.locator('.categories li')), ['Dependencies 56.3%', 'Your code 37.5%', 'GC 6.3%']);
    assert.deepEqual(await texts(page.locator('tbody tr')), [
      '45.00ms 56.3% 45.00ms 56.3% parse yaml yaml/ index.js:5',
      '20.00ms 25.0% 25.00ms 31.3% render (app) /shop/ main.js:5',
      '10.00ms 12.5% 55.00ms 68.8% load (app) /shop/ main.js:5',
      '5.00ms 6.3% 5.00ms 6.3% (garbage collector) (gc)',
      '0ms 0.0% 80.00ms 100.0% main (app) /shop/ main.js:5',
    ]);
  });

  pageTest('sorts the table by a column, either way', shop, async (page) => {
    const byTotal = ['main', 'load', 'parse', 'render', '(garbage collector)'];
    await page.getByRole('button', { name: 'Total' }).click();
    assert.deepEqual(await names(page), byTotal);
    await page.getByRole('button', { name: 'Total' }).click();
    assert.deepEqual(await names(page), byTotal.toReversed());
    await page.getByRole('button', { name: 'Function' }).click();
    assert.deepEqual(await names(page), ['(garbage collector)', 'load', 'main', 'parse', 'render']);
  });

  pageTest('draws calls in time order, and merges them left-heavy', shop, async (page) => {
    assert.equal(await hover(page, 0.05, 0), 'main This call 35.00ms 43.8%');
    assert.equal(await hover(page, 0.05, 1), 'load This call 10.00ms 12.5%');
    assert.equal(await hover(page, 0.32, 3), '(garbage collector) This call 5.00ms 6.3%');
    assert.equal(await hover(page, 0.45, 0), '(idle) This call 20.00ms 20.0%');
    assert.equal(await hover(page, 0.45, 1), '');
    await page.keyboard.press('2');
    assert.equal(await shown(page), '80.00ms');
    assert.equal(await hover(page, 0.05, 1), 'load This stack 55.00ms 68.8%');
    assert.equal(await hover(page, 0.05, 2), 'parse This stack 45.00ms 56.3%');
    assert.equal(await hover(page, 0.9, 1), 'render This stack 25.00ms 31.3%');
  });

  pageTest('focuses, zooms, pans and resets', shop, async (page) => {
    await page.mouse.dblclick(...(await pointAt(page, 0.2, 1)));
    assert.equal(await shown(page), '25.00ms of 100.00ms');
    assert.match(await hover(page, 0.01, 1), /^render/);

    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, 0.31, 1)));
    await page.mouse.up();
    assert.match(await hover(page, 0.28, 1), /^load/);
    assert.match(await hover(page, 0.32, 1), /^render/);

    await page.getByRole('button', { name: 'Reset zoom' }).click();
    assert.equal(await shown(page), '100.00ms');
    await hover(page, 0.11, 1);
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -30);
    await page.getByText('70.71ms of 100.00ms').waitFor();
    assert.match(await hover(page, 0.11, 1), /^render/, 'what is under the pointer stays there');
  });

  pageTest('zooms to a stretch dragged on the overview', shop, async (page) => {
    const { x, y, width } = await page.locator('.overview').boundingBox();
    await page.mouse.move(x + width * 0.75, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.25, y + 20);
    await page.mouse.up();
    assert.match(await shown(page), /^(49\.9|50\.0)\dms of 100.00ms/);
    assert.match(await hover(page, 0.3, 0), /^\(idle\)/);
  });

  pageTest('shares the selection between the graph and the table', shop, async (page) => {
    const opacities = async () => [(await pixelAt(page, 0.05, 1))[3], (await pixelAt(page, 0.22, 1))[3]];
    await page.mouse.click(...(await pointAt(page, 0.05, 1)));
    assert.deepEqual(await texts(page.locator('[aria-selected=true] .name')), ['load']);
    assert.deepEqual(await opacities(), [255, 80]);
    await page.getByRole('table').press('ArrowUp');
    assert.deepEqual(await opacities(), [80, 255]);
    await page.keyboard.press('Escape');
    assert.deepEqual(await opacities(), [255, 255]);
  });

  pageTest(
    'colours by owner and scheme, with a canvas pixel for each device pixel',
    shop,
    async (page) => {
      assert.equal(await canvasOf(page).evaluate((canvas) => canvas.width / canvas.clientWidth), 2);
      const [app, dependency] = [await pixelAt(page, 0.83, 1), await pixelAt(page, 0.83, 2)];
      assert.ok(app[0] > app[2] && dependency[2] > dependency[0], `amber ${app} and blue ${dependency}`);
      assert.equal((await pixelAt(page, 0.83, 3))[3], 0);
      await page.emulateMedia({ colorScheme: 'dark' });
      await nextFrame(page);
      assert.ok((await pixelAt(page, 0.83, 1))[1] < app[1] - 40);
    },
    { deviceScaleFactor: 2 },
  );

  const crowded = () => analyze(recording(Array.from({ length: 5000 }, (_, i) => [[`f${i}`], i === 77 ? 1 : 2])));
  pageTest('keeps only the visible rows in the page', crowded, async (page) => {
    await scrollToEnd(page, '.functions');
    const visible = await names(page);
    assert.ok(visible.length < 20, `${visible.length} rows`);
    assert.equal(visible.at(-1), 'f77');
  });

  const MARKUP = ['</script><b>bold</b>', '<!--<script>', '<img src=x>', '__proto__', '&amp; \u2028 é😀'];
  const TITLE = '</title><b>&lt;';
  const marked = () => analyze(recording(MARKUP.map((name, i) => [[name], 9 - i])), { name: TITLE });
  pageTest('shows names as text', marked, async (page) => {
    assert.equal(await page.locator('h1').textContent(), TITLE);
    assert.deepEqual(await names(page), MARKUP);
    assert.equal(await hover(page, 0.1, 0), `${MARKUP[0]} This call 9.00ms 25.7%`);
  });

  const deep = () => analyze(recording([[[...Array(199_999).fill('recur'), 'bottom'], 2]]));
  pageTest('scrolls to the end of a 200,000-deep stack', deep, async (page) => {
    await scrollToEnd(page, '.flame');
    const { height } = await canvasOf(page).boundingBox();
    assert.equal(await hover(page, 0.5, height / 19 - 1), 'bottom This call 2.00ms 100.0%');
  });

  function hitsOnly() {
    const { nodes } = recording([[['main', 'load'], 1]]);
    return analyze({ nodes: nodes.map((node, i) => ({ ...node, hitCount: i * 2 })), startTime: 0, endTime: 12_000 });
  }
  pageTest('lists warnings, and offers no time order without a timeline', hitsOnly, async (page) => {
    assert.match(await page.getByLabel('Warnings').innerText(), /^no-timeline \w+/);
    assert.match(await page.locator('.title p').innerText(), /^6 samples/);
    assert.ok(await page.getByRole('button', { name: 'Time order' }).isDisabled());
    assert.equal(await hover(page, 0.1, 1), 'load This stack 8.00ms 66.7%');
  });

  const sliced = () => shop().slice(60.5, 70);
  pageTest('keeps the time axis of a slice', sliced, async (page) => {
    assert.equal(await hover(page, 0.5, 2), 'parse This call 9.50ms 100.0%');
    assert.equal(await page.locator('.axis span').first().textContent(), '61ms');
  });

  const empty = () => analyze(recording([]));
  pageTest('opens an empty profile', empty, async (page) => {
    assert.match(await page.locator('.flame').innerText(), /No busy samples/);
    assert.doesNotMatch(await page.locator('main').innerText(), /NaN|undefined|Infinity/);
  });

  test('runs no script but its own', async () => {
    const path = write(shop());
    fs.appendFileSync(path, '<script>document.title = "changed"</script>');
    const { page, problems } = await openReport(browser, path);
    assert.equal(await page.title(), 'shop');
    assert.match(problems.join(), /Content Security Policy/);
  });

  test('says so when the file is cut short', async () => {
    const path = write(shop());
    fs.truncateSync(path, fs.statSync(path).size - 100);
    const { page } = await openReport(browser, path);
    assert.match(await page.getByRole('alert').innerText(), /cannot be read/);
  });
});

describe("the page's kernel", () => {
  const modules = [
    'payload/decode',
    'kernel/tree',
    'kernel/timings',
    'kernel/track',
    'kernel/left-heavy',
    'kernel/flame',
    'views/format',
  ];
  const outfile = join(folder, 'kernel.js');
  const contents = modules.map((path) => `export * from './${path}';`).join('');
  buildSync({ stdin: { contents, resolveDir: join(__dirname, '../viewer') }, bundle: true, format: 'cjs', outfile });
  const kernel = require(outfile);

  function randomCase(seed) {
    let state = seed;
    const below = (limit) => {
      state = (state * 48271) % 2147483647;
      return state % limit;
    };
    const stack = ['a'];
    const runs = Array.from({ length: 300 }, () => {
      stack.length = Math.max(0, stack.length - below(4));
      for (let calls = below(3); calls > 0 || stack.length === 0; calls--) stack.push('abcde'[below(5)]);
      const pause = ['(idle)', '(garbage collector)'][below(40)];
      return [pause ? [pause] : [...stack], 1 + below(8)];
    });
    const profile = analyze(recording(runs, () => 1 + below(2000)));
    const blocks = fs.readFileSync(write(profile), 'utf8').matchAll(/<script type="application\/gzip">([^<]*)/g);
    const payload = kernel.decode(
      gunzipSync(Buffer.concat([...blocks].map(([, text]) => Buffer.from(text, 'base64')))),
    );
    return { below, profile, ...payload, tree: kernel.indexTree(payload.parent, payload.fn) };
  }

  const seeds = Array.from({ length: 10 }, (_, i) => 1 + i * 7919);
  const ticks = (milliseconds) => Math.round(milliseconds * 1000);

  test('times functions over a range as the addon does', () => {
    for (const seed of seeds) {
      const { below, profile, header, threads, tree } = randomCase(seed);
      const range = { from: below(400_000), to: 500_000 + below(400_000) };
      const { name } = header.functions;
      const { self, total, samples } = kernel.timeGroups(tree, kernel.timeNodes(tree, threads, range), name.length);
      const actual = name.flatMap((text, id) => (total[id] > 0 ? [[text, self[id], total[id], samples[id]]] : []));
      const rows = profile.slice(range.from / 1000, range.to / 1000).functions();
      const expected = rows.map((row) => [row.name, ticks(row.self), ticks(row.total), row.samples]);
      assert.deepEqual(actual.sort(), expected.sort(), `seed ${seed}`);
    }
  });

  test('words values as formatValue does', () => {
    const values = [0, 0.00084, 0.0009996, 0.0123, 0.999999, 1.005, 999.996, 1023.6, 1500, 59_999, 3.2e6, 7e12];
    for (const unit of ['milliseconds', 'bytes', 'none']) {
      for (const value of values) assert.equal(kernel.formatTicks({ unit, scale: 1 }, value), formatValue(value, unit));
    }
  });

  for (const order of ['time', 'weight']) {
    test(`draws the addon's calls by ${order}, however many samples share a pixel`, () => {
      for (const seed of seeds) {
        const { below, profile, header, threads, tree } = randomCase(seed);
        const heavy = () => kernel.leftHeavy(tree, kernel.timeNodes(tree, threads), () => false);
        const track = new kernel.Track(order === 'time' ? threads[0] : heavy());
        const columns = 4 + below(300);
        const step = Math.floor(track.to / columns) | 1;
        const raster = { from: 0, to: step * columns, columns };
        const [firstRow, stopRow] = [below(2), 3 + below(6)];

        // A call is drawn over the columns whose centres it holds.
        const columnOf = (time) => Math.min(Math.round(time / step), columns);
        const expected = [];
        profile.forEachCall(
          () => {},
          ({ fn, depth, start, duration }) => {
            const [from, to] = [ticks(start), ticks(start + duration)];
            if (depth < firstRow || depth >= stopRow || columnOf(from) === columnOf(to)) return;
            expected.push([fn.name, depth, columnOf(from), columnOf(to), from, to]);
          },
          { order },
        );
        const actual = [];
        kernel.forEachBox(tree, track, raster, firstRow, stopRow, (node, row, left, right) => {
          const { from, to } = kernel.callAt(tree, track, raster, left, row);
          actual.push([header.functions.name[tree.fn[node]], row, left, right, Math.round(from), Math.round(to)]);
        });
        assert.ok(expected.length > 0);
        assert.deepEqual(actual.sort(), expected.sort(), `seed ${seed}`);
      }
    });
  }
});
