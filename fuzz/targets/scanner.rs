#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof::fuzzing::assert_scanner_agrees(data, data.len() % 97 + 8));
