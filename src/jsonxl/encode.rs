//! JSON text to JSONXL: whole numbers as varints, and arrays of objects as columns.

use super::value::Value;
use super::{DEEPEST, FIRST_TYPE_BIT, HAS_COLUMNS, HAS_INLINE_ENTRIES, MAGIC, VERSION, code, selector_width};
use crate::error::Result;
use crate::json::Cursor;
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
    let (mut cursor, mut strings) = (Cursor::new(json), IndexSet::default());
    let value = Value::read(&mut cursor, &mut strings, DEEPEST)?;
    cursor.finish()?;
    let mut encoder = Encoder { body: vec![tag(&value)], ..Encoder::default() };
    encoder.value(&value)?;

    let mut out = [MAGIC, &VERSION.to_le_bytes(), &[0, 0]].concat();
    push_prefix_varint(&mut out, strings.iter().map(|text| text.len() as u64).sum())?;
    strings.iter().try_for_each(|text| out.try_extend(text.bytes()))?;
    push_list(&mut out, &collected(strings.iter().map(|text| text.encode_utf16().count() as u64 * 4))?)?;
    // No string shares a prefix or a suffix.
    out.extend([0, 0]);
    encoder.strings.try_extend(encoder.keys.iter().map(|&key| key.into()))?;
    push_list(&mut out, &encoder.strings)?;
    push_list(&mut out, &encoder.lengths)?;
    encoder.headers.write(&mut out)?;
    push_prefix_varint(&mut out, encoder.slots.len() as u64)?;
    push_prefix_varint(&mut out, encoder.keys.len() as u64)?;
    encoder.slots.iter().try_for_each(|slot| slot.write(&mut out))?;
    out.try_extend(encoder.body.into_iter())?;
    Ok(out)
}

#[derive(Default)]
struct LookedUp {
    table: IndexSet<u64, RandomState>,
    queue: Vec<u64>,
}

impl LookedUp {
    fn push(&mut self, item: u64) -> Result<()> {
        self.queue.try_push(self.table.insert_full(item).0 as u64)
    }

    fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        push_list(out, &collected(self.table.iter().copied())?)?;
        push_list(out, &self.queue)
    }
}

#[derive(Default)]
struct Encoder {
    body: Vec<u8>,
    strings: Vec<u64>,
    lengths: Vec<u64>,
    headers: LookedUp,
    slots: Vec<LookedUp>,
    keys: IndexSet<u32, RandomState>,
}

impl Encoder {
    fn value(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Number(number) if is_whole(*number) => push_signed(&mut self.body, *number),
            Value::Number(number) => self.body.try_extend(number.to_le_bytes().into_iter()),
            Value::String(index) => self.strings.try_push((*index).into()),
            Value::Array(items) => {
                self.lengths.try_push(items.len() as u64)?;
                self.array(&collected(items.iter())?)
            }
            Value::Object(entries) => {
                for (slot, (key, value)) in entries.iter().enumerate() {
                    let entry = (self.keys.insert_full(*key).0 as u64) << 8 | u64::from(tag(value));
                    self.push_entry(slot, entry)?;
                    self.value(value)?;
                }
                self.push_entry(entries.len(), 0)
            }
            Value::Absent | Value::Null | Value::Boolean(_) => Ok(()),
        }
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
        let present = items.iter().fold(0u8, |present, item| present | 1 << item.code());
        let of_type = |code: u8| items.iter().copied().filter(move |item| item.code() == code);
        let numbers =
            || items.iter().filter_map(|item| if let Value::Number(number) = item { Some(*number) } else { None });
        let descriptor = match (numbers().all(is_whole), numbers().all(|number| number >= 0.0)) {
            _ if present >> code::NUMBER & 1 == 0 => 0,
            (true, true) => PREFIX_VARINTS.into(),
            (true, false) => SIGNED_VARINTS.into(),
            (false, _) => DOUBLES,
        };
        let columns = columns_of(of_type(code::OBJECT))?;
        let mut header = u64::from(descriptor) | u64::from(present) << FIRST_TYPE_BIT;
        if header & HAS_COLUMNS != 0 && columns.is_none() {
            header ^= HAS_COLUMNS | HAS_INLINE_ENTRIES;
        }
        self.headers.push(header)?;

        self.selector(items, present)?;
        of_type(code::STRING).try_for_each(|item| self.value(item))?;
        numbers().try_for_each(|number| match descriptor {
            DOUBLES => self.body.try_extend(number.to_le_bytes().into_iter()),
            _ if descriptor == u16::from(PREFIX_VARINTS) => push_prefix_varint(&mut self.body, number as u64),
            _ => push_signed(&mut self.body, number),
        })?;
        of_type(code::ARRAY).try_for_each(|item| self.value(item))?;
        let Some(columns) = columns else { return of_type(code::OBJECT).try_for_each(|item| self.value(item)) };
        push_prefix_varint(&mut self.body, columns.len() as u64)?;
        self.strings.try_extend(columns.keys().map(|&key| key.into()))?;
        columns.values().try_for_each(|column| self.array(column))
    }

    fn selector(&mut self, items: &[&Value], present: u8) -> Result<()> {
        let width = selector_width(present.count_ones() as usize);
        let (mut pending, mut pending_bits) = (0u32, 0);
        for item in items {
            pending |= (present & ((1 << item.code()) - 1)).count_ones() << pending_bits;
            pending_bits += width;
            if pending_bits >= 8 {
                self.body.try_push(pending as u8)?;
                (pending, pending_bits) = (pending >> 8, pending_bits - 8);
            }
        }
        if pending_bits > 0 { self.body.try_push(pending as u8) } else { Ok(()) }
    }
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
    number.fract() == 0.0 && number.abs() < (1u64 << 50) as f64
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

fn push_prefix_varint(out: &mut Vec<u8>, value: u64) -> Result<()> {
    if let Some(width) = (1..4).find(|width| value < 1 << (7 * width)) {
        return out.try_extend((value << width | ((1 << (width - 1)) - 1)).to_le_bytes().into_iter().take(width));
    }
    let high = value >> 28;
    out.try_extend(((value as u32 & 0x0fff_ffff) << 3 | 7 | u32::from(high > 0) << 31).to_le_bytes().into_iter())?;
    if high > 0 { push_varint(out, high) } else { Ok(()) }
}

fn push_list(out: &mut Vec<u8>, items: &[u64]) -> Result<()> {
    push_prefix_varint(out, items.len() as u64)?;
    if !items.is_empty() {
        out.try_push(PREFIX_VARINTS)?;
    }
    items.iter().try_for_each(|&item| push_prefix_varint(out, item))
}
