#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(
    b"Analysis of sampling node (pid 7) every 1 millisecond\n",
    data
));
