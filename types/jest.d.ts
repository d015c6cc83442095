import type { ReporterOptions } from '../index.js';

/** Name it in Jest's `reporters`. */
declare class JestReporter {
  constructor(globalConfig: object, options?: ReporterOptions);
}
export = JestReporter;
