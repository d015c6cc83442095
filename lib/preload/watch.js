// `node --require cpuprof-native/watch`, with options from variables such as CPUPROF_WATCH_THRESHOLD.

const { isHooksThread } = require('./start.js');

const PREFIX = 'CPUPROF_WATCH_';

/**
 * What is not understood is passed on as it is, so that the option's own rule words the error.
 * @param {string} name
 * @param {string} text
 */
function optionValue(name, text) {
  if (name === 'dir') return text;
  if (name === 'requests') return { 0: false, false: false, 1: true, true: true }[text] ?? text;
  return Number.isNaN(Number(text)) ? text : Number(text);
}

if (!isHooksThread) {
  const entries = Object.entries(process.env).flatMap(([variable, text]) => {
    const name = variable.slice(PREFIX.length).toLowerCase();
    return variable.startsWith(PREFIX) && text ? [[name, optionValue(name, text)]] : [];
  });
  require('../watch/watch.js').watch(Object.fromEntries(entries));
}
