//! A `.cpuprofile` as JSONXL, straight from its columns.

use super::document::{Document, Frame};
use super::write::checked_size;
use crate::error::Result;
use crate::jsonxl::{Encoder, encode_object};
use crate::memory::{collected, filled};
use crate::model::Profile;

pub fn write(profile: &Profile) -> Result<Vec<u8>> {
    let document = Document::of(profile, true)?;
    // Readers spell the frames out again.
    let size = |frame: &Frame| (frame.name.len() + frame.url.len() + frame.deopt_reason.map_or(0, str::len)) as u64;
    checked_size(document.frame_of.iter().map(|&index| size(&document.frames[index as usize])).sum())?;
    let times = format!(r#"{{"startTime":{},"endTime":{}}}"#, document.start_time, document.end_time);
    let added = [b"{", &document.members[1..]].concat();
    encode_object(|members| {
        write_nodes(members.array("nodes", document.frame_of.len())?, &document)?;
        members.extend(times.as_bytes())?;
        if let Some(timeline) = &document.timeline {
            let (count, positions) = (timeline.ids().len(), timeline.positions());
            members.array("samples", count)?.counts(timeline.ids().map(u64::from))?;
            members.array("timeDeltas", count)?.numbers(timeline.deltas())?;
            if !positions.is_empty() {
                members.array("lines", count)?.counts(positions.iter().map(|position| position.line.into()))?;
                members.array("columns", count)?.counts(positions.iter().map(|position| position.column.into()))?;
            }
        }
        members.extend(&added)
    })
}

fn write_nodes<'a>(out: &mut Encoder<'a>, document: &Document<'a>) -> Result<()> {
    let Document { frames, frame_of, hits, children, ticks, .. } = document;
    let frame_of = || frame_of.iter().map(|&index| index as usize);
    // The names of functions that a filter dropped must stay out of the file.
    let mut is_written = filled(frames.len(), false)?;
    frame_of().for_each(|index| is_written[index] = true);
    let strings = collected(frames.iter().zip(is_written).map(|(frame, is_written)| {
        let texts = [Some(frame.name), Some(frame.script_id), Some(frame.url), frame.deopt_reason];
        texts.map(|text| text.filter(|_| is_written).map(|text| out.intern(text)))
    }))?;
    let [names, script_ids, urls, deopt_reasons] = [0, 1, 2, 3]
        .map(|column| (frame_of(), &strings, column))
        .map(|(indexes, strings, column)| indexes.map(move |index| strings[index][column]));
    let has_deopts = strings.iter().any(|[.., reason]| reason.is_some());
    let optional = [
        ("children", !children.are_all_empty()),
        ("deoptReason", has_deopts),
        ("positionTicks", !ticks.are_all_empty()),
    ];
    let present = optional.into_iter().filter_map(|(key, is_present)| is_present.then_some(key));
    let keys: Vec<_> = ["id", "callFrame", "hitCount"].into_iter().chain(present).map(|key| out.intern(key)).collect();

    out.objects(&keys)?;
    out.counts((0..hits.len()).map(|index| index as u64 + 1))?;
    let keys = ["functionName", "scriptId", "url", "lineNumber", "columnNumber"].map(|key| out.intern(key));
    out.objects(&keys)?;
    [names, script_ids, urls].into_iter().try_for_each(|column| out.strings(column))?;
    out.numbers(frame_of().map(|index| frames[index].line as f64))?;
    out.numbers(frame_of().map(|index| frames[index].column as f64))?;
    out.counts(hits.iter().copied())?;
    if !children.are_all_empty() {
        out.arrays(children.iter(), |out, ids| out.counts(ids.iter().map(|&id| id.into())))?;
    }
    if has_deopts {
        out.strings(deopt_reasons)?;
    }
    if !ticks.are_all_empty() {
        let keys = ["line", "ticks"].map(|key| out.intern(key));
        out.arrays(ticks.iter(), |out, ticks| {
            out.objects(&keys)?;
            out.counts(ticks.iter().map(|it| it.line.into()))?;
            out.counts(ticks.iter().map(|it| it.ticks.into()))
        })?;
    }
    Ok(())
}
