import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Call } from '../../kernel/flame';
import type { Report } from '../../state/report';
import { formatShare, formatTicks, locationOf } from '../format';
import { categoryLabel, functionSwatch } from '../palette';

export interface Point {
  clientX: number;
  clientY: number;
}

const MARGIN = 14;

/** After the pointer where there is room, else before it. */
const place = (pointer: number, size: number, room: number) =>
  `${Math.max(0, pointer + MARGIN + size < room ? pointer + MARGIN : pointer - MARGIN - size)}px`;

export function Tooltip({ report, call, at }: { report: Report; call: Call; at: Point }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { style, offsetWidth, offsetHeight } = element.current as HTMLElement;
    style.translate = `${place(at.clientX, offsetWidth, innerWidth)} ${place(at.clientY, offsetHeight, innerHeight)}`;
  });

  const { header } = report;
  const id = report.tree.fn[call.node];
  const { name, category, deoptReason, package: packageOf } = header.functions;
  const { busy, total } = report.totals.value;
  const inTimeOrder = report.flame.order.value === 'time';
  const owner = header.packages[packageOf[id]];
  const figures: [string, number][] = [
    [inTimeOrder ? 'This call' : 'This stack', call.to - call.from],
    ['Function total', report.functions.value.total[id]],
    ['Function self', report.functions.value.self[id]],
  ];
  return (
    <div class="tooltip" role="tooltip" ref={element}>
      <h2>{name[id]}</h2>
      <p>{locationOf(header, id)}</p>
      <p>
        <i class="swatch" style={{ background: functionSwatch(header, id) }} />
        {owner.startsWith('(') ? categoryLabel(header.categories[category[id]]) : owner}
        {inTimeOrder && call.from > 0 && ` · starts at ${formatTicks(header, call.from)}`}
      </p>
      <dl>
        {figures.map(([label, ticks]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{formatTicks(header, ticks)}</dd>
            <dd>{formatShare(ticks, report.isIdle(id) ? total : busy)}</dd>
          </div>
        ))}
      </dl>
      {deoptReason[id] && <mark>Deoptimised: {deoptReason[id]}</mark>}
    </div>
  );
}
