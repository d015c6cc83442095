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
  count = 1;
  private readonly parent: Uint32Array;
  private readonly fn: Uint32Array;
  /** Each node's callees that are not yet in `slots`, as a linked list. Most are never looked up. */
  private readonly unlisted: Uint32Array;
  private readonly nextUnlisted: Uint32Array;
  /** A hash table of nodes by parent and function. A Map takes several times as long. */
  private readonly slots: Uint32Array;

  constructor(capacity: number) {
    this.parent = new Uint32Array(capacity + 1);
    this.fn = new Uint32Array(capacity + 1);
    this.unlisted = new Uint32Array(capacity + 1);
    this.nextUnlisted = new Uint32Array(capacity + 1);
    this.slots = new Uint32Array(2 ** Math.ceil(Math.log2(2 * capacity + 2)));
  }

  private slotOf(caller: number, callee: number): number {
    const { parent, fn, slots } = this;
    const mask = slots.length - 1;
    const hash = Math.imul(Math.imul(callee, 0x85ebca6b) + caller, 0x9e3779b1);
    let slot = (hash ^ (hash >>> 15)) & mask;
    while (slots[slot] !== 0 && (parent[slots[slot]] !== caller || fn[slots[slot]] !== callee))
      slot = (slot + 1) & mask;
    return slot;
  }

  /** For a callee that `caller` is known not to have yet. */
  append(caller: number, callee: number): number {
    const node = this.count++;
    this.parent[node] = caller;
    this.fn[node] = callee;
    this.nextUnlisted[node] = this.unlisted[caller];
    this.unlisted[caller] = node;
    return node;
  }

  add(caller: number, callee: number): number {
    for (let node = this.unlisted[caller]; node !== 0; node = this.nextUnlisted[node]) {
      this.slots[this.slotOf(caller, this.fn[node])] = node;
    }
    this.unlisted[caller] = 0;
    return this.slots[this.slotOf(caller, callee)] || this.append(caller, callee);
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

/** Marks the nodes of every second run with 1. The first run is not marked. */
export function markRuns(lengths: number[], nodeCount: number): Uint8Array {
  const marks = new Uint8Array(nodeCount);
  for (let run = 0, start = 0; run < lengths.length; start += lengths[run++]) {
    if (run % 2) marks.fill(1, start, start + lengths[run]);
  }
  return marks;
}

/** Turns each chain of calls among the nodes that `inFold` marks into one frame of the function `folded`. */
export function foldFrames({ parent, fn }: Tree, inFold: Uint8Array, folded: number): Reshaped {
  const draft = new Draft(fn.length);
  const nodeOf = new Uint32Array(fn.length);
  /** Whether a node shares its new node with another. Only then can its callees be there already. */
  const isMerged = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node++) {
    const caller = parent[node];
    const fresh = draft.count;
    if (inFold[node] && inFold[caller]) nodeOf[node] = nodeOf[caller];
    else if (inFold[node]) nodeOf[node] = draft.add(nodeOf[caller], folded);
    else if (isMerged[caller]) nodeOf[node] = draft.add(nodeOf[caller], fn[node]);
    else nodeOf[node] = draft.append(nodeOf[caller], fn[node]);
    isMerged[node] = inFold[node] | Number(nodeOf[node] !== fresh);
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

/** The calls of `id` that have time and are not inside another. Their times add up to its total. */
export function outermostCalls({ tree: { fn, end }, weights }: Weighted, id: number): number[] {
  const calls = [];
  for (let node = fn.indexOf(id, 1); node >= 0; node = fn.indexOf(id, end[node])) {
    if (weights.total[node] > 0) calls.push(node);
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
