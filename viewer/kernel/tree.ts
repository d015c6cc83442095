/** A call tree in preorder: node n's subtree is `n..end[n]`. The root has depth 0. */
export interface Tree {
  parent: Uint32Array;
  fn: Uint32Array;
  end: Uint32Array;
  depth: Uint32Array;
  /** An ancestor, spaced like the digits of a skew-binary number, so any other is a logarithmic walk away. */
  jump: Uint32Array;
}

function findJumps(parent: Uint32Array, depth: Uint32Array): Uint32Array {
  const jump = new Uint32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    const caller = parent[node];
    const hop = jump[caller];
    jump[node] = depth[caller] - depth[hop] === depth[hop] - depth[jump[hop]] ? jump[hop] : caller;
  }
  return jump;
}

function findDepths(parent: Uint32Array): Uint32Array {
  const depth = new Uint32Array(parent.length);
  for (let node = 1; node < parent.length; node++) depth[node] = depth[parent[node]] + 1;
  return depth;
}

function findEnds(parent: Uint32Array): Uint32Array {
  const end = new Uint32Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    end[node] ||= node + 1;
    // Going backwards, a parent meets its last child first.
    end[parent[node]] ||= end[node];
  }
  return end;
}

/** Each index is made on first use, so that the first paint waits only for those of the tree that it draws. */
export function indexTree(parent: Uint32Array, fn: Uint32Array): Tree {
  const made: Partial<Tree> = {};
  return {
    parent,
    fn,
    get end() {
      made.end ??= findEnds(parent);
      return made.end;
    },
    get depth() {
      made.depth ??= findDepths(parent);
      return made.depth;
    },
    get jump() {
      made.jump ??= findJumps(parent, this.depth);
      return made.jump;
    },
  };
}

/** The ancestor of `node` at depth `level`, or the node itself if it is no deeper. */
export function ancestorAt({ parent, depth, jump }: Tree, node: number, level: number): number {
  let at = node;
  while (depth[at] > level) at = depth[jump[at]] >= level ? jump[at] : parent[at];
  return at;
}
