// One assignment for each export, so that ESM named imports see them.

const loading = require('./lib/load/analyze.js');
const capture = require('./lib/record/capture.js');

exports.analyze = loading.analyze;
exports.analyzeAsync = loading.analyzeAsync;
exports.analyzeFile = loading.analyzeFile;
exports.analyzeFileAsync = loading.analyzeFileAsync;
exports.formatValue = require('./lib/profile/format-value.js').formatValue;
exports.profile = capture.profile;
exports.profileEnd = capture.profileEnd;
