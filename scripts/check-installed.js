// Does the main job with the package that is installed in the working directory, and fails if the result is wrong.

const assert = require('node:assert/strict');
const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { resolve } = require('node:path');

const requireInstalled = createRequire(resolve('package.json'));
/** @type {typeof import('../index.js')} */
const { analyzeFile, profile } = requireInstalled('cpuprof-native');

function busyWork() {
  let sum = 0;
  for (const end = Date.now() + 200; Date.now() < end; ) {
    for (let step = 0; step < 1e6; step++) sum = (sum * 31 + step) % 1009;
  }
  return sum;
}

const capture = profile('check');
busyWork();
const result = analyzeFile(capture.profileEnd().writeToFile('check.cpuprofile'));
assert.ok(
  result.functions().some(({ name, self }) => name === 'busyWork' && self > 0),
  result.toText(),
);
assert.match(readFileSync(result.writeReport('report.html'), 'utf8'), /<script/);
assert.ok(existsSync(resolve(requireInstalled.resolve('cpuprof-native'), '../dist/agent.js')), 'attach has no agent');
console.log(`The installed package works on ${process.platform}-${process.arch}, Node ${process.version}.`);
