// The files of a drop, a choice or a paste, with their paths.
import type { Entry } from './messages';

async function entriesBelow(entry: FileSystemEntry): Promise<Entry[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Entry[] = [];
  // A folder is listed a hundred entries at a time.
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found;
    for (const child of some) if (child.name !== 'node_modules') found.push(...(await entriesBelow(child)));
  }
}

export const chosenEntries = (files: FileList | null): Entry[] =>
  Array.from(files ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file }));

/** Call it during the event, since a transfer is emptied afterwards. */
async function transferredEntries(transfer: DataTransfer | null): Promise<Entry[]> {
  const items = Array.from(transfer?.items ?? []).filter(({ kind }) => kind === 'file');
  const text = transfer?.getData('text/plain');
  if (items.length === 0) return text ? [{ path: 'pasted', file: new Blob([text]) }] : [];
  const lists = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? entriesBelow(entry) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(lists)).flat();
}

export function onTransfer(take: (entries: Promise<Entry[]>) => unknown): void {
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    if (event.dataTransfer?.types.includes('Files')) take(transferredEntries(event.dataTransfer));
  });
  addEventListener('paste', ({ target, clipboardData }) => {
    if (!(target as Element).matches?.('input[type=search]')) take(transferredEntries(clipboardData));
  });
}

/** Files of one name, from different folders, are told apart by a number. */
export function withDistinctPaths(entries: Entry[]): Entry[] {
  const counts = new Map<string, number>();
  return entries.map(({ path, file }) => {
    const count = (counts.get(path) ?? 0) + 1;
    counts.set(path, count);
    return { path: count === 1 ? path : `(${count}) ${path}`, file };
  });
}
