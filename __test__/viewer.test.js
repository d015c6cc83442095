// The page of `cpuprof viewer`, which shows the report of whatever is dropped on it.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { gunzipSync, gzipSync } = require('node:zlib');
const { analyze } = require('..');
const { inEachBrowser } = require('./support/browser');
const { PACKAGE, cpuprof, project } = require('./support/cli');
const { recording } = require('./support/report');

const isBuilt = fs.existsSync(join(PACKAGE, 'dist/viewer.html'));
// `.ci/run` builds the page, so there it must not be missing.
const skip = !isBuilt && !process.env.CPUPROF_NEEDS_VIEWER && 'this Rust has no wasm32 target';

const runOf = (slow) =>
  JSON.stringify(
    recording([
      [['main', 'load', 'parse'], 45],
      [['(idle)'], 20],
      [['main', 'render'], slow],
    ]),
  );
const exported = (format) => analyze(runOf(60)).export(format);
const folder = project({
  'app.cpuprofile': runOf(60),
  'saved.json.gz': gzipSync(`\uFEFF${JSON.stringify(JSON.parse(runOf(60)), null, 2).replaceAll('\n', '\r\n')}`),
  ...Object.fromEntries(['pprof', 'speedscope', 'folded', 'jsonxl'].map((format) => [format, exported(format)])),
  'main.js.map': JSON.stringify({ version: 3, sources: ['cart.ts'], names: [], mappings: ';;;;AASA' }),
  'clocks.cpuprofile': JSON.stringify({
    ...JSON.parse(runOf(60)),
    x_cpuprof: { version: 2, clocks: { cpu: Array(125).fill(500) } },
  }),
  'heap.heapsnapshot': '{"snapshot":{}}',
  'bomb.json.gz': Buffer.concat(Array(300).fill(gzipSync(Buffer.alloc(1 << 20, '[')))),
  ...Object.fromEntries(
    [1, 2, 3, 4].flatMap((run) => [
      [`before/run-${run}/thread-0.cpuprofile`, runOf(60 + run)],
      [`before/run-${run}/thread-1.cpuprofile`, runOf(10 + run)],
      [`after/run-${run}/thread-0.cpuprofile`, runOf(200 + run)],
    ]),
  ),
});

/** Each payload but for its header's length and the project's folder, which the page has none of. */
function figuresOf(html) {
  const payloads = Array.from(html.matchAll(/^<script type="application\/gzip"[^>]*>([^<]*)/gm), ([, block]) => {
    const text = gunzipSync(Buffer.from(block, 'base64')).toString('latin1');
    return text.slice(text.indexOf('{"')).replace(/"root":"[^"]*"/, '');
  });
  assert.ok(payloads.length > 0);
  return payloads.join('\n');
}

async function reportOf(...args) {
  await cpuprof(folder, [...args, ...(args[0] === 'report' ? ['-n', '-f'] : ['--report']), 'expected.html']);
  return fs.readFileSync(join(folder, 'expected.html'), 'utf8');
}

test('without the page, the command says what to install', async () => {
  const copy = project({});
  for (const part of ['lib', 'package.json', 'index.js'])
    fs.cpSync(join(PACKAGE, part), join(copy, part), { recursive: true });
  const { status, stderr } = require('node:child_process').spawnSync(
    process.execPath,
    ['lib/cli/cpuprof.js', 'viewer', '-n'],
    { cwd: copy, encoding: 'utf8' },
  );
  assert.deepEqual([status, /rustup target add wasm32-unknown-unknown/.test(stderr)], [2, true], stderr);
});

test('the page is at most 1.3 MB, may reach no network, and is not in a report', { skip }, async () => {
  const page = fs.readFileSync(join(PACKAGE, 'dist/viewer.html'), 'utf8');
  // That is the size with a standard library that is compiled for it, as in a release.
  assert.ok(page.length <= (process.env.CPUPROF_NEEDS_VIEWER ? 1.3e6 : 2e6), `it has ${page.length} bytes`);
  const [, policy] = /Security-Policy" content="([^"]*)/.exec(page);
  assert.equal(
    policy.replace(/ 'sha256-[^']*'/g, ''),
    "default-src 'none'; script-src 'wasm-unsafe-eval'; style-src; worker-src blob:; frame-src blob:; base-uri 'none'; form-action 'none'",
  );
  assert.ok((await reportOf('report', 'app.cpuprofile')).length < 200_000);
});

inEachBrowser((browser) => {
  function viewerTest(name, check) {
    test(name, { skip }, async () => {
      const path = (await cpuprof(folder, ['viewer', '-n', '-f', 'viewer.html'])).stdout.trim();
      const page = await (await browser()).newPage({ viewport: { width: 1300, height: 800 } });
      const problems = [];
      page.on('pageerror', (error) => problems.push(String(error)));
      page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
      page.on('request', (request) => /^(file|blob):/.test(request.url()) || problems.push(request.url()));
      await page.goto(pathToFileURL(path).href);
      await page.evaluate(() => {
        const { createObjectURL } = URL;
        URL.createObjectURL = (blob) => createObjectURL(Object.assign(globalThis, { latest: blob }).latest);
      });
      /** Gives the page's words once the work that `act` starts is done. */
      async function after(act) {
        await page.evaluate(() => document.getElementById('status').replaceChildren());
        await act();
        await page.waitForFunction(() => /^(?!Reading…$)./.test(document.getElementById('status').textContent));
        return page.locator('#status').textContent();
      }
      const choose = (...names) =>
        after(() =>
          page.setInputFiles(
            '#files',
            names.map((name) => join(folder, name)),
          ),
        );
      const shown = () => page.evaluate(() => globalThis.latest.text());
      const shows = (text) => page.frameLocator('iframe').getByText(text).first().waitFor();
      try {
        await check({ page, after, choose, shown, shows });
        assert.deepEqual(problems, []);
      } finally {
        await page.close();
      }
    });
  }

  viewerTest("each format gives the command's report", async ({ choose, shown, shows }) => {
    for (const name of ['saved.json.gz', 'pprof', 'speedscope', 'folded', 'jsonxl', 'app.cpuprofile']) {
      assert.equal(await choose(name), name);
      assert.equal(figuresOf(await shown()), figuresOf(await reportOf('report', name)), name);
    }
    await shows('The hottest function is render');
  });

  viewerTest('the report answers clicks, Back and a change of metric in its frame', async ({ page, choose }) => {
    await choose('clocks.cpuprofile');
    const report = page.frameLocator('iframe');
    await report.getByRole('link', { name: 'heaviest package' }).click();
    await report.getByRole('tab', { name: 'Packages', selected: true }).waitFor();
    await page.evaluate(() => history.back());
    await report.getByRole('tab', { name: 'Functions', selected: true }).waitFor();
    await report.getByRole('button', { name: 'cpu', exact: true }).click();
    await report.getByRole('button', { name: 'cpu', exact: true, pressed: true }).waitFor();
  });

  viewerTest('several files become threads, and a map is applied', async ({ choose, shown }) => {
    await choose('app.cpuprofile', 'jsonxl');
    assert.equal(figuresOf(await shown()), figuresOf(await reportOf('report', 'app.cpuprofile', 'jsonxl')));
    assert.doesNotMatch(figuresOf(await shown()), /cart\.ts/);
    await choose('main.js.map');
    assert.match(figuresOf(await shown()), /cart\.ts/);
  });

  viewerTest("a run's folder is read, and a second one is compared with it", async ({ page, after, shown, shows }) => {
    /** As a browser gives the files of a chosen folder. */
    function chooseFolder(name) {
      const paths = fs.readdirSync(join(folder, name), { recursive: true }).filter((path) => path.endsWith('profile'));
      const files = paths.map((path) => [`${name}/${path}`, fs.readFileSync(join(folder, name, path), 'utf8')]);
      return page.evaluate((files) => {
        const input = document.getElementById('folder');
        const value = files.map(([path, text]) =>
          Object.defineProperty(new File([text], 'file'), 'webkitRelativePath', { value: path }),
        );
        Object.defineProperty(input, 'files', { value, configurable: true }).dispatchEvent(new Event('change'));
      }, files);
    }
    await after(() => chooseFolder('before'));
    assert.equal(figuresOf(await shown()), figuresOf(await reportOf('report', 'before')));
    await after(() => chooseFolder('after'));
    assert.equal(
      await after(() => page.getByRole('button', { name: 'Compare with before' }).click()),
      'after against before',
    );
    assert.equal(figuresOf(await shown()), figuresOf(await reportOf('compare', '--base', 'before', '--head', 'after')));
    await shows('Regression');
  });

  viewerTest('takes a drop, also on the report, and pasted text', async ({ page, after, shows }) => {
    const send = (type, text, isOnReport) =>
      (isOnReport ? page.frameLocator('iframe') : page).locator('body').evaluate(
        (body, [type, text]) => {
          const transfer = new DataTransfer();
          if (type === 'drop') transfer.items.add(new File([text], 'dropped.folded'));
          else transfer.setData('text/plain', text);
          body.dispatchEvent(
            Object.assign(new Event(type, { bubbles: true }), { dataTransfer: transfer, clipboardData: transfer }),
          );
        },
        [type, text],
      );
    assert.equal(await after(() => send('paste', 'main;pasteMe 3')), 'pasted');
    await shows('pasteMe');
    assert.equal(await after(() => send('drop', 'main;dropMe 3', true)), 'dropped.folded');
    await shows('dropMe');
  });

  viewerTest("a refusal has the command's words, and a limit names the command", async ({ choose, shows }) => {
    await choose('app.cpuprofile');
    const { stderr } = await cpuprof(folder, ['heap.heapsnapshot']);
    assert.equal(`cpuprof: ${await choose('heap.heapsnapshot')} [CPUPROF_UNKNOWN_FORMAT]\n`, stderr);
    assert.match(await choose('bomb.json.gz'), /^bomb\.json\.gz: .* Use: cpuprof report bomb\.json\.gz$/);
    await shows('render');
  });
});
