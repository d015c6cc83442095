// A profile as Hermes writes it: samples, and then the tree that they point into.

const { appendFileSync, writeFileSync } = require('node:fs');

const FRAMES = 20_000;

/** @param {number} id */
function frame(id) {
  const line = (id % 900) * 20 + 1;
  const name = `render${id % 900}(http://localhost:8081/index.bundle?platform=android:${line + (id % 7)}:9)`;
  const place = { line: `${line + (id % 7)}`, column: '9', funcLine: `${line}`, funcColumn: '1' };
  return id === 1 ? { name: '[root]', category: 'root' } : { ...place, name, category: 'JavaScript', parent: id >> 1 };
}

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  const frames = JSON.stringify(Object.fromEntries(Array.from({ length: FRAMES }, (_, at) => [at + 1, frame(at + 1)])));
  const thread = { name: 'thread_name', ph: 'M', pid: 7, ts: '0', tid: '8', args: { name: 'mqt_js' } };
  writeFileSync(path, `{"traceEvents":[${JSON.stringify(thread)}],"samples":[`);
  let count = 0;
  const sample = () => {
    const [ts, sf] = [`${1e10 + count * 1000}`, (((count++ >> 2) * 7919) % FRAMES) + 1];
    return JSON.stringify({ cpu: '-1', name: '', ts, pid: 7, tid: '8', weight: '1', sf });
  };
  for (let size = frames.length; size < bytes || count === 0; ) {
    const text = `${count ? ',' : ''}${Array.from({ length: 5000 }, sample).join()}`;
    appendFileSync(path, text);
    size += text.length;
  }
  appendFileSync(path, `],"stackFrames":${frames}}`);
}

module.exports = { name: 'Hermes', extension: 'json', generate };
