// The ways to read a tree agree, in whatever order they are mixed.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { analyze } = require('..');
const { seeded } = require('./support/seeded');

/** Large enough that its top levels cross one at a time. */
function profileOf(seed) {
  const { below } = seeded(seed);
  const stack = [];
  const lines = Array.from({ length: 1500 }, () => {
    stack.length = Math.max(0, Math.min(14, stack.length - below(5)));
    for (let calls = 1 + below(3); calls > 0; calls--) stack.push('abcdefg'[below(7)]);
    return `${stack.join(';')} ${1 + below(4)}`;
  });
  return analyze(lines.join('\n'));
}

/** Function, parent's index, self and total, by reading `children`. */
function rowsOf(node, rows = [], parent = -1) {
  const at = rows.push([node.fn?.id ?? -1, parent, node.self, node.total]) - 1;
  for (const child of node.children) rowsOf(child, rows, at);
  return rows;
}
const rowsIn = ({ fn, parent, self, total }) => Array.from(fn, (id, at) => [id, parent[at], self[at], total[at]]);
const below = (node) => [node, ...node.children.flatMap(below)];

function visited(node) {
  const nodes = [];
  node.traverse((it) => nodes.push(it));
  return nodes;
}

for (const kind of ['topDown', 'bottomUp', 'callers', 'callees']) {
  test(`${kind}: columns, a walk, children and JSON tell the same tree`, () => {
    for (const [seed, pruning] of [{}, { minPercent: 0.1 }, { maxDepth: 4 }].entries()) {
      const profile = profileOf(seed + 1);
      const tree = () => profile[kind](...(kind.startsWith('calle') ? [profile.functions()[0]] : []), pruning);
      const expected = rowsOf(tree());
      assert.ok(expected.length > 100);
      assert.deepEqual(rowsIn(tree().toColumns()), expected);
      assert.deepEqual(rowsOf(tree().toJSON()), expected);
      const walked = tree();
      const nodes = visited(walked);
      assert.deepEqual(rowsIn(walked.toColumns()), expected);
      assert.ok(
        below(walked).every((node, at) => node === nodes[at] && node.parent === (nodes[expected[at][1]] ?? null)),
      );
      const begun = tree();
      const second = begun.children[1];
      assert.deepEqual(rowsIn(second.toColumns()), rowsOf(tree().children[1]));
      assert.ok(visited(begun).includes(second));
      assert.deepEqual(rowsIn(begun.toColumns()), expected);
    }
  });
}

test('a walk and the columns follow the order that the program gave', () => {
  const [sorted, pruned] = [profileOf(4).topDown(), profileOf(4).topDown()];
  sorted.sort((a, b) => b.name.localeCompare(a.name));
  assert.deepEqual(rowsIn(sorted.toColumns()), rowsOf(sorted));
  const names = [];
  pruned.traverse((node) => {
    names.push(node.name);
    if (node.name === 'a') node.children.length = 0;
    if (node.name === 'b') node.children.reverse();
  });
  assert.deepEqual(
    names,
    below(pruned).map(({ name }) => name),
  );
});

test('a node has its documented members and no others', () => {
  const { fn, ...figures } = analyze('main;parse 3\nother 1').topDown().children[0].children[0];
  assert.deepEqual(
    [fn.name, figures],
    ['parse', { name: 'parse', self: 3, total: 3, percent: 75, parentPercent: 100 }],
  );
});
