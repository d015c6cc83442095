// Where this reporter's text goes, and what the other reporters of the run show.

const { flagValues, isTestRunner } = require('./flags.js');

const OURS = /^cpuprof-native\/node-test$|reporters[\\/]node-test[\\/]reporter\.js$/;
const SHOW_FAILURES = ['spec', 'tap', 'dot', 'junit'];

const destinations = flagValues('--test-reporter-destination');
const reporters = flagValues('--test-reporter').map((name, at) => ({ name, to: destinations[at] ?? 'stdout' }));
const ours = reporters.find(({ name }) => OURS.test(name));

/** @param {string} destination */
const isConsole = (destination) => destination === 'stdout' || destination === 'stderr';

/** False where that is not known, as for a stream of `run()`, which no flag applies to. */
const othersShowFailures =
  (isTestRunner || ours !== undefined) &&
  reporters.some(({ name, to }) => SHOW_FAILURES.includes(name) && isConsole(to));

const destination = ours?.to ?? 'stdout';

module.exports = { destination, isConsole, othersShowFailures };
