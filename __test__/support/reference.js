// The accounting rules done the slow and obvious way: every sample carries its whole stack.

const { SCRIPTS } = require('./profiles');

const OWN_FRAMES = { '(program)': 'program', '(idle)': 'idle', '(garbage collector)': 'gc' };

const keyOf = ({ name, file, line, column }) => `${name} ${file}:${line}:${column}`;
const sum = (samples) => samples.reduce((total, { duration }) => total + duration, 0);

function functionOf({ functionName, url, lineNumber, columnNumber }) {
  const own = OWN_FRAMES[functionName];
  const fn = {
    name: functionName || '(anonymous)',
    line: lineNumber + 1 || null,
    column: columnNumber + 1 || null,
    ...(own ? { file: null, package: `(${own})`, category: own } : SCRIPTS.get(url)),
  };
  return { ...fn, key: keyOf(fn) };
}

/** `{ time, duration, stack }` in milliseconds and time order, for a sound profile of two samples or more. */
function samplesOf(raw, { gc = 'caller', repairProgram = true } = {}) {
  const byId = new Map(raw.nodes.map((node) => [node.id, node]));
  const stacks = new Map([[raw.nodes[0].id, []]]);
  for (const [id, stack] of stacks) {
    for (const child of byId.get(id).children ?? [])
      stacks.set(child, [...stack, functionOf(byId.get(child).callFrame)]);
  }
  let clock = 0;
  const recorded = raw.samples.map((id, index) => {
    clock += raw.timeDeltas[index];
    return { at: clock, stack: stacks.get(id) };
  });
  recorded.sort((a, b) => a.at - b.at);

  const first = recorded[0].at;
  const mean = (recorded.at(-1).at - first) / (recorded.length - 1);
  const isCode = (stack) => stack !== undefined && !OWN_FRAMES[stack[0].name];
  let lastStack;
  return recorded.map(({ at, stack }, index) => {
    const [before, after] = [recorded[index - 1]?.stack, recorded[index + 1]?.stack];
    const failedWalk =
      stack[0].category === 'program' && isCode(before) && isCode(after) && before[0].key === after[0].key;
    if (repairProgram && failedWalk) stack = before;
    if (stack[0].category !== 'gc') lastStack = stack;
    else if (gc === 'caller' && isCode(lastStack)) stack = [...lastStack, ...stack];
    return { time: (at - first) / 1000, duration: (after ? recorded[index + 1].at - at : mean) / 1000, stack };
  });
}

function slice(samples, from, to) {
  return samples
    .filter(({ time, duration }) => time < to && (time >= from || time + duration > from))
    .map(({ time, duration, stack }) => {
      const start = Math.max(time, from);
      return { time: start, duration: Math.min(time + duration, to) - start, stack };
    });
}

/** `{ [group]: { self, total, samples } }` for the groups that took any time. */
function rows(samples, groupOf = (fn) => fn.key) {
  const found = {};
  for (const { stack, duration } of samples) {
    for (const group of new Set(stack.map(groupOf))) {
      found[group] ??= { self: 0, total: 0, samples: 0 };
      found[group].total += duration;
    }
    found[groupOf(stack.at(-1))].self += duration;
    found[groupOf(stack.at(-1))].samples++;
  }
  return Object.fromEntries(Object.entries(found).filter(([, { total }]) => total > 0));
}

/** `{ [path]: { self, total } }`. `pathOf` gives a stack's way down the tree, and `selfAt` the level of its self time. */
function tree(samples, pathOf, selfAt) {
  const found = {};
  for (const { stack, duration } of samples.filter(({ duration }) => duration > 0)) {
    const path = pathOf(stack.map(({ key }) => key));
    for (let level = 1; level <= path.length; level++) {
      const place = path.slice(0, level).join(' > ');
      found[place] ??= { self: 0, total: 0 };
      found[place].total += duration;
      if (level === selfAt(path)) found[place].self += duration;
    }
  }
  return found;
}

const tip = (path) => path.length;
const topDown = (samples) => tree(samples, (keys) => keys, tip);
const bottomUp = (samples) =>
  tree(
    samples,
    (keys) => keys.reverse(),
    () => 1,
  );
const callees = (samples, key) =>
  tree(samples, (keys) => (keys.includes(key) ? keys.slice(keys.indexOf(key) + 1) : []), tip);
const callers = (samples, key) =>
  tree(
    samples,
    (keys) => keys.slice(0, Math.max(keys.indexOf(key), 0)).reverse(),
    () => 0,
  );

/** `{ key, depth, start, duration, self }` in opening order. A call lasts while the stack up to it stays the same. */
function calls(samples) {
  const found = [];
  const open = [];
  for (const { time, duration, stack } of samples) {
    let shared = 0;
    while (shared < open.length && open[shared].key === stack[shared]?.key) shared++;
    open.length = shared;
    for (const { key } of stack.slice(shared)) {
      open.push({ key, depth: open.length, start: time, duration: 0, self: 0 });
      found.push(open.at(-1));
    }
    for (const call of open) call.duration += duration;
    open.at(-1).self += duration;
  }
  return found;
}

module.exports = { bottomUp, callees, callers, calls, keyOf, rows, samplesOf, slice, sum, topDown };
