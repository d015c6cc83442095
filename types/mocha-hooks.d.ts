/** Root hooks, for `mocha --parallel --require cpuprof-native/mocha/hooks`. */
export const mochaHooks: { beforeAll(): void; afterAll(): void };
