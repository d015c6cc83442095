import { render } from 'preact';
import { decode } from './payload/decode';
import { readEmbedded } from './payload/embedded';
import { createReport } from './state/report';
import { App, Failure } from './views/App';

readEmbedded()
  .then((bytes) => render(<App title={document.title} report={createReport(decode(bytes))} />, document.body))
  .catch((error) => render(<Failure error={error} />, document.body));
