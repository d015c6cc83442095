module.exports = {
  reporters: ['default', ['cpuprof-native/jest', { budget: 1000 }]],
};
