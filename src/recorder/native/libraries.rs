//! The libraries that the process has loaded, and the names of addresses in them.

use super::symbols::Symbols;
use crate::recorder::v8::address_in_v8;
use crate::recording::{Code, Frame, Interrupted, Sampled};
use crate::symbols::base_name;
use foldhash::HashMap;
use libc::{c_int, c_void, dl_phdr_info};
use std::ffi::CStr;
use std::ops::Range;

/// Stands for all that an addon asks of Node and V8. Their symbols would take long to read.
const IN_NODE: &str = "(Node and V8)";

#[derive(PartialEq)]
pub enum Kind {
    Addon,
    Node,
    Other,
}

pub struct Library {
    pub kind: Kind,
    pub code: Range<usize>,
    path: String,
    /// What the loader has added to the file's addresses.
    shift: usize,
    /// Its program headers, which tell whether the file is still the one that was loaded.
    headers: Vec<u8>,
}

/// All but our own addon.
pub fn loaded() -> Vec<Library> {
    unsafe extern "C" fn add(info: *mut dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the loader's record is valid during this call, and `list` is the one below.
        unsafe { (*list.cast::<Vec<Library>>()).extend(library_of(&*info)) };
        0
    }
    let mut list = Vec::<Library>::new();
    // SAFETY: the list outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut list).cast()) };
    list
}

/// # Safety
/// The loader must have filled in `info`, and still hold the library.
unsafe fn library_of(info: &dl_phdr_info) -> Option<Library> {
    if info.dlpi_name.is_null() || info.dlpi_phdr.is_null() {
        return None;
    }
    // SAFETY: the name ends in a zero, and there are that many headers, which have no padding.
    let (path, segments, headers) = unsafe {
        let segments = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
        let bytes = std::slice::from_raw_parts(info.dlpi_phdr.cast::<u8>(), size_of_val(segments));
        (CStr::from_ptr(info.dlpi_name).to_string_lossy(), segments, bytes)
    };
    let shift = info.dlpi_addr as usize;
    let executable = segments.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_X != 0);
    let ranges = executable.map(|it| (shift.wrapping_add(it.p_vaddr as usize), it.p_memsz as usize));
    let code = ranges.map(|(start, size)| start..start + size).reduce(|first, last| first.start..last.end)?;
    let kind = match () {
        () if code.contains(&(loaded as *const () as usize)) => return None,
        () if path.ends_with(".node") => Kind::Addon,
        () if path.is_empty() || code.contains(&address_in_v8()) => Kind::Node,
        () => Kind::Other,
    };
    Some(Library { kind, code, path: path.into(), shift, headers: headers.into() })
}

#[derive(Default)]
pub struct Libraries {
    loaded: Vec<Library>,
    /// By path and shift. A file is read once, and only if a sample needs it.
    symbols: HashMap<(String, usize), Option<Symbols>>,
}

impl Libraries {
    pub fn name_addons(&mut self, sampled: &mut Sampled, ticks: &[Interrupted], own_folder: &str) {
        self.loaded = loaded();
        if self.loaded.iter().any(|it| it.kind == Kind::Addon) {
            sampled.find_addons(ticks, self, own_folder);
        }
    }
}

impl Code for Libraries {
    fn addon_at(&self, address: usize) -> Option<usize> {
        self.loaded.iter().position(|it| it.kind == Kind::Addon && it.code.contains(&address))
    }

    fn frame_at(&mut self, address: usize, addon: usize) -> Frame {
        let library = self.loaded.iter().find(|it| it.kind != Kind::Node && it.code.contains(&address));
        let name = library.map_or(IN_NODE, |Library { path, shift, headers, .. }| {
            let symbols = self.symbols.entry((path.clone(), *shift)).or_insert_with(|| Symbols::read(path, headers));
            symbols.as_ref().and_then(|it| it.name_at(address.wrapping_sub(*shift) as u64)).unwrap_or(base_name(path))
        });
        Frame { url: self.loaded[addon].path.clone(), ..Frame::without_script(name) }
    }
}
