// Seeded random walks through a report, in each browser and size. REPORT_STEPS lengthens them; REPORT_SEED varies them.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze, merge } = require('..');
const { inEachBrowser, openReport } = require('./support/browser');
const { back } = require('./support/gestures');
const { hashOf, nextFrame, recording, write } = require('./support/report');
const { lostThings, whatIsShown } = require('./support/report-sight');
const { seeded } = require('./support/seeded');

const STEPS = Number(process.env.REPORT_STEPS ?? 20);
const SEED = Number(process.env.REPORT_SEED ?? 0);
const STEPS_BETWEEN_LINKS = 10;
const SIZES = [
  { width: 390, height: 844 },
  { width: 700, height: 900 },
  { width: 1000, height: 600 },
  { width: 1366, height: 650 },
];

/** Stacks up to 90 deep, of 60 functions, from hairlines to a tenth of the whole. */
function tangle({ below, pick }, count) {
  let stack = ['main'];
  const runs = Array.from({ length: count }, () => {
    const calls = Array.from({ length: below(30) }, () => `work${below(60)}`);
    stack = [...stack.slice(0, 1 + below(Math.min(stack.length, 60))), ...calls];
    return [stack, pick([1, 1, 2, 10, 40, 300])];
  });
  return recording([...runs, [['(idle)'], 200]]);
}

const ROUTES = ['GET /api/v2/customers/:id/orders', 'GET /api/v2/customers/:id/invoices', 'POST /api/v2/checkout'];
/** More than the timeline has room for. The short ones lack most functions. */
const THREADS = [60, 30, 2, 20, 1, 10];

function labelledThread(calls, index) {
  const random = seeded(2 + index);
  const data = tangle(random, calls);
  const runs = [];
  for (let left = data.samples.length; left > 0; left -= runs.at(-2)) {
    runs.push(Math.min(left, 1 + random.below(200)), random.below(ROUTES.length + 1));
  }
  const sets = [{}, ...ROUTES.map((route, at) => ({ route, tenant: `tenant ${at % 2}` }))];
  const name = index === 0 ? 'main' : `worker image-resizer ${index}`;
  return analyze({ ...data, x_cpuprof: { version: 2, labels: { sets, runs } } }, { name });
}

const PROFILES = {
  'one thread': () => analyze(tangle(seeded(1), 120)),
  'threads and labels': () => merge(THREADS.map(labelledThread)),
};

/** A point in an element, which is first brought into sight. Null if something else is there. */
const pointIn = (page, selector, across, down) =>
  page.evaluate(
    ([selector, across, down]) => {
      const element = [...document.querySelectorAll(selector)].at(-1);
      if (!element) return null;
      // A reader who scrolls the page by hand has left the focus behind.
      document.activeElement.blur();
      element.scrollIntoView({ block: 'nearest' });
      const { left, top, width, height } = element.getBoundingClientRect();
      const point = [Math.round(left + width * across), Math.round(top + height * down)];
      return element.contains(document.elementFromPoint(...point)) ? point : null;
    },
    [selector, across, down],
  );

/** The names of the actions with which a reader can leave the selection. */
const MOVES = /^[-+0]|ArrowRight|^search|^scroll/;

/** Each action returns its name. */
function actionsOn(page, { below, pick }, size, hasThreads) {
  const fraction = () => (5 + below(90)) / 100;
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return keys.join(' ');
  };
  async function click(selector, across = fraction(), down = fraction()) {
    const point = await pointIn(page, selector, across, down);
    if (point) await page.mouse.click(...point);
    // Leaving ends the wait for a second click.
    await page.mouse.move(3, 3, { steps: 2 });
    return `click ${selector} at ${point}`;
  }
  const follow = async (change) => {
    const members = new URLSearchParams((await hashOf(page)).slice(1));
    for (const key of [...members.keys()]) if (key.endsWith('.aim')) members.delete(key);
    await page.evaluate(
      (hash) => location.assign(hash),
      `#${new URLSearchParams({ ...Object.fromEntries(members), ...change })}`,
    );
    return `follow ${JSON.stringify(change)}`;
  };
  const view = () => press(pick(['1', '2', '3']));
  const select = () => pick([() => click('.stage > canvas', fraction(), 0.2), () => click('.tables .scroller', 0.5)])();
  const narrowings = [
    () => click('.lanes', 0.05),
    () => click('.lanes', 0.7),
    () => click('.bands'),
    () => click('.label-chip', 0.9, 0.5),
    () => click('.lane-heads button', 0.5, 0.5),
    () => follow({ thread: pick(['', below(THREADS.length)]) }),
    () => follow({ label: pick(['', 'route', 'tenant=tenant 1', `route=${pick(ROUTES)}`]) }),
    () => follow({ tab: pick(['by-route', 'by-tenant']) }),
  ];
  return [
    ...(hasThreads ? narrowings : []),
    view,
    view,
    select,
    select,
    () => press(...Array(1 + below(4)).fill(pick(['+', '-', '0', 'ArrowRight']))),
    () => press(...Array(1 + below(3)).fill(pick(['Tab', 'Shift+Tab']))),
    () => click(`[role=tab]:nth-child(${pick([1, 4, 5])})`, 0.5, 0.5),
    async () => {
      await page.locator('.tables table').focus();
      return press('ArrowDown', pick(['ArrowRight', 'PageDown', 'End', '*']));
    },
    async () => {
      await press('/');
      await page.locator('#search').fill(pick(['', `work${below(60)}`]));
      await press('Enter');
      await page.evaluate(() => document.activeElement.blur());
      return 'search';
    },
    async () => {
      const share = fraction();
      await page.evaluate((share) => {
        // Unlike a graph or a table, a lane takes its focus along.
        if (document.activeElement.closest('.lanes')) document.activeElement.blur();
        for (const bar of document.querySelectorAll('.scroller')) bar.scrollTop = share * bar.scrollHeight;
      }, share);
      return `scroll to ${share}`;
    },
    () => follow({ fn: 2 + below(60), time: below(40) }),
    () => follow({ range: pick(['', `${below(2000)},${2100 + below(2000)}`]) }),
    async () => {
      await follow({ fn: 2 + below(60), view: pick(['time', 'weight', 'calls']), lanes: `step${below(1e6)}` });
      await back(page);
      return 'there and back';
    },
    async () => {
      for (const other of [{ width: 1920, height: 1080 }, size]) {
        await page.setViewportSize(other);
        await settle(page);
      }
      return 'resize';
    },
  ];
}

async function settle(page) {
  await nextFrame(page);
  await nextFrame(page);
}

async function assertLinkRestores(page) {
  // This timer comes after the page's own, which puts a place in the address.
  await page.evaluate(() => new Promise((rested) => setTimeout(rested, 200)));
  const shown = await page.evaluate(whatIsShown);
  await page.reload();
  await page.locator('main:not([aria-busy=true])').waitFor();
  await settle(page);
  assert.deepEqual(await page.evaluate(whatIsShown), shown);
}

inEachBrowser((browser, index) => {
  // Each size has each profile in one of the browsers, and the next seed swaps them.
  for (const [at, size] of SIZES.entries()) {
    const [kind, made] = Object.entries(PROFILES)[(at + index + SEED) % 2];
    test(`never loses the reader's place in ${kind} at ${size.width}×${size.height}`, async () => {
      const profile = made();
      const { page, problems } = await openReport(await browser(), write(profile), { viewport: size });
      const random = seeded(SEED * 1e4 + size.width + index);
      const actions = actionsOn(page, random, size, profile.threads.length > 1);
      const done = [];
      let mayBeAway = false;
      try {
        await page.evaluate(() => location.assign('#fn=30'));
        for (let step = 1; step <= STEPS; step++) {
          done.push(await random.pick(actions)());
          await settle(page);
          mayBeAway = MOVES.test(done.at(-1)) || (mayBeAway && !done.at(-1).startsWith('follow'));
          assert.deepEqual(await page.evaluate(lostThings, mayBeAway), []);
          if (step % STEPS_BETWEEN_LINKS === 0) await assertLinkRestores(page);
        }
        assert.deepEqual(problems, []);
      } catch (error) {
        throw new Error(`${error.message}\nat ${await hashOf(page)}\nafter ${done.slice(-8).join('; ')}`);
      } finally {
        await page.close();
      }
    });
  }
});
