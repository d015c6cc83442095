//! Paired comparisons, on a simulated machine whose speed drifts.

use super::statistics::{Difference, Spread};
use super::{Comparison, Design, LOOKS, Verdict};
use crate::model::Profile;
use crate::testing::profile;

/// The times of a program's functions, in milliseconds. `f3` takes a tenth.
const PROGRAM: [f64; 9] = [120.0, 80.0, 60.0, 40.0, 40.0, 30.0, 15.0, 10.0, 5.0];
const BATCHES: u64 = 100;

struct Machine {
    seed: u64,
    drift: f64,
    has_neighbour: bool,
}

impl Machine {
    fn new(batch: u64) -> Self {
        Self { seed: (batch + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15), drift: 0.0, has_neighbour: false }
    }

    fn uniform(&mut self) -> f64 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 11) as f64 / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.uniform()).sum::<f64>() - 6.0
    }

    /// A neighbour stays for about five runs, and makes them 40% slower.
    fn run(&mut self, factor: &impl Fn(usize) -> f64) -> Profile {
        self.drift = 0.95 * self.drift + 0.05 * self.normal();
        self.has_neighbour ^= self.uniform() < 0.2;
        let slowness = (self.drift + 0.04 * self.normal()).exp() * if self.has_neighbour { 1.4 } else { 1.0 };
        let line = |(index, time): (usize, &f64)| {
            let time = time * factor(index) * slowness * (0.1 * self.normal()).exp();
            format!("f{index} {time:.3}\n")
        };
        profile(&PROGRAM.iter().enumerate().map(line).collect::<String>())
    }
}

/// Goes on as the command does, with the head's functions slower by `factor`.
fn decide(batch: u64, factor: impl Fn(usize) -> f64) -> Comparison {
    let (mut machine, mut base, mut head) = (Machine::new(batch), Vec::new(), Vec::new());
    let mut looks = LOOKS.into_iter().peekable();
    loop {
        let pairs = looks.next().unwrap();
        for pair in base.len() as u32..pairs {
            let head_is_first = pair.count_ones() % 2 == 1;
            head.extend(head_is_first.then(|| machine.run(&factor)));
            base.push(machine.run(&|_| 1.0));
            head.extend((!head_is_first).then(|| machine.run(&factor)));
        }
        let comparison = Comparison::of(&base, &head, 0.1, Design::Sequential).unwrap();
        if comparison.verdict != Verdict::Inconclusive || looks.peek().is_none() {
            return comparison;
        }
    }
}

#[test]
fn calls_unchanged_code_unchanged() {
    let verdicts: Vec<_> = (0..BATCHES).map(|batch| decide(batch, |_| 1.0).verdict).collect();
    let count = |verdict| verdicts.iter().filter(|&&it| it == verdict).count();
    let (alarms, unchanged) = (count(Verdict::Regression) + count(Verdict::Improvement), count(Verdict::Unchanged));
    println!("{alarms} false alarms, {unchanged} unchanged");
    assert!(alarms <= 5 && unchanged >= 75);
}

#[test]
fn ranks_a_doubled_function_first() {
    let is_found = |&batch: &u64| {
        let first = &decide(batch, |index| if index == 3 { 2.0 } else { 1.0 }).functions[0];
        first.name == "f3" && first.verdict == Verdict::Regression
    };
    let found = (0..BATCHES).filter(is_found).count();
    println!("{found} found");
    assert!(found >= 95);
}

#[test]
fn seldom_calls_a_change_at_the_threshold_unchanged() {
    let missed = (0..BATCHES).filter(|&batch| decide(batch, |_| 1.1).verdict == Verdict::Unchanged).count();
    println!("{missed} missed");
    assert!(missed <= 5);
}

#[test]
fn pairs_see_through_drift() {
    let runs =
        |factor: f64| [200.0, 410.0, 290.0, 520.0, 240.0, 350.0].map(|it| profile(&format!("f {}\ng 7", it * factor)));
    let verdict = |design| Comparison::of(&runs(1.0), &runs(1.2), 0.05, design).unwrap().verdict;
    assert_eq!([Design::Independent, Design::Paired].map(verdict), [Verdict::Inconclusive, Verdict::Regression]);
    assert!(Comparison::of(&runs(1.0), &runs(1.0)[1..], 0.05, Design::Paired).is_err());
}

/// Student's sleep data, for which the paired test gives 0.700 to 2.460, and p = 0.002833 on two sides.
#[test]
fn agrees_with_the_textbook() {
    let gains = Spread::of([1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4].into_iter());
    let difference = Difference::of_pairs(gains, [1e-9; 2]);
    assert!((difference.delta - difference.margin() - 0.700).abs() < 1e-3);
    assert!((2.0 * difference.chance_of(difference.delta) - 0.002833).abs() < 1e-6);
    // At one of five looks it is the 99% interval, whose t is 3.250 in place of 2.262.
    assert!((difference.at_one_of(5.0).margin() / difference.margin() - 3.250 / 2.262).abs() < 1e-3);
}
