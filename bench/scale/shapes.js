// Profiles that grow along one dimension at a time.

/**
 * @typedef {object} Shape
 * @property {number} nodes
 * @property {(node: number) => number} parentOf Node 0 is the root.
 * @property {(node: number) => number} functionOf
 * @property {number} samples They go round the nodes, from the last.
 * @property {number} [threads]
 */

/** @type {(fanOut: number) => Shape['parentOf']} */
const bushy = (fanOut) => (node) => Math.floor((node - 1) / fanOut);

/** @type {Record<string, [n: number, shapeAt: (n: number) => Shape]>} */
const DIMENSIONS = {
  nodes: [3000, (n) => ({ nodes: n, parentOf: bushy(8), functionOf: (node) => node % 101, samples: n })],
  samples: [10_000, (n) => ({ nodes: 300, parentOf: bushy(4), functionOf: (node) => node % 101, samples: n })],
  functions: [1500, (n) => ({ nodes: n, parentOf: bushy(8), functionOf: (node) => node, samples: n })],
  depth: [3000, (n) => ({ nodes: n, parentOf: bushy(1), functionOf: (node) => node % 7, samples: 20 })],
  siblings: [
    1500,
    (n) => ({ nodes: n, parentOf: (node) => Math.min(node - 1, 1), functionOf: (node) => node, samples: n }),
  ],
  threads: [100, (n) => ({ nodes: 30, parentOf: bushy(3), functionOf: (node) => node, samples: 60, threads: n })],
};

/**
 * @param {Shape} shape
 * @param {number} thread Each has functions of its own, so that the shared tree grows too.
 */
function threadText({ nodes: count, parentOf, functionOf, samples }, thread) {
  const nodes = Array.from({ length: count + 1 }, (_, node) => {
    const id = functionOf(node);
    const place = { url: `file:///app/t${thread}/m${id >> 3}.js`, lineNumber: id, columnNumber: 0, scriptId: '1' };
    const builtIn = node === 0 ? '(root)' : node === count ? '(idle)' : undefined;
    return {
      id: node + 1,
      callFrame: builtIn ? { functionName: builtIn, url: '' } : { functionName: `f${id}`, ...place },
      children: /** @type {number[]} */ ([]),
      positionTicks: [{ line: id + 2, ticks: 1 }],
    };
  });
  for (let node = 1; node <= count; node++) nodes[node === count ? 0 : parentOf(node)].children.push(node + 1);
  // Every tenth sample is idle, which ends a task.
  const ids = Array.from({ length: samples }, (_, index) =>
    index % 10 === 9 ? count + 1 : count - (index % (count - 1)),
  );
  const timeDeltas = ids.map((_, index) => 1000 + (index % 13));
  return Buffer.from(JSON.stringify({ nodes, startTime: 0, endTime: samples * 1013, samples: ids, timeDeltas }));
}

/** @param {Shape} shape */
const textsOf = (shape) => Array.from({ length: shape.threads ?? 1 }, (_, thread) => threadText(shape, thread));

module.exports = { DIMENSIONS, textsOf };
