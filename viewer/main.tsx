import { render } from 'preact';
import { joinViewer } from './framed';
import { readEmbedded, reloadForOtherMetrics } from './payload/embedded';
import { keepInAddress } from './state/address';
import { createReport } from './state/report';
import { App, Failure } from './views/App';
import { keepFocus } from './views/focus';

joinViewer();
reloadForOtherMetrics();
readEmbedded()
  .then((payload) => {
    const report = createReport(payload);
    keepInAddress(report);
    keepFocus();
    render(<App title={document.title} report={report} />, document.body);
  })
  .catch((error) => render(<Failure error={error} />, document.body));
