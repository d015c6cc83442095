#![no_main]

const START: &[u8] = br#"{"stacks":[{"frameId":0}],"frames":[{"name":"main"}],"#;

libfuzzer_sys::fuzz_target!(|data: &[u8]| cpuprof_fuzz::check(START, data));
