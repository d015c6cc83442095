// Profiles that say what each sample's time was spent on.

const { fromText } = require('./profiles.js');

/** Each run is `[count, stack, cpu, blocked, starved]`, with the milliseconds of one sample. Idle time is `blocked`. */
function clocked(...runs) {
  const samples = runs.flatMap(([count, ...sample]) => Array(count).fill(sample));
  let [time, last] = [0, 0];
  const lines = samples.map(([stack, cpu, blocked = 0, starved = 0]) => {
    last = cpu + blocked + starved;
    time += last;
    return `${(time - last).toFixed(3)}: ${stack}`;
  });
  const column = (index) => samples.map((sample) => Math.round((sample[index] ?? 0) * 1000));
  const clocks = { cpu: column(1), starved: column(3) };
  return { ...fromText(lines.join('\n')), x_cpuprof: { version: 2, lastDuration: last * 1000, clocks } };
}

module.exports = { clocked };
