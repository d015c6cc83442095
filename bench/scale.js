// How the cost grows with a profile.
//   node bench/scale.js [dimension...]         the time and memory of each query at size 10 n, over those at size n
//   node bench/scale.js tenfold [profile...]   the same for the summary of a real profile
//   node bench/scale.js big [megabytes]        a .cpuprofile and a trace of 1 GB each

const { machine, workloads } = require('./workloads.js');

const [mode, megabytes = 1024] = process.argv.slice(2);
console.log(machine());
if (mode === 'big') require('./scale/big.js').measureBigFiles(Number(megabytes));
else if (mode === 'tenfold') require('./scale/tenfold.js').measureTenfold(workloads(undefined, process.argv.slice(3)));
else require('./scale/growth.js').measureGrowth(process.argv.slice(2));
