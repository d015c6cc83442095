// While a recording runs, `process` has these, so that `label` and `mark` in a bundle can reach it.

const RUN_LABELLED = Symbol.for('cpuprof-native.label');
const MARK = Symbol.for('cpuprof-native.mark');

module.exports = { MARK, RUN_LABELLED };
