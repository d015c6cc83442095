//! Where a source's functions start. Finding that takes longer than all the rest of a small profile's summary.

use super::kept::{Item, Key, TrimsKept, kept};
use super::text::Text;
use crate::sources::FunctionStarts;
use std::sync::Arc;

pub struct Outline {
    pub text: Text,
    /// `None` for a text that is no script.
    pub starts: Option<FunctionStarts>,
    pub(super) size: usize,
}

pub fn outline_of(file: &str, text: String) -> Option<Arc<Outline>> {
    let key = Key::Outline(file.into());
    let earlier = kept().get(&key);
    if let Some(Item::Outline(outline)) = earlier
        && *outline.text.text == *text
    {
        return Some(outline);
    }
    let _trim = TrimsKept;
    let (starts, text) = (FunctionStarts::of(&text), Text::new(text).ok()?);
    let size = text.size() + starts.as_ref().map_or(0, FunctionStarts::size);
    let outline = Arc::new(Outline { text, starts, size });
    kept().insert(key, Item::Outline(outline.clone()));
    Some(outline)
}
