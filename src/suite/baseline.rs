//! An earlier run's `results.json`.

use super::noise::Earlier;
use super::outcome::{Outcome, Status, VERSION};
use crate::error::{Error, Result};
use foldhash::HashMap;
use serde::Deserialize;
use std::collections::VecDeque;

#[derive(Deserialize)]
struct Stamp {
    version: u32,
}

#[derive(Deserialize)]
struct Stored {
    tests: Vec<StoredTest>,
}

#[derive(Deserialize)]
struct StoredTest {
    file: String,
    project: Option<String>,
    name: String,
    status: Status,
    wall: Option<f64>,
    cpu: f64,
    #[serde(default)]
    gc: f64,
    #[serde(default)]
    overlapping: bool,
}

/// By project, file and name; namesakes in their order. A test that cannot be compared has no time.
#[derive(Default)]
pub struct Baseline(HashMap<(Option<String>, String, String), VecDeque<Option<Earlier>>>);

impl Baseline {
    pub fn add(&mut self, bytes: &[u8]) -> Result<()> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let unreadable = |error| Error::malformed(format_args!("it is not a results.json: {error}"));
        let Stamp { version } = serde_json::from_str(&text).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::unknown_format(format_args!(
                "its version is {version}, and this release reads {VERSION}"
            )));
        }
        for test in serde_json::from_str::<Stored>(&text).map_err(unreadable)?.tests {
            // A test that was not measured has no wall time.
            let is_sound = test.status == Status::Passed && !test.overlapping && test.wall != Some(0.0);
            let earlier = is_sound.then_some(Earlier { cpu: test.cpu, gc: test.gc });
            self.0.entry((test.project, test.file.replace('\\', "/"), test.name)).or_default().push_back(earlier);
        }
        Ok(())
    }

    /// Each call takes the next of the test's namesakes.
    pub(super) fn take(&mut self, test: &Outcome) -> Option<Earlier> {
        self.0.get_mut(&(test.project.clone(), test.file.clone(), test.name.clone()))?.pop_front()?
    }
}
