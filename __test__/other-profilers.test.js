// pprof, perf script and the Firefox Profiler, through the public entry points. Their rules are tested in Rust.

const assert = require('node:assert/strict');
const { join } = require('node:path');
const { test } = require('node:test');
const { analyze, analyzeFile } = require('..');
const { project } = require('./support/cli');
const { randomProfile } = require('./support/profiles');

const rows = (profile) =>
  profile
    .functions()
    .filter((it) => it.total > 0)
    .map((it) => [it.name, it.file, it.line, it.column, it.category, it.self.toFixed(3), it.total.toFixed(3)].join())
    .sort();

test('a pprof export reads back with the same rows', () => {
  for (let seed = 0; seed < 10; seed++) {
    const profile = analyze(randomProfile(seed));
    assert.deepEqual(rows(analyze(profile.export('pprof'))), rows(profile), `seed ${seed}`);
  }
});

test('the files of the benchmarks are read, with their weights and positions', () => {
  const folder = project();
  for (const name of ['pprof', 'perf-script', 'firefox']) {
    const path = join(folder, name);
    require(`../bench/formats/${name}.js`).generate(path, 300_000);
    const profile = analyzeFile(path);
    const { total, samples } = profile.summary();
    assert.ok(samples > 100, name);
    assert.equal(total, samples, `each sample of ${name} is a millisecond`);
    assert.ok(
      profile.functions().some((it) => it.name.startsWith('step') && it.line > 0),
      name,
    );
  }
});
