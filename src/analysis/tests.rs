use super::{Analysis, Grouping, RowSort};
use crate::testing::profile;

fn rows(text: &str) -> Vec<String> {
    let analysis = Analysis::new(profile(text));
    let rows = analysis.function_rows(RowSort::Total, 10).unwrap();
    rows.iter().map(|row| format!("{} {} {}", row.name, row.own, row.total)).collect()
}

#[test]
fn recursion_counts_once_in_a_total() {
    assert_eq!(rows("a;b;a;b 4 \n a;b;a 2 \n a 1"), ["a 3 7", "b 4 6"]);
    let analysis = Analysis::new(profile("a;b;a 4 \n a 1"));
    let packages = analysis.group_rows(Grouping::Packages, RowSort::Total, 10).unwrap();
    assert_eq!(packages.iter().map(|row| (row.own, row.total)).collect::<Vec<_>>(), [(5.0, 5.0)]);
}

#[test]
fn figures_are_sums_of_weights_whatever_the_axis() {
    assert_eq!(rows("@0 a;b 4 \n @1 a 2 \n @50 a;b 1"), ["a 2 7", "b 5 5"]);
    assert_eq!(rows("# one \n a;b 4 \n # two unordered \n a 2 \n a;b 1"), ["a 2 7", "b 5 5"]);
}

#[test]
fn idle_time_is_not_busy_and_threads_overlap() {
    let analysis = Analysis::new(profile("# one \n a 3 \n (idle) 4 \n (program) 1 \n # two \n a 2"));
    let it = analysis.summary(5).unwrap();
    assert_eq!((it.duration, it.total, it.busy, it.idle, it.program, it.samples), (8.0, 10.0, 6.0, 4.0, 1.0, 4));
}

#[test]
fn a_long_task_ends_at_an_idle_sample() {
    let analysis = Analysis::new(profile("a 10 \n (idle) 5 \n b;c 40 \n b 20 \n (idle) 1 \n a 49"));
    let tasks = analysis.long_tasks(50.0, 10).unwrap();
    let found: Vec<_> = tasks.iter().map(|it| (it.start, it.duration, it.entry.as_ref().unwrap().name)).collect();
    assert_eq!(found, [(15.0, 60.0, "b")]);
}

#[test]
fn an_empty_profile_has_zero_figures() {
    let analysis = Analysis::new(profile(""));
    let it = analysis.summary(5).unwrap();
    assert_eq!((it.duration, it.total, it.samples, it.functions.len()), (0.0, 0.0, 0, 0));
}
