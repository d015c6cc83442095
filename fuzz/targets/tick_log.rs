#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(b"v8-version,11,3,244,8,-node.38,0\n", data));
