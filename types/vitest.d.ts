import type { ReporterOptions } from '../index.js';

/** Name it in Vitest's `reporters`, or put an instance there. */
declare class VitestReporter {
  constructor(options?: ReporterOptions);
  onInit(vitest: object): void;
}
export = VitestReporter;
