// What a bundler takes in place of index.js, by the "module" condition of package.json. It needs no module of Node's,
// which ESM output and a browser cannot require. `label` and `mark` reach a recording that another copy of the
// package is making.

const { invalidArgument } = require('../errors.js');
const { MARK, RUN_LABELLED } = require('../record/entrances.js');
const { is } = require('../rules.js');
const { needsPackage } = require('./refusal.js');

/** @import * as api from '../../index.js' */

/** @type {(name: string, value: unknown, rule: import('../rules.js').Rule) => void} */
const check = (name, value, { expected, accepts }) => {
  if (!accepts(value)) throw invalidArgument(`${name} must be ${expected}`);
};

/** @param {unknown} name */
function nameOf(name) {
  check('name', name, is.name);
  return String(name);
}

/** @param {symbol} key */
const entrance = (key) => Reflect.get(globalThis.process ?? {}, key);

/** @param {string} name */
const refused = (name) =>
  // It is no arrow, so that `new` gets the same error.
  function refuse() {
    throw needsPackage(`${name}()`);
  };

/** @type {typeof api.label} */
exports.label = (labels, fn) => {
  check('labels', labels, is.object);
  check('fn', fn, is.function);
  const run = entrance(RUN_LABELLED);
  return run ? run(labels, fn) : fn();
};

/** @type {typeof api.mark} */
exports.mark = (name, profileName) => {
  const [text, key] = [nameOf(name), nameOf(profileName ?? '')];
  if (key) throw invalidArgument(`no capture named ${JSON.stringify(key)} is running`);
  entrance(MARK)?.(text);
};

exports.analyze = refused('analyze');
exports.analyzeAsync = refused('analyzeAsync');
exports.analyzeFile = refused('analyzeFile');
exports.analyzeFileAsync = refused('analyzeFileAsync');
exports.ProfileBuilder = refused('ProfileBuilder');
exports.merge = refused('merge');
exports.formatValue = refused('formatValue');
exports.compare = refused('compare');
exports.scaling = refused('scaling');
exports.attach = refused('attach');
exports.profile = refused('profile');
exports.profileEnd = refused('profileEnd');
exports.measure = refused('measure');
exports.watch = refused('watch');
exports.createReport = refused('createReport');
exports.writeToFile = refused('writeToFile');
exports.writeJsonxlToFile = refused('writeJsonxlToFile');
exports.writeReport = refused('writeReport');
exports.openReport = refused('openReport');

// Some tools resolve as a bundler does and then leave the loading to Node. They get the whole package.
const self = /** @type {NodeJS.Module} */ (/** @type {unknown} */ (module));
if (self.filename?.endsWith('index.js') && self.require) Object.assign(self.exports, self.require('../../index.js'));
