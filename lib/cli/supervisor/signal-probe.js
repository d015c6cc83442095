const { spawn } = require('node:child_process');

/**
 * Ctrl-C reaches the whole process group, and `kill` only this process. Forwarding the first would give the command
 * two signals, and Node does not say who sent one. So a `cat` waits in the group: if it still echoes, it was spared.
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
