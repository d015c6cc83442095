export default {
  test: { globals: true, reporters: ['default', ['cpuprof-native/vitest', { budget: 1000 }]] },
};
