// The source maps at the end of a compiled text, where no loader offers them.

const { connect, post } = require('./inspector.js');
const { perThread } = require('./thread-state.js');

const COMMENT = '//# sourceMappingURL=';

const state = perThread('inline maps', () => ({
  /** @type {Map<string, string>} The URL of each file's map. */
  ofRunner: new Map(),
  /** @type {Map<string, string>} The same by script id, for the scripts that the debugger has told of. */
  ofDebugger: new Map(),
  /** @type {import('node:inspector').Session | undefined} */
  session: undefined,
}));

const isInTestRunner = () => Boolean(process.env.JEST_WORKER_ID || process.env.VITEST);

/** @param {string | undefined} url */
const decode = (url) =>
  url?.startsWith('data:') ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString() : undefined;

/** @param {any[]} args Those of a function of `node:vm`: the text first, and the options last. */
function noteCompiled([text, ...rest]) {
  const options = rest.at(-1);
  const file = options?.filename ?? options?.identifier;
  if (typeof text !== 'string' || typeof file !== 'string' || /[\\/]node_modules[\\/]/.test(file)) return;
  const at = text.lastIndexOf(COMMENT);
  if (at >= 0) state.ofRunner.set(file, text.slice(at + COMMENT.length).split(/\s/, 1)[0]);
}

/**
 * Jest and Vitest compile through `node:vm`, and drop each script when its test file ends. So their maps are taken as
 * they go by. Any other program gets Node's own functions, and so its own stack traces.
 */
const watchTestRunners = () => perThread('watches test runners', wrapCompilers);

function wrapCompilers() {
  const vm = require('node:vm');
  for (const name of ['compileFunction', 'runInThisContext', 'Script', 'SourceTextModule']) {
    let plain = Reflect.get(vm, name);
    if (!plain) continue;
    let watched = new Proxy(plain, {
      apply(target, self, args) {
        noteCompiled(args);
        return Reflect.apply(target, self, args);
      },
      construct(target, args, subclass) {
        noteCompiled(args);
        return Reflect.construct(target, args, subclass);
      },
    });
    Object.defineProperty(vm, name, {
      get: () => (isInTestRunner() ? watched : plain),
      set(value) {
        plain = watched = value;
      },
    });
  }
}

/** @param {string} file */
const runnerMap = (file) => decode(state.ofRunner.get(file));

/**
 * Asks V8's debugger, which lists every script of the thread to answer.
 * @param {string[]} ids
 */
function inlineMapsOf(ids) {
  state.session ??= connect().on('Debugger.scriptParsed', ({ params: { scriptId, url, sourceMapURL } }) => {
    if (sourceMapURL && !url.includes('node_modules')) state.ofDebugger.set(scriptId, sourceMapURL);
  });
  post(state.session, 'Debugger.enable', { maxScriptsCacheSize: 0 });
  // To turn the debugger off would drop the counters of block coverage.
  if (process.env.NODE_V8_COVERAGE || isInTestRunner())
    post(state.session, 'Debugger.setSkipAllPauses', { skip: true });
  else post(state.session, 'Debugger.disable');
  return new Map(ids.map((id) => [id, decode(state.ofDebugger.get(id))]));
}

module.exports = { inlineMapsOf, isInTestRunner, runnerMap, watchTestRunners };
