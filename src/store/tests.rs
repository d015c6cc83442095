use super::{MEMBER, Stored, VERSION};
use crate::error::Code;
use crate::formats::{Options, write};
use crate::load::load_bytes;
use crate::model::{LabelCount, Mark, Span, Turn};
use crate::testing::{load, profile, samples};
use serde_json::{Value, json};

fn with_member(member: Value) -> String {
    let mut file: Value = serde_json::from_slice(&write(&profile("a 1 \n b 1 \n c 1"), "cpuprofile").unwrap()).unwrap();
    file[MEMBER] = member;
    file.to_string()
}

#[test]
fn all_that_a_thread_has_reads_back() {
    let mut written = profile("a 1 job=x \n a;b 2 \n a 7 job=y");
    let thread = &mut written.threads[0];
    thread.marks = vec![Mark { name: "ready".into(), time: 500.0 }].into();
    thread.spans = vec![Span { name: "load".into(), start: 1000.0, end: 2500.0 }].into();
    thread.turns = Some(vec![Turn { time: 1000.0, waited: 0.0 }, Turn { time: 3000.0, waited: 20.0 }].into());
    thread.label_counts =
        Some(vec![LabelCount { set: thread.samples.label_set(2), key: "job".into(), count: 4, latency: None }].into());
    for format in ["cpuprofile", "jsonxl"] {
        let read = load(write(&written, format).unwrap());
        assert_eq!(samples(&read), samples(&written));
        let (new, old) = (&read.threads[0], &written.threads[0]);
        assert_eq!((&new.marks, &new.spans, &new.turns), (&old.marks, &old.spans, &old.turns));
        let count = &new.label_counts.as_ref().unwrap()[0];
        assert_eq!((read.label_sets.value(count.set, "job"), count.count), (Some("y"), 4));
    }
}

#[test]
fn a_recorder_labels_samples_by_time() {
    let labels = json!({ "sets": [{}, { "job": "x" }], "changes": [500, 1, 1000, 0] });
    assert_eq!(
        samples(&load(with_member(json!({ "version": 2, "labels": labels })))),
        ["@0 a 1", "@1 b 1 job=x", "@2 c 1"]
    );
}

#[test]
fn a_later_version_is_refused_before_its_members_are_read() {
    let error = Stored::from_json(&json!({ "version": VERSION + 1, "turns": "new" }).to_string()).err().unwrap();
    assert_eq!(error.code, Code::UnknownFormat);
    assert!(error.message.contains(&format!("format version {}", VERSION + 1)));
}

#[test]
fn a_damaged_member_is_malformed() {
    for member in
        [json!({}), json!({ "version": 2, "turns": "x" }), json!({ "version": 2, "labels": { "runs": [1, 5] } })]
    {
        assert_eq!(load_bytes(with_member(member).as_bytes(), &Options::default()).unwrap_err().code, Code::Malformed);
    }
}
