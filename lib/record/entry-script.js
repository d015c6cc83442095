/**
 * The path of this thread's script, or nothing: under `node -e`, and in a worker that has no file, the same place in
 * `argv` holds an argument, which may be a secret. `attach` runs this in its target, so it uses only globals.
 */
function entryScript() {
  const { argv, execArgv } = process;
  const { isMainThread } = (process.getBuiltinModule ?? require)('node:worker_threads');
  // pm2 starts every program through a script of its own.
  if (/[\\/]ProcessContainer(Fork)?\.js$/.test(argv[1] ?? '')) return process.env.pm_exec_path ?? argv[1];
  if (isMainThread) return execArgv.some((arg) => /^(-e|-p|-pe|--eval|--print)(=|$)/.test(arg)) ? '' : (argv[1] ?? '');
  return /^\[worker eval\]$|^([\\/]|\w:\\).*\.[cm]?[jt]sx?$/.test(argv[1] ?? '') ? argv[1] : '';
}

module.exports = { entryScript };
