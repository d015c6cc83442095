const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyzeFile } = require('..');
const { byName } = require('./support/checks');
const { PACKAGE } = require('./support/cli');
const { runProgram } = require('./support/programs');

for (const [name, start] of Object.entries({ 'a capture': 'profile()', watch: 'watch({ threshold: 5000 })' })) {
  test(`--cpu-prof does not give a wait to the code before it, beside ${name}`, async () => {
    const source = `require(${JSON.stringify(PACKAGE)}).${start};
      function parse() { for (const end = Date.now() + 200; Date.now() < end; ); }
      setTimeout(() => {
        const from = Date.now();
        parse();
        setTimeout(console.log, 1000, String(Date.now() - from));
      }, 1);`;
    const run = await runProgram(source, { flags: ['--cpu-prof', '--cpu-prof-name=theirs.cpuprofile'] });
    const profile = analyzeFile(run.path('theirs.cpuprofile'));
    assert.ok(byName(profile, 'total').parse < Number(run.stdout) + 300, profile.toText());
    assert.ok(profile.summary().idle > 900, profile.toText());
  });
}
