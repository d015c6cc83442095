//! Recordings of made-up segments. The sampler's period is 1,000.

use super::{Frame, Node, Note, Notes, Reading, Recording, Sample, Sampled, Segment, Subject, TurnLog};
use crate::formats::Options;
use crate::load::load_bytes;
use crate::model::Profile;

/// Each tick is its time, and a stack such as `main;parse`. A name with a slash is also its file.
fn sampled(ticks: &[(u32, &str)], end: f64) -> Sampled {
    let nodes = vec![Node { parent: 0, frame: 0, hits: 0 }];
    let mut sampled = Sampled { frames: vec![Frame::without_script("(root)")], nodes, end, ..Sampled::default() };
    for &(time, stack) in ticks {
        let mut node = 0;
        for name in stack.split(';') {
            let url = if name.contains('/') { name.into() } else { String::new() };
            sampled.frames.push(Frame { url, ..Frame::without_script(name) });
            sampled.nodes.push(Node { parent: node, frame: sampled.frames.len() as u32 - 1, hits: 0 });
            node = sampled.nodes.len() as u32 - 1;
        }
        sampled.nodes[node as usize].hits = 1;
        sampled.samples.push(Sample { node, time: time.into(), is_parked: stack == "park" });
    }
    sampled
}

fn segment(ticks: &[(u32, &str)], end: f64) -> Segment {
    Segment { sampled: Some(sampled(ticks, end)), period: 1000.0, end, ..Segment::default() }
}

fn readings(rows: &[[u32; 3]]) -> Vec<Reading> {
    let reading = |&[time, cpu, starved]: &[u32; 3]| Reading {
        time: time.into(),
        cpu: cpu.into(),
        starved: Some(starved.into()),
    };
    rows.iter().map(reading).collect()
}

/// It also checks that the stored text reads as the same profile.
fn profile_of(thread_id: i64, segment: &Segment) -> Profile {
    let subject = Subject { interval: 1.0, thread_id, own_folder: "/own".into(), ..Subject::default() };
    let mut recording = Recording::new(subject, 0.0);
    recording.add(segment);
    let finished = recording.finish(&[], &Default::default()).unwrap();
    let profile = finished.load(&Options::default()).unwrap();
    profile.check().unwrap();
    assert_eq!(profile, load_bytes(&finished.to_json().unwrap(), &Options::default()).unwrap());
    profile
}

/// Each run of samples: its innermost function, and its time.
fn runs(segment: &Segment) -> Vec<(String, f64)> {
    runs_in(&profile_of(0, segment))
}

fn runs_in(profile: &Profile) -> Vec<(String, f64)> {
    let entries: Vec<_> = profile.threads[0].samples.entries().collect();
    let run = |run: &[(_, f64)]| (profile.function_at(run[0].0).name.to_string(), run.iter().map(|it| it.1).sum());
    entries.chunk_by(|a, b| a.0 == b.0).map(run).collect()
}

fn named<const N: usize>(runs: [(&str, u32); N]) -> [(String, f64); N] {
    runs.map(|(name, time)| (name.into(), time.into()))
}

#[test]
fn a_late_tick_has_the_time_since_it_was_due() {
    let segment = segment(&[(1000, "parse"), (9000, "read"), (10_000, "print")], 11_000.0);
    assert_eq!(runs(&segment), named([("parse", 2000), ("read", 8000), ("print", 1000)]));
}

#[test]
fn a_tick_that_a_wait_held_back_is_idle_from_when_it_was_due() {
    let mut turns = TurnLog::new(0.0, 0.0);
    turns.ask_for_events(1500.0);
    turns.end_turn(9500.0, 6500.0, true);
    let ticks = [(1000, "before"), (8000, "(program)"), (9000, "after")];
    let segment = Segment { polls: Some(turns.take(10_000.0, 6500.0)), ..segment(&ticks, 10_000.0) };
    assert_eq!(runs(&segment), named([("before", 2000), ("(idle)", 7000), ("after", 1000)]));
}

#[test]
fn a_gap_is_a_pause_only_if_the_whole_process_stood_still() {
    let ticks = [(1000, "work"), (100_000, "work")];
    let paused = |cpu| Segment {
        pauses: vec![10_000.0..100_000.0, 200_000.0..300_000.0],
        readings: readings(&[[0, 0, 0], [1000, 1000, 0], [100_000, cpu, 0]]),
        ..segment(&ticks, 101_000.0)
    };
    assert_eq!(runs(&paused(1500)), named([("work", 2000), ("(no samples)", 98_000), ("work", 1000)]));
    assert_eq!(runs(&paused(99_000)), named([("work", 101_000)]));
}

#[test]
fn each_sample_has_its_cpu_and_its_wait_for_a_core() {
    let clocks = [[0, 0, 0], [1000, 1000, 0], [2000, 2000, 0], [7000, 2400, 4600], [8000, 2400, 4600]];
    let ticks = [(1000, "compute"), (2000, "preempted"), (7000, "blocked")];
    let profile = profile_of(0, &Segment { readings: readings(&clocks), ..segment(&ticks, 8000.0) });
    let spent = profile.threads[0].samples.clocks.as_ref().unwrap().spent.iter().map(|it| [it.cpu, it.starved]);
    assert_eq!(Vec::from_iter(spent), [[2000.0, 0.0], [400.0, 600.0], [0.0, 4000.0], [0.0, 0.0]]);
}

#[test]
fn the_call_at_which_a_thread_lost_its_core_gets_none_of_the_work_after_it() {
    let ticks = [(1000, "work"), (3000, "write"), (4000, "next")];
    let waiting = |starved| {
        let clocks = [[0, 0, 0], [1000, 1000, 0], [3000, 1600, starved], [5000, 3600, starved]];
        runs(&Segment { readings: readings(&clocks), ..segment(&ticks, 5000.0) })
    };
    assert_eq!(waiting(1400), named([("work", 4000), ("next", 1000)]));
    assert_eq!(waiting(0), named([("work", 3000), ("write", 1000), ("next", 1000)]));
}

#[test]
fn our_frames_go_and_our_work_is_set_apart() {
    let mut notes = Notes::default();
    notes.add(Note::BeginOwnWork(), None, || 2500.0, || 0.0);
    notes.add(Note::EndOwnWork(), None, || 3500.0, || 0.0);
    let ticks = [(1000, "main;/own/lib/record/probes/labels.js"), (2000, "/app/lib/record/routes.js"), (3000, "write")];
    let segment = Segment { notes: notes.take(), ..segment(&ticks, 4000.0) };
    assert_eq!(runs(&segment), named([("main", 2000), ("/app/lib/record/routes.js", 1000), ("(profiler)", 1000)]));
}

#[test]
fn only_a_worker_is_idle_in_atomics_wait() {
    let segment = segment(&[(1000, "job"), (2000, "park"), (3000, "park"), (4000, "job")], 5000.0);
    assert_eq!(runs_in(&profile_of(1, &segment)), named([("job", 2000), ("(idle)", 2000), ("job", 1000)]));
    assert_eq!(runs(&segment)[1].0, "park");
}

#[test]
fn a_sample_learns_of_a_route_that_is_found_later() {
    let mut notes = Notes::default();
    let named = |id, route| Note::NameLabels(id, format!(r#"{{"set":{{"route":"{route}"}},"added":["route"]}}"#));
    let before = [named(1, "none"), Note::PointLabels(-3, 1), Note::EnterLabels(-3)];
    before.into_iter().for_each(|note| notes.add(note, Some(0), || 500.0, || 0.0));
    let after = [Note::EnterLabels(0), Note::ForgetLabels(), named(2, "/cart"), Note::SettleLabels(-3, 2)];
    after.into_iter().for_each(|note| notes.add(note, Some(1), || 1500.0, || 0.0));
    let profile = profile_of(0, &Segment { notes: notes.take(), ..segment(&[(1000, "a"), (2000, "b")], 3000.0) });
    let route = |index| profile.label_sets.value(profile.threads[0].samples.label_set(index), "route");
    assert_eq!([route(0), route(1)], [Some("/cart"), None]);
}
