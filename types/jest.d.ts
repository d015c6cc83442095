import type { Options } from './reporter-options.js';

/** Name it in Jest's `reporters`. */
declare class JestReporter {
  constructor(globalConfig: object, options?: Options);
}
export = JestReporter;
