import { writeCpuprofile } from '../kernel/cpuprofile';
import { valueIn } from '../kernel/labels';
import type { Report } from '../state/report';
import { noSamplesReason } from './empty';

/** Long enough for the browser to have read the file. */
const KEEP_MS = 60_000;

export function SaveButton({ report, ready }: { report: Report; ready: boolean }) {
  const { header, tree, threads, thread, range } = report;
  const saved = header.threads[thread.value ?? 0]?.saved;
  if (!saved || header.comparison) return null;
  const obstacle =
    threads.value.length > 1
      ? `A .cpuprofile holds one ${header.tests ? 'test' : 'thread'}: choose one first`
      : ready && noSamplesReason(report);

  const save = () => {
    const label = report.label.value;
    const isKept = label ? (set: number) => valueIn(label.of, set) === label.index : undefined;
    const pieces = [...writeCpuprofile(header, tree, threads.value[0], range.value, saved, isKept)];
    const href = URL.createObjectURL(new Blob(pieces, { type: 'application/octet-stream' }));
    const name = header.name.replace(/\.cpuprofile(\.gz)?$/, '') || 'profile';
    const download = `${name}${thread.value === null ? '' : `-${thread.value}`}.cpuprofile`;
    Object.assign(document.createElement('a'), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  };

  const title = obstacle || `Save ${range.value ? 'this range' : 'these samples'} as a .cpuprofile`;
  return (
    <button type="button" disabled={!!obstacle} title={title} onClick={save}>
      Save
    </button>
  );
}
