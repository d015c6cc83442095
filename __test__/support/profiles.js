// V8 profiles for tests: written by hand, or drawn from a seed.

const { seeded } = require('./seeded.js');

const START = 5_000_000;
const FIRST_DELTA = 700;

/** `name`, or `name@url:line:column` with 1-based positions. Names in parentheses are V8's own and have no script. */
function callFrameOf(text) {
  const [, functionName, given, line = 1, column = 1] = /^([^@]*)(?:@(.*?)(?::(\d+):(\d+))?)?$/s.exec(text);
  const url = given ?? (functionName.startsWith('(') ? '' : 'file:///app/main.js');
  if (url === '') return { functionName, scriptId: '0', url, lineNumber: -1, columnNumber: -1 };
  return { functionName, scriptId: '7', url, lineNumber: line - 1, columnNumber: column - 1 };
}

/** Adds a node, with its members in V8's order. Ids are positions from 1. */
function addNode(nodes, parent, callFrame) {
  const node = { id: nodes.length + 1, callFrame, hitCount: 0 };
  nodes.push(node);
  if (parent) {
    parent.children ??= [];
    parent.children.push(node.id);
  }
  return node;
}

/**
 * One sample a line: `[time in ms:] outer > inner`. Without a time it comes 1 ms after the line before.
 * `endTime` is 1 ms after the latest sample.
 */
function fromText(text) {
  const nodes = [];
  const root = addNode(nodes, null, callFrameOf('(root)'));
  const known = new Map();
  const samples = [];
  const timeDeltas = [];
  let [previous, latest] = [-1000, 0];
  for (const line of text.trim().split('\n')) {
    const [, at, stack] = /^(?:([\d.]+): )?(.*)$/.exec(line.trim());
    let node = root;
    for (const frame of stack.split(' > ')) {
      const key = `${node.id} ${frame}`;
      if (!known.has(key)) known.set(key, addNode(nodes, node, callFrameOf(frame)));
      node = known.get(key);
    }
    const time = at === undefined ? previous + 1000 : Math.round(at * 1000);
    timeDeltas.push(samples.length === 0 ? FIRST_DELTA + time : time - previous);
    samples.push(node.id);
    node.hitCount++;
    [previous, latest] = [time, Math.max(latest, time)];
  }
  return { nodes, startTime: START, endTime: START + FIRST_DELTA + latest + 1000, samples, timeDeltas };
}

/** One stack of `depth` frames, sampled twice at its tip, 1 ms apart. */
function deepProfile(depth, nameAt) {
  const nodes = [];
  let node = addNode(nodes, null, callFrameOf('(root)'));
  for (let level = 0; level < depth; level++) node = addNode(nodes, node, callFrameOf(nameAt(level)));
  return { nodes, startTime: START, endTime: START + 3000, samples: [node.id, node.id], timeDeltas: [1000, 1000] };
}

/** The scripts of random profiles, each with the file, package and category that it should get. */
const SCRIPTS = new Map(
  [
    ['file:///app/main.js', '/app/main.js', '(app)', 'app'],
    ['file:///app/caf%C3%A9/menu.js', '/app/café/menu.js', '(app)', 'app'],
    ['/app/node_modules/ink/a.js', '/app/node_modules/ink/a.js', 'ink', 'dependency'],
    ['/app/node_modules/ink/b.js', '/app/node_modules/ink/b.js', 'ink', 'dependency'],
    ['/app/node_modules/@pen/nib/c.js', '/app/node_modules/@pen/nib/c.js', '@pen/nib', 'dependency'],
    ['node:fs', 'node:fs', '(runtime)', 'runtime'],
    ['', null, '(native)', 'native'],
  ].map(([url, file, name, category]) => [url, { file, package: name, category }]),
);

// Some of these look like the JSON around them, which a scanner must not take for structure.
const NAMES = [
  '',
  'run',
  'get size',
  'größe',
  '計算🔥',
  'say "hi"',
  'back\\slash',
  '},{"id":9,"callFrame":{',
  '],"samples":[',
];

/**
 * Has recursion, V8's own frames, negative and zero deltas, shuffled ids, position ticks, and siblings
 * that are one function under two script ids. `outerTwins: false` keeps those off the first level.
 */
function randomProfile(seed, { nodeCount = 60, sampleCount = 300, functionCount = 14, outerTwins = true } = {}) {
  const { below, pick, shuffled } = seeded(seed);
  const frames = Array.from({ length: functionCount }, (_, index) => {
    const url = pick([...SCRIPTS.keys()]);
    return callFrameOf(url ? `${pick(NAMES)}@${url}:${index + 1}:${below(80) + 1}` : `builtin${index}@`);
  });
  const nodes = [];
  const root = addNode(nodes, null, callFrameOf('(root)'));
  const own = ['(program)', '(idle)', '(garbage collector)'].map((name) => addNode(nodes, root, callFrameOf(name)));
  const calls = [];
  const outermost = new Set();
  while (calls.length < nodeCount) {
    const parent = calls.length === 0 || below(20) === 0 ? root : pick(below(2) ? calls : calls.slice(-3));
    const frame = parent !== root && below(6) === 0 ? parent.callFrame : pick(frames);
    if (parent === root && outermost.has(frame) && !outerTwins) continue;
    if (parent === root) outermost.add(frame);
    calls.push(addNode(nodes, parent, { ...frame, scriptId: frame.url ? String(below(3) + 10) : '0' }));
  }

  const sampled = [];
  const timeDeltas = [];
  let current = pick(calls);
  for (let index = 0; index < sampleCount; index++) {
    if (below(3) === 0) current = pick(calls);
    const node = below(4) === 0 ? pick(own) : current;
    node.hitCount++;
    sampled.push(node);
    const kind = index === 0 ? 2 : below(16);
    timeDeltas.push(kind === 0 ? 0 : kind === 1 ? -below(1500) : 200 + below(1600));
  }
  for (const node of calls.filter(({ hitCount, callFrame }) => hitCount > 0 && callFrame.url)) {
    node.positionTicks = [{ line: node.callFrame.lineNumber + 1 + below(5), ticks: node.hitCount }];
  }

  const stride = pick([1, 1, 3, 1009]);
  const ids = [0, 1, ...shuffled(nodes.slice(1).map(({ id }) => id * stride))];
  for (const node of nodes) {
    node.id = ids[node.id];
    if (node.children) node.children = node.children.map((id) => ids[id]);
  }
  return {
    nodes: seed % 2 ? [root, ...shuffled(nodes.slice(1))] : nodes,
    startTime: START,
    endTime: timeDeltas.reduce((sum, delta) => sum + delta, START + 4000),
    samples: sampled.map(({ id }) => id),
    timeDeltas,
  };
}

/** The same profile with its nodes listed as V8 lists them, each before those that it calls. */
function inPreorder(raw) {
  const byId = new Map(raw.nodes.map((node) => [node.id, node]));
  const listed = (node) => [node, ...(node.children ?? []).flatMap((id) => listed(byId.get(id)))];
  return { ...raw, nodes: listed(raw.nodes[0]) };
}

/** The nested form: 1-based positions, whole seconds, and absolute timestamps. */
function toHead({ nodes, startTime, endTime, samples, timeDeltas }) {
  const nested = new Map();
  for (const { id, callFrame, hitCount, deoptReason, positionTicks } of nodes) {
    nested.set(id, {
      functionName: callFrame.functionName,
      url: callFrame.url,
      lineNumber: callFrame.lineNumber + 1,
      columnNumber: callFrame.columnNumber + 1,
      bailoutReason: deoptReason ?? '',
      id,
      scriptId: Number(callFrame.scriptId),
      hitCount,
      children: [],
      ...(positionTicks && { lineTicks: positionTicks.map(({ line, ticks }) => ({ line, hitCount: ticks })) }),
    });
  }
  for (const { id, children = [] } of nodes) nested.get(id).children = children.map((child) => nested.get(child));
  let time = startTime;
  return {
    head: nested.get(nodes[0].id),
    startTime: Math.floor(startTime / 1e6),
    endTime: Math.floor(endTime / 1e6),
    samples,
    timestamps: timeDeltas?.map((delta) => {
      time += delta;
      return time;
    }),
  };
}

module.exports = { SCRIPTS, deepProfile, fromText, inPreorder, randomProfile, seeded, toHead };
