//! Tests whose steps may differ by themselves, and when their growth is judged all the same.

use super::run::{Pair, Run};
use crate::sources::tokens;
use serde::{Deserialize, Serialize};

/// Random inputs that are drawn many times average out well within this factor.
const SPREAD: f64 = 2.0;
/// One `randomInt` can choose an input's size, and one `setInterval` polls any number of times.
const OPEN_SPREAD: f64 = 100.0;
/// Fewer may not have held one round of a poll, and so do not tell what one more costs.
const FEW_DRAWS: f64 = 20.0;
/// A few steps can go a rare way.
const FLOOR: f64 = 1000.0;

/// How a test drew on a clock, on chance or on timers.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Draws {
    pub count: f64,
    /// The count does not bound its steps.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
}

/// Its steps differ, and may have by themselves. No unchanged code can be judged to have grown, however wild the test.
pub fn has_varied(base: &Run, head: &Run, pair: &Pair) -> bool {
    let [before, now] = pair.costs();
    let has_changed = |cost: &(usize, f64)| {
        let file = head.functions[cost.0].file.as_ref();
        file.and_then(|file| base.files.get(file).zip(head.files.get(file))).is_some_and(|(then, now)| then != now)
    };
    let has_grown = most_by_chance(pair).is_some_and(|most| now > most) && pair.head.costs.iter().any(has_changed);
    (pair.base.varies || pair.head.varies) && before != now && !has_grown
}

/// A test that polled three times as often may take three times the steps.
fn most_by_chance(pair: &Pair) -> Option<f64> {
    let [before, now] =
        [pair.base, pair.head].map(|test| if test.varies { test.draws } else { Some(Draws::default()) });
    let (before, now) = (before?, now?);
    let is_open = before.open || now.open || (now.count > before.count && before.count < FEW_DRAWS);
    let spread = if is_open { OPEN_SPREAD } else { SPREAD };
    Some(pair.costs()[0] * spread * (now.count / before.count.max(1.0)).max(1.0) + FLOOR)
}

/// Of a script's code. Comments, layout and line ends do not change it.
pub fn checksum(text: &str) -> u32 {
    let words = tokens(text).map_or_else(|| vec![text], |tokens| tokens.iter().map(|token| token.text).collect());
    let mut sum = flate2::Crc::new();
    for word in words.into_iter().flat_map(str::split_whitespace) {
        sum.update(word.as_bytes());
        sum.update(b" ");
    }
    sum.sum()
}

#[cfg(test)]
mod tests {
    use super::checksum;

    #[test]
    fn only_code_changes_the_checksum() {
        assert_eq!(checksum("f(a, `b\nc`);\n"), checksum("// Why.\r\nf( a,`b\r\nc` );\r\n"));
        assert_ne!(checksum("f(a, 1);"), checksum("f(a, 2);"));
    }
}
