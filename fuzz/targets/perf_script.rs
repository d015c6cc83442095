#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(b"node 1 2.5: 1000 cpu-clock:\n\t1 main (/a)\n", data));
