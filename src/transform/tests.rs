use super::labels::with_label;
use super::*;
use crate::model::{Mark, Profile};
use crate::testing::{assert_round_trips, from_json, profile, samples};

fn between(profile: &Profile, from: f64, to: f64) -> Profile {
    slice(profile, Some(&Moment::Time(from)), Some(&Moment::Time(to))).unwrap()
}

fn recorded_at(milliseconds: f64, text: &str) -> Profile {
    Profile { clock: Some(milliseconds * 1000.0), ..profile(text) }
}

fn with_mark(mut profile: Profile, thread: usize, milliseconds: f64) -> Profile {
    profile.threads[thread].marks = vec![Mark { name: "ready".into(), time: milliseconds * 1000.0 }].into();
    profile
}

#[test]
fn a_slice_clips_its_edges_and_keeps_labels() {
    let whole = profile("a 2 job=x \n b 2 \n c 2 job=y");
    assert_eq!(samples(&between(&whole, 1.0, 4.5)), ["@1 a 1 job=x", "@2 b 2", "@4 c 0.5 job=y"]);
    assert!(samples(&between(&whole, 3.0, 3.0)).is_empty());
    assert!(samples(&between(&whole, 7.0, 9.0)).is_empty());
    assert!(slice(&whole, Some(&Moment::Time(2.0)), Some(&Moment::Time(1.0))).is_err());
}

#[test]
fn a_sample_with_its_own_start_is_in_a_slice_whole_or_not_at_all() {
    let whole = profile("@0 a 4 \n @2 b 5 \n @10 c 1");
    assert_eq!(samples(&between(&whole, 1.0, 3.0)), ["@2 b 5"]);
    assert_eq!(samples(&between(&whole, 2.0, 11.0)), ["@2 b 5", "@10 c 1"]);
    assert!(samples(&between(&whole, 3.0, 10.0)).is_empty());
    assert!(samples(&between(&whole, 20.0, 30.0)).is_empty());
    assert_round_trips(&between(&whole, 1.0, 11.0));
}

#[test]
fn a_thread_without_a_timeline_leaves_the_others_theirs() {
    let whole = profile("# timed \n a 4 \n # counted unordered \n b 4");
    let part = between(&whole, 1.0, 2.0);
    assert_eq!(samples(&part), ["# timed", "@1 a 1", "# counted"]);
    assert_eq!(part.threads[0].warnings, whole.threads[0].warnings);
    assert!(format!("{:?}", part.threads[1].warnings).contains("no-timeline"));
    assert!(slice(&profile("# counted unordered \n b 4"), Some(&Moment::Time(1.0)), None).is_err());
}

#[test]
fn a_thread_can_be_sliced_at_the_mark_of_one_that_was_left_out() {
    let whole = with_mark(profile("# one \n a 4 \n # two \n b 4"), 0, 3.0);
    let two = thread(&whole, &from_json(r#""two""#)).unwrap();
    assert_eq!(samples(&slice(&two, Some(&Moment::Mark("ready".into())), None).unwrap()), ["@3 b 1"]);
    assert!(thread(&whole, &from_json("2")).is_err());
}

#[test]
fn a_filter_leaves_gaps_and_keeps_the_axis() {
    let whole = profile("a;b;b 1 \n a;c 2 job=x \n b 3");
    let filtered = |json: &str| samples(&filter(&whole, &from_json(json)).unwrap());
    let naming = |option, name| filtered(&format!(r#"{{"{option}":[{{"shown":"","name":{{"equals":"{name}"}}}}]}}"#));
    assert_eq!(naming("focus", "b"), ["@0 a;b;b 1", "@1 - 2 job=x", "@3 b 3"]);
    assert_eq!(naming("ignore", "b"), ["@0 - 1", "@1 a;c 2 job=x", "@3 - 3"]);
    assert_eq!(naming("hide", "b"), ["@0 a 1", "@1 a;c 2 job=x", "@3 - 3"]);
    assert_eq!(filtered(r#"{"collapseRecursion":true}"#), ["@0 a;b 1", "@1 a;c 2 job=x", "@3 b 3"]);
}

#[test]
fn a_merge_lines_up_clocks_and_keeps_labels_apart() {
    let merged = merge(&[recorded_at(12.0, "# one \n a 1 job=x"), recorded_at(10.0, "# two \n a;b 2 job=y")]).unwrap();
    assert_eq!(samples(&merged), ["# one", "@2 a 1 job=x", "# two", "@0 a;b 2 job=y"]);
    assert!(merge(&[]).is_err());
}

#[test]
fn in_a_join_each_part_lasts_until_the_next_begins() {
    let last = with_mark(recorded_at(7.0, "d 1 job=y"), 0, 0.5);
    let joined = join(&[recorded_at(0.0, "a 2 job=x \n b 2"), recorded_at(3.0, "c 2"), last]).unwrap();
    assert_eq!(samples(&joined), ["@0 a 2 job=x", "@2 b 1", "@3 c 4", "@7 d 1 job=y"]);
    assert_eq!(joined.marks()[0].time, 7500.0);
    assert_round_trips(&joined);
    assert!(join(&[recorded_at(5.0, "a 1"), recorded_at(0.0, "b 1")]).is_err());
}

#[test]
fn a_label_is_added_to_every_sample_and_wins_on_its_key() {
    let labelled = with_label(&profile("a 1 job=x \n b 2 \n c 3 run=9"), "run", "1").unwrap();
    assert_eq!(samples(&labelled), ["@0 a 1 job=x run=1", "@1 b 2 run=1", "@3 c 3 run=1"]);
    assert_eq!(samples(&with_label(&profile("a 1"), "run", "2").unwrap()), ["@0 a 1 run=2"]);
}

#[test]
fn a_split_gathers_the_samples_of_each_value() {
    let mut whole = profile("a 1 job=x \n b 2 job=y \n c 3 \n d 4 job=x");
    let parts = split_by_label(&whole, &whole.threads[0].samples, "job").unwrap();
    assert_eq!(parts.len(), 2);
    whole.threads[0].samples = parts["x"].clone();
    assert_eq!(samples(&whole), ["a 1 job=x", "d 4 job=x"]);
}

#[test]
fn the_tail_of_a_long_sample_becomes_idle() {
    let (cut, count) = cut_long_samples(profile("a 1 \n b 10 \n a 3"), 3000.0, 2000.0).unwrap();
    assert_eq!(samples(&cut), ["@0 a 1", "@1 b 2", "@3 (no samples) 8", "@11 a 3"]);
    assert_eq!(count, 1);
}
