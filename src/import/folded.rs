//! Folded stacks: lines of `outer;inner weight`, in no unit and no order.

use super::Options;
use super::builder::{Builder, Stack};
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use crate::model::{Position, Profile, Unit};

/// Binds the number that ends a name such as `worker 1`. After a plain space, flame graph tools take it for a weight.
pub const BOUND_SPACE: char = '\u{a0}';

const LINES_TO_JUDGE: usize = 100;
/// With no `;` to go by, this many good lines make a bad one after them a fault rather than another kind of text.
const CONVINCING_LINES: usize = 3;

/// The format has no signature, and any line that ends in a number fits it. So the first lines must look like code.
pub fn is_one(text: &str) -> bool {
    let lines = || lines_of(text).filter(|line| !line.trim().is_empty()).take(LINES_TO_JUDGE);
    let stacks: Vec<_> = lines().map_while(|line| Some(split_line(line)?.0)).collect();
    let is_field =
        |stack: &str| stack.starts_with("{\"") || stack.ends_with([',', ':', ';', '=']) || stack.contains('\t');
    let has_call = |stack: &str| stack.split(';').skip(1).any(|name| !name.starts_with(' '));
    let is_symbol = |name: &str| {
        let bare = name.split(['(', '<', '[']).next().unwrap_or(name);
        name.starts_with("RegExp: ")
            || (!name.is_empty() && !bare.contains([',', ';']) && bare.trim().split(' ').count() <= 2)
    };
    let mut candidates = stacks.iter().filter(|stack| !is_field(stack));
    let is_sustained = stacks.len() >= CONVINCING_LINES || stacks.len() == lines().count();
    candidates.any(|stack| has_call(stack) || (is_sustained && is_symbol(stack)))
}

pub fn read(text: &str, options: &Options) -> Result<Profile> {
    let mut builder = Builder::new(&options.limits)?;
    builder.thread().is_unordered = true;
    let mut previous = Vec::new();
    for (index, line) in lines_of(text).enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        add_line(&mut builder, line, &mut previous)
            .map_err(|error| error.within(format_args!("line {}", index + 1)))?;
    }
    builder.finish(Unit::None)
}

/// Lines mostly begin like the one before, whose frames `previous` holds.
fn add_line<'a>(builder: &mut Builder, line: &'a str, previous: &mut Vec<(&'a str, Stack)>) -> Result<()> {
    let (names, weight) = split_line(line).ok_or_else(|| Error::malformed("expected a stack, a space and a weight"))?;
    let mut stack = Stack::EMPTY;
    for (depth, name) in names.split_terminator(';').enumerate() {
        if previous.get(depth).is_none_or(|&(known, _)| known != name) {
            let unbound = split_last_number(name, &[BOUND_SPACE]).map(|(words, number)| format!("{words} {number}"));
            let function = builder.function(unbound.as_deref().unwrap_or(name), "", Position::default())?;
            previous.truncate(depth);
            previous.try_push((name, builder.call(stack, function)?))?;
        }
        stack = previous[depth].1;
    }
    builder.add_sample(stack, weight)
}

fn split_line(line: &str) -> Option<(&str, f64)> {
    let (names, weight) = split_last_number(line.trim_end(), &[' ', '\t'])?;
    Some((names.trim(), weight.parse().ok()?))
}

/// What stands before and after the last of `spaces`, if a number in digits follows it.
pub fn split_last_number<'a>(text: &'a str, spaces: &[char]) -> Option<(&'a str, &'a str)> {
    let is_number = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok();
    text.rsplit_once(spaces).filter(|(_, last)| is_number(last))
}

/// A carriage return left inside a line would join several stacks into one name.
fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
