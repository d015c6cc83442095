/** Name it as `--test-reporter`. */
declare function report(events: AsyncIterable<unknown>): AsyncGenerator<string | Uint8Array>;
export = report;
