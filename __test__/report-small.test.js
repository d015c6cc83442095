// Small windows and the keyboard: nothing in use is covered, squeezed out or cut beyond telling.
const assert = require('node:assert/strict');
const { analyze, compare, merge } = require('..');
const { follow, nextFrame, pageTest, recording } = require('./support/report');

const sized = (width, height) => ({ viewport: { width, height } });
const wide = () => analyze(recording(Array.from({ length: 60 }, (_, i) => [['main', `f${i + 10}`], 70 - i])));
const threads = () => merge(Array.from({ length: 12 }, wide));

/** Whether the top and the bottom of an element are on screen, with nothing over them. */
const isUncovered = (locator) =>
  locator.evaluate((element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + 20, y)));
  });

async function press(page, key) {
  await page.keyboard.press(key);
  await nextFrame(page);
}

pageTest('the panel covers neither the table that is walked nor the graph that was tapped', wide, async (page) => {
  for (const width of [390, 700]) {
    await page.setViewportSize({ width, height: 650 });
    await page.evaluate(() => scrollTo(0, 0));
    const { y } = await page.locator('.flame canvas').boundingBox();
    await page.mouse.click(100, y + 8);
    await page.getByLabel('Selected function').waitFor();
    await nextFrame(page);
    assert.ok(await isUncovered(page.locator('.flame')), `the graph at ${width}`);

    await page.getByRole('grid').focus();
    for (const key of ['Home', 'ArrowDown', 'PageDown', 'End']) {
      await press(page, key);
      assert.ok(await isUncovered(page.locator('.tables')), `${key} at ${width}`);
    }
    await press(page, 'Escape');
  }
});

pageTest(
  'a low window scrolls, and leaves rows to the graph and the table',
  threads,
  async (page) => {
    await follow(page, 'fn=2');
    assert.ok((await page.locator('.flame canvas').boundingBox()).height >= 90);
    await page.getByRole('grid').focus();
    await press(page, 'Home');
    for (const row of [0, 1, 2]) assert.ok(await isUncovered(page.locator('tbody tr').nth(row)), `row ${row}`);
    assert.ok(await isUncovered(page.locator('.function-panel')));
  },
  sized(1000, 600),
);

pageTest(
  'the focus ring stays in sight after a sort, and when its column is left out',
  wide,
  async (page) => {
    const hasRing = async () => {
      for (const part of await page.locator('thead, tr[aria-selected=true]').all())
        if ((await part.evaluate((it) => getComputedStyle(it).outlineStyle)) === 'solid' && (await isUncovered(part)))
          return true;
      return false;
    };
    await page.getByRole('grid').focus();
    for (const key of ['Home', 'PageDown', 'ArrowDown']) await press(page, key);
    // Each of these sorts leaves the selected row just below the last in sight.
    for (let step = 0; step < 2; step++) {
      for (const key of ['ArrowDown', 'Tab', 'Enter', 'Enter', 'Shift+Tab']) await press(page, key);
      assert.ok(await hasRing(), `step ${step}`);
    }
    await press(page, 'Escape');
    await page.getByRole('button', { name: 'Package', exact: true }).press('Enter');
    await follow(page, 'fn=2');
    await page.locator('table:focus').waitFor();
  },
  sized(1280, 720),
);

pageTest('Tab and Shift + Tab reach every lane', threads, async (page) => {
  async function walk(key) {
    const met = new Set();
    for (let step = 0; step < 30 && met.size < 12; step++) {
      await press(page, key);
      const lane = page.locator('.lane button:focus');
      if ((await lane.count()) === 0) continue;
      assert.ok(await isUncovered(lane));
      met.add(await lane.getAttribute('title'));
    }
    return [...met];
  }
  await page.locator('.flame-bar button').first().focus();
  const upwards = await walk('Shift+Tab');
  assert.equal(upwards.length, 12);
  await page.getByRole('button', { name: 'Busiest first' }).focus();
  assert.deepEqual(await walk('Tab'), upwards.toReversed());
});

/** What can be read in each element: the characters that nothing clips and no ellipsis replaces. */
const legible = (locator) =>
  locator.evaluateAll((elements) =>
    elements.map((element) => {
      let read = '';
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const node = walker.currentNode;
        for (let at = 0; at < node.length; at++) {
          const range = document.createRange();
          range.setStart(node, at);
          range.setEnd(node, at + 1);
          const { left, right, width } = range.getBoundingClientRect();
          let isShown = width > 0;
          for (let box = node.parentElement; box !== element.parentElement; box = box.parentElement) {
            const [edges, style] = [box.getBoundingClientRect(), getComputedStyle(box)];
            const dots = box.scrollWidth > box.clientWidth && style.textOverflow === 'ellipsis' ? 11 : 0;
            const [before, after] = style.direction === 'rtl' ? [dots, 0] : [0, dots];
            if (style.overflowX !== 'visible')
              isShown &&= left > edges.left + before - 1 && right < edges.right - after + 1;
          }
          if (isShown) read += node.data[at];
        }
      }
      return read;
    }),
  );

const ROUTES = ['orders/:id/items', 'orders/:id/notes', 'quotes/:id/items', 'quotes/:id/notes'].map(
  (end) => `GET /api/v2/organisations/:organisation/${end}`,
);
const CALLERS = ['Orders', 'Quotes'].map((word) => `handleIncomingRequestFor${word}OfTheCurrentOrganisation`);
function alike() {
  const labels = { sets: ROUTES.map((route) => ({ route })), runs: [40, 0, 30, 1, 20, 2, 10, 3], counts: [] };
  const data = recording(CALLERS.map((caller) => [[caller, 'query'], 50]));
  const inProcess = (pid) =>
    analyze({ ...data, x_threadName: `main.js ${pid}`, x_cpuprof: { version: 2, lastDuration: 1000, labels } });
  return merge([2230145, 2230146].map(inProcess));
}
pageTest(
  'names that are cut keep what tells them apart',
  alike,
  async (page) => {
    const assertRead = async (selector, patterns) => {
      const read = await legible(page.locator(selector));
      assert.equal(read.length, patterns.length);
      for (const [at, pattern] of patterns.entries()) assert.match(read[at], pattern);
    };
    await assertRead('.lane button', [/2230145/, /2230146/]);
    await page.locator('td.name').getByText('query').click();
    await assertRead('[aria-label=Callers] li', [/^ha.*Orders/, /^ha.*Quotes/]);
    await follow(page, 'tab=by-route');
    await assertRead('td.name', [/orders.*items$/, /orders.*notes$/, /quotes.*items$/, /quotes.*notes$/]);
  },
  sized(390, 650),
);

function farDown() {
  const side = (count) => {
    const data = recording([CALLERS[0], '(anonymous)'].map((name) => [[name], count]));
    for (const { callFrame } of data.nodes.slice(1))
      Object.assign(callFrame, { url: 'file:///shop/a-file-with-a-long-name.js', lineNumber: 12344, columnNumber: 66 });
    return analyze(data);
  };
  return compare([50, 51, 52].map(side), [90, 91, 92].map(side));
}
pageTest('a position is shown whole or not at all', farDown, async (page) => {
  let whole = 0;
  for (const width of [390, 560, 740, 800, 1000]) {
    await page.setViewportSize({ width, height: 650 });
    for (const hash of ['tab=changes', 'tab=functions']) {
      await follow(page, hash);
      for (const read of await legible(page.locator('td .long-name, td .path'))) {
        assert.match(read, /^\D*(:12345(:67)?)?$/, `${hash} at ${width}`);
        whole += read.includes(':12345');
      }
    }
  }
  assert.ok(whole >= 10);
});

function blocked() {
  const data = recording([
    [['(idle)'], 900],
    [['(anonymous)'], 100],
    [['(idle)'], 10],
  ]);
  data.nodes[2].callFrame.url = 'file:///shop/main.js';
  return analyze(data);
}
pageTest("the graph's boxes and the tasks' bars show no part of a position", blocked, async (page) => {
  assert.match(await page.locator('.tasks a span').textContent(), /main\.js$/);
  await page.evaluate(() => {
    globalThis.drawn = new Set();
    CanvasRenderingContext2D.prototype.fillText = (text) => drawn.add(text);
  });
  for (let width = 1300; width < 1900; width += 100) {
    await page.setViewportSize({ width, height: 650 });
    await nextFrame(page);
  }
  const labels = await page.evaluate(() => [...drawn].filter((text) => text.startsWith('(anon')));
  assert.ok(labels.includes('(anonymous) main.js…'), labels.join());
  for (const label of labels) assert.doesNotMatch(label, /:.*…/);
});
