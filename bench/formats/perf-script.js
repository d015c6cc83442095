// The text of `perf script` for Node with --perf-basic-prof: four threads, and stacks that wander.

const { closeSync, openSync, writeSync } = require('node:fs');
const { seeded } = require('../../__test__/support/seeded.js');

/** @param {number} id */
function frameOf(id) {
  const address = (0x7f2f04000000 + id * 512).toString(16).padStart(16);
  return id % 4
    ? `\t${address} JS:*step${id} /app/src/part${id % 97}.js:${id}:15+0xdc (/tmp/perf-41.map)\n`
    : `\t${address} v8::internal::Step${id}+0x12b (/usr/bin/node)\n`;
}

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  const { below } = seeded(1);
  const frames = Array.from({ length: 3000 }, (_, id) => frameOf(id));
  const file = openSync(path, 'w');
  for (let size = 0, index = 0; size < bytes; ) {
    let text = '';
    for (const end = index + 200; index < end; index++) {
      const depth = 10 + below(20);
      let stack = '';
      for (let level = 0, id = 0; level < depth; level++) {
        id = (id * 3 + 1 + Number(below(20) === 0)) % frames.length;
        stack = frames[id] + stack;
      }
      text += `node ${41 + (index % 4)} ${(90 + index / 1000).toFixed(6)}:    1000000 cpu-clock:pppH: \n${stack}\n`;
    }
    size += writeSync(file, text);
  }
  closeSync(file);
}

module.exports = { name: 'perf script', extension: '.perf.txt', generate };
