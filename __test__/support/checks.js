const assert = require('node:assert/strict');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { after } = require('node:test');
const { keyOf } = require('./reference');

/** Deep equality, with numbers equal to within `tolerance`. */
function assertClose(actual, expected, tolerance = 1e-6, where = 'value') {
  if (typeof expected === 'number' && typeof actual === 'number') {
    assert.ok(Math.abs(actual - expected) <= tolerance, `${where} is ${actual}, not ${expected}`);
  } else if (expected && actual && typeof expected === 'object') {
    assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
    for (const key of Object.keys(expected)) assertClose(actual[key], expected[key], tolerance, `${where}[${key}]`);
  } else {
    assert.equal(actual, expected, `${where} is ${actual}, not ${expected}`);
  }
}

/** A raw profile in each form that has a reader of its own. */
const formsOf = (raw) => [raw, Buffer.from(JSON.stringify(raw)), JSON.stringify(raw, null, 1)];

/** `{ [name]: value }` for the functions where that figure is not zero. */
const byName = (profile, figure = 'self') =>
  Object.fromEntries(
    profile
      .functions()
      .filter((row) => row[figure] > 0)
      .map((row) => [row.name, row[figure]]),
  );

const allSamples = (profile) => Array.from({ length: profile.summary().samples }, (_, index) => profile.sample(index));
const stacksOf = (profile) => allSamples(profile).map(({ stack }) => stack.map(({ name }) => name).join(' > '));
const warningsOf = (profile) => profile.warnings.map(({ code }) => code).sort();

/** A tree in the shape that the reference gives. */
function flatten(root) {
  const paths = new Map([[root, []]]);
  const found = {};
  for (const [node, path] of paths) {
    for (const child of node.children) paths.set(child, [...path, keyOf(child.fn)]);
    if (node === root) continue;
    assert.ok(!(path.join(' > ') in found), 'siblings of one function merge');
    found[path.join(' > ')] = { self: node.self, total: node.total };
  }
  return found;
}

/** A folder that goes when the test file ends. */
function scratchFolder() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'cpuprof-test-'));
  after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

module.exports = { allSamples, assertClose, byName, flatten, formsOf, scratchFolder, stacksOf, warningsOf };
