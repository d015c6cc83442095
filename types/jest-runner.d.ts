/** Name it as Jest's `testRunner`. */
declare function runFile(...parts: never[]): Promise<object>;
export = runFile;
