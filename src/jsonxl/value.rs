//! A JSON value at a fraction of the size of `serde_json::Value`: strings are numbered.

use super::code;
use crate::error::{Error, Result};
use crate::json::{Cursor, Text};
use crate::memory::{Output, TryGrow};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::io::Write;

pub enum Value {
    /// A key that one object of a column lacks.
    Absent,
    Null,
    Boolean(bool),
    Number(f64),
    String(u32),
    Array(Box<[Value]>),
    Object(Box<[(u32, Value)]>),
}

impl Value {
    pub fn code(&self) -> u8 {
        match self {
            Self::Absent => code::ABSENT,
            Self::Null => code::NULL,
            Self::Boolean(true) => code::TRUE,
            Self::Boolean(false) => code::FALSE,
            Self::Number(_) => code::NUMBER,
            Self::String(_) => code::STRING,
            Self::Array(_) => code::ARRAY,
            Self::Object(_) => code::OBJECT,
        }
    }

    pub fn read<'a>(
        cursor: &mut Cursor<'a>,
        strings: &mut IndexSet<Text<'a>, RandomState>,
        levels_left: usize,
    ) -> Result<Self> {
        let levels_left = levels_left.checked_sub(1).ok_or_else(too_deep)?;
        Ok(match cursor.peek() {
            Some(b'"') => Self::String(strings.insert_full(cursor.value()?).0 as u32),
            Some(b'n' | b't' | b'f') => cursor.value::<Option<bool>>()?.map_or(Self::Null, Self::Boolean),
            Some(b'[') => {
                let mut items = Vec::new();
                cursor.each_item(|cursor| items.try_push(Self::read(cursor, strings, levels_left)?))?;
                Self::Array(items.into())
            }
            Some(b'{') => {
                let mut entries = Vec::new();
                cursor.enter_object()?;
                while let Some(key) = cursor.next_key()? {
                    entries.try_push((strings.insert_full(key).0 as u32, Self::read(cursor, strings, levels_left)?))?;
                }
                Self::Object(entries.into())
            }
            _ => Self::Number(cursor.value()?),
        })
    }

    /// `quoted` has each string as JSON. One string can be used without end, so the text has a limit too.
    pub fn write(&self, out: &mut Output, quoted: &[String], check_size: &impl Fn(u64) -> Result<()>) -> Result<()> {
        check_size(out.0.len() as u64)?;
        match self {
            Self::Number(number) if number.is_finite() && number.abs() < 1e18 => write!(out, "{number}")?,
            Self::Number(number) => write!(out, "{}", serde_json::Value::from(*number))?,
            Self::Absent | Self::Null => out.write_all(b"null")?,
            Self::Boolean(truth) => write!(out, "{truth}")?,
            Self::String(index) => out.write_all(quoted[*index as usize].as_bytes())?,
            Self::Array(items) => {
                out.write_all(b"[")?;
                for (index, item) in items.iter().enumerate() {
                    out.write_all(&b","[..index.min(1)])?;
                    item.write(out, quoted, check_size)?;
                }
                out.write_all(b"]")?;
            }
            Self::Object(entries) => {
                out.write_all(b"{")?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    write!(out, "{}{}:", &","[..index.min(1)], quoted[*key as usize])?;
                    value.write(out, quoted, check_size)?;
                }
                out.write_all(b"}")?;
            }
        }
        Ok(())
    }
}

pub fn too_deep() -> Error {
    Error::limit(format_args!("JSONXL values may nest {} levels deep; save the profile as JSON", super::DEEPEST))
}
