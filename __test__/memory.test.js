const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { test } = require('node:test');
const { promisify } = require('node:util');

const ENTRY = JSON.stringify(require.resolve('..'));
const SUPPORT = JSON.stringify(require.resolve('./support/profiles'));

const PRELUDE = `
const { analyze, analyzeAsync, compare, merge, ProfileBuilder } = require(${ENTRY});
const { deepProfile } = require(${SUPPORT});
const textOf = (depth) => Buffer.from(JSON.stringify(deepProfile(depth, (level) => (level % 2 ? 'pong' : 'ping'))));
const megabytes = () => process.memoryUsage.rss() / 2 ** 20;
`;

/** Runs a script in a process of its own, and returns what it prints. */
async function outputOf(source) {
  const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', '-e', source]);
  return JSON.parse(stdout);
}

// Each step makes about a megabyte outside the JavaScript heap. Collections are forced, so that the loops can be short.
for (const [kind, step] of Object.entries({
  profiles: 'profile.filter({}).summary()',
  trees: 'profile.callers(profile.functions()[0]), Array.from({ length: 20 }, () => wide.bottomUp())',
  comparisons: 'compare(profile, profile)',
  'stopped walks': 'try { profile.forEachCall(() => { throw 0; }); } catch {}',
  'flame charts': 'profile.flameChart()',
  exports: "long.export('folded')",
  builders: "new ProfileBuilder().appendSample([{ name: 'f'.repeat(1e6) }], 1)",
})) {
  test(`a synchronous loop frees its ${kind}`, async () => {
    const growth = await outputOf(`${PRELUDE}
      const profile = analyze(textOf(30000));
      const long = analyze(deepProfile(1000, (level) => 'f'.repeat(1000) + level));
      const builder = new ProfileBuilder();
      for (let index = 0; index < 2000; index++) builder.appendSample([{ name: 'f' + index }], 1);
      const wide = builder.build();
      function repeat(count) {
        for (let index = 0; index < count; index++) {
          if (index % 10 === 0) gc();
          ${step};
        }
        return megabytes();
      }
      const warm = repeat(30);
      console.log(repeat(120) - warm);`);
    assert.ok(growth < 45, `${growth} MB more`);
  });
}

test('ten thousand analyses leave memory flat with no help from the caller', async () => {
  const { growth, kept, first } = await outputOf(`${PRELUDE}
    const text = textOf(1000);
    const profile = analyze(text);
    const tree = analyze(text).topDown();
    const first = profile.summary().total;
    function repeat(count) {
      for (let index = 0; index < count; index++) analyze(text).summary();
      return megabytes();
    }
    const warm = repeat(3000);
    const growth = repeat(7000) - warm;
    console.log(JSON.stringify({ growth, first, kept: [profile.summary().total, tree.children[0].total] }));`);
  assert.ok(growth < 80, `${growth} MB more`);
  assert.ok(first > 0);
  assert.deepEqual(kept, [first, first]);
});

test('eight workers at once, half of them ended mid-task, crash nothing and give their memory back', async () => {
  const task = `${PRELUDE}
    const { parentPort, workerData: isEndless } = require('node:worker_threads');
    const text = textOf(2000);
    const profile = analyze(text);
    // Still held when the worker ends.
    globalThis.kept = Array.from({ length: 100 }, () => profile.filter({}).topDown());
    (async () => {
      for (let index = 0; isEndless || index < 5; index++) {
        const pending = analyzeAsync(text);
        const other = merge([profile, analyze(text)]);
        other.flameChart();
        compare(profile, other);
        if (index === 3) parentPort.postMessage(other.summary().total / profile.summary().total);
        await pending;
      }
    })();`;
  // The main thread never loads the addon, so nothing but the workers keeps it in memory.
  const { results, growth } = await outputOf(`
    const { once } = require('node:events');
    const { Worker } = require('node:worker_threads');
    async function work(_, index) {
      const isEndless = index % 2 === 1;
      const worker = new Worker(${JSON.stringify(task)}, { eval: true, workerData: isEndless });
      const exit = once(worker, 'exit');
      const [ratio] = await once(worker, 'message');
      if (isEndless) worker.terminate();
      return [ratio, ...(await exit)];
    }
    (async () => {
      const [results, sizes] = [[], []];
      for (let round = 0; round < 4; round++) {
        results.push(...(await Promise.all(Array.from({ length: 8 }, work))));
        sizes.push(process.memoryUsage.rss() / 2 ** 20);
      }
      console.log(JSON.stringify({ results, growth: sizes[3] - sizes[1] }));
    })();`);
  assert.deepEqual(
    results,
    Array.from({ length: 32 }, (_, index) => [2, index % 2]),
  );
  assert.ok(growth < 60, `${growth} MB more`);
});
