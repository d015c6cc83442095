/** Keeps its caller on the stack. Only time on a core counts, so a busy machine still gives it samples. */
function spin(ms) {
  for (let left = ms, last = process.uptime(); left > 0; ) {
    const now = process.uptime();
    left -= Math.min((now - last) * 1000, 0.1);
    last = now;
  }
}

/** Its source on one line, for programs that a test writes. */
const SPIN = `${String(spin).replace(/\s+/g, ' ')}\n`;

module.exports = { SPIN, spin };
