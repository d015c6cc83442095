//! Reads single tokens for the scanner. `None` means that the bytes are not as V8 writes them.

#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub all: &'a [u8],
    pub at: usize,
    /// Whether white space may stand before each token, as it does in Deno's files.
    pub is_indented: bool,
}

impl<'a> Bytes<'a> {
    pub fn new(all: &'a [u8], is_indented: bool) -> Self {
        Self { all, at: 0, is_indented }
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.all[self.at..]
    }

    #[inline(always)]
    pub fn skip_indent(&mut self) {
        if self.is_indented {
            self.at += space_at_start(self.rest());
        }
    }

    /// `text` must consist of whole tokens.
    #[inline(always)]
    pub fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        if self.rest().first_chunk() == Some(text) {
            self.at += N;
            return true;
        }
        let length = if self.is_indented { indented_length(self.rest(), text) } else { None };
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Reads a whole number below 2³¹. The caller must check what follows it.
    #[inline(always)]
    pub fn unsigned(&mut self) -> Option<u32> {
        self.skip_indent();
        if let Some(digits) = self.rest().first_chunk().copied().and_then(Digits::leading) {
            self.at += digits.length;
            return Some(digits.value());
        }
        self.aside(|bytes| bytes.digits().filter(|&value| value < 1 << 31).map(|value| value as u32))
    }

    /// Runs a rare slow path on a copy of the cursor, so that the cursor itself can stay in registers.
    #[inline(always)]
    pub fn aside<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        #[inline(never)]
        fn take<'a, T>(mut bytes: Bytes<'a>, step: impl FnOnce(&mut Bytes<'a>) -> Option<T>) -> Option<(T, usize)> {
            step(&mut bytes).map(|value| (value, bytes.at))
        }
        let value;
        (value, self.at) = take(*self, step)?;
        Some(value)
    }

    /// Reads a whole number that a double holds exactly.
    #[inline(always)]
    pub fn signed(&mut self) -> Option<i64> {
        self.skip_indent();
        // serde_json reads `-0` as a float.
        if self.eat(b"-") { self.digits().filter(|&value| value > 0).map(|value| -value) } else { self.digits() }
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<i64> {
        let start = self.at;
        let mut value = 0i64;
        while let Some(digit @ b'0'..=b'9') = self.all.get(self.at) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            self.at += 1;
        }
        let length = self.at - start;
        (length == 1 || ((2..=15).contains(&length) && self.all[start] != b'0')).then_some(value)
    }

    /// Reads a string with its quotes, and does not decode escapes.
    pub fn quoted(&mut self) -> Option<&'a [u8]> {
        self.skip_indent();
        let start = self.at;
        self.expect(b"\"")?;
        loop {
            self.at += memchr::memchr2(b'"', b'\\', self.all.get(self.at..)?)? + 1;
            if self.all[self.at - 1] == b'"' {
                return Some(&self.all[start..self.at]);
            }
            self.at += 1;
        }
    }

    /// Reads a member's key and the colon after it.
    pub fn key(&mut self) -> Option<&'a str> {
        let quoted = self.quoted().filter(|quoted| !quoted.contains(&b'\\'))?;
        self.expect(b":")?;
        str::from_utf8(&quoted[1..quoted.len() - 1]).ok()
    }

    /// Calls `read` for each item of an array whose `[` has been passed.
    #[inline(always)]
    pub fn items(&mut self, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.eat(b"]") {
            return Some(());
        }
        loop {
            read(self)?;
            if !self.eat(b",") {
                return self.expect(b"]");
            }
        }
    }
}

/// A whole number of up to seven digits, read as one word. Ids vary in length, so a loop would be mispredicted.
#[derive(Clone, Copy)]
pub struct Digits {
    word: u64,
    pub length: usize,
}

impl Digits {
    #[inline(always)]
    pub fn leading(bytes: [u8; 8]) -> Option<Self> {
        let word = u64::from_le_bytes(bytes);
        let offsets = word ^ 0x3030_3030_3030_3030;
        let others = (offsets.wrapping_add(0x7676_7676_7676_7676) | offsets) & 0x8080_8080_8080_8080;
        let length = others.trailing_zeros() as usize / 8;
        ((1..8).contains(&length) && (length == 1) | (bytes[0] != b'0')).then_some(Self { word, length })
    }

    /// Whether `bytes` start with the same digits.
    #[inline(always)]
    pub fn lead(self, bytes: [u8; 8]) -> bool {
        (self.word ^ u64::from_le_bytes(bytes)) << (64 - 8 * self.length) == 0
    }

    #[inline(always)]
    pub fn value(self) -> u32 {
        value_of_digits(self.word << (64 - 8 * self.length))
    }
}

#[inline]
pub fn space_at_start(bytes: &[u8]) -> usize {
    bytes.iter().position(|byte| !matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).unwrap_or(bytes.len())
}

/// Matches the tokens of `text`, allowing white space before each, and returns the length of the match.
#[inline(never)]
fn indented_length(bytes: &[u8], text: &[u8]) -> Option<usize> {
    let (mut at, mut is_in_string) = (0, false);
    for &byte in text {
        if !is_in_string {
            at += space_at_start(&bytes[at..]);
        }
        (bytes.get(at) == Some(&byte)).then_some(())?;
        is_in_string ^= byte == b'"';
        at += 1;
    }
    Some(at)
}

/// Converts eight digits, the first in the lowest byte, by combining groups of two, four and then eight.
#[inline(always)]
pub fn value_of_digits(word: u64) -> u32 {
    let twos = (word & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (twos & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    ((fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}
