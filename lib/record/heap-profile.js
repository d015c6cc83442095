// Makes a `.heapprofile` of sampled stacks.

const { dirname, sep } = require('node:path');
const { pathToFileURL } = require('node:url');

/**
 * @typedef {import('../../index.js').RawProfile['nodes'][0]['callFrame']} CallFrame
 * @typedef {{ parent: number, callFrame: CallFrame, size: number }} Stack
 * @typedef {{ callFrame: CallFrame, selfSize: number, id: number, children: HeapNode[] }} HeapNode
 */

/** In bytes. `bench/allocations.js` measures its cost against its accuracy. */
const DEFAULT_INTERVAL = 16_384;

const LIB = dirname(__dirname) + sep;
const OWN_URLS = [LIB, pathToFileURL(LIB).href, 'cpuprof-native:'];

/** @param {true | { interval?: number }} option */
const intervalOf = (option) => (option === true ? undefined : option.interval) ?? DEFAULT_INTERVAL;

/**
 * What a built-in such as `slice` allocates counts for its caller. What the recorder allocates is left out, or its
 * own notes would look like a leak.
 * @param {Stack[]} stacks The first is the root, and a caller comes before its callees.
 * @returns {{ head: HeapNode, nodes: HeapNode[] }}
 */
function heapTree(stacks) {
  /** @type {HeapNode[]} */
  const nodes = stacks.map(({ callFrame }, index) => ({ callFrame, selfSize: 0, id: index + 1, children: [] }));
  /** @type {(HeapNode | undefined)[]} */
  const owners = [];
  for (const [index, { parent, callFrame, size }] of stacks.entries()) {
    const { url, scriptId } = callFrame;
    const isOwn = OWN_URLS.some((own) => url.startsWith(own)) || url === 'node:inspector';
    const owner = scriptId === '0' && parent > 0 ? owners[parent] : isOwn ? undefined : nodes[index];
    owners.push(owner);
    if (owner) owner.selfSize += size;
  }
  /** @param {HeapNode} node */
  const isUsed = (node) => node.selfSize > 0 || node.children.length > 0;
  for (let index = nodes.length - 1; index > 0; index--) {
    if (isUsed(nodes[index])) nodes[stacks[index].parent].children.push(nodes[index]);
  }
  return { head: nodes[0], nodes: nodes.filter(isUsed) };
}

module.exports = { heapTree, intervalOf };
