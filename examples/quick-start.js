const { profile } = require('cpuprof-native');
const { main } = require('./word-count.js');

const capture = profile().writeReport('report.html');
main();
console.log(capture.profileEnd().profile.hotPaths({ minPercent: 2 }));
console.log('\nOpen report.html for the flame graph.');
