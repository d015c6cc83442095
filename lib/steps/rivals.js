// V8 has one set of coverage counters for a thread, and whoever reads them resets them.

const { basename } = require('node:path');
const { invalidArgument } = require('../errors.js');

const FLAG = '--experimental-test-coverage';
const REFUSAL = 'steps cannot be counted beside';

/** @param {string} rival */
const besideCoverage = (rival) => invalidArgument(`${REFUSAL} ${rival}: both read and reset V8's coverage counters`);

/** @param {string[]} [flags] Node's. */
function refuseCoverage(flags = process.execArgv) {
  if (flags.includes(FLAG) || process.env.NODE_OPTIONS?.includes(FLAG)) throw besideCoverage(FLAG);
  if (process.env.NODE_V8_COVERAGE) throw besideCoverage('NODE_V8_COVERAGE, which c8 sets too');
}

/** @param {string[]} command Its words, or one line for a shell. */
function refuseCoverageIn(command) {
  const words = command.length === 1 ? command[0].split(/\s+/) : command;
  if (words.slice(0, 2).some((word) => /^c8(\.js|\.cmd)?$/.test(basename(word)))) throw besideCoverage('c8');
  refuseCoverage(words);
}

/**
 * Tells when the program itself starts V8's coverage, as the `v8` providers of Jest and Vitest do.
 * @param {import('../record/probes/patches.js').Patches} patches
 * @param {(error: Error) => void} onRival
 */
function watchForCoverage(patches, onRival) {
  /** @type {ProxyHandler<any>} */
  const tells = {
    apply(post, session, args) {
      if (args[0] === 'Profiler.startPreciseCoverage')
        onRival(besideCoverage("the v8 coverage provider of Jest or Vitest, or the program's own"));
      return Reflect.apply(post, session, args);
    },
  };
  patches.wrap(require('node:inspector').Session.prototype, 'post', (post) => new Proxy(post, tells));
}

/**
 * The steps of the other threads would pass for the whole.
 * @param {{ failure: string }[]} threads
 */
function passOnRefusal(threads) {
  const refused = threads.find(({ failure }) => failure.startsWith(REFUSAL));
  if (refused) throw invalidArgument(refused.failure);
}

module.exports = { besideCoverage, passOnRefusal, refuseCoverage, refuseCoverageIn, watchForCoverage };
