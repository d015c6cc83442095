//! The tables of a file. The processed format has a list for each column, and Gecko has a schema and rows.

use crate::error::{Error, Result};
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;

const NO_MEMORY: &str = "there is not enough memory for its tables";

#[derive(Deserialize)]
pub struct Process<'a> {
    #[serde(borrow)]
    pub meta: Meta<'a>,
    #[serde(default)]
    pub libs: Vec<Library<'a>>,
    #[serde(default)]
    pub shared: Thread<'a>,
    pub threads: Vec<Thread<'a>>,
    #[serde(default)]
    pub processes: Vec<Process<'a>>,
}

impl<'a> Process<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut cursor = Cursor::new(text.as_bytes());
        let fault = |error: Error| if error.message.starts_with(NO_MEMORY) { Error::limit(NO_MEMORY) } else { error };
        let process = cursor.value().map_err(fault)?;
        cursor.finish().map(|()| process)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meta<'a> {
    /// In milliseconds, as all times are.
    pub interval: f64,
    pub start_time: Option<f64>,
    #[serde(borrow)]
    pub categories: Option<Vec<Named<'a>>>,
    pub sample_units: Option<SampleUnits>,
}

#[derive(Deserialize)]
pub struct SampleUnits {
    #[serde(rename = "threadCPUDelta")]
    cpu: Option<String>,
}

impl Meta<'_> {
    /// How many of a CPU delta's units make a microsecond. Windows counts cycles, which are no time.
    pub fn cpu_units(&self) -> Option<f64> {
        match self.sample_units.as_ref()?.cpu.as_deref()? {
            "ns" => Some(1000.0),
            "µs" | "μs" | "us" => Some(1.0),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
pub struct Named<'a> {
    #[serde(borrow)]
    pub name: Text<'a>,
}

/// Only Gecko gives the addresses.
#[derive(Deserialize)]
pub struct Library<'a> {
    #[serde(borrow)]
    pub name: Option<Text<'a>>,
    pub start: Option<f64>,
    pub end: Option<f64>,
}

/// The strings moved from each thread to `shared` in version 56, and later the tables of stacks followed them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Thread<'a> {
    #[serde(borrow)]
    pub name: Option<Text<'a>>,
    pub process_name: Option<Text<'a>>,
    pub pid: serde_json::Value,
    pub tid: serde_json::Value,
    pub samples: Table,
    pub stack_table: Option<Table>,
    pub frame_table: Table,
    pub func_table: Option<Table>,
    pub resource_table: Table,
    pub sources: Table,
    #[serde(alias = "stringTable")]
    pub string_array: Option<Vec<Text<'a>>>,
}

/// The columns that are read. Others are skipped unparsed.
const COLUMNS: &str = "stack time timeDeltas weight threadCPUDelta frame prefix prefixOffset func location category \
    flags lib name isJS resource fileName source lineNumber columnNumber filename";

/// A cell that holds no number is NaN.
#[derive(Default)]
pub struct Table {
    columns: HashMap<String, Vec<f64>>,
    pub weight_type: Option<String>,
}

impl Table {
    /// It is empty if the table has no such column.
    pub fn column(&self, name: &str) -> Column<'_> {
        Column(self.columns.get(name).map_or(&[], Vec::as_slice))
    }

    pub fn has(&self, name: &str) -> bool {
        self.columns.contains_key(name)
    }
}

#[derive(Clone, Copy)]
pub struct Column<'a>(pub &'a [f64]);

impl Column<'_> {
    pub fn number(self, row: usize) -> Option<f64> {
        self.0.get(row).copied().filter(|number| !number.is_nan())
    }

    /// Both `null` and -1 stand for none.
    pub fn index(self, row: usize) -> Option<usize> {
        self.number(row).filter(|&number| number >= 0.0).map(|number| number as usize)
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a table of the Firefox Profiler")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        let is_read = |name: &str| COLUMNS.split(' ').any(|known| known == name);
        let (mut schema, mut cells, mut ends) = (HashMap::<String, usize>::default(), Vec::new(), Vec::new());
        while let Some(key) = map.next_key::<Text>()? {
            match &*key {
                "schema" => schema = map.next_value()?,
                "weightType" => self.weight_type = map.next_value()?,
                "data" => map.next_value_seed(Cells { cells: &mut cells, ends: &mut ends, depth: 2 })?,
                name if is_read(name) => {
                    let cells = self.columns.entry(name.into()).or_default();
                    map.next_value_seed(Cells { cells, ends: &mut Vec::new(), depth: 1 })?;
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        for (name, index) in schema.into_iter().filter(|(name, _)| is_read(name)) {
            // A row leaves out the empty cells at its end.
            let row = |at: usize| &cells[at.checked_sub(1).map_or(0, |before| ends[before])..ends[at]];
            let column = (0..ends.len()).map(|at| row(at).get(index).copied().unwrap_or(f64::NAN));
            self.columns.entry(name).or_default().try_extend(column).map_err(|_| de::Error::custom(NO_MEMORY))?;
        }
        Ok(self)
    }
}

/// Appends the cells that lie `depth` lists deep, and notes where each innermost list ends.
struct Cells<'a> {
    cells: &'a mut Vec<f64>,
    ends: &'a mut Vec<usize>,
    depth: u8,
}

impl Cells<'_> {
    fn push<E: de::Error>(self, cell: f64) -> std::result::Result<(), E> {
        if self.depth > 0 { Ok(()) } else { self.cells.try_push(cell).map_err(|_| E::custom(NO_MEMORY)) }
    }
}

impl<'de> DeserializeSeed<'de> for Cells<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> std::result::Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Cells<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a cell of a table")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<(), A::Error> {
        let Some(depth) = self.depth.checked_sub(1) else {
            IgnoredAny.visit_seq(list)?;
            return self.push(f64::NAN);
        };
        while list.next_element_seed(Cells { cells: self.cells, ends: self.ends, depth })?.is_some() {}
        if depth > 0 { Ok(()) } else { self.ends.try_push(self.cells.len()).map_err(|_| de::Error::custom(NO_MEMORY)) }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> std::result::Result<(), A::Error> {
        IgnoredAny.visit_map(map)?;
        self.push(f64::NAN)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> std::result::Result<(), E> {
        self.push(number)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> std::result::Result<(), E> {
        self.push(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> std::result::Result<(), E> {
        self.push(number as f64)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> std::result::Result<(), E> {
        self.push(flag.into())
    }

    fn visit_str<E: de::Error>(self, _: &str) -> std::result::Result<(), E> {
        self.push(f64::NAN)
    }

    fn visit_unit<E: de::Error>(self) -> std::result::Result<(), E> {
        self.push(f64::NAN)
    }
}
