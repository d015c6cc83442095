import type { Options } from './reporter-options.js';

/** Name it in Vitest's `reporters`, or put an instance there. */
declare class VitestReporter {
  constructor(options?: Options);
  onInit(vitest: object): void;
}
export = VitestReporter;
