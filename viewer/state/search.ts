import { markRuns } from '../kernel/reshape';
import type { Tree } from '../kernel/tree';
import type { Header } from '../payload/types';
import { deoptReasonOf, labelOf, locationOf } from './names';

export const LOADER_NAME = '(module loader)';

/** By function: 1 if it never runs outside Node's module loader. */
function loaderFunctions(header: Header, { fn }: Tree): Uint8Array {
  const inLoader = markRuns(header.loaderRuns, header.nodeCount);
  const only = new Uint8Array(header.functions.name.length);
  for (let node = 1; node < fn.length; node++) if (inLoader[node]) only[fn[node]] = 1;
  for (let node = 1; node < fn.length; node++) if (!inLoader[node]) only[fn[node]] = 0;
  return only;
}

/** Makes the search. It gives, by function, 1 where the page's words for it hold the text in any case; null for no text. */
export function createSearch(header: Header, tree: Tree) {
  const { name, package: packageOf } = header.functions;
  let words: string[] | undefined;
  return (text: string): Uint8Array | null => {
    const wanted = text.trim().toLowerCase();
    if (!wanted) return null;
    words ??= name.map((own, id) => `${own}\n${labelOf(header, id)}\n${locationOf(header, id)}`.toLowerCase());
    // A group such as (runtime) needs its bracket or its whole name, or `run` would find all of Node.
    const isNamed = (group: string) =>
      group.startsWith('(')
        ? group.startsWith(wanted) || group === `(${wanted})`
        : group.toLowerCase().includes(wanted);
    const inPackage = header.packages.map(isNamed);
    const inLoader = isNamed(LOADER_NAME) ? loaderFunctions(header, tree) : null;
    const seeksDeopts = isNamed('(deopt)');
    const isMatch = (own: string, id: number) =>
      own.includes(wanted) ||
      inPackage[packageOf[id]] ||
      !!inLoader?.[id] ||
      (seeksDeopts && !!deoptReasonOf(header, id));
    return Uint8Array.from(words, (own, id) => Number(id > 0 && isMatch(own, id)));
  };
}
