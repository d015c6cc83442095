// What the hooks and the reporter of `node:test` both know of their process.

/** Set below a process that records: `child` if a runner started that one, or else `main`. */
const TAKEN = 'CPUPROF_RUN_TAKEN';

/** @type {{ finish?: (file: string) => import('../recorder.js').Part | undefined }} Where no child runs the tests. */
const inProcess = {};

module.exports = { TAKEN, inProcess };
