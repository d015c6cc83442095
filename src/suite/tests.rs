use super::{MeasuredFile, Suite};
use crate::edge::root_on_disk;
use crate::testing::{from_json, profile};
use serde_json::json;

/// Each test is its start, end and CPU time in milliseconds. Each has a budget of 25 ms.
fn suite(tests: &[[u32; 3]]) -> Suite {
    let recording = profile("one;parse 10 \n one;parse 10 \n two;sort 30 \n two 10 \n (idle) 10");
    let timed = tests.iter().map(|test| {
        let [from, to, cpu] = test.map(|value| value * 1000);
        json!({ "spans": [{ "from": from, "to": to, "cpu": cpu }], "hooks": 0 })
    });
    let timetable = json!({ "runner": "mocha", "ownFolder": "/own/", "tests": timed.collect::<Vec<_>>() });
    let packed = MeasuredFile::of(&recording, &from_json(&timetable.to_string())).unwrap().pack().unwrap();
    let file = MeasuredFile::unpack(&packed).unwrap();
    assert_eq!(file.pack().unwrap(), packed);
    let outcome = |index| {
        from_json(&format!(r#"{{"file":"a.js","name":"t{index}","status":"passed","budget":25,"measured":{index}}}"#))
    };
    let suite = Suite::of(vec![file], (0..tests.len()).map(outcome).collect(), &root_on_disk("/app")).unwrap();
    suite.analysis.profile.check().unwrap();
    suite
}

#[test]
fn each_test_gets_its_own_functions_and_verdict() {
    let suite = suite(&[[0, 20, 20], [20, 60, 40]]);
    let results = suite.results().unwrap();
    let found = results.iter().map(|it| (it.figures.cpu, it.functions[0].name, it.functions[0].own, it.over_budget));
    assert_eq!(found.collect::<Vec<_>>(), [(20.0, "parse", 20.0, false), (40.0, "sort", 30.0, true)]);
}

#[test]
fn time_spent_waiting_for_a_core_is_not_charged() {
    let suite = suite(&[[20, 60, 20]]);
    let test = &suite.results().unwrap()[0];
    assert_eq!((test.figures.wall, test.figures.cpu, test.functions[0].own), (40.0, 20.0, 15.0));
}

#[test]
fn overlapping_tests_are_not_judged() {
    let suite = suite(&[[0, 50, 50], [20, 60, 40]]);
    let results = suite.results().unwrap();
    assert_eq!(
        results.iter().map(|it| (it.figures.overlapping, it.over_budget)).collect::<Vec<_>>(),
        [(true, false); 2]
    );
}
