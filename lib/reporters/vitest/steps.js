// What counting steps needs of Vitest: a start before the set-up files, and the moments at which it loads a module.

const { beginLoad, enterFile, prepareSteps } = require('../steps/accounts.js');

/** @type {WeakSet<object>} */
const watched = new WeakSet();

/**
 * @param {typeof globalThis} global
 * @param {any} moduleRunner
 * @param {string} file
 */
function watchFile(global, { evaluator }, file) {
  try {
    prepareSteps('vitest', global);
  } catch {
    // The recorder meets the same fault, and tells it.
    return;
  }
  enterFile(file);
  if (watched.has(evaluator)) return;
  watched.add(evaluator);
  for (const name of ['runInlinedModule', 'runExternalModule']) {
    const run = evaluator[name];
    evaluator[name] = async function (/** @type {unknown[]} */ ...args) {
      const endLoad = beginLoad();
      try {
        return await run.apply(this, args);
      } finally {
        endLoad();
      }
    };
  }
}

module.exports = { watchFile };
