import type { Span } from '../kernel/track';
import type { Header, Unit } from '../payload/types';

export { baseStart, labelOf, locationOf, nameOf, placeOf } from '../state/names';

type Step = [size: number, suffix: string];

const STEPS: Record<Unit, Step[]> = {
  milliseconds: [
    [1e-6, 'ns'],
    [1e-3, 'µs'],
    [1, 'ms'],
    [1e3, 's'],
    [6e4, 'min'],
  ],
  bytes: [
    [1, ' B'],
    [2 ** 10, ' KB'],
    [2 ** 20, ' MB'],
    [2 ** 30, ' GB'],
  ],
  none: [[1, '']],
};

const stepFor = (steps: Step[], value: number): Step => steps.findLast(([size]) => size <= value) ?? steps[0];

/** Groups thousands by hand, since the first use of Intl would delay the first paint. */
export const formatCount = (count: number, digits = 0): string =>
  count.toFixed(digits).replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

const rounded = (value: number, digits: number) => Math.round(value * 10 ** digits) / 10 ** digits;

/** Reads the same as the library's `formatValue`; a test holds the two equal. */
export function formatTicks({ unit, scale }: Header, ticks: number): string {
  const value = ticks / scale;
  if (unit === 'none') return String(rounded(value, value < 1 ? 6 : 2));
  if (unit === 'milliseconds' && value === 0) return '0ms';
  const steps = STEPS[unit];
  const digits = (step: number) => (step === 0 ? 0 : 2);
  const inStep = (step: number) => rounded(value / steps[step][0], digits(step));
  let step = 0;
  while (step + 1 < steps.length && inStep(step) >= Math.round(steps[step + 1][0] / steps[step][0])) step++;
  return inStep(step).toFixed(digits(step)) + steps[step][1];
}

/** The two ends of a stretch of time, with the digits to show its length to two figures. */
export function formatSpan(header: Header, { from, to }: Span): string {
  const [size, suffix] = stepFor(STEPS[header.unit].slice(0, 4), to / header.scale);
  const digits = Math.min(12, 1 - Math.floor(Math.log10((to - from) / header.scale / size)));
  const isCoarse = digits > 2 || (to / header.scale >= 6e4 && digits > 0);
  const format = (ticks: number) =>
    isCoarse && to > from ? formatCount(ticks / header.scale / size, digits) + suffix : formatTicks(header, ticks);
  return `${format(from)} to ${format(to)}`;
}

export function formatShare(part: number, whole: number): string {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? '<0.1%' : `${percent.toFixed(1)}%`;
}

/** At most about `count` round values in a window, each with its fraction of the way across. */
export function axisTicks({ unit, scale }: Header, window: Span, count: number): { at: number; label: string }[] {
  const rough = (window.to - window.from) / scale / count;
  if (!(rough > 0 && rough < Infinity)) return [];
  // Tenths of a minute read badly, and so does a late moment in microseconds.
  const steps = unit === 'milliseconds' ? STEPS[unit].slice(2, 4) : STEPS[unit];
  const [size, suffix] = stepFor(steps, Math.max(rough * 5, window.from / scale / 10));
  const power = 10 ** Math.floor(Math.log10(rough / size));
  const gap = power * ([1, 2, 5].find((multiple) => multiple * power * size >= rough) ?? 10);
  const digits = Math.max(0, -Math.floor(Math.log10(gap) + 1e-9));
  const ticksPerGap = gap * size * scale;
  const ticks = [];
  for (let i = Math.ceil(window.from / ticksPerGap); i * ticksPerGap < window.to; i++) {
    const at = (i * ticksPerGap - window.from) / (window.to - window.from);
    ticks.push({ at, label: formatCount(i * gap, digits) + suffix });
  }
  return ticks;
}

/** Leaves out the middle of a long name, since names differ at both ends. */
export function shortened(text: string): string {
  const characters = [...text];
  return characters.length > 48 ? `${characters.slice(0, 26).join('')}…${characters.slice(-20).join('')}` : text;
}

export const formatUnits = (header: Header, value: number): string => formatTicks(header, value * header.scale);
