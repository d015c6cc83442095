import { splitBusy } from '../../kernel/clocks';
import type { Call } from '../../kernel/flame';
import { sampleAt } from '../../kernel/track';
import type { Graph } from '../../state/graph';
import { isNative } from '../../state/names';
import type { Report } from '../../state/report';
import { LOADER_NAME } from '../../state/search';
import { formatInterval, formatSigned } from '../changes';
import { formatShare, formatTicks, locationOf, nameOf } from '../format';
import { categoryLabel, functionSwatch } from '../palette';
import { type Point, Tooltip, TooltipFigures } from '../Tooltip';

const EXTENTS = { time: 'This call', weight: 'This stack', callers: 'By this path', callees: 'This stack' };

export function CallTooltip({ report, graph, call, at }: { report: Report; graph: Graph; call: Call; at: Point }) {
  const { header } = report;
  const id = graph.tree.fn[call.node];
  const { busy, counted, total } = report.totals.value;
  const row = (label: string, ticks: number, whole = counted) => [
    label,
    formatTicks(header, ticks),
    formatShare(ticks, report.isIdle(id) ? total : whole),
  ];
  const { track, tree, kind } = graph;
  const whole = kind === 'time' && track.runAround(sampleAt(track.times, call.from), call.node, tree.end[call.node]);
  const isClipped = whole && (whole.from < call.from || whole.to > call.to);
  const rows = [
    row(
      isClipped ? 'This call, within the range' : EXTENTS[kind],
      call.to - call.from,
      kind === 'time' ? busy : counted,
    ),
  ];
  // Only time order keeps the wait for a core in its boxes.
  const starved = whole && report.withoutStarved.value && splitBusy(report.threads.value, report.isBusy, call).starved;
  if (starved) rows.push(row('Of that, waiting for a core', starved, busy));
  if (isClipped) rows.push(['The whole call', formatTicks(header, whole.to - whole.from), '']);
  if (id === report.flame.loader) {
    return (
      <Tooltip at={at}>
        <h2>{LOADER_NAME}</h2>
        <p>Node's frames for require and import. Click to unfold them.</p>
        <TooltipFigures rows={rows} />
      </Tooltip>
    );
  }

  const { category, deoptReason, package: packageOf } = header.functions;
  const owner = header.packages[packageOf[id]];
  if (report.hasStacks) rows.push(row('Function total', report.functions.value.total[id]));
  else rows.length = 0;
  rows.push(row('Function self', report.functions.value.self[id]));
  const change = header.comparison?.functions[header.comparison.changeOf[id]];
  if (change) rows.push(['Self change per run', formatSigned(header, change.delta), formatInterval(header, change)]);
  return (
    <Tooltip at={at}>
      <h2>{nameOf(header, id)}</h2>
      <p>{locationOf(header, id)}</p>
      <p>
        <i class="swatch" style={{ background: functionSwatch(header, id) }} />
        {owner.startsWith('(') ? categoryLabel(header.categories[category[id]]) : owner}
        {isNative(header, id) && ' · native code'}
        {whole && whole.from > track.from && ` · starts at ${formatTicks(header, whole.from)}`}
      </p>
      <TooltipFigures rows={rows} />
      {deoptReason[id] && <mark>Deoptimised: {deoptReason[id]}</mark>}
    </Tooltip>
  );
}
