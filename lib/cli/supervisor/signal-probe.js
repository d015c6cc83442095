const { spawn } = require('node:child_process');

/**
 * Finds out whether a signal reached the whole process group, as Ctrl-C does, or only this process, as `kill` does.
 * Forwarding a group's signal would deliver it twice, and Node does not say who sent a signal. So an idle `cat` runs in
 * the group: if it still echoes, the group was not signalled.
 * A probe can be asked only once.
 */
function startSignalProbe() {
  // A Windows console gives Ctrl-C to all its processes, and nothing else raises a signal there.
  if (process.platform === 'win32') return { groupWasSignalled: async () => true, close() {} };

  const cat = spawn('cat', [], { stdio: ['pipe', 'pipe', 'ignore'] });
  /** @type {Promise<boolean>} */
  const answer = new Promise((resolve) => {
    cat.stdout.once('data', () => resolve(false));
    cat.once('error', () => resolve(false));
    cat.once('exit', (_, signal) => resolve(signal !== null));
  });
  cat.stdin.on('error', () => {});
  return {
    groupWasSignalled() {
      cat.stdin.write('\n');
      return answer;
    },
    close: () => void cat.stdin.destroy(),
  };
}

module.exports = { startSignalProbe };
