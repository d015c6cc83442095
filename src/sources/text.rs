//! The text of a frame's file, for showing its hot lines.

use super::project::Project;
use crate::model::{Profile, Sources};
use std::path::Path;
use std::sync::Arc;

/// The embedded text of a file, or else the project's. It is `None` for any file that may not be read.
pub fn source_text(sources: &Sources, file: &str) -> Option<Arc<str>> {
    if let Some(text) = sources.embedded.get(file) {
        return text.clone();
    }
    let project = Project::new(sources.root.as_ref()?);
    project.host.read_text(&project.admit_script(file)?).map(Arc::from)
}

/// Like [`source_text`], but for a file of at most `most` bytes that has not changed since the profile was loaded either.
pub fn recorded_text(profile: &Profile, file: &str, most: u64) -> Option<String> {
    if let Some(text) = profile.sources.embedded.get(file) {
        return text.as_deref().filter(|text| text.len() as u64 <= most).map(String::from);
    }
    let project = Project::new(profile.sources.root.as_ref()?);
    let path = project.admit_script(file)?;
    let metadata = project.host.metadata(&path).ok()?;
    let written = profile.threads.iter().filter_map(|thread| thread.written).min();
    let has_changed = metadata.modified.zip(written).is_some_and(|(changed, written)| changed > written);
    (metadata.size <= most && !has_changed).then(|| project.host.read_text(&path))?
}

/// Hides the text of files that changed after the profile was written, since their lines are no longer those that ran.
pub fn hide_changed_files(profile: &mut Profile, project: &Project) {
    let Some(written) = profile.threads.iter().filter_map(|thread| thread.written).min() else { return };
    for file in profile.functions.files().filter(|file| project.seems_to_hold(file)) {
        if project.host.modified(Path::new(file)).is_some_and(|changed| changed > written) {
            Arc::make_mut(&mut profile.sources).embedded.entry(file.into()).or_default();
        }
    }
}

/// Lines as JavaScript counts them: `str::lines` would miss a lone CR, U+2028 and U+2029.
pub fn source_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}']))
}
