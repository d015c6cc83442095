//! A script's own text, and what is worked out from that alone.

use super::kept::{Item, Key, kept};
use super::map::Map;
use super::reading::{embedded_map, reference};
use super::text::Text;
use crate::host::Host;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub struct Generated {
    pub text: Arc<Text>,
    url: OnceLock<Option<Range<usize>>>,
    inline_map: OnceLock<Arc<Map>>,
}

impl Generated {
    pub fn read(host: &dyn Host, path: &Path) -> Option<Arc<Self>> {
        let key = Key::Script(path.into());
        let earlier = kept().get(&key);
        if let Some(Item::Script(script)) = earlier
            && host.has_text(path, &script.text.text)
        {
            return Some(script);
        }
        let text = Arc::new(Text::new(host.read_text(path)?).ok()?);
        let script = Arc::new(Self { text, url: OnceLock::new(), inline_map: OnceLock::new() });
        kept().insert(key, Item::Script(script.clone()));
        Some(script)
    }

    /// The URL of its map.
    pub fn url(&self) -> Option<&str> {
        let text = &*self.text.text;
        let place = |url: &str| {
            let start = url.as_ptr().addr() - text.as_ptr().addr();
            start..start + url.len()
        };
        self.url.get_or_init(|| reference(text).map(place)).clone().map(|range| &text[range])
    }

    /// The map in its `data:` URL. Through links, one script can have several names as `base`.
    pub fn inline_map(&self, base: &str) -> Option<Arc<Map>> {
        if let Some(map) = self.inline_map.get().filter(|map| map.base == base) {
            return Some(map.clone());
        }
        let map = Arc::new(Map::of(embedded_map(self.url()?.strip_prefix("data:")?)?, base)?);
        self.inline_map.get_or_init(|| map.clone());
        Some(map)
    }

    pub fn size(&self) -> usize {
        self.text.size() + self.inline_map.get().map_or(0, |map| map.size())
    }
}
