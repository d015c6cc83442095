// What the hooks and the reporter of `node:test` both know of their process.

/** Set below a process that records. */
const TAKEN = 'CPUPROF_RUN_TAKEN';

/** @type {{ finish?: (file: string) => import('../recorder.js').Part | undefined }} Where no child runs the tests. */
const inProcess = {};

/** @param {string} flag */
function flagValues(flag) {
  const words = [...(process.env.NODE_OPTIONS ?? '').split(' '), ...process.execArgv];
  return words.flatMap((word, at) => {
    if (word === flag) return [words[at + 1]];
    return word.startsWith(`${flag}=`) ? [word.slice(flag.length + 1)] : [];
  });
}

module.exports = { TAKEN, flagValues, inProcess };
