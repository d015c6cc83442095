/** Name it as Mocha's `reporter`. */
declare class MochaReporter {
  constructor(runner: object, options?: object);
}
export = MochaReporter;
