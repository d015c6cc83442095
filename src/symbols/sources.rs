//! The text of a frame's file, for showing its hot lines.

use super::project::{Project, is_script, local_path};
use crate::model::Sources;
use std::sync::Arc;

/// From a source map, or else from the project. `None` for any file that may not be read.
pub fn source_text(sources: &Sources, file: &str) -> Option<Arc<str>> {
    if let Some(text) = sources.embedded.get(file) {
        return text.clone();
    }
    let project = Project::new(sources.root.as_ref()?);
    // A link with a script's name could lead to any file, so the real path is what must look like one.
    super::project::read_text(&project.admit(local_path(file)?).filter(|real| is_script(real))?).map(Arc::from)
}

/// Lines as JavaScript counts them: `str::lines` would miss a lone CR, U+2028 and U+2029.
pub fn source_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}']))
}
