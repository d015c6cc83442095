// Packs a V8 profile object into typed arrays, which cross into Rust at once. Reading it there property by
// property would be slower than JSON.parse. Input that cannot be packed goes to the JSON reader, which reports errors.

const { native } = require('../addon.js');
const { FrameTable } = require('./frame-table.js');
const { sendWholeNumbers } = require('./numbers.js');

/** @typedef {{ numbers: import('../../dist/addon.js').NativeNumbers, rest: import('../../dist/addon.js').PackedProfile }} Packed */

/** @param {any} value */
const isIndex = (value) => typeof value === 'number' && (value | 0) === value && value >= 0;

/** @param {any} value */
const isObject = (value) => typeof value === 'object' && value !== null;

class Column {
  length = 0;

  /** @param {number} room */
  constructor(room) {
    this.values = new Uint32Array(room);
  }

  /** @param {number} count */
  reserve(count) {
    if (this.length + count > this.values.length) {
      const larger = new Uint32Array(Math.max((this.length + count) * 2, 256));
      larger.set(this.values);
      this.values = larger;
    }
    return this.values;
  }

  finish() {
    return this.values.subarray(0, this.length);
  }
}

/** Each `add` method returns whether its argument could be packed. */
class NodeColumns {
  parentIds = new Column(0);
  lineTicks = new Column(0);
  /** @type {[number, string][]} */
  deoptReasons = [];
  count = 0;

  /** @param {number} expectedCount */
  constructor(expectedCount) {
    this.frames = new FrameTable(expectedCount);
    this.nodes = new Column(expectedCount * 4);
    this.childIds = new Column(expectedCount);
  }

  /**
   * @param {any} node
   * @param {any} frame
   */
  addNode(node, frame) {
    const { id, hitCount = 0, children, positionTicks, deoptReason } = node;
    const frameIndex = this.frames.indexOf(frame);
    if (frameIndex < 0 || !isIndex(id) || !isIndex(hitCount)) return false;
    if (children !== undefined && !Array.isArray(children)) return false;
    if (frame.lineTicks !== undefined && !this.addTicks(frame.lineTicks)) return false;
    if (positionTicks !== undefined && !this.addTicks(positionTicks)) return false;
    if (deoptReason !== undefined) {
      if (typeof deoptReason !== 'string') return false;
      this.deoptReasons.push([this.count, deoptReason.toWellFormed()]);
    }
    const values = this.nodes.reserve(4);
    const at = this.count++ * 4;
    values[at] = id;
    values[at + 1] = frameIndex;
    values[at + 2] = hitCount;
    values[at + 3] = children === undefined ? 0 : children.length;
    this.nodes.length = at + 4;
    return true;
  }

  /** @param {any} node */
  addLinks({ children, parent }) {
    if (children !== undefined) {
      const values = this.childIds.reserve(children.length);
      const start = this.childIds.length;
      for (let index = 0; index < children.length; index++) {
        const id = children[index];
        if (!isIndex(id)) return false;
        values[start + index] = id;
      }
      this.childIds.length += children.length;
    }
    if (parent === undefined) return true;
    const values = this.parentIds.reserve(2);
    values[this.parentIds.length++] = this.count - 1;
    values[this.parentIds.length++] = parent;
    return isIndex(parent);
  }

  /** @param {any} list */
  addTicks(list) {
    if (!Array.isArray(list)) return false;
    const values = this.lineTicks.reserve(list.length * 3);
    for (let index = 0; index < list.length; index++) {
      const entry = list[index];
      const ticks = entry?.ticks ?? entry?.hitCount;
      if (!isIndex(ticks) || !isIndex(entry.line)) return false;
      values[this.lineTicks.length++] = this.count;
      values[this.lineTicks.length++] = entry.line;
      values[this.lineTicks.length++] = ticks;
    }
    return true;
  }
}

/** @param {any[]} nodes */
function packListed(nodes) {
  const columns = new NodeColumns(nodes.length);
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    if (!isObject(node) || !isObject(node.callFrame)) return undefined;
    if (!columns.addNode(node, node.callFrame) || !columns.addLinks(node)) return undefined;
  }
  return columns;
}

/** Tracking visited nodes is slow, so the check for cycles starts only after this many nodes. */
const NODES_BEFORE_CYCLE_CHECK = 1 << 20;

/** @param {any} head */
function packNested(head) {
  const columns = new NodeColumns(2048);
  const seen = new WeakSet();
  const lists = [[head]];
  const positions = [0];
  for (let depth = 0; depth >= 0; ) {
    if (positions[depth] === lists[depth].length) {
      depth--;
      continue;
    }
    const node = lists[depth][positions[depth]++];
    if (!isObject(node) || !columns.addNode(node, node)) return undefined;
    if (columns.count > NODES_BEFORE_CYCLE_CHECK) {
      if (seen.has(node)) throw new TypeError(`node ${node.id} occurs twice: a cycle or a shared subtree`);
      seen.add(node);
    }
    if (node.children !== undefined) {
      lists[++depth] = node.children;
      positions[depth] = 0;
    }
  }
  return columns;
}

const SMALL_MEMBER = /^(startTime|endTime|title|typeId|lines|columns|x_.*)$/;

/** @param {any} list */
const isList = (list) => Array.isArray(list) || ArrayBuffer.isView(list);

/** @param {any[]} list */
function packFractionalTimes(list) {
  const times = new Float64Array(list.length);
  for (let index = 0; index < times.length; index++) {
    const time = list[index];
    if (!Number.isFinite(time)) return undefined;
    times[index] = time;
  }
  return times;
}

/**
 * @param {any} input
 * @returns {Packed | undefined} Nothing for another format, or where a value does not fit.
 */
function pack(input) {
  const profile = [input, input.profile, input.result?.profile].find((part) => part?.nodes ?? part?.head);
  if (!profile || profile.head?.callFrame) return undefined;
  const { nodes, head, samples: sampleIds = [], timeDeltas: deltas, timestamps: stamps } = profile;
  if (![sampleIds, deltas, stamps].every((list) => list === undefined || isList(list))) return undefined;
  const isNested = nodes === undefined;
  const columns = isNested ? packNested(head) : Array.isArray(nodes) ? packListed(nodes) : undefined;
  const timestamps = stamps && packFractionalTimes(stamps);
  if (!columns || (stamps && !timestamps)) return undefined;
  const numbers = native((addon) => new addon.NativeNumbers(sampleIds.length));
  if (!sendWholeNumbers(sampleIds, false, (part) => numbers.addSamples(part))) return undefined;
  const isFractional = deltas && !sendWholeNumbers(deltas, true, (part) => numbers.addDeltas(part));
  const fractionalDeltas = isFractional ? packFractionalTimes(deltas) : undefined;
  if (isFractional && !fractionalDeltas) return undefined;

  const members = Object.fromEntries(Object.entries(profile).filter(([key]) => SMALL_MEMBER.test(key)));
  const rest = {
    json: Buffer.from(JSON.stringify([columns.frames.texts, columns.deoptReasons, members])),
    isNested,
    frames: new Float64Array(columns.frames.rows),
    nodes: columns.nodes.finish(),
    childIds: columns.childIds.finish(),
    parentIds: columns.parentIds.finish(),
    lineTicks: columns.lineTicks.finish(),
    fractionalDeltas,
    timestamps,
  };
  return { numbers, rest };
}

// V8 drops compiled code when the last object of a shape that it relies on is collected, and a small profile then
// packs several times slower. These keep the shapes alive: those of V8's nodes, and those of the packer itself.
const FRAME = '"callFrame":{"functionName":"","scriptId":"0","url":"","lineNumber":0,"columnNumber":0},"hitCount":0';
const TICKS = ',"positionTicks":[{"line":1,"ticks":1}]';
const shapes = ['', ',"children":[1]', TICKS, `,"children":[1]${TICKS}`].map((rest) =>
  JSON.parse(`{"id":1,${FRAME}${rest}}`),
);

module.exports = { pack, keptShapes: [shapes, packListed(shapes)] };
