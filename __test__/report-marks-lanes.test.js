const assert = require('node:assert/strict');
const { analyze, merge } = require('..');
const { doubleClick, middleOf } = require('./support/gestures');
const { follow, hashOf, pageTest, recording, texts } = require('./support/report');
const { dragRange } = require('./support/report-flame');

/** Busy for its first `busy` ms of 2,000. */
const thread = (busy, marks) =>
  analyze({
    ...recording([
      [['main'], busy],
      [['(idle)'], 2000 - busy],
    ]),
    x_threadName: 'worker',
    x_marks: Object.entries(marks).map(([name, ms]) => ({ name, timestamp: (ms + 1) * 1000 })),
  });
const workers = () =>
  merge([thread(300, { boot: 100, booted: 500, load: 501, loaded: 1003 }), thread(900, { own: 1500 })]);

pageTest('reaches any stretch between marks, and tells lanes and their tasks apart', workers, async (page) => {
  const range = async () => new URLSearchParams((await hashOf(page)).slice(1)).get('range');
  assert.deepEqual(await texts(page.locator('.marks a')), [
    'boot (worker #0)',
    'load (worker #0)',
    'loaded (worker #0)',
    'own (worker #1)',
  ]);
  await page.getByLabel('From mark').selectOption({ label: 'booted (worker #0) at 500.00ms' });
  await page.getByLabel('To mark').selectOption({ label: 'own (worker #1) at 1.50s' });
  assert.equal(await range(), '500,1500');
  assert.deepEqual(await texts(page.locator('.lane small')), ['0ms', '400.00ms']);
  await page.getByLabel('To mark').focus();
  for (let i = 0; i < 5; i++) await page.keyboard.press('ArrowUp');
  assert.equal(await range(), '500,501', 'To stops short of From');

  await follow(page, '');
  await dragRange(page, 0.052, 0.499);
  assert.equal(await range(), '100,1003');

  await follow(page, 'range=1200,1203');
  assert.equal(await page.getByLabel('Range', { exact: true }).textContent(), '1.2000s to 1.2030s');
  await dragRange(page, 0.6025, 0.7);
  assert.match(await range(), /^1200,139\d/);

  await follow(page, '');
  const [first, second] = await page.locator('.tasks a').evaluateAll((bars) => bars.map((bar) => bar.offsetTop));
  assert.notEqual(first, second);
  const lanes = () => texts(page.locator('.lane button'));
  assert.deepEqual(await lanes(), ['worker #0 300.00ms', 'worker #1 900.00ms']);
  await page.getByRole('button', { name: 'Busiest first' }).click();
  assert.deepEqual(await lanes(), ['worker #1 900.00ms', 'worker #0 300.00ms']);
  await doubleClick(page, await middleOf(page.locator('.lane button').first()));
  assert.deepEqual(await texts(page.locator('.marks a')), ['own']);
});
