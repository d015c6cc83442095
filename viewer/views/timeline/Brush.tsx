import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { Span } from '../../kernel/track';
import { marksOf, nearestMark } from '../../state/marks';
import type { Report } from '../../state/report';
import { onSecondClick } from '../clicks';
import { followPress } from '../flame/input';
import { placeOn } from './spans';

/** The range while it is dragged. The figures follow on release, so a drag is smooth on any profile. */
export const draft = signal<Span | null>(null);

/** How near an edge of the range a press takes hold of it, and how near a mark an edge snaps to it, in CSS pixels. */
const GRIP = 5;

interface Props {
  report: Report;
  axis: Span;
  click: () => void;
  children: ComponentChildren;
}

/** A strip along the axis, on which a drag draws a range or moves one of its edges. */
export function Brush({ report, axis, click, children }: Props) {
  const { range } = report;
  function onPointerDown(event: PointerEvent) {
    const { left, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const perPixel = (axis.to - axis.from) / width;
    // Whole ticks keep the address short, where they are finer than a pixel.
    const tidy = (ticks: number) => Math.max(axis.from, Math.min(perPixel > 1 ? Math.round(ticks) : ticks, axis.to));
    const pressed = axis.from + (event.clientX - left) * perPixel;
    const marks = marksOf(report, axis);
    const snap = (ticks: number, { altKey }: PointerEvent) =>
      (altKey ? undefined : nearestMark(marks, ticks, GRIP * perPixel)) ?? tidy(ticks);
    const old = range.value;
    const [held, other] = old && pressed > (old.from + old.to) / 2 ? [old.to, old.from] : [old?.from, old?.to];
    const holds = held !== undefined && Math.abs(held - pressed) <= GRIP * perPixel;
    const anchor = holds ? (other as number) : snap(pressed, event);
    const move = (dx: number) => {
      const at = snap((holds ? held : pressed) + dx * perPixel, event);
      draft.value = { from: Math.min(anchor, at), to: Math.max(anchor, at) };
    };
    const clickOnce = () => {
      onSecondClick();
      click();
    };
    followPress(event, move, clickOnce, () => {
      if (draft.value && draft.value.to > draft.value.from) range.value = draft.value;
    });
  }
  const endDraft = () => {
    draft.value = null;
  };

  const shown = draft.value ?? range.value;
  return (
    <div class="brush" tabIndex={-1} onPointerDown={onPointerDown} onLostPointerCapture={endDraft}>
      {children}
      {shown && <div class="chosen" style={placeOn(axis, shown)} />}
    </div>
  );
}
