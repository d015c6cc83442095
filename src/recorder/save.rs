//! Writes a recording where it is to go, with no help from JavaScript.

use crate::analysis::Analysis;
use crate::edge::{Browsers, read_viewer, root_on_disk, write_file};
use crate::error::Result;
use crate::export::{ReportOptions, page_of_metrics};
use crate::formats::Options;
use crate::model::Metric;
use crate::recording::Finished;
use serde::Deserialize;
use std::fmt::Display;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Destination {
    Cpuprofile {
        path: PathBuf,
    },
    Jsonxl {
        path: PathBuf,
    },
    Report {
        path: PathBuf,
        viewer: PathBuf,
        options: ReportOptions,
        browsers: Option<Browsers>,
    },
    /// `lib/record/inbox.js` has the rules.
    Inbox {
        path: PathBuf,
    },
    /// JavaScript saves something else when it hears of the ending, so signals are guarded all the same.
    Script,
}

/// One line on stderr. A closed stderr must not change how the program ends.
pub fn notice(message: impl Display) {
    let line = format!("cpuprof: {}\n", message.to_string().replace(char::is_control, "\u{fffd}"));
    _ = std::io::stderr().write_all(line.as_bytes());
}

/// Failures are printed, so that the others are still written and the exit status stays the program's.
pub fn save(finished: &Result<Finished>, destinations: &mut [Destination], is_end: bool) {
    for destination in destinations {
        let Err(error) = finished.as_ref().map_err(Clone::clone).and_then(|it| destination.write(it, is_end)) else {
            continue;
        };
        match destination {
            Destination::Inbox { path } => {
                _ = fs::write(path.with_extension("failed"), &error.message);
                notice(format_args!("cannot record process {}: {}", std::process::id(), error.message));
            }
            _ => notice(error.message),
        }
    }
}

impl Destination {
    fn write(&mut self, finished: &Finished, is_end: bool) -> Result<()> {
        match self {
            Self::Cpuprofile { path } => write_file(path, &finished.to_json()?),
            Self::Jsonxl { path } => write_file(path, &crate::jsonxl::encode(&finished.to_json()?)?),
            Self::Report { path, viewer, options, browsers } => {
                write_file(path, &report_of(finished, viewer, options)?)?;
                browsers.take_if(|_| is_end).and_then(|browsers| browsers.open(path)).into_iter().for_each(notice);
                Ok(())
            }
            Self::Script => Ok(()),
            // With the inbox gone, `run` has stopped waiting for this process.
            Self::Inbox { path } if !path.with_extension("started").exists() => Ok(()),
            Self::Inbox { path } => {
                (!is_end).then(|| fs::write(path.with_extension("open"), ""));
                write_file(path, &finished.to_json()?)?;
                is_end.then(|| fs::remove_file(path.with_extension("open")));
                Ok(())
            }
        }
    }

    /// The program goes on, although this was written for good.
    pub(super) fn reopen(&self) {
        if let Self::Inbox { path } = self {
            _ = fs::write(path.with_extension("open"), "");
        }
    }
}

fn report_of(finished: &Finished, viewer: &Path, report: &ReportOptions) -> Result<Vec<u8>> {
    let load =
        |metric| finished.load(&Options { metric, root: Some(root_on_disk(&report.root)), ..Options::default() });
    let first = load(None)?;
    let others = first.metrics.iter().skip(1).filter(|&metric| metric != Metric::CPU).map(|it| load(Some(it.clone())));
    let metrics =
        [Ok(first.clone())].into_iter().chain(others).map(|it| it.map(Analysis::new)).collect::<Result<Vec<_>>>()?;
    page_of_metrics(&read_viewer(viewer)?, &Vec::from_iter(&metrics), report)
}
