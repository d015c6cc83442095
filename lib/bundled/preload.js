// What a bundler takes in place of a preload.

throw require('./refusal.js').needsPackage('A preload of cpuprof-native');
