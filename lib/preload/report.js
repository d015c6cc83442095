require('./start.js').startPreload((capture, options) => capture.writeReport(undefined, options));
