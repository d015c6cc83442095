import { render } from 'preact';
import { onTransfer } from './drop/entries';
import { readEmbedded, reloadForOtherMetrics } from './payload/embedded';
import { keepInAddress } from './state/address';
import { createReport } from './state/report';
import { App, Failure } from './views/App';
import { keepFocus } from './views/focus';

// Only the page of `cpuprof viewer` shows a report from such an address, and only its own origin can make one.
if (location.protocol === 'blob:') onTransfer(async (entries) => parent.postMessage(await entries, '*'));
reloadForOtherMetrics();
readEmbedded()
  .then((payload) => {
    const report = createReport(payload);
    keepInAddress(report);
    keepFocus();
    render(<App title={document.title} report={report} />, document.body);
  })
  .catch((error) => render(<Failure error={error} />, document.body));
