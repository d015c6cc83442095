// Call trees made from another: with the module loader folded, and around one function.
import type { Timings } from './timings';
import { indexTree, type Tree } from './tree';

/** A tree with the time of its nodes. */
export interface Weighted {
  tree: Tree;
  weights: Pick<Timings, 'self' | 'total'>;
}

/** A new tree, and the node in it of each node of the old. Node 0 takes those that are left out. */
export interface Reshaped {
  tree: Tree;
  nodeOf: Uint32Array;
}

/** Grows a tree of at most `capacity` nodes, merging the calls of one function under one parent. */
class Draft {
  private count = 1;
  private readonly parent: Uint32Array;
  private readonly fn: Uint32Array;
  /** Open addressing, since a Map takes several times as long and the first paint waits for this. */
  private readonly slots: Uint32Array;

  constructor(capacity: number) {
    this.parent = new Uint32Array(capacity + 1);
    this.fn = new Uint32Array(capacity + 1);
    this.slots = new Uint32Array(2 ** Math.ceil(Math.log2(2 * capacity + 2)));
  }

  add(caller: number, callee: number): number {
    const { parent, fn, slots } = this;
    const mask = slots.length - 1;
    const hash = Math.imul(Math.imul(callee, 0x85ebca6b) + caller, 0x9e3779b1);
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      if (parent[slots[slot]] === caller && fn[slots[slot]] === callee) return slots[slot];
    }
    parent[this.count] = caller;
    fn[this.count] = callee;
    slots[slot] = this.count;
    return this.count++;
  }

  /** Numbers the nodes in preorder, also in `nodeOf`. */
  finish(nodeOf: Uint32Array): Reshaped {
    const { count } = this;
    const below = new Uint32Array(count);
    for (let node = count - 1; node > 0; node--) below[this.parent[node]] += below[node] + 1;
    const [place, lastTaken, parent, fn] = [0, 0, 0, 0].map(() => new Uint32Array(count));
    for (let node = 1; node < count; node++) {
      const caller = this.parent[node];
      const at = lastTaken[caller] + 1;
      lastTaken[caller] = at + below[node];
      place[node] = lastTaken[node] = at;
      parent[at] = place[caller];
      fn[at] = this.fn[node];
    }
    for (let node = 0; node < nodeOf.length; node++) nodeOf[node] = place[nodeOf[node]];
    return { tree: indexTree(parent, fn), nodeOf };
  }
}

/** Turns each run of frames that `starts` a fold, or `continues` one, into one frame of the function `folded`. */
export function foldFrames({ parent, fn }: Tree, starts: Uint8Array, continues: Uint8Array, folded: number): Reshaped {
  const draft = new Draft(fn.length);
  const nodeOf = new Uint32Array(fn.length);
  const inFold = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    const caller = parent[node];
    inFold[node] = starts[fn[node]] | (continues[fn[node]] & inFold[caller]);
    if (inFold[node] && inFold[caller]) nodeOf[node] = nodeOf[caller];
    else nodeOf[node] = draft.add(nodeOf[caller], inFold[node] ? folded : fn[node]);
  }
  return draft.finish(nodeOf);
}

/** Gives each new node the `amounts` of its old ones as self time. */
export function weigh({ tree, nodeOf }: Reshaped, amounts: Float64Array): Weighted {
  const self = new Float64Array(tree.fn.length);
  for (let node = 1; node < nodeOf.length; node++) self[nodeOf[node]] += amounts[node];
  self[0] = 0;
  const total = self.slice();
  for (let node = total.length - 1; node > 0; node--) total[tree.parent[node]] += total[node];
  return { tree, weights: { self, total } };
}

/** The calls of `id` that have time and are not inside another. Between them they hold its total once. */
export function outermostCalls({ tree: { fn, end }, weights }: Weighted, id: number): number[] {
  const calls = [];
  for (let node = 1; node < fn.length; node = fn[node] === id ? end[node] : node + 1) {
    if (fn[node] === id && weights.total[node] > 0) calls.push(node);
  }
  return calls;
}

/** `calls` as one frame, with all that they call under it. */
export function mergeCallees({ tree: { parent, fn, end }, weights }: Weighted, calls: number[]): Weighted {
  const draft = new Draft(calls.reduce((count, call) => count + end[call] - call, 0));
  const nodeOf = new Uint32Array(fn.length);
  for (const call of calls) {
    for (let node = call; node < end[call]; node++) nodeOf[node] = draft.add(nodeOf[parent[node]], fn[node]);
  }
  return weigh(draft.finish(nodeOf), weights.self);
}

/** Merged callers can number calls × depth, so beyond this many frames the most distant rows are left out. */
const MOST_CALLERS = 4e6;

/** `calls` as one frame, with its callers under it, and theirs under them. */
export function mergeCallers({ tree: { parent, fn, depth }, weights }: Weighted, calls: number[]): Weighted {
  const framesIn = (rows: number) => calls.reduce((count, call) => count + Math.min(depth[call], rows), 0);
  let rows = fn.length;
  while (rows > 2 && framesIn(rows) > MOST_CALLERS) rows = Math.ceil(rows / 2);
  const draft = new Draft(framesIn(rows));
  const nodeOf = new Uint32Array(fn.length);
  for (const call of calls) {
    for (let node = call, row = 0; node > 0 && row < rows; node = parent[node], row++) {
      nodeOf[call] = draft.add(nodeOf[call], fn[node]);
    }
  }
  return weigh(draft.finish(nodeOf), weights.total);
}
