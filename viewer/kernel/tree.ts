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

export function indexTree(parent: Uint32Array, fn: Uint32Array): Tree {
  const count = parent.length;
  const end = new Uint32Array(count);
  const depth = new Uint32Array(count);
  for (let node = 1; node < count; node++) depth[node] = depth[parent[node]] + 1;
  for (let node = count - 1; node >= 0; node--) {
    end[node] ||= node + 1;
    // Going backwards, a parent meets its last child first.
    end[parent[node]] ||= end[node];
  }
  // Only a tree that is drawn needs them.
  let jump: Uint32Array | undefined;
  return {
    parent,
    fn,
    end,
    depth,
    get jump() {
      jump ??= findJumps(parent, depth);
      return jump;
    },
  };
}

/** The ancestor of `node` at depth `level`, or the node itself if it is no deeper. */
export function ancestorAt({ parent, depth, jump }: Tree, node: number, level: number): number {
  let at = node;
  while (depth[at] > level) at = depth[jump[at]] >= level ? jump[at] : parent[at];
  return at;
}
