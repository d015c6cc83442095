const { json, native } = require('../addon.js');
const { check, checkOptions, is } = require('../arguments.js');

/**
 * @import { NativeProfile, NativeTree } from '../../dist/addon.js'
 * @import { FunctionTable } from './function-table.js'
 * @import * as api from '../../index.js'
 * @typedef {{ profile: NativeProfile, tree: NativeTree, functions: FunctionTable, total: number }} View
 */

/** @type {(part: number, whole: number) => number} */
const percentOf = (part, whole) => (whole > 0 ? (part / whole) * 100 : 0);

/** @implements {api.TreeNode} */
class TreeNode {
  #view;
  #branch;
  #parent;
  /** @type {TreeNode[] | undefined} */
  #children;

  /**
   * @param {View} view
   * @param {TreeNode | null} parent
   * @param {number[]} fields From `at` on: the branch's index, function, self and total.
   * @param {number} at
   */
  constructor(view, parent, fields, at) {
    this.#view = view;
    this.#parent = parent;
    this.#branch = fields[at];
    const row = view.functions.sharedRow(fields[at + 1]);
    this.fn = parent ? row : null;
    this.name = row.name;
    this.self = fields[at + 2];
    this.total = fields[at + 3];
    this.percent = percentOf(this.total, view.total);
    /** @type {number} */
    this.parentPercent = percentOf(this.total, (parent ?? this).total);
  }

  /** @type {import('./inspect.js').Inspector} */
  [Symbol.for('nodejs.util.inspect.custom')](...args) {
    return require('./inspect.js').inspectNode(this, ...args);
  }

  get parent() {
    return this.#parent;
  }

  /** @returns {TreeNode[]} */
  get children() {
    if (!this.#children) {
      const view = this.#view;
      const fields = native(() => view.tree.children(view.profile, this.#branch));
      this.#children = [];
      for (let at = 0; at < fields.length; at += 4) this.#children.push(new TreeNode(view, this, fields, at));
    }
    return this.#children;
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
    this.#checkSize();
    /** @type {TreeNode[]} */
    const pending = [this];
    for (let node = pending.pop(); node; node = pending.pop()) {
      visit(node);
      const { children } = node;
      for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]);
    }
  }

  /** A whole tree is refused before its nodes take gigabytes. A part of one is refused at the limit itself. */
  #checkSize() {
    if (!this.#parent) native(() => this.#view.tree.checkSize(this.#view.profile));
  }

  toJSON() {
    this.#checkSize();
    /** @type {(node: TreeNode) => api.TreeData} */
    const dataOf = ({ fn, name, self, total, percent, parentPercent }) => ({
      fn,
      name,
      self,
      total,
      percent,
      parentPercent,
      children: [],
    });
    const root = dataOf(this);
    /** @type {[TreeNode, api.TreeData][]} */
    const pending = [[this, root]];
    for (let pair = pending.pop(); pair; pair = pending.pop()) {
      const [node, data] = pair;
      data.children = node.children.map(dataOf);
      for (const [index, child] of node.children.entries()) pending.push([child, data.children[index]]);
    }
    return root;
  }
}

/**
 * @param {NativeProfile} profile
 * @param {FunctionTable} functions
 * @param {'topDown' | 'bottomUp' | { callers: number } | { callees: number }} kind
 * @param {api.TreeOptions} [options]
 */
function treeOf(profile, functions, kind, options) {
  const { minPercent, maxDepth = Infinity } = checkOptions(options, { minPercent: is.notNegative, maxDepth: is.count });
  const pruning = json({ minPercent, maxDepth: Math.min(maxDepth, 2 ** 31) });
  const tree = native((addon) => new addon.NativeTree(profile, json(kind), pruning));
  const fields = native(() => tree.root(profile));
  return new TreeNode({ profile, tree, functions, total: fields[4] }, null, fields, 0);
}

module.exports = { treeOf };
