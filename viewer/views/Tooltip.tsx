import type { ComponentChildren } from 'preact';
import { createPortal } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

export interface Point {
  clientX: number;
  clientY: number;
}

const MARGIN = 14;

/** After the pointer where there is room, else before it. */
const place = (pointer: number, size: number, room: number) =>
  `${Math.max(0, pointer + MARGIN + size < room ? pointer + MARGIN : pointer - MARGIN - size)}px`;

export function Tooltip({ at, children }: { at: Point; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { style, offsetWidth, offsetHeight } = element.current as HTMLElement;
    style.translate = `${place(at.clientX, offsetWidth, innerWidth)} ${place(at.clientY, offsetHeight, innerHeight)}`;
  });
  // Outside the panels, since in some browsers a query container clips what is fixed inside it.
  return createPortal(
    <div class="tooltip" role="tooltip" ref={element}>
      {children}
    </div>,
    document.body,
  );
}

/** Rows of a label, an amount and a note. */
export function TooltipFigures({ rows }: { rows: string[][] }) {
  return (
    <dl>
      {rows.map(([label, amount, note]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{amount}</dd>
          <dd>{note}</dd>
        </div>
      ))}
    </dl>
  );
}
