//! How far source maps have taken the frames of one thread.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MapSearch {
    /// Nobody has looked for the maps that its scripts link to.
    #[default]
    Pending,
    /// The maps were looked for when it was stored. A later build's maps would not fit.
    Done,
    /// Some frames may be mapped, and the file does not say which. So none can be mapped now.
    Closed,
}

/// Why a script's frames are not where its source has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MapFault {
    Missing,
    Broken,
    Stale,
    Ambiguous,
    /// The positions are those of another text than the file on disk.
    OtherText,
    /// The functions are in place, but the lines inside them are those of another text.
    OtherLines,
}

/// Each member goes by a script's file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scripts {
    pub search: MapSearch,
    /// Maps that the recorder took from the process's memory, as JSON. They leave once they are applied.
    pub maps: BTreeMap<String, String>,
    /// The scripts that were mapped and the files that they gave. A frame must not be mapped twice.
    pub mapped: BTreeSet<String>,
    /// The files that a map calls a third party's, though their paths do not say so.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub ignored: BTreeSet<String>,
    pub faults: BTreeMap<String, MapFault>,
    /// V8 gave the positions, so they can be checked against the text on disk.
    #[serde(skip)]
    pub has_v8_positions: bool,
    /// The texts came with the recording, so they are stored with it.
    #[serde(skip)]
    pub has_own_sources: bool,
}

impl Scripts {
    pub fn closed() -> Self {
        Self { search: MapSearch::Closed, ..Self::default() }
    }

    /// Adds what is known of another recording of the same thread.
    pub fn add_all(&mut self, other: &Self) {
        self.maps.extend(other.maps.clone());
        self.mapped.extend(other.mapped.clone());
        self.ignored.extend(other.ignored.clone());
        self.faults.extend(other.faults.clone());
    }

    /// Whether every frame is known to be as it was recorded, and open to any map.
    pub fn is_untouched(&self) -> bool {
        self.search == MapSearch::Pending && self.mapped.is_empty()
    }

    /// Whether a map may be applied to this script. The caller vouches for one that `is_supplied`.
    pub fn is_open(&self, file: &str, is_supplied: bool) -> bool {
        let lacked_map =
            || matches!(self.faults.get(file), Some(MapFault::Missing | MapFault::Broken | MapFault::Ambiguous));
        !self.mapped.contains(file)
            && match self.search {
                MapSearch::Pending => true,
                MapSearch::Done => is_supplied || lacked_map(),
                MapSearch::Closed => false,
            }
    }
}

impl MapFault {
    pub const CODES: [&str; 5] =
        ["source-map-missing", "source-map-broken", "source-map-stale", "source-map-ambiguous", "source-mismatch"];

    /// The code of its warning.
    pub fn code(self) -> &'static str {
        Self::CODES[(self as usize).min(Self::OtherText as usize)]
    }
}
