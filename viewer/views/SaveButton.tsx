import { writeCpuprofile } from '../kernel/cpuprofile';
import type { Report } from '../state/report';

/** Long enough for the browser to have read the file. */
const KEEP_MS = 60_000;

export function SaveButton({ report: { header, tree, threads, thread } }: { report: Report }) {
  const saved = header.threads[thread.value ?? 0]?.saved;
  if (!saved || header.comparison) return null;
  const isOne = threads.value.length === 1;

  const save = () => {
    const pieces = [...writeCpuprofile(header, tree, threads.value[0], saved)];
    const href = URL.createObjectURL(new Blob(pieces, { type: 'application/octet-stream' }));
    const name = header.name.replace(/\.cpuprofile(\.gz)?$/, '') || 'profile';
    const download = `${name}${thread.value === null ? '' : `-${thread.value}`}.cpuprofile`;
    Object.assign(document.createElement('a'), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  };

  const title = isOne ? 'Save the whole thread as a .cpuprofile' : 'A .cpuprofile holds one thread: choose one first';
  return (
    <button type="button" disabled={!isOne} title={title} onClick={save}>
      Save
    </button>
  );
}
