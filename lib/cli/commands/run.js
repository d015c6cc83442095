const { commandName } = require('../../output/command-name.js');
const { CAPTURE_FLAGS, captureOptionsOf } = require('../flags.js');
const { usageError } = require('../parse.js');
const { JOB_FLAGS, runJob } = require('../supervisor/job.js');
const { passOn } = require('../supervisor/record.js');
const { supervise } = require('../supervisor/supervise.js');

const TITLE_LENGTH = 100;

/** @type {import('../cpuprof.js').Command} */
module.exports = {
  name: 'run',
  usage: 'cpuprof run [options] -- <command>',
  about: 'Record a command with its workers and child processes',
  flags: [...JOB_FLAGS, 'steps'],
  examples: ['cpuprof run -- npm test', 'cpuprof run --runs 5 -o before -n -- node build.js'],
  wrapsCommand: true,
  async main(command, options) {
    if (!command[0]) throw usageError('name a command to record, as in: cpuprof run -- node app.js');
    const title = commandName(command).slice(0, TITLE_LENGTH);
    const rival = options.steps && CAPTURE_FLAGS.find((name) => options[name]);
    if (rival) throw usageError(`--steps takes no samples, so it cannot go with --${rival}`);
    const settings = {
      stdoutToStderr: Boolean(options.json),
      steps: options.steps,
      capture: captureOptionsOf(options),
    };
    /** @param {string} inbox */
    const record = async (inbox) => passOn(await supervise(command, inbox, settings));
    await runJob(
      { title, record, inputs: command },
      options,
      (signal) => process.exitCode || passOn({ code: null, signal }),
    );
  },
};
