//! From an offset in a script to the position that V8's profiler gives a function, which source maps expect.

use crate::model::Position;

/// No function has a longer name and keywords before its parameters.
const LONGEST_HEAD: usize = 512;

pub struct Places<'a> {
    text: &'a [u16],
    line_starts: Vec<usize>,
    /// The line and column, from 0, that the script was said to start at.
    origin: (i64, i64),
}

impl<'a> Places<'a> {
    pub fn new(text: &'a [u16], origin: (i64, i64)) -> Self {
        let ends_line = |&at: &usize| match text[at] {
            0x0d => text.get(at + 1) != Some(&0x0a),
            unit => matches!(unit, 0x0a | 0x2028 | 0x2029),
        };
        let line_starts = [0].into_iter().chain((0..text.len()).filter(ends_line).map(|at| at + 1)).collect();
        Self { text, line_starts, origin }
    }

    pub fn of_function(&self, start: usize) -> Position {
        let Some(rest) = self.text.get(start..).filter(|rest| !rest.is_empty()) else { return Position::default() };
        let offset = start + head_length(rest);
        let line = self.line_starts.partition_point(|&at| at <= offset);
        let column = (offset - self.line_starts[line - 1]) as i64 + if line == 1 { self.origin.1 } else { 0 };
        Position { line: (line as i64 + self.origin.0).max(1) as u32, column: (column + 1).max(1) as u32 }
    }
}

/// Coverage starts a function at its first keyword, and the profiler at its parameters. An arrow has no head.
fn head_length(function: &[u16]) -> usize {
    let is_one_of = |unit: u16, marks: &[u8]| u8::try_from(unit).is_ok_and(|byte| marks.contains(&byte));
    let end = function.iter().take(LONGEST_HEAD).position(|&unit| is_one_of(unit, b"(={;"));
    let is_arrow = |end: usize| String::from_utf16_lossy(&function[..end]).trim_end() == "async";
    end.filter(|&end| is_one_of(function[end], b"(") && !is_arrow(end)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_functions_as_the_profiler_does() {
        let text: Vec<_> = "'😀';function f(a) {}\r\nx => g(x)\u{2028}async (y) => y".encode_utf16().collect();
        let at = |origin, start| {
            let Position { line, column } = Places::new(&text, origin).of_function(start);
            (line, column)
        };
        assert_eq!([5, 23, 33, 99].map(|start| at((0, 0), start)), [(1, 16), (2, 1), (3, 1), (0, 0)]);
        assert_eq!([5, 23].map(|start| at((2, -5), start)), [(3, 11), (4, 1)]);
    }
}
