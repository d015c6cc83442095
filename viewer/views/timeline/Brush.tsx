import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import type { Span } from '../../kernel/track';
import type { Report } from '../../state/report';
import { followPress } from '../flame/input';
import { placeOn } from './spans';

/** The range while it is dragged. The figures follow on release, so a drag is smooth on any profile. */
export const draft = signal<Span | null>(null);

/** How near an edge of the range a press takes hold of it, in CSS pixels. */
const GRIP = 5;

interface Props {
  report: Report;
  axis: Span;
  click: () => void;
  children: ComponentChildren;
}

/** A strip along the axis, on which a drag draws a range or moves one of its edges. */
export function Brush({ report: { range }, axis, click, children }: Props) {
  function onPointerDown(event: PointerEvent) {
    const { left, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const perPixel = (axis.to - axis.from) / width;
    // Whole ticks keep the address short, where they are finer than a pixel.
    const tidy = (ticks: number) => Math.max(axis.from, Math.min(perPixel > 1 ? Math.round(ticks) : ticks, axis.to));
    const pressed = axis.from + (event.clientX - left) * perPixel;
    const holds = (edge: number) => Math.abs(edge - pressed) <= GRIP * perPixel;
    const old = range.value;
    const anchor = old && holds(old.from) ? old.to : old && holds(old.to) ? old.from : tidy(pressed);
    const move = (dx: number) => {
      const at = tidy(pressed + dx * perPixel);
      draft.value = { from: Math.min(anchor, at), to: Math.max(anchor, at) };
    };
    followPress(event, move, click, () => {
      if (draft.value && draft.value.to > draft.value.from) range.value = draft.value;
    });
  }
  const endDraft = () => {
    draft.value = null;
  };

  const shown = draft.value ?? range.value;
  return (
    <div class="brush" onPointerDown={onPointerDown} onLostPointerCapture={endDraft}>
      {children}
      {shown && <div class="chosen" style={placeOn(axis, shown)} />}
    </div>
  );
}
