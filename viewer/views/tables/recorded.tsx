// The tabs for what a recorder notes besides the samples. Each exists only where the profile has it.
import type { ComponentChildren } from 'preact';
import { labelTab } from '../../state/labels';
import type { Report } from '../../state/report';
import { formatUnits } from '../format';
import { ImportedPackages, ImportTree } from './ImportTree';
import { LabelList, titleOfKey } from './LabelList';
import { LatencyList } from './LatencyList';
import { MemoryList } from './MemoryList';
import { PoolList } from './PoolList';
import { StallList } from './StallList';

export interface RecordedTab {
  name: string;
  label: string;
  hint: string;
  table: ComponentChildren;
}

export function recordedTabs(report: Report): RecordedTab[] {
  const { labels = [], imports = [], stalls = [], latency = [], pool, memory = [] } = report.header;
  const tabs = labels.map((of) => ({
    name: labelTab(of),
    label: titleOfKey(of),
    hint: 'Choose a row to narrow the page to it',
    table: <LabelList key={of.key} report={report} of={of} />,
  }));
  const routes = labels.find(({ key }) => key === 'route');
  if (routes && latency.length > 0) {
    const table = <LatencyList report={report} routes={latency} of={routes} />;
    tabs.push({ name: 'latency', label: 'Latency', hint: 'Of one request, over the whole profile', table });
  }
  if (pool) {
    const hint = `A job waits ${formatUnits(report.header, pool.meanWait)} for a thread, over the whole profile`;
    tabs.push({ name: 'pool', label: 'Pool', hint, table: <PoolList report={report} pool={pool} /> });
  }
  if (memory.length > 0) {
    const table = <MemoryList report={report} />;
    tabs.push({ name: 'memory', label: 'Memory', hint: 'The timeline shows each row as a line', table });
  }
  if (imports.length > 0) {
    const table = <ImportTree report={report} modules={imports} />;
    tabs.push({ name: 'imports', label: 'Imports', hint: 'Shares of all loading, over the whole profile', table });
    const packages = <ImportedPackages report={report} modules={imports} />;
    tabs.push({ name: 'imported', label: 'Loading', hint: 'Choose a package to see its modules', table: packages });
  }
  if (stalls.length > 0) {
    const table = <StallList report={report} causes={stalls} />;
    tabs.push({
      name: 'stalls',
      label: 'Stalls',
      hint: 'Of the whole profile. Choose a cause, or open it for each stall',
      table,
    });
  }
  return tabs;
}
