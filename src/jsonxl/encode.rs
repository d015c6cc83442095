//! Writes JSONXL: whole numbers as varints, and arrays of objects as columns.

use super::value::Value;
use super::{DEEPEST, FIRST_TYPE_BIT, HAS_COLUMNS, HAS_INLINE_ENTRIES, MAGIC, VERSION, code, selector_width};
use crate::error::Result;
use crate::json::{Cursor, Text};
use crate::memory::{TryGrow, collected, filled};
use crate::varint::push_varint;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

const PREFIX_VARINTS: u8 = 2;
const SIGNED_VARINTS: u8 = 3;
const DOUBLES: u16 = 0x4000;
const KIND_DOUBLE: u8 = 6;
const KIND_SIGNED_VARINT: u8 = 12;
/// With more keys than this, columns would be mostly holes.
const MOST_COLUMNS: usize = 64;

pub fn encode(json: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = Encoder::default();
    let value = encoder.parse(json)?;
    encoder.body.push(tag(&value));
    encoder.value(&value)?;
    encoder.finish()
}

/// Encodes an object that has no JSON text. `write` gives its members.
pub fn encode_object<'a>(write: impl FnOnce(&mut Members<'a>) -> Result<()>) -> Result<Vec<u8>> {
    let mut members = Members { encoder: Encoder { body: vec![code::OBJECT], ..Encoder::default() }, count: 0 };
    write(&mut members)?;
    members.encoder.push_entry(members.count, 0)?;
    members.encoder.finish()
}

pub struct Members<'a> {
    encoder: Encoder<'a>,
    count: usize,
}

impl<'a> Members<'a> {
    /// Starts an array, whose items the caller writes next.
    pub fn array(&mut self, key: &'a str, length: usize) -> Result<&mut Encoder<'a>> {
        let key = self.encoder.intern(key);
        self.encoder.push_key(self.count, key, code::ARRAY)?;
        self.count += 1;
        self.encoder.length(length)?;
        Ok(&mut self.encoder)
    }

    /// Adds the members of a JSON object.
    pub fn extend(&mut self, json: &'a [u8]) -> Result<()> {
        if let Value::Object(entries) = self.encoder.parse(json)? {
            self.encoder.entries(self.count, &entries)?;
            self.count += entries.len();
        }
        Ok(())
    }
}

/// A string that an encoder has stored.
#[derive(Clone, Copy)]
pub struct Interned(u32);

#[derive(Default)]
struct List {
    count: u64,
    varints: Vec<u8>,
}

impl List {
    fn of(mut items: impl Iterator<Item = u64>) -> Result<Self> {
        let mut list = Self::default();
        items.try_for_each(|item| list.push(item))?;
        Ok(list)
    }

    #[inline]
    fn push(&mut self, item: u64) -> Result<()> {
        self.count += 1;
        push_prefix_varint(&mut self.varints, item)
    }

    fn write(mut self, out: &mut Vec<u8>) -> Result<()> {
        push_prefix_varint(out, self.count)?;
        if self.count > 0 {
            out.try_push(PREFIX_VARINTS)?;
        }
        out.try_append(&mut self.varints)
    }
}

#[derive(Default)]
struct LookedUp {
    table: IndexSet<u64, RandomState>,
    queue: List,
    /// Most items repeat the one before, and then need no hashing.
    last: usize,
}

impl LookedUp {
    #[inline]
    fn push(&mut self, item: u64) -> Result<()> {
        if self.table.get_index(self.last) != Some(&item) {
            self.last = self.table.insert_full(item).0;
        }
        self.queue.push(self.last as u64)
    }

    fn write(self, out: &mut Vec<u8>) -> Result<()> {
        List::of(self.table.into_iter())?.write(out)?;
        self.queue.write(out)
    }
}

/// Each public method but `intern` and `length` writes all the items of one array or column.
#[derive(Default)]
pub struct Encoder<'a> {
    pool: IndexSet<Text<'a>, RandomState>,
    body: Vec<u8>,
    strings: List,
    lengths: List,
    headers: LookedUp,
    slots: Vec<LookedUp>,
    keys: IndexSet<u32, RandomState>,
}

impl<'a> Encoder<'a> {
    pub fn intern(&mut self, text: &'a str) -> Interned {
        Interned(self.pool.insert_full(Text(text.into())).0 as u32)
    }

    /// Starts an array inside another, whose items the caller writes next.
    #[inline]
    pub fn length(&mut self, length: usize) -> Result<()> {
        self.lengths.push(length as u64)
    }

    #[inline]
    pub fn numbers(&mut self, numbers: impl Iterator<Item = f64> + Clone) -> Result<()> {
        let Some(descriptor) = descriptor_of(numbers.clone()) else { return Ok(()) };
        self.headers.push(header_of(1 << code::NUMBER) | u64::from(descriptor))?;
        self.run(descriptor, numbers)
    }

    /// Like [`Self::numbers`], but it needs no pass to choose their form.
    #[inline]
    pub fn counts(&mut self, mut counts: impl ExactSizeIterator<Item = u64>) -> Result<()> {
        if counts.len() > 0 {
            self.headers.push(header_of(1 << code::NUMBER) | u64::from(PREFIX_VARINTS))?;
        }
        counts.try_for_each(|count| push_prefix_varint(&mut self.body, count))
    }

    /// A column of strings, with `None` where an object lacks the key.
    pub fn strings(&mut self, strings: impl Iterator<Item = Option<Interned>> + Clone) -> Result<()> {
        self.holes(code::STRING, strings.clone().map(|string| string.is_some()))?;
        strings.flatten().try_for_each(|string| self.strings.push(string.0.into()))
    }

    /// A column of arrays, where an empty one means that the object lacks the key. `write` gives the items of each.
    pub fn arrays<'b, T: 'b>(
        &mut self,
        arrays: impl Iterator<Item = &'b [T]> + Clone,
        mut write: impl FnMut(&mut Self, &[T]) -> Result<()>,
    ) -> Result<()> {
        self.holes(code::ARRAY, arrays.clone().map(|items| !items.is_empty()))?;
        arrays.filter(|items| !items.is_empty()).try_for_each(|items| {
            self.length(items.len())?;
            write(self, items)
        })
    }

    /// One or more objects. The caller writes a column for each key next, in this order.
    #[inline]
    pub fn objects(&mut self, keys: &[Interned]) -> Result<()> {
        self.headers.push(HAS_COLUMNS)?;
        self.column_names(keys.iter().map(|key| key.0))
    }

    fn holes(&mut self, code: u8, are_present: impl Iterator<Item = bool> + Clone) -> Result<()> {
        let codes = are_present.map(move |is_present| if is_present { code } else { code::ABSENT });
        let present = set_of(codes.clone());
        self.headers.push(header_of(present))?;
        self.selector(codes, present)
    }

    fn parse(&mut self, json: &'a [u8]) -> Result<Value> {
        let mut cursor = Cursor::new(json);
        let value = Value::read(&mut cursor, &mut self.pool, DEEPEST)?;
        cursor.finish().map(|()| value)
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        let mut out = [MAGIC, &VERSION.to_le_bytes(), &[0, 0]].concat();
        push_prefix_varint(&mut out, self.pool.iter().map(|text| text.len() as u64).sum())?;
        self.pool.iter().try_for_each(|text| out.try_extend(text.bytes()))?;
        let units = |text: &Text| if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        List::of(self.pool.iter().map(|text| units(text) as u64 * 4))?.write(&mut out)?;
        // No string shares a prefix or a suffix.
        out.extend([0, 0]);
        self.keys.iter().try_for_each(|&key| self.strings.push(key.into()))?;
        self.strings.write(&mut out)?;
        self.lengths.write(&mut out)?;
        self.headers.write(&mut out)?;
        push_prefix_varint(&mut out, self.slots.len() as u64)?;
        push_prefix_varint(&mut out, self.keys.len() as u64)?;
        self.slots.into_iter().try_for_each(|slot| slot.write(&mut out))?;
        out.try_append(&mut self.body)?;
        Ok(out)
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Number(number) if is_whole(*number) => push_signed(&mut self.body, *number),
            Value::Number(number) => self.body.try_extend(number.to_le_bytes().into_iter()),
            Value::String(index) => self.strings.push((*index).into()),
            Value::Array(items) => {
                self.length(items.len())?;
                self.array(&collected(items.iter())?)
            }
            Value::Object(entries) => {
                self.entries(0, entries)?;
                self.push_entry(entries.len(), 0)
            }
            Value::Absent | Value::Null | Value::Boolean(_) => Ok(()),
        }
    }

    fn entries(&mut self, first_slot: usize, entries: &[(u32, Value)]) -> Result<()> {
        for (index, (key, value)) in entries.iter().enumerate() {
            self.push_key(first_slot + index, Interned(*key), tag(value))?;
            self.value(value)?;
        }
        Ok(())
    }

    fn push_key(&mut self, slot: usize, key: Interned, tag: u8) -> Result<()> {
        let index = self.keys.insert_full(key.0).0 as u64;
        self.push_entry(slot, index << 8 | u64::from(tag))
    }

    fn push_entry(&mut self, slot: usize, entry: u64) -> Result<()> {
        if slot == self.slots.len() {
            self.slots.try_push(LookedUp::default())?;
        }
        self.slots[slot].push(entry)
    }

    fn array(&mut self, items: &[&Value]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let codes = items.iter().map(|item| item.code());
        let present = set_of(codes.clone());
        let of_type = |code: u8| items.iter().copied().filter(move |item| item.code() == code);
        let numbers =
            items.iter().filter_map(|item| if let Value::Number(number) = item { Some(*number) } else { None });
        let descriptor = descriptor_of(numbers.clone()).unwrap_or(0);
        let columns = columns_of(of_type(code::OBJECT))?;
        let mut header = u64::from(descriptor) | header_of(present);
        if header & HAS_COLUMNS != 0 && columns.is_none() {
            header ^= HAS_COLUMNS | HAS_INLINE_ENTRIES;
        }
        self.headers.push(header)?;

        self.selector(codes, present)?;
        of_type(code::STRING).try_for_each(|item| self.value(item))?;
        self.run(descriptor, numbers)?;
        of_type(code::ARRAY).try_for_each(|item| self.value(item))?;
        let Some(columns) = columns else { return of_type(code::OBJECT).try_for_each(|item| self.value(item)) };
        self.column_names(columns.keys().copied())?;
        columns.values().try_for_each(|column| self.array(column))
    }

    fn column_names(&mut self, mut keys: impl ExactSizeIterator<Item = u32>) -> Result<()> {
        push_prefix_varint(&mut self.body, keys.len() as u64)?;
        keys.try_for_each(|key| self.strings.push(key.into()))
    }

    fn run(&mut self, descriptor: u16, mut numbers: impl Iterator<Item = f64>) -> Result<()> {
        numbers.try_for_each(|number| match descriptor {
            DOUBLES => self.body.try_extend(number.to_le_bytes().into_iter()),
            _ if descriptor == u16::from(PREFIX_VARINTS) => push_prefix_varint(&mut self.body, number as i64 as u64),
            _ => push_signed(&mut self.body, number),
        })
    }

    fn selector(&mut self, codes: impl Iterator<Item = u8>, present: u8) -> Result<()> {
        let width = selector_width(present.count_ones() as usize);
        if width == 0 {
            return Ok(());
        }
        let ranks: [u32; 8] = std::array::from_fn(|code| (present & ((1 << code) - 1)).count_ones());
        let (mut pending, mut pending_bits) = (0u32, 0);
        for code in codes {
            pending |= ranks[usize::from(code)] << pending_bits;
            pending_bits += width;
            if pending_bits >= 8 {
                self.body.try_push(pending as u8)?;
                (pending, pending_bits) = (pending >> 8, pending_bits - 8);
            }
        }
        if pending_bits > 0 { self.body.try_push(pending as u8) } else { Ok(()) }
    }
}

fn set_of(codes: impl Iterator<Item = u8>) -> u8 {
    codes.fold(0, |present, code| present | 1 << code)
}

fn header_of(present: u8) -> u64 {
    u64::from(present) << FIRST_TYPE_BIT
}

/// The shortest form that holds all the numbers, or `None` if there are none.
fn descriptor_of(numbers: impl Iterator<Item = f64>) -> Option<u16> {
    let form = |number: f64| match (is_whole(number), number >= 0.0) {
        (true, true) => PREFIX_VARINTS.into(),
        (true, false) => SIGNED_VARINTS.into(),
        (false, _) => DOUBLES,
    };
    numbers.map(form).max()
}

type Columns<'a> = IndexMap<u32, Vec<&'a Value>, RandomState>;

/// `None` where the objects are better written one by one.
fn columns_of<'a>(objects: impl Iterator<Item = &'a Value> + Clone) -> Result<Option<Columns<'a>>> {
    let count = objects.clone().count();
    let mut columns = Columns::default();
    for (index, object) in objects.enumerate().filter(|_| count > 1) {
        let Value::Object(entries) = object else { continue };
        for (key, value) in entries {
            if !columns.contains_key(key) {
                if columns.len() == MOST_COLUMNS {
                    return Ok(None);
                }
                columns.insert(*key, filled(count, &Value::Absent)?);
            }
            columns[key][index] = value;
        }
    }
    Ok(Some(columns).filter(|columns| !columns.is_empty()))
}

/// The reference decoder is known to read varints of up to 50 bits.
fn is_whole(number: f64) -> bool {
    number as i64 as f64 == number && number.abs() < (1u64 << 50) as f64
}

fn tag(value: &Value) -> u8 {
    match value {
        Value::Number(number) => code::NUMBER | if is_whole(*number) { KIND_SIGNED_VARINT } else { KIND_DOUBLE } << 3,
        _ => value.code(),
    }
}

fn push_signed(out: &mut Vec<u8>, number: f64) -> Result<()> {
    push_varint(out, (number.abs() as u64) << 1 | u64::from(number < 0.0))
}

#[inline(always)]
fn push_prefix_varint(out: &mut Vec<u8>, value: u64) -> Result<()> {
    if value >> 21 != 0 {
        return push_long_prefix_varint(out, value);
    }
    // Widths vary too much for a branch, so it writes a whole word and keeps a part.
    let width = 1 + usize::from(value >> 7 != 0) + usize::from(value >> 14 != 0);
    out.try_reserve(4)?;
    let end = out.len() + width;
    out.extend_from_slice(&((value as u32) << width | ((1 << (width - 1)) - 1)).to_le_bytes());
    out.truncate(end);
    Ok(())
}

fn push_long_prefix_varint(out: &mut Vec<u8>, value: u64) -> Result<()> {
    let high = value >> 28;
    out.try_extend(((value as u32 & 0x0fff_ffff) << 3 | 7 | u32::from(high > 0) << 31).to_le_bytes().into_iter())?;
    if high > 0 { push_varint(out, high) } else { Ok(()) }
}
