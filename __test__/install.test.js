// The package as a user gets it: packed, and installed in an empty folder where there is no Rust.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { before, test } = require('node:test');
const { launchBrowser, openReport, skipWithoutBrowser } = require('./support/browser');
const { PACKAGE, project } = require('./support/cli');
const { SPIN } = require('./support/spin');

const folder = project({
  'package.json': '{ "private": true }',
  'main.js': `require('cpuprof-native').profile().writeReport('report.html');
    ${SPIN} (function busyWork() { spin(100); })();`,
});
const run = (cwd, command, args, env) =>
  execFileSync(command, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });

before(() => {
  run(PACKAGE, 'npm', ['pack', '--ignore-scripts', '--pack-destination', folder]);
  const tarball = fs.readdirSync(folder).find((name) => name.endsWith('.tgz'));
  run(folder, 'npm', ['install', '--offline', '--ignore-scripts', '--no-audit', `./${tarball}`]);
  run(folder, process.execPath, ['main.js'], { PATH: '' });
});

test('its report opens in a browser', { skip: skipWithoutBrowser }, async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, problems } = await openReport(browser, join(folder, 'report.html'));
  await page.getByText('spin').first().waitFor();
  assert.equal(await page.title(), 'main.js');
  assert.deepEqual(problems, []);
});
