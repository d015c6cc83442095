import type { ReporterOptions } from '../index.js';

export interface Options extends ReporterOptions {
  /** With 2, a test fails the run if its CPU time is twice its baseline's or more, and beyond the suite's noise. */
  maxGrowth?: number;
}
