// One assignment for each export, so that ESM named imports see them.

const loading = require('./lib/load/analyze.js');

exports.analyze = loading.analyze;
exports.analyzeAsync = loading.analyzeAsync;
exports.analyzeFile = loading.analyzeFile;
exports.analyzeFileAsync = loading.analyzeFileAsync;
exports.ProfileBuilder = require('./lib/load/builder.js').ProfileBuilder;
exports.merge = require('./lib/profile/profile.js').merge;

/** @type {typeof api.formatValue} */
exports.formatValue = (value, unit) => require('./lib/profile/format-value.js').formatValue(value, unit);
/** @type {typeof api.compare} */
exports.compare = (base, head, options) => require('./lib/profile/comparison.js').compare(base, head, options);
/** @type {typeof api.scaling} */
exports.scaling = (fn, options) => require('./lib/scaling/scaling.js').scaling(fn, options);
/** @type {typeof api.attach} */
exports.attach = (target, options) => require('./lib/attach/api.js').attach(target, options);

// Loaded on first use, so that a program that only analyses does not pay for it.
/** @type {typeof import('./lib/record/api.js') | undefined} `label` and `mark` are called often, and `require` is slow. */
let loaded;
const recorder = () => (loaded ??= require('./lib/record/api.js'));

/** @import * as api from './index.js' */

/** @type {typeof api.profile} */
exports.profile = (name, options) => recorder().profile(name, options);
/** @type {typeof api.profileEnd} */
exports.profileEnd = (name) => recorder().profileEnd(name);
/** @type {typeof api.mark} */
exports.mark = (name, profileName) => recorder().mark(name, profileName);
/** @type {typeof api.measure} */
exports.measure = (fn, options) => recorder().measure(fn, options);
/** @type {typeof api.label} */
exports.label = (labels, fn) => recorder().label(labels, fn);
/** @type {typeof api.watch} */
exports.watch = (options) => require('./lib/watch/watch.js').watch(options);
/** @type {typeof api.createReport} */
exports.createReport = (data, filename) => recorder().createReport(data, filename);
/** @type {typeof api.writeToFile} */
exports.writeToFile = (path) => recorder().profile().writeToFile(path);
/** @type {typeof api.writeJsonxlToFile} */
exports.writeJsonxlToFile = (path) => recorder().profile().writeJsonxlToFile(path);
/** @type {typeof api.writeReport} */
exports.writeReport = (path, options) => recorder().profile().writeReport(path, options);
/** @type {typeof api.openReport} */
exports.openReport = (options) => recorder().profile().openReport(options);

// `node --require cpuprof-native`, but not another preload that requires us.
const self = /** @type {NodeJS.Module} */ (/** @type {unknown} */ (module));
if (self.isPreloading && self.parent?.id === 'internal/preload') require('./lib/preload/open.js');
