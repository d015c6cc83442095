//! The engine's one entrance in WebAssembly: dropped files go in, and their report comes out. `viewer/drop/worker.ts` calls it.

mod dropped;
mod memcmp;

use crate::analysis::THRESHOLD;
use crate::analysis::{Analysis, Comparison, Design};
use crate::error::{Code, Error, Result};
use crate::export::{ReportOptions, Viewer, comparison_payload, page_of_metrics, report_page};
use crate::formats::Options;
use crate::host::Root;
use crate::load::{load_files, runs_in};
use crate::model::{Metric, Profile};
use crate::source_maps::SourceMaps;
use dropped::Dropped;
use serde::Deserialize;
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

/// No dropped file lies in it, so a profile can make the engine read none.
const NO_PROJECT: &str = "/(no project)";

/// The files and folders that were dropped together.
#[derive(Deserialize)]
struct Side {
    /// Where its files start among all those of the page.
    first: u32,
    files: Vec<(PathBuf, u64)>,
}

#[derive(Deserialize)]
struct Request {
    viewer: Viewer,
    head: Side,
    base: Option<Side>,
}

struct Input {
    files: Arc<Dropped>,
    paths: Vec<PathBuf>,
    options: Options,
}

impl Input {
    fn of(Side { first, files }: Side) -> Self {
        let (maps, others): (Vec<_>, Vec<_>) =
            files.iter().map(|it| it.0.clone()).partition(|path| path.extension().is_some_and(|it| it == "map"));
        // A map alone is read as a profile, to be refused in the command's words.
        let mut paths: Vec<_> = if others.is_empty() { &maps } else { &others }
            .iter()
            .filter_map(|it| Some(PathBuf::from(it.iter().next()?)))
            .collect();
        paths.dedup();
        let files = Arc::new(Dropped::new(first, files));
        let source_maps = if maps.is_empty() { SourceMaps::Find(true) } else { SourceMaps::Named(maps) };
        let root = Some(Root { path: NO_PROJECT.into(), host: files.clone() });
        Self { files, paths, options: Options { root, source_maps, ..Options::default() } }
    }

    fn load(&self, paths: &[PathBuf], metric: Option<&str>) -> Result<Profile> {
        load_files(&*self.files, paths, &Options { metric: metric.map(Into::into), ..self.options.clone() })
    }

    fn runs(&self) -> Result<Vec<Profile>> {
        let runs_of = |path: &PathBuf| {
            Some(runs_in(&*self.files, path)).filter(|it| !it.is_empty()).unwrap_or(vec![path.clone()])
        };
        self.paths.iter().flat_map(runs_of).map(|run| self.load(&[run], None)).collect()
    }
}

fn report(request: &[u8]) -> Result<Vec<u8>> {
    let Request { viewer, head, base } = serde_json::from_slice(request).map_err(Error::invalid_argument)?;
    let (head, options) = (Input::of(head), ReportOptions { root: NO_PROJECT.into(), sources: true });
    if let Some(base) = base {
        let comparison = Comparison::of(&Input::of(base).runs()?, &head.runs()?, THRESHOLD, Design::Independent)?;
        return report_page(&viewer, "Comparison", &comparison_payload(&comparison, &options)?);
    }
    let first = head.load(&head.paths, None)?;
    let others =
        first.metrics.iter().filter(|&it| *it != first.metric.name && !(it == Metric::CPU && first.has_clocks()));
    let others: Vec<_> = others.filter_map(|metric| head.load(&head.paths, Some(metric)).ok()).collect();
    let metrics: Vec<_> = [first].into_iter().chain(others).map(Analysis::new).collect();
    page_of_metrics(&viewer, &metrics.iter().collect::<Vec<_>>(), &options)
}

thread_local! {
    /// The request, and then the answer.
    static MESSAGE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn make_room(length: usize) {
    MESSAGE.set(vec![0; length]);
}

#[unsafe(no_mangle)]
extern "C" fn message_start() -> *mut u8 {
    MESSAGE.with_borrow_mut(|message| message.as_mut_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn message_length() -> usize {
    MESSAGE.with_borrow(Vec::len)
}

/// Gives 0 with a page, 1 with the words of an error, and 2 with those of a limit.
#[unsafe(no_mangle)]
extern "C" fn answer() -> u32 {
    let (status, message) = match report(&MESSAGE.take()) {
        Ok(page) => (0, page),
        Err(Error { code, message }) => (if code == Code::Limit { 2 } else { 1 }, message.into_bytes()),
    };
    MESSAGE.set(message);
    status
}
