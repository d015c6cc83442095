import { render } from 'preact';
import { decode } from './payload/decode';
import { readEmbedded } from './payload/embedded';
import { keepInAddress } from './state/address';
import { createReport } from './state/report';
import { App, Failure } from './views/App';

readEmbedded()
  .then((bytes) => {
    const report = createReport(decode(bytes));
    keepInAddress(report);
    render(<App title={document.title} report={report} />, document.body);
  })
  .catch((error) => render(<Failure error={error} />, document.body));
