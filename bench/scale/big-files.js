// Writes profiles that are too long for a string, a piece at a time.

const fs = require('node:fs');

const FAN_OUT = 3;
const FUNCTIONS = 20_011;
/** With two samples, which is about what a compiler's profile has. */
const BYTES_PER_NODE = 232;
const NODES_PER_CHUNK = 40;
const SAMPLES_PER_CHUNK = 100;
/** This leaves the chunks about a fifth of a trace. */
const EVENTS_PER_CHUNK = 160;
const THREADS = 4;

/** @type {(count: number, item: (index: number) => unknown) => string} */
const listOf = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join(',');
/** @type {(index: number, count: number) => number} One of the nodes 2 to `count`. */
const sampleAt = (index, count) => 2 + ((index * 7919) % (count - 1));
/** @param {number} index */
const deltaAt = (index) => 1000 + (index % 61);

/** @param {number} id */
function callFrame(id) {
  if (id === 1) return '{"functionName":"(root)","scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1}';
  const fn = id % FUNCTIONS;
  const url = `file:///app/node_modules/package${fn % 50}/lib/module${fn % 500}.js`;
  return `{"functionName":"function${fn}","scriptId":"${fn % 500}","url":"${url}","lineNumber":${fn},"columnNumber":17}`;
}

/** @param {number} bytes */
function* cpuprofile(bytes) {
  const count = Math.ceil(bytes / BYTES_PER_NODE);
  yield '{"nodes":[';
  // Parents first and depth first, as V8 writes them.
  const pending = [1];
  for (let id = pending.pop(); id; id = pending.pop()) {
    const first = (id - 1) * FAN_OUT + 2;
    const children = Array.from({ length: Math.min(FAN_OUT, count + 1 - first) }, (_, index) => first + index);
    const rest =
      children.length > 0 ? `"children":[${children}]` : `"positionTicks":[{"line":${(id % FUNCTIONS) + 2},"ticks":2}]`;
    yield `${id === 1 ? '' : ','}{"id":${id},"callFrame":${callFrame(id)},"hitCount":2,${rest}}`;
    pending.push(...children.reverse());
  }
  yield `],"startTime":0,"endTime":${count * 2 * 1030 + 1000},"samples":[`;
  for (let index = 0; index < count * 2; index++) yield `${index ? ',' : ''}${sampleAt(index, count)}`;
  yield '],"timeDeltas":[';
  for (let index = 0; index < count * 2; index++) yield `${index ? ',' : ''}${deltaAt(index)}`;
  yield ']}';
}

/** @param {number} bytes */
function* trace(bytes) {
  /** @type {(name: string, thread: number, time: number, data: string) => string} */
  const profileEvent = (name, thread, time, data) =>
    `{"args":{"data":{${data}}},"cat":"disabled-by-default-v8.cpu_profiler","id":"0x${thread}","name":"${name}","ph":"P","pid":1,"tid":${thread},"ts":${time}}`;
  /** @param {number} id */
  const node = (id) =>
    `{"callFrame":${callFrame(id)},"id":${id}${id > 1 ? `,"parent":${Math.ceil((id - 1) / FAN_OUT)}` : ''}}`;
  yield `{"traceEvents":[${listOf(THREADS, (thread) => profileEvent('Profile', thread + 1, 0, '"startTime":0'))}`;
  for (let chunk = 0, written = 0; written < bytes; chunk++) {
    const [thread, turn] = [(chunk % THREADS) + 1, Math.floor(chunk / THREADS)];
    const [known, first] = [turn * NODES_PER_CHUNK, turn * SAMPLES_PER_CHUNK];
    const time = (first + SAMPLES_PER_CHUNK) * 1030;
    const nodes = listOf(NODES_PER_CHUNK, (index) => node(known + index + 1));
    const samples = listOf(SAMPLES_PER_CHUNK, (index) => sampleAt(first + index, known + NODES_PER_CHUNK));
    const deltas = listOf(SAMPLES_PER_CHUNK, (index) => deltaAt(first + index));
    const data = `"cpuProfile":{"nodes":[${nodes}],"samples":[${samples}]},"timeDeltas":[${deltas}]`;
    const others = listOf(
      EVENTS_PER_CHUNK,
      (index) =>
        `{"args":{"data":{"frame":"5E3B2A","functionName":"handler${index}","url":"https://example.com/app.js"}},"cat":"devtools.timeline","dur":${index},"name":"FunctionCall","ph":"X","pid":1,"tid":${thread},"ts":${time + index}}`,
    );
    const piece = `,\n${others},\n${profileEvent('ProfileChunk', thread, time, data)}`;
    written += piece.length;
    yield piece;
  }
  yield ']}';
}

/**
 * @param {string} path
 * @param {Iterable<string>} pieces
 */
function writePieces(path, pieces) {
  let text = '';
  for (const piece of pieces) {
    text += piece;
    if (text.length < 1 << 18) continue;
    fs.appendFileSync(path, text);
    text = '';
  }
  fs.appendFileSync(path, text);
}

module.exports = { BIG_FILES: { 'big.cpuprofile': cpuprofile, 'big.trace.json': trace }, writePieces };
