// What the page calls functions and files, which is also what a search looks at.
import type { Header } from '../payload/types';

/** A dependency's path from its package on, and any other from the project's folder if it lies inside. */
function shortPath(file: string, root: string): string {
  const folder = root.endsWith('/') ? root : `${root}/`;
  const path = root && file.startsWith(folder) ? file.slice(folder.length) : file;
  return path.split(/(?:^|\/)node_modules\//).at(-1) as string;
}

/** `file:line:column`, as far as they are known. Empty without a file. */
export function placeOf({ root }: Header, file?: string | null, line?: number | null, column?: number): string {
  const path = shortPath(file ?? '', root);
  return path && line ? `${path}:${line}${column ? `:${column}` : ''}` : path;
}

/** With the column where there is no name to tell a line's functions apart. */
export function locationOf(header: Header, id: number): string {
  const { name, file, line, column } = header.functions;
  return placeOf(header, header.files[file[id]], line[id], name[id] === '(anonymous)' ? column[id] : 0);
}

/** Whether it is an addon's compiled code. */
export const isNative = ({ files, functions }: Header, id: number): boolean =>
  !!files[functions.file[id]]?.endsWith('.node');

/** Where the last part of a path starts. */
export const baseStart = (path: string): number => path.lastIndexOf('/') + 1;

export const nameOf = (header: Header, id: number): string => header.aliases[id] ?? header.functions.name[id];

/** The name, with a position where the name alone says nothing. */
export function labelOf(header: Header, id: number): string {
  if (id === 0) return '(top level)';
  const name = header.functions.name[id];
  const location = name === '(anonymous)' ? locationOf(header, id) : '';
  return location ? `${nameOf(header, id)} ${location.slice(baseStart(location))}` : name;
}

const knownDeopts = new WeakMap<Header, Map<number, string>>();

/** The commonest reason for which a function, or one inlined into it, lost its optimised code. */
export function deoptReasonOf(header: Header, id: number): string | null {
  const reasons = knownDeopts.get(header) ?? new Map(header.deopts.toReversed().map((it) => [it.under, it.reason]));
  knownDeopts.set(header, reasons);
  return reasons.get(id) ?? header.functions.deoptReason[id];
}

/** The heading of a column of each row's leading function. */
export const hottestTitle = ({ unit }: Header): string =>
  `${unit === 'milliseconds' ? 'Hottest' : 'Costliest'} function`;

const knownNames = new WeakMap<Header, string[]>();

/** Threads that share a name get their number too. They count from 0, as in the address and on the command line. */
export function threadNames(header: Header): string[] {
  let names = knownNames.get(header);
  if (!names) {
    const counts = new Map<string, number>();
    for (const { name } of header.threads) counts.set(name, (counts.get(name) ?? 0) + 1);
    names = header.threads.map(({ name }, index) =>
      !name ? `Thread ${index}` : counts.get(name) === 1 ? name : `${name} #${index}`,
    );
    // Each file of `watch` is a thread, which its stall tells from the others.
    for (const { each, path } of header.stalls ?? []) {
      for (const { thread, date } of each) {
        const time = date === null ? '' : ` ${new Date(date).toTimeString().slice(0, 8)}`;
        names[thread] = `${header.threads[thread].name} #${thread} ${nameOf(header, path.at(-1) ?? 0)}${time}`;
      }
    }
    knownNames.set(header, names);
  }
  return names;
}
