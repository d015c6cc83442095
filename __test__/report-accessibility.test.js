// Holds each kind of page to axe-core's rules for WCAG 2.1 A and AA, in both themes.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { source } = require('axe-core');
const { analyze, compare, merge } = require('..');
const { setTheme } = require('./support/gestures');
const { follow, hashOf, pageTest, recording } = require('./support/report');
const { served, stalled, started, tiered } = require('./support/report-views');

const RULES = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'];

async function assertAccessible(page) {
  // The page's policy allows no other script, but the debugger is not bound by it.
  await page.evaluate(`if (!globalThis.axe) { ${source} }`);
  const found = [];
  for (const colorScheme of ['dark', 'light']) {
    await setTheme(page, colorScheme);
    const { violations, passes } = await page.evaluate((runOnly) => axe.run({ runOnly, preload: false }), RULES);
    assert.ok(passes.some(({ id }) => id === 'color-contrast'));
    for (const { id, nodes } of violations) {
      found.push(...nodes.map(({ target, failureSummary }) => `${colorScheme}, ${id}, ${target}: ${failureSummary}`));
    }
  }
  assert.deepEqual(found, []);
}

pageTest('a route, a selection and the list of keys are accessible', served, async (page) => {
  await page.getByRole('row', { name: 'render' }).click();
  await follow(page, `${(await hashOf(page)).slice(1)}&tab=by-route&label=route=GET /report&range=10,60`);
  await assertAccessible(page);
  await page.keyboard.press('?');
  await assertAccessible(page);
});

const threads = () => merge([started(), stalled('load', 100, true), tiered()]);
pageTest('lanes, trees and tiers are accessible, also in one column', threads, async (page) => {
  await page.getByRole('row', { name: 'work' }).click();
  await page.getByRole('tab', { name: 'Imports' }).click();
  await assertAccessible(page);
  await page.setViewportSize({ width: 390, height: 850 });
  await follow(page, 'tab=top-down&search=load');
  await assertAccessible(page);
});

function comparison() {
  const run = (render, parse) =>
    analyze(recording(Object.entries({ render, parse }).map(([name, ms]) => [[name], ms])));
  const runs = (render, parse) => [0, 1, 2, 1, 0].map((noise) => run(render + noise, parse - noise));
  return compare(runs(100, 100), runs(200, 50));
}
pageTest('a comparison is accessible', comparison, assertAccessible);

test("the page's code is under 170 KB", () => {
  const { script, style } = require('../dist/viewer.json');
  const bytes = Buffer.byteLength(script + style);
  assert.ok(bytes < 170_000, `${bytes} bytes`);
});
