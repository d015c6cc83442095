#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(b"\0\0JSONXL\x09\0\0\0", data));
