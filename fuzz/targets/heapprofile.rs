#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(br#"{"head":{"selfSize":0,"#, data));
