//! Finds the scripts whose recorded positions cannot belong to the file on disk, as when a loader compiled it in
//! memory and nobody recorded the map.

use super::open_scripts::{RecordedScript, scripts_where};
use super::rebuild::is_stale;
use super::text::Text;
use crate::error::Result;
use crate::model::{Category, Function, MapFault, MapSearch, Position, Profile, Scripts};
use crate::sources::Project;
use std::sync::Arc;

/// A larger JavaScript file is a bundle, which runs as it is. To read it would take longer than the rest of a load.
const LARGEST_WRITTEN_BY_HAND: u64 = 256 << 10;

pub fn check_positions(profile: &mut Profile, project: &Project) -> Result<()> {
    let is_checked = |scripts: &Scripts| scripts.has_v8_positions && scripts.search == MapSearch::Pending;
    let recorded = profile.clone();
    let scripts = scripts_where(&recorded, is_checked, |scripts, file| !scripts.mapped.contains(file))?;
    let is_from_deno = || recorded.functions.files().any(|file| file.starts_with("ext:"));
    for script in scripts.iter().filter(|script| recorded.functions[script.functions[0]].category == Category::App) {
        let Some(fits) = fits_file(&recorded, script, project) else { continue };
        // Deno maps the functions of what it compiles, but not their lines.
        let fault = match fits {
            false => MapFault::OtherText,
            true if !is_javascript(script.file) && is_from_deno() => MapFault::OtherLines,
            true => continue,
        };
        for thread in &mut profile.threads {
            if !is_checked(&thread.scripts) || thread.scripts.mapped.contains(script.file) {
                continue;
            }
            Arc::make_mut(&mut thread.scripts).faults.entry(script.file.into()).or_insert(fault);
            if fault == MapFault::OtherLines {
                Arc::make_mut(&mut thread.line_ticks)
                    .retain(|it| recorded.function_at(it.node).file != Some(script.id));
            }
        }
    }
    Ok(())
}

fn is_javascript(file: &str) -> bool {
    [".js", ".cjs", ".mjs"].iter().any(|extension| file.ends_with(extension))
}

/// Whether the recorded positions fit the file, or `None` if that cannot be told. A file that changed after the
/// recording is not checked, since its text is hidden anyway.
fn fits_file(profile: &Profile, script: &RecordedScript, project: &Project) -> Option<bool> {
    if placed_functions(profile, script).next().is_none() || !project.seems_to_hold(script.file) {
        return None;
    }
    let path = project.admit_script(script.file)?;
    let metadata = project.host.metadata(&path).ok()?;
    let is_bundle = is_javascript(script.file) && metadata.size > LARGEST_WRITTEN_BY_HAND;
    if is_bundle || profile.threads.iter().any(|thread| is_stale(metadata.modified, thread)) {
        return None;
    }
    let text = Text::new(project.host.read_text(&path)?).ok()?;
    Some(fits_text(profile, script, &text, is_javascript(script.file)))
}

pub fn fits_text(profile: &Profile, script: &RecordedScript, text: &Text, is_javascript: bool) -> bool {
    placed_functions(profile, script).all(|function| can_start_at(text, function.position, is_javascript))
}

fn placed_functions<'a>(profile: &'a Profile, script: &'a RecordedScript) -> impl Iterator<Item = &'a Function> {
    script.functions.iter().map(|&id| &profile.functions[id]).filter(|it| has_own_position(it))
}

/// Top-level code and the initializers that V8 makes for a class have no head.
fn has_own_position(function: &Function) -> bool {
    function.position > Position::TOP && function.position.column > 0 && !function.name.starts_with('<')
}

/// V8 places a function at its opening parenthesis, or at a word: `async`, `class` or an arrow's one parameter.
fn can_start_at(text: &Text, at: Position, is_javascript: bool) -> bool {
    let offset = text.offset(at.line - 1, at.column - 1);
    // A byte order mark or a module wrapper shifts the columns of the first line, which is still the right line.
    if at.line == 1 {
        return is_javascript || offset.is_some();
    }
    // Programs that write profiles give column 1 where they know only the line.
    if at.column == 1 {
        return offset.is_some();
    }
    let Some((before, rest)) = offset.map(|offset| text.text.split_at(offset)) else { return false };
    let is_in_word = |char: char| char.is_alphanumeric() || matches!(char, '_' | '$');
    rest.starts_with(['(', '<']) || (rest.starts_with(is_in_word) && !before.ends_with(is_in_word))
}
