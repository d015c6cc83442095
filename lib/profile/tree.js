const { json, native } = require('../addon.js');
const { check, checkOptions, is } = require('../arguments.js');

/**
 * @import { NativeProfile, NativeTree, TreePart } from '../../dist/addon.js'
 * @import { FunctionTable } from './function-table.js'
 * @import * as api from '../../index.js'
 * @typedef {object} View
 * @property {NativeProfile} profile
 * @property {NativeTree} tree
 * @property {() => FunctionTable} functions Columns need none, so it is made on first use.
 * @property {string} rootName
 * @property {number} total
 * @property {boolean} hasLists Whether the program has been given a list of children, which it may have reordered.
 */

/** @type {(part: number, whole: number) => number} */
const percentOf = (part, whole) => (whole > 0 ? (part / whole) * 100 : 0);

/** Some nodes that crossed from Rust at once, in preorder. Each becomes an object when it is first met. */
class Part {
  /** @type {Part[]} Of the nodes whose children crossed later. */
  below = [];

  /**
   * @param {View} view
   * @param {TreePart} columns
   * @param {TreeNode | null} top The node that stands first in it, and belongs to the part above.
   */
  constructor(view, columns, top) {
    this.view = view;
    this.columns = columns;
    this.functions = top ? view.functions() : undefined;
    const { parent } = columns;
    /** @type {TreeNode[]} */
    this.nodes = new Array(parent.length);
    this.nodes[0] = /** @type {TreeNode} */ (top);
    /** Where the nodes below each one end. */
    this.ends = new Int32Array(parent.length);
    for (let at = parent.length - 1; at >= 0; at--) {
      this.ends[at] ||= at + 1;
      if (at > 0) this.ends[parent[at]] ||= this.ends[at];
    }
  }

  /** @param {number} at Its parent has been made. */
  node(at) {
    this.nodes[at] ??= new TreeNode(this, at);
    return this.nodes[at];
  }

  /**
   * Rust's number for a node whose children are not in this part.
   * @param {number} at
   */
  branchOf(at) {
    const { firstBranch } = this.columns;
    return firstBranch === undefined ? undefined : firstBranch + at - 1;
  }
}

/** @implements {api.TreeNode} */
class TreeNode {
  #part;
  #at;
  /** @type {TreeNode[] | undefined} */
  #children;
  // Declared fields hold references, so that equal numbers can share one box and zeros need none.
  fn;
  name;
  self;
  /** @type {number} */
  total;
  /** @type {number} */
  percent;
  parentPercent;

  /**
   * @param {Part} part
   * @param {number} at
   */
  constructor(part, at) {
    const { view, columns } = part;
    this.#part = part;
    this.#at = at;
    const parent = part.nodes[columns.parent[at]];
    const row = parent ? part.functions?.sharedRow(columns.fn[at]) : undefined;
    const total = columns.total[at];
    const percent = percentOf(total, view.total);
    this.fn = row ?? null;
    this.name = row ? row.name : view.rootName;
    this.self = 0;
    if (columns.own[at] !== 0) this.self = columns.own[at];
    if (parent && total > 0 && parent.total === total && parent.percent === percent) {
      this.total = parent.total;
      this.percent = parent.percent;
      this.parentPercent = 100;
    } else {
      this.total = total;
      this.percent = percent;
      this.parentPercent = percentOf(total, parent ? parent.total : total);
    }
  }

  /** @type {import('./inspect.js').Inspector} */
  [Symbol.for('nodejs.util.inspect.custom')](...args) {
    return require('./inspect.js').inspectNode(this, ...args);
  }

  /** @returns {TreeNode | null} */
  get parent() {
    return this.#part.nodes[this.#part.columns.parent[this.#at]];
  }

  /** @returns {TreeNode[]} */
  get children() {
    if (!this.#children) {
      const part = this.#partBelow(false);
      const top = part === this.#part ? this.#at : 0;
      const end = part.ends[top];
      // Most nodes have one child, and a list that is pushed to takes room for seventeen.
      this.#children = top + 1 < end ? [part.node(top + 1)] : [];
      for (let at = part.ends[top + 1]; at < end; at = part.ends[at]) this.#children.push(part.node(at));
      part.view.hasLists = true;
    }
    return this.#children;
  }

  /**
   * The part that holds its children.
   * @param {boolean} isWhole Whether all below it is about to be read.
   */
  #partBelow(isWhole) {
    const branch = this.#part.branchOf(this.#at);
    if (branch === undefined) return this.#part;
    const { view, below } = this.#part;
    below[this.#at] ??= new Part(
      view,
      native(() => view.tree.unfold(view.profile, branch, isWhole)),
      this,
    );
    return below[this.#at];
  }

  /** @param {(a: api.TreeNode, b: api.TreeNode) => number} compare */
  sort(compare) {
    check('compare', compare, is.function);
    this.traverse((node) => node.children.sort(compare));
    return this;
  }

  /** @param {(node: TreeNode) => unknown} visit */
  traverse(visit) {
    check('visit', visit, is.function);
    // A tree that is too large is refused before the first visit.
    this.#partBelow(true);
    /** @type {(TreeNode | [Part, number, number])[]} Nodes, and stretches of parts that are in their first order. */
    const pending = [this];
    for (let next = pending.pop(); next; next = pending.pop()) {
      /** @type {TreeNode | undefined} The one whose children do not simply follow it. */
      let node;
      if (Array.isArray(next)) {
        const [part, start, end] = next;
        const isOpen = part.columns.firstBranch !== undefined;
        for (let at = start; at < end && !node; at++) {
          const met = part.node(at);
          visit(met);
          if (!met.#children && !isOpen) continue;
          node = met;
          if (part.ends[at] < end) pending.push([part, part.ends[at], end]);
        }
        if (!node) continue;
      } else {
        node = next;
        node.#partBelow(true);
        visit(node);
      }
      if (node.#children) {
        for (let at = node.#children.length - 1; at >= 0; at--) pending.push(node.#children[at]);
      } else {
        const part = node.#partBelow(true);
        const top = part === node.#part ? node.#at : 0;
        pending.push([part, top + 1, part.ends[top]]);
      }
    }
  }

  /** @returns {api.TreeColumns} */
  toColumns() {
    const [{ view }, branch] = [this.#part, this.#part.branchOf(this.#at)];
    if (branch === undefined || view.hasLists) return columnsOfNodes(this);
    const { fn, parent, own, total } = native(() => view.tree.columns(view.profile, branch));
    if (!this.parent) fn[0] = -1;
    return { fn, parent, self: own, total };
  }

  toJSON() {
    const { view } = this.#part;
    const [{ fn, parent, self, total }, functions] = [this.toColumns(), view.functions()];
    /** @type {api.TreeData[]} */
    const all = new Array(fn.length);
    all[0] = { ...this, children: [] };
    for (let at = 1; at < fn.length; at++) {
      const row = functions.sharedRow(fn[at]);
      const above = all[parent[at]];
      all[at] = {
        fn: row,
        name: row.name,
        self: self[at],
        total: total[at],
        percent: percentOf(total[at], view.total),
        parentPercent: percentOf(total[at], above.total),
        children: [],
      };
      if (above.children.length === 0) above.children = [all[at]];
      else above.children.push(all[at]);
    }
    return all[0];
  }
}

/**
 * In whatever order the program has given the children.
 * @param {TreeNode} top
 */
function columnsOfNodes(top) {
  /** @type {TreeNode[]} */
  const nodes = [];
  top.traverse((node) => nodes.push(node));
  const [fn, parent] = [new Int32Array(nodes.length), new Int32Array(nodes.length)];
  const [self, total] = [new Float64Array(nodes.length), new Float64Array(nodes.length)];
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    let above = at - 1;
    while (above > 0 && nodes[above] !== node.parent) above = parent[above];
    fn[at] = node.fn?.id ?? -1;
    parent[at] = above;
    self[at] = node.self;
    total[at] = node.total;
  }
  return { fn, parent, self, total };
}

/**
 * When the last object of a shape is collected, V8 discards the code that it optimised for that shape. Every walk after a
 * full collection would then start cold, at four times the cost. So a program that makes several trees keeps a tiny one.
 * @type {api.TreeNode[]}
 */
const specimens = [];
let treesMade = 0;

function keepSpecimens() {
  const profile = require('../load/analyze.js').analyze('a 0.5\na;b 0.25\na;c 1\n', { sourceMaps: false });
  profile.topDown().traverse((node) => specimens.push(node));
  profile.dispose();
}

/**
 * @param {NativeProfile} profile
 * @param {View['functions']} functions
 * @param {'topDown' | 'bottomUp' | { callers: number } | { callees: number }} kind
 * @param {api.TreeOptions} [options]
 */
function treeOf(profile, functions, kind, options) {
  const { minPercent, maxDepth = Infinity } = checkOptions(options, { minPercent: is.notNegative, maxDepth: is.count });
  const pruning = json({ minPercent, maxDepth: Math.min(maxDepth, 2 ** 31) });
  const tree = native((addon) => new addon.NativeTree(profile, json(kind), pruning));
  const [rootName, own, total, whole] = JSON.parse(native(() => tree.root(profile)));
  if (++treesMade === 2) keepSpecimens();
  // The root stands in a part of its own, as the only child of nothing.
  const columns = {
    fn: Int32Array.of(-1, -1),
    parent: Int32Array.of(-1, 0),
    own: Float64Array.of(0, own),
    total: Float64Array.of(0, total),
    firstBranch: 0,
  };
  return new Part({ profile, tree, functions, rootName, total: whole, hasLists: false }, columns, null).node(1);
}

module.exports = { treeOf };
