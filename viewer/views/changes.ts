// How a comparison's figures are worded.
import type { Change, Header } from '../payload/types';
import { formatUnits } from './format';

const signOf = (value: number) => (value > 0 ? '+' : value < 0 ? '−' : '');

export const formatSigned = (header: Header, value: number): string =>
  signOf(value) + formatUnits(header, Math.abs(value));

export function relativeChange({ base, head, delta }: Change): string {
  if (base === 0 || head === 0) return base === head ? '' : base === 0 ? 'new' : 'gone';
  const percent = Math.abs((100 * delta) / base);
  return `${signOf(delta)}${percent.toFixed(percent < 100 ? 1 : 0)}%`;
}

/** With one run on a side there is no spread to make an interval from. */
export const hasIntervals = ({ comparison }: Header): boolean =>
  !!comparison && Math.min(comparison.baseRuns, comparison.headRuns) > 1;

export const formatInterval = (header: Header, { low, high }: Change): string =>
  hasIntervals(header) ? `${formatSigned(header, low)} to ${formatSigned(header, high)}` : 'needs more runs';
