//! The scanner's smallest steps. `None` means that the bytes are not as V8 writes them.

#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub all: &'a [u8],
    pub at: usize,
}

impl<'a> Bytes<'a> {
    pub fn new(all: &'a [u8]) -> Self {
        Self { all, at: 0 }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.all[self.at..]
    }

    #[inline(always)]
    pub fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let is_next = self.rest().first_chunk() == Some(text);
        if is_next {
            self.at += N;
        }
        is_next
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// A whole number below 2³¹. What follows it is for the caller to check.
    #[inline(always)]
    pub fn unsigned(&mut self) -> Option<u32> {
        self.digits().filter(|&value| value < 1 << 31).map(|value| value as u32)
    }

    /// A whole number that a double holds exactly.
    #[inline(always)]
    pub fn signed(&mut self) -> Option<i64> {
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

    /// A string with its quotes, escapes not decoded.
    pub fn quoted(&mut self) -> Option<&'a [u8]> {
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

    /// A member's key and the colon after it.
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
