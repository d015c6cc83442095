// Why a view has nothing to show.
import type { Report } from '../state/report';
import { labelOf } from './format';

/** What the reader has narrowed the page to, as in "this range of this thread". */
export function scopeOf({ header, thread, label, range }: Report): string {
  const owner = thread.value !== null && (header.tests ? 'this test' : 'this thread');
  return (
    [range.value && 'this range', label.value && 'this label', owner].filter(Boolean).join(' of ') || 'the profile'
  );
}

export function noSamplesReason(report: Report): string | null {
  const { header, thread, threads, range, totals } = report;
  if (totals.value.samples > 0 || totals.value.total > 0) return null;
  if (header.tests?.[thread.value ?? -1]?.status === 'skipped') return 'This test was skipped.';
  if (range.value && !threads.value.some(({ timeline }) => timeline)) {
    return 'This thread has no timeline, so none of its samples is in a range.';
  }
  return `No sample was taken in ${scopeOf(report)}.`;
}

function noWorkReason(report: Report): string | null {
  const { busy, idle } = report.totals.value;
  if (busy > 0) return null;
  return noSamplesReason(report) ?? `Every sample in ${scopeOf(report)} ${idle > 0 ? 'is idle' : 'weighs nothing'}.`;
}

export function emptyGraphReason(report: Report): string {
  const name = labelOf(report.header, report.flame.centre.value ?? 0);
  return noWorkReason(report) ?? `${name} is in no sample of ${scopeOf(report)}.`;
}

export function emptyTableReason(report: Report): string {
  const { header, tab, matches } = report;
  const isFirst = ['', 'tests', 'changes'].includes(tab.value);
  const listsAll =
    ['imports', 'stalls', 'latency', 'pool', 'memory'].includes(tab.value) ||
    (isFirst && (header.tests || header.comparison));
  if (listsAll) return matches.value ? 'Nothing matches the search' : 'There is nothing to list.';
  const reason = noWorkReason(report);
  if (reason) return reason;
  if (matches.value) return `Nothing matches the search${report.isNarrowed.value ? ` in ${scopeOf(report)}` : ''}`;
  if (/^file-/.test(tab.value)) return `This file is in no sample of ${scopeOf(report)}.`;
  if (/^(files|package)-/.test(tab.value)) return `This package is in no sample of ${scopeOf(report)}.`;
  if (tab.value === 'files') return `No function sampled in ${scopeOf(report)} has a file.`;
  return `Nothing of this kind was sampled in ${scopeOf(report)}.`;
}
