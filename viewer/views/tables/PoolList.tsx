import type { Header, Pool } from '../../payload/types';
import type { Report } from '../../state/report';
import type { Row } from '../../state/tables';
import { formatCount, formatUnits, placeOf } from '../format';
import { Name, Path } from './cells';
import { figureColumn, holds, MINOR } from './figures';
import { type Column, Grid } from './Grid';

type Job = Pool['jobs'][number];

/** The function that started a job, or -1 if it is in no sample. */
function starterOf({ functions, files }: Header, { name, file, line }: Job): number {
  return functions.name.findIndex(
    (it, id) => it === name && functions.line[id] === line && files[functions.file[id]] === file,
  );
}

/** The jobs of libuv's pool, by kind and by the function that started them. */
export function PoolList({ report, pool }: { report: Report; pool: Pool }) {
  const { header, search } = report;
  const time = (value: number) => formatUnits(header, value);
  const title = ({ kind, name }: Job) => (name ? `${kind} from ${name}` : kind);
  const place = ({ file, line }: Job) => placeOf(header, file, line);
  const columns: Column<Row & Job>[] = [
    figureColumn('Time', (job) => job.time, time),
    figureColumn('Jobs', (job) => job.count, formatCount, MINOR),
    figureColumn('Each', (job) => job.time / job.count, time),
    { label: 'Job', kind: 'name', cell: (job) => <Name text={title(job)} />, sortValue: title },
    { label: 'Location', kind: 'location', cell: (job) => <Path text={place(job)} />, sortValue: place },
  ];
  const rows = () =>
    pool.jobs
      .map((job, key) => ({ ...job, key, fn: starterOf(header, job) }))
      .filter((job) => holds(`${title(job)} ${place(job)}`, search.value));
  return <Grid report={report} label="Pool" columns={columns} sortedBy="Time" rows={(sort) => sort(rows())} />;
}
