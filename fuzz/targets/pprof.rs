#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(b"\x32\x00\x32\x02ms\x0a\x04\x08\x01\x10\x01", data));
