//! JSONXL to JSON text. A few bytes can stand for billions of values, so each is paid for before it is made.

use super::numbers::Reader;
use super::value::{Value, too_deep};
use super::{DEEPEST, FIRST_TYPE_BIT, HAS_COLUMNS, HAS_INLINE_ENTRIES, IS_FLATTENED, MAGIC, VERSION, code};
use crate::error::{Code, Error, Result};
use crate::memory::{Output, TryGrow, collected, with_room};
use std::vec::IntoIter;

/// `check_size` is asked about the bytes that the values would take, and about the text.
pub fn decode(bytes: &[u8], check_size: &impl Fn(u64) -> Result<()>) -> Result<Vec<u8>> {
    let read =
        |is_legacy| Decoder::new(Reader { bytes, at: MAGIC.len().min(bytes.len()), is_legacy }, check_size).file();
    // Nothing in the header tells the dialects apart. The right one uses up every queue and ends with the file.
    let (value, quoted) = read(false)
        .or_else(|error| read(true).map_err(|second| if second.code == Code::Limit { second } else { error }))?;
    let mut out = Output::default();
    value.write(&mut out, &quoted, check_size)?;
    Ok(out.0)
}

type Queue = IntoIter<f64>;

struct Decoder<'a> {
    reader: Reader<'a>,
    check_size: &'a dyn Fn(u64) -> Result<()>,
    size: u64,
    string_count: usize,
    strings: Queue,
    lengths: Queue,
    headers: Queue,
    /// For each position in an object, the entries there.
    slots: Vec<Queue>,
    keys: Vec<f64>,
}

impl<'a> Decoder<'a> {
    fn new(reader: Reader<'a>, check_size: &'a dyn Fn(u64) -> Result<()>) -> Self {
        let (strings, lengths, headers) = Default::default();
        Self {
            reader,
            check_size,
            size: 0,
            string_count: 0,
            strings,
            lengths,
            headers,
            slots: Vec::new(),
            keys: Vec::new(),
        }
    }

    fn file(mut self) -> Result<(Value, Vec<String>)> {
        let version = self.reader.little_endian(4)? as u16;
        if version != VERSION {
            return Err(Error::unknown_format(format_args!(
                "it is JSONXL of version {version}, and only {VERSION} is known"
            )));
        }
        let quoted = self.string_table()?;
        self.string_count = quoted.len();
        let mut strings = self.list()?;
        self.lengths = self.list()?.into_iter();
        self.headers = self.looked_up_list()?;
        let (slot_count, key_count) = (self.reader.prefix_varint()?, self.reader.prefix_varint()?);
        for _ in 0..self.pay(slot_count, size_of::<Queue>())? {
            let slot = self.looked_up_list()?;
            self.slots.try_push(slot)?;
        }
        let first_key =
            strings.len().checked_sub(key_count as usize).ok_or_else(|| self.reader.malformed("keys are missing"))?;
        self.keys = strings.split_off(first_key);
        self.strings = strings.into_iter();

        let tag = self.reader.take(1)?[0];
        let value = self.value(tag, DEEPEST)?;
        let is_used_up =
            [&self.strings, &self.lengths, &self.headers].into_iter().chain(&self.slots).all(|queue| queue.len() == 0);
        if is_used_up && self.reader.at == self.reader.bytes.len() {
            Ok((value, quoted))
        } else {
            Err(self.reader.malformed("data is left over"))
        }
    }

    /// Takes `count` items of `size` bytes from the limit.
    fn pay(&mut self, count: f64, size: usize) -> Result<usize> {
        if !(count >= 0.0 && count.fract() == 0.0) {
            return Err(self.reader.malformed("a count is not a whole number"));
        }
        self.size = self.size.saturating_add((count * size as f64) as u64);
        (self.check_size)(self.size).map(|()| count as usize)
    }

    fn list(&mut self) -> Result<Vec<f64>> {
        let count = self.reader.prefix_varint()?;
        let count = self.pay(count, size_of::<f64>())?;
        let descriptor = if count > 0 || self.reader.is_legacy { self.reader.descriptor()? } else { 0 };
        self.reader.run(count, descriptor)
    }

    /// A table, and a list of indexes into it.
    fn looked_up_list(&mut self) -> Result<Queue> {
        let (table, mut queue) = (self.list()?, self.list()?);
        for item in &mut queue {
            *item = *table.get(*item as usize).ok_or_else(|| self.reader.malformed("an index is out of range"))?;
        }
        Ok(queue.into_iter())
    }

    /// Each string as JSON. Lengths are in UTF-16 units, and a string can share its ends with the one before.
    fn string_table(&mut self) -> Result<Vec<String>> {
        let length = self.reader.prefix_varint()?;
        let pool: Vec<u16> = String::from_utf8_lossy(self.reader.take(length as usize)?).encode_utf16().collect();
        let (definitions, mut prefixes, mut suffixes) =
            (self.list()?, self.list()?.into_iter(), self.list()?.into_iter());
        let mut quoted = with_room(self.pay(definitions.len() as f64, 2 * size_of::<String>())?)?;
        let (mut rest, mut previous) = (&pool[..], Vec::new());
        for definition in definitions.into_iter().map(|definition| definition as usize) {
            let shared = |bit: usize, lengths: &mut Queue| {
                if definition & bit == 0 { Some(0) } else { Some(lengths.next()? as usize) }
            };
            let mut parts = || {
                let prefix = previous.get(..shared(2, &mut prefixes)?)?;
                let suffix = previous.get(previous.len().checked_sub(shared(1, &mut suffixes)?)?..)?;
                Some([prefix, rest.split_off(..definition >> 2)?, suffix])
            };
            let parts = parts().ok_or_else(|| self.reader.malformed("a string is out of range"))?;
            self.pay(parts.iter().map(|part| part.len()).sum::<usize>() as f64, 3)?;
            previous = parts.concat();
            quoted.push(serde_json::Value::from(String::from_utf16_lossy(&previous)).to_string());
        }
        Ok(quoted)
    }

    fn string_at(&self, index: Option<f64>) -> Result<u32> {
        let index = index.map(|index| index as u32).filter(|&index| (index as usize) < self.string_count);
        index.ok_or_else(|| self.reader.malformed("a string is missing"))
    }

    fn next_string(&mut self) -> Result<u32> {
        let index = self.strings.next();
        self.string_at(index)
    }

    fn value(&mut self, tag: u8, levels_left: usize) -> Result<Value> {
        Ok(match tag & 7 {
            code::NUMBER => Value::Number(self.reader.number(tag >> 3)?),
            code::STRING => Value::String(self.next_string()?),
            code::OBJECT => Value::Object(self.entries(Vec::new(), levels_left)?),
            code::ARRAY => Value::Array(self.array(None, levels_left)?.into()),
            other => plain(other),
        })
    }

    /// Adds an object's inline entries to those from its columns.
    fn entries(&mut self, mut entries: Vec<(u32, Value)>, levels_left: usize) -> Result<Box<[(u32, Value)]>> {
        let levels_left = levels_left.checked_sub(1).ok_or_else(too_deep)?;
        for slot in 0.. {
            let entry = self.slots.get_mut(slot).and_then(Iterator::next);
            let entry = entry.ok_or_else(|| self.reader.malformed("an object does not end"))? as usize;
            if entry == 0 {
                break;
            }
            self.pay(1.0, size_of::<(u32, Value)>())?;
            entries.try_push((
                self.string_at(self.keys.get(entry >> 8).copied())?,
                self.value(entry as u8, levels_left)?,
            ))?;
        }
        Ok(entries.into())
    }

    fn array(&mut self, known_length: Option<f64>, levels_left: usize) -> Result<Vec<Value>> {
        let levels_left = levels_left.checked_sub(1).ok_or_else(too_deep)?;
        let length =
            known_length.or_else(|| self.lengths.next()).ok_or_else(|| self.reader.malformed("a length is missing"))?;
        let length = self.pay(length, size_of::<Value>())?;
        if length == 0 {
            return Ok(Vec::new());
        }
        let header = self.headers.next().ok_or_else(|| self.reader.malformed("a header is missing"))? as u64;
        let is_present = |&code: &u8| {
            header >> (FIRST_TYPE_BIT + code) & 1 == 1 || (code == code::OBJECT && header & HAS_INLINE_ENTRIES != 0)
        };
        let codes = self.reader.selector(length, &(0..8).filter(is_present).collect::<Vec<_>>())?;
        let mut items = collected(codes.iter().map(|&code| plain(code)))?;
        let places =
            |wanted: u8| codes.iter().enumerate().filter(move |&(_, &code)| code == wanted).map(|(place, _)| place);

        for place in places(code::STRING) {
            items[place] = Value::String(self.next_string()?);
        }
        for (place, number) in places(code::NUMBER).zip(self.reader.run(places(code::NUMBER).count(), header as u16)?) {
            items[place] = Value::Number(number);
        }
        for (place, array) in
            places(code::ARRAY).zip(self.nested_arrays(places(code::ARRAY).count(), header, levels_left)?)
        {
            items[place] = Value::Array(array);
        }
        for (place, entries) in
            places(code::OBJECT).zip(self.columns(places(code::OBJECT).count(), header, levels_left)?)
        {
            let is_whole = header & HAS_INLINE_ENTRIES == 0;
            items[place] = Value::Object(if is_whole { entries.into() } else { self.entries(entries, levels_left)? });
        }
        Ok(items)
    }

    fn nested_arrays(&mut self, count: usize, header: u64, levels_left: usize) -> Result<Vec<Box<[Value]>>> {
        let mut arrays = with_room(count)?;
        if count == 0 || header & IS_FLATTENED == 0 {
            for _ in 0..count {
                arrays.push(self.array(None, levels_left)?.into());
            }
            return Ok(arrays);
        }
        let descriptor = self.reader.descriptor()?;
        let lengths = self.reader.run(count, descriptor)?;
        let mut all = self.array(None, levels_left)?.into_iter();
        for length in lengths {
            arrays.push(collected(all.by_ref().take(length as usize))?.into());
        }
        Ok(arrays)
    }

    /// The entries that each of `count` objects has in columns.
    fn columns(&mut self, count: usize, header: u64, levels_left: usize) -> Result<Vec<Vec<(u32, Value)>>> {
        let mut objects = collected((0..count).map(|_| Vec::new()))?;
        if header & HAS_COLUMNS != 0 {
            let mut names = Vec::new();
            for _ in 0..self.reader.prefix_varint()? as usize {
                names.try_push(self.next_string()?)?;
            }
            for &name in &names {
                for (entries, value) in
                    objects.iter_mut().zip(self.array(Some(count as f64), levels_left.saturating_sub(1))?)
                {
                    if !matches!(value, Value::Absent) {
                        entries.try_push((name, value))?;
                    }
                }
            }
        }
        Ok(objects)
    }
}

/// The value of a type that needs no bytes.
fn plain(code: u8) -> Value {
    match code {
        code::ABSENT => Value::Absent,
        code::TRUE | code::FALSE => Value::Boolean(code == code::TRUE),
        _ => Value::Null,
    }
}
