import { useMemo } from 'preact/hooks';
import type { Report } from '../../state/report';
import { changeRows, functionRows, type Grouping, groupNames, groupRows } from '../../state/tables';
import { createTree } from '../../state/trees';
import { onSecondClick } from '../clicks';
import { amountColumn, changeColumns, functionColumns, groupColumns, groupLabel, timeColumns } from './columns';
import { Grid } from './Grid';
import { GrowthList } from './GrowthList';
import { recordedTabs } from './recorded';
import { TestList } from './TestList';

const TABS = [
  { name: 'growth', label: 'Growth', hint: 'Self since the baseline, over all the tests that both ran' },
  { name: 'tests', label: 'Tests', hint: 'Choose a test to see its flame graph and functions' },
  { name: 'changes', label: 'Changes', hint: 'Self per run, over the whole of each run' },
  { name: 'functions', label: 'Functions', hint: 'Self is in its own code; total adds its callees' },
  { name: 'files', label: 'Files', hint: 'Choose a file to see its functions' },
  { name: 'packages', label: 'Packages', hint: 'Choose a package to see its files' },
  { name: 'top-down', label: 'Top-down', hint: 'Open a row to see what it calls · * opens the heaviest path' },
  { name: 'bottom-up', label: 'Bottom-up', hint: 'Open a row to split it by caller · * opens the heaviest path' },
];

/**
 * The functions of one file or package are a tab such as `file-3`, and a package's files one such as `files-3`,
 * so that a link and the back button reach them.
 */
function scopeOf(report: Report) {
  const [, kind, id] = /^(files?|package)-(\d+)$/.exec(report.tab.value) ?? [];
  const by: Grouping = kind === 'file' ? 'file' : 'package';
  const name = groupNames(report, by)[Number(id)];
  return name === undefined ? undefined : { by, id: Number(id), name, tab: kind === 'files' ? 'files' : 'functions' };
}

export function Tables({ report }: { report: Report }) {
  const { comparison, tests, growth } = report.header;
  const trees = useMemo(() => ({ down: createTree(report, 'top-down'), up: createTree(report, 'bottom-up') }), []);
  const recorded = recordedTabs(report);
  const { hasStacks } = report;
  const needs: Record<string, unknown> = {
    growth: growth?.length,
    tests,
    changes: comparison,
    'top-down': hasStacks,
    'bottom-up': hasStacks,
  };
  const tabs = [...TABS.filter(({ name }) => !(name in needs) || needs[name]), ...recorded];
  const scope = scopeOf(report);
  const tab = tabs.find(({ name }) => name === (scope?.tab ?? report.tab.value)) ?? tabs[0];

  const show = (name: string) => {
    onSecondClick();
    report.tab.value = name === tabs[0].name ? '' : name;
  };

  function onKeyDown(event: KeyboardEvent) {
    const at = tabs.indexOf(tab);
    const next = { ArrowLeft: at + tabs.length - 1, ArrowRight: at + 1, Home: 0, End: tabs.length - 1 }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    show(tabs[next % tabs.length].name);
    ((event.currentTarget as Element).children[next % tabs.length] as HTMLElement).focus();
  }

  function grid() {
    const own = recorded.find(({ name }) => name === tab.name);
    if (own) return own.table;
    const shared = { report, label: tab.label };
    const key = scope ? report.tab.value : tab.name;
    if (growth && tab.name === 'growth') return <GrowthList report={report} functions={growth} />;
    if (tests && tab.name === 'tests') return <TestList report={report} tests={tests} />;
    if (comparison && tab.name === 'changes') {
      const columns = changeColumns(report, comparison);
      return (
        <Grid
          key={key}
          {...shared}
          columns={columns}
          sortedBy="Verdict"
          rows={(sort) => sort(changeRows(report, comparison))}
        />
      );
    }
    if (tab.name === 'files' || tab.name === 'packages') {
      const by = tab.name === 'files' ? 'file' : 'package';
      const enter = ({ key: id }: { key: number }) => {
        const hasFiles = by === 'package' && groupRows(report, 'file', { by, id }).length > 0;
        show(`${hasFiles ? 'files' : by}-${id}`);
      };
      return (
        <Grid
          key={key}
          {...shared}
          columns={groupColumns(report, by)}
          sortedBy="Self"
          rows={(sort) => sort(groupRows(report, by, scope))}
          enter={enter}
        />
      );
    }
    if (tab.name === 'bottom-up') {
      const columns = [amountColumn(report, 'Self', 'total'), ...functionColumns(report)];
      return <Grid key={key} {...shared} columns={columns} sortedBy="Self" {...trees.up} />;
    }
    const columns = [...timeColumns(report), ...functionColumns(report)];
    if (tab.name === 'top-down')
      return <Grid key={key} {...shared} columns={columns} sortedBy="Total" {...trees.down} />;
    return (
      <Grid
        key={key}
        {...shared}
        columns={columns}
        sortedBy="Self"
        rows={(sort) => sort(functionRows(report, scope))}
      />
    );
  }

  return (
    <section class="panel tables" aria-label="Tables">
      <div class="tables-bar">
        <div role="tablist" aria-label="Table" onKeyDown={onKeyDown}>
          {tabs.map(({ name, label }) => (
            <button
              key={name}
              type="button"
              role="tab"
              aria-selected={name === tab.name}
              aria-controls="table"
              tabIndex={name === tab.name ? 0 : -1}
              onClick={() => show(name)}
            >
              {label}
            </button>
          ))}
        </div>
        {scope?.tab === 'files' && (
          <button type="button" class="scope" onClick={() => show(`package-${scope.id}`)}>
            All its functions
          </button>
        )}
        {scope ? (
          <button type="button" class="scope" title={`Show all ${scope.tab}`} onClick={() => show(scope.tab)}>
            <span>in {groupLabel(report, scope.by, scope.name)}</span>×
          </button>
        ) : (
          <small>{(hasStacks || tab.name !== 'functions') && tab.hint}</small>
        )}
      </div>
      <div id="table" role="tabpanel" aria-label={tab.label}>
        {grid()}
      </div>
    </section>
  );
}
