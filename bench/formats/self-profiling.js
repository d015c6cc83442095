// A trace of the JS Self-Profiling API, with its members in Chromium's order.

const fs = require('node:fs');

const FRAMES = 2000;
const BYTES_PER_SAMPLE = 50;

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  let state = 1;
  /** @param {number} bound */
  const below = (bound) => {
    state = (state * 48271) % 0x7fffffff;
    return state % bound;
  };
  const resources = Array.from({ length: 50 }, (_, id) => `https://shop.example/js/${id}.js`);
  const frames = Array.from({ length: FRAMES }, (_, id) => ({
    column: 1 + below(80),
    line: 1 + below(5000),
    name: `render${id}`,
    resourceId: below(resources.length),
  }));
  const count = Math.ceil(bytes / BYTES_PER_SAMPLE);
  const stacks = Array.from({ length: Math.ceil(count / 10) }, (_, id) => ({
    frameId: below(FRAMES),
    parentId: id > 0 ? below(id) : undefined,
  }));
  const samples = Array.from({ length: count }, (_, index) => ({
    stackId: below(10) > 0 ? below(stacks.length) : undefined,
    timestamp: index * 10 + below(1e6) / 1e6,
  }));
  fs.writeFileSync(path, JSON.stringify({ frames, resources, samples, stacks }));
}

module.exports = { name: 'JS Self-Profiling', extension: '.json', generate };
