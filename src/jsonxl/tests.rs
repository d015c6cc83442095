use super::{DEEPEST, decode, encode};
use crate::error::Error;
use serde_json::Value;

const MIXED: &str = r#"{"rows":[{"id":1,"to":[2,3]},{"id":2,"name":"é\n\"😀"},{"id":-3,"name":null},7,"",[],{}],
    "numbers":[0,127,128,-1,4294967296,9007199254740991,0.1,-2.5],"nested":[[1,2],[3],[]],"flags":[true,false,null]}"#;

#[test]
fn every_kind_of_value_reads_back() {
    let decoded = decode(&encode(MIXED.as_bytes()).unwrap(), &|_| Ok(())).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&decoded).unwrap(), serde_json::from_str::<Value>(MIXED).unwrap());
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    let bytes = encode(MIXED.as_bytes()).unwrap();
    for length in 0..bytes.len() {
        assert!(decode(&bytes[..length], &|_| Ok(())).is_err(), "{length} of {} bytes", bytes.len());
    }
}

#[test]
fn no_flipped_bit_panics() {
    let bytes = encode(MIXED.as_bytes()).unwrap();
    let limit = |size| if size > 1 << 16 { Err(Error::limit("too large")) } else { Ok(()) };
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        drop(decode(&damaged, &limit));
    }
}

#[test]
fn size_and_nesting_are_limited() {
    assert!(decode(&encode(MIXED.as_bytes()).unwrap(), &|_| Err(Error::limit("too large"))).is_err());
    let nested = |levels: usize| encode(("[".repeat(levels) + &"]".repeat(levels)).as_bytes()).is_ok();
    // An unoptimised build has far larger stack frames than the release, which the limit is sized for.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    assert_eq!(thread.spawn(move || [DEEPEST, DEEPEST + 1].map(nested)).unwrap().join().unwrap(), [true, false]);
}
