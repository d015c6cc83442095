//! Folded stacks: lines of `outer;inner weight`, in no unit and no order.

use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::builder::{Builder, LastStack, Stack};
use crate::model::{FunctionId, Profile, Unit};
use crate::symbols::{split_last_number, unbind_number};

/// What follows `_[` to give a frame its colour: compiled, kernel, inlined, waker, and two tiers of Java's.
const MARKS: [&str; 6] = ["j]", "k]", "i]", "w]", "0]", "1]"];
const LINES_TO_JUDGE: usize = 100;
/// With no `;` to go by, this many good lines make a bad one after them a fault rather than another kind of text.
const CONVINCING_LINES: usize = 3;

/// The format has no signature, and any line that ends in a number fits it. So the first lines must look like code.
pub fn is_one(text: &str) -> bool {
    let lines = || lines_of(text).filter(|line| has_content(line)).take(LINES_TO_JUDGE);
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

/// Two counts end each line of a differential file: before and after.
pub fn is_differential(text: &str) -> bool {
    let has_two_counts = |line| split_line(line).and_then(|(rest, _)| split_line(rest)).is_some();
    lines_of(text).filter(|line| has_content(line)).all(has_two_counts) && is_one(text)
}

pub fn read(text: &str, options: &Options) -> Result<Profile> {
    let mut builder = Builder::new(&options.limits)?;
    builder.thread().is_unordered = true;
    let mut previous = LastStack::new();
    for (index, line) in lines_of(text).enumerate().filter(|(_, line)| has_content(line)) {
        add_line(&mut builder, line, &mut previous)
            .map_err(|error| error.within(format_args!("line {}", index + 1)))?;
    }
    builder.finish(Unit::None)
}

fn add_line<'a>(builder: &mut Builder, line: &'a str, previous: &mut LastStack<&'a str>) -> Result<()> {
    let (names, weight) = split_line(line).ok_or_else(|| Error::malformed("expected a stack, a space and a weight"))?;
    let mut stack = Stack::EMPTY;
    for (depth, name) in names.split_terminator(';').enumerate() {
        stack = previous.step(depth, name, || {
            let function = function_of(builder, name)?;
            builder.call(stack, function)
        })?;
    }
    builder.add_sample(stack, weight)
}

fn function_of(builder: &mut Builder, frame: &str) -> Result<FunctionId> {
    let frame = unbind_number(frame);
    let symbol = match frame.rsplit_once("_[") {
        Some((symbol, mark)) if MARKS.contains(&mark) => symbol,
        _ => &frame,
    };
    builder.symbols.add_symbol(symbol)
}

fn has_content(line: &str) -> bool {
    !line.starts_with('#') && !line.trim().is_empty()
}

fn split_line(line: &str) -> Option<(&str, f64)> {
    let (names, weight) = split_last_number(line.trim_end(), &[' ', '\t'])?;
    Some((names.trim(), weight.parse().ok()?))
}

/// A carriage return left inside a line would join several stacks into one name.
fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
