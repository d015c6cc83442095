use super::text::{format_value, hot_paths, summary_text};
use crate::analysis::Analysis;
use crate::model::Unit;
use crate::testing::{from_json, profile};

fn summary(text: &str, markdown: bool, bytes: usize) -> String {
    let options = format!(r#"{{"markdown":{markdown},"color":false,"maxBytes":{bytes},"root":"/app","command":"c"}}"#);
    summary_text(&Analysis::new(profile(text)), &from_json(&options)).unwrap()
}

#[test]
fn a_value_takes_the_next_unit_once_it_rounds_up_to_it() {
    let times = [0.0, 0.00084, 999.994, 999.996, 90_000.0].map(|value| format_value(value, Unit::Milliseconds));
    assert_eq!(times, ["0ms", "840ns", "999.99ms", "1.00s", "1.50min"]);
    assert_eq!([1023.0, 1536.0].map(|value| format_value(value, Unit::Bytes)), ["1023 B", "1.50 KB"]);
}

#[test]
fn hot_paths_join_chains_and_leave_out_small_branches() {
    let text =
        hot_paths(&Analysis::new(profile("main;parse 75 \n other 24.5 \n tiny 0.5 \n (idle) 100")), 1.0).unwrap();
    let line = text.lines().find(|line| line.contains("main › parse")).expect(&text);
    assert!(line.contains("75.00ms") && line.contains("75.0%"), "{line}");
    assert!(text.contains("other") && !text.contains("tiny"), "{text}");
}

#[test]
fn a_summary_stays_within_its_bytes() {
    let text: String = (1..200).map(|index| format!("main;work{index} {index}\n")).collect();
    for (markdown, bytes) in [(false, 600), (true, 600), (false, 4096), (true, 4096)] {
        assert!((1..=bytes).contains(&summary(&text, markdown, bytes).len()));
    }
    assert!(summary(&text, false, 4096).contains("work199"));
}

#[test]
fn a_name_cannot_control_the_terminal() {
    let text = summary("red\u{1b}[31m 5", false, 4096);
    assert!(text.contains("red") && !text.contains('\u{1b}'), "{text:?}");
}
