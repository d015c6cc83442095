//! The functions that an ELF file names.

use object::elf::{SHT_DYNSYM, SHT_SYMTAB, STT_FUNC};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{NativeEndian, ReadCache};
use std::cmp::Reverse;
use std::ffi::CStr;
use std::fs::File;
use std::ops::Range;

#[cfg(target_pointer_width = "64")]
type Header = object::elf::FileHeader64<NativeEndian>;
#[cfg(target_pointer_width = "32")]
type Header = object::elf::FileHeader32<NativeEndian>;

pub struct Symbols {
    /// Each one's addresses, in order, and where its name starts.
    functions: Vec<(Range<u64>, u32)>,
    names: Vec<u8>,
}

impl Symbols {
    /// Reads only the table and its names. Gives nothing if the file has other program headers than those that were loaded.
    pub fn read(path: &str, loaded_headers: &[u8]) -> Option<Self> {
        let (file, endian) = (&ReadCache::new(File::open(path).ok()?), NativeEndian);
        let header = Header::parse(file).ok()?;
        (object::bytes_of_slice(header.program_headers(endian, file).ok()?) == loaded_headers).then_some(())?;
        let sections = header.sections(endian, file).ok()?;
        let table_of = |kind| sections.symbols(endian, file, kind).ok().filter(|it| !it.is_empty());
        let table = table_of(SHT_SYMTAB).or_else(|| table_of(SHT_DYNSYM))?;
        let names = sections.section(table.string_section()).ok()?.data(endian, file).ok()?.to_vec();
        let defined = table.iter().filter(|it| it.st_type() == STT_FUNC && !it.is_undefined(endian));
        let placed = defined.map(|it| {
            let [start, size] = [it.st_value(endian), it.st_size(endian)].map(Into::<u64>::into);
            (start..start.saturating_add(size), it.st_name(endian))
        });
        let mut functions: Vec<_> = placed.filter(|(addresses, _)| !addresses.is_empty()).collect();
        // The last of several names for one address is found, and `malloc` is better known than `__libc_malloc`.
        functions.sort_unstable_by_key(|(at, name)| (at.start, Reverse(names.get(*name as usize) == Some(&b'_'))));
        Some(Self { functions, names })
    }

    /// A stripped library still names what it exports, so an address past a function's end is not that function's.
    pub fn name_at(&self, address: u64) -> Option<&str> {
        let (addresses, name) = self.functions[..self.functions.partition_point(|it| it.0.start <= address)].last()?;
        let name = CStr::from_bytes_until_nul(self.names.get(*name as usize..)?).ok()?.to_str().ok()?;
        // Compilers split and specialise a function, as in `parse.part.0` and `parse.cold`. Rust's own names have dots.
        let plain = name.split('.').next().filter(|_| !name.contains(".."));
        Some(plain.unwrap_or(name)).filter(|it| addresses.contains(&address) && !it.is_empty())
    }
}
