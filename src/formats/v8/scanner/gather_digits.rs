//! Gathers the four bytes (a word) before each comma in a block of digits and commas, portably or with AVX-512.
//!
//! Both versions return a bit mask of the commas, or `None` if the block has any other byte. The words after the last
//! comma's are meaningless: writing them unconditionally avoids an unpredictable branch.

use wide::u8x16;

pub const BLOCK: usize = 64;
pub const WORD: usize = size_of::<u32>();
/// A block with more commas has two in a row.
pub const MOST_IN_BLOCK: usize = BLOCK / 2;
/// A block of three-digit numbers has about 16 commas.
const USUAL_IN_BLOCK: usize = 18;

/// A block, preceded by the four bytes before it.
pub type Window = [u8; WORD + BLOCK];
pub type Words = [u32; MOST_IN_BLOCK];

#[inline(always)]
pub fn portable(window: &Window, words: &mut Words) -> Option<u64> {
    let commas = commas_among_digits(&window[WORD..])?;
    let mut left = commas;
    let mut copy = |word: &mut u32| {
        let bytes = window[left.trailing_zeros() as usize..].first_chunk();
        *word = bytes.map_or(0, |&bytes| u32::from_le_bytes(bytes));
        left &= left.wrapping_sub(1);
    };
    let (usual, more) = words.split_at_mut(USUAL_IN_BLOCK);
    usual.iter_mut().for_each(&mut copy);
    if commas.count_ones() as usize > USUAL_IN_BLOCK {
        more.iter_mut().for_each(copy);
    }
    Some(commas)
}

#[inline(always)]
fn commas_among_digits(block: &[u8]) -> Option<u64> {
    let (mut commas, mut highest) = (0, u8x16::splat(0));
    for (index, &lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let lane = u8x16::from_array(lane);
        let is_comma = lane.simd_eq(u8x16::splat(b','));
        commas |= u64::from(is_comma.to_bitmask()) << (index * 16);
        highest = highest.max((lane - u8x16::splat(b'0')) & !is_comma);
    }
    let nine = u8x16::splat(9);
    (highest.max(nine).simd_eq(nine).to_bitmask() == 0xffff).then_some(commas)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// Gathers sixteen words with one byte shuffle, where the portable version loads them one by one.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512vbmi,avx512vbmi2")]
#[inline]
pub fn with_avx512(window: &Window, words: &mut Words) -> Option<u64> {
    use safe_arch::m512i;
    use std::arch::x86_64::*;
    use std::array::from_fn;

    let vector = |bytes: [u8; BLOCK]| m512i::from(bytes).0;
    let (block, before) =
        (vector(*window.last_chunk()?), _mm512_set1_epi32(i32::from_le_bytes(*window.first_chunk()?)));
    let commas = _mm512_cmpeq_epi8_mask(block, vector([b','; BLOCK]));
    let digits = _mm512_cmple_epu8_mask(_mm512_sub_epi8(block, vector([b'0'; BLOCK])), vector([9; BLOCK]));
    let places = _mm512_maskz_compress_epi8(commas, vector(from_fn(|place| place as u8)));
    for (half, words) in words.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let ends = _mm512_permutexvar_epi8(vector(from_fn(|byte| (half * 16 + byte / WORD) as u8)), places);
        // A place below 0 wraps to the end of `before`.
        let sources = _mm512_sub_epi8(ends, vector(from_fn(|byte| (WORD - byte % WORD) as u8)));
        *words = m512i(_mm512_permutex2var_epi8(block, sources, before)).into();
    }
    (commas | digits == u64::MAX).then_some(commas)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn assert_takes_words(window: &Window, take: impl Fn(&Window, &mut Words) -> Option<u64>) {
        let places = (0..BLOCK).filter(|&place| window[WORD + place] == b',');
        let is_plain = window[WORD..].iter().all(|byte| b"0123456789,".contains(byte));
        let mut words = Words::default();
        assert_eq!(take(window, &mut words), is_plain.then(|| places.clone().map(|place| 1 << place).sum()));
        for (word, place) in words.iter().zip(places).filter(|_| is_plain) {
            assert_eq!(word.to_le_bytes(), window[place..place + WORD]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn each_way_takes_the_same_words(
            bytes in prop::collection::vec(prop_oneof![200 => b'0'..=b'9', 100 => Just(b','), 1 => any::<u8>()], WORD + BLOCK),
        ) {
            let window = bytes.try_into().unwrap();
            assert_takes_words(&window, portable);
            #[cfg(target_arch = "x86_64")]
            if has_avx512() {
                // SAFETY: this processor has every feature that the function is compiled for.
                assert_takes_words(&window, |window, words| unsafe { with_avx512(window, words) });
            }
        }
    }
}
