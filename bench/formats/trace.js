// A browser's trace: chunks of samples among many more events of the timeline.

const { appendFileSync, writeFileSync } = require('node:fs');

const [NODES, SAMPLES, TASKS] = [20_000, 100, 60];
const THREAD = { pid: 1, tid: 1 };
const PROFILE = { ...THREAD, cat: 'disabled-by-default-v8.cpu_profiler', ph: 'P', id: '0x1' };

/** @param {number} id */
function node(id) {
  if (id === 1) return { id, callFrame: { functionName: '(root)', scriptId: 0 } };
  const place = { url: 'https://shop.example/app.js', lineNumber: id % 900, columnNumber: 9, scriptId: 3 };
  return { id, parent: id >> 1, callFrame: { functionName: `render${id % 900}`, ...place } };
}

/** @param {number} index */
function eventsOfChunk(index) {
  const ts = 1e9 + index * SAMPLES * 200;
  const tasks = Array.from({ length: TASKS }, (_, at) => {
    const data = { frame: '21D58E83A5C17916277166140F6A464B', functionName: 'render', lineNumber: at, scriptId: '3' };
    return {
      args: { data },
      cat: 'devtools.timeline',
      dur: 250,
      name: 'FunctionCall',
      ph: 'X',
      ...THREAD,
      ts: ts + at * 300,
    };
  });
  const nodes = index === 0 ? Array.from({ length: NODES }, (_, at) => node(at + 1)) : undefined;
  const samples = Array.from(
    { length: SAMPLES },
    (_, at) => ((((index * SAMPLES + at) >> 2) * 7919) % (NODES - 1)) + 2,
  );
  const data = { cpuProfile: { nodes, samples }, timeDeltas: samples.map((id) => 190 + (id % 21)) };
  return [...tasks, { args: { data }, name: 'ProfileChunk', ...PROFILE, ts }];
}

/**
 * @param {string} path
 * @param {number} bytes
 */
function generate(path, bytes) {
  const start = { args: { data: { startTime: 1e9 } }, name: 'Profile', ...PROFILE, ts: 1e9 };
  const name = { args: { name: 'CrRendererMain' }, cat: '__metadata', name: 'thread_name', ph: 'M', ...THREAD, ts: 0 };
  writeFileSync(path, `{"traceEvents":[${JSON.stringify(name)},\n${JSON.stringify(start)}`);
  for (let size = 0, chunk = 0; size < bytes; ) {
    const events = Array.from({ length: 50 }, () => eventsOfChunk(chunk++)).flat();
    const text = events.map((event) => `,\n${JSON.stringify(event)}`).join('');
    appendFileSync(path, text);
    size += text.length;
  }
  appendFileSync(path, '\n]}\n');
}

module.exports = { name: 'Trace', extension: 'json', generate };
