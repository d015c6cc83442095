use super::{FunctionId, LabelRuns, LabelSetId, NodeId, Profile, Span, TimeAxis, Weights};
use crate::testing::profile;
use std::sync::Arc;

#[track_caller]
fn assert_breaks(invariant: &str, damage: impl FnOnce(&mut Profile)) {
    let mut damaged = profile("a;b 1 \n a;c 2");
    damage(&mut damaged);
    let message = damaged.check().unwrap_err().message;
    assert!(message.contains(invariant), "{message}");
}

#[test]
fn check_names_a_broken_tree() {
    assert_breaks("node 0 is the root", |it| Arc::get_mut(&mut it.tree).unwrap().depth[0] = 1);
    assert_breaks("preorder", |it| Arc::get_mut(&mut it.tree).unwrap().parent[2] = NodeId(3));
    assert_breaks("one deeper", |it| Arc::get_mut(&mut it.tree).unwrap().depth[2] = 5);
    assert_breaks("has a function", |it| Arc::get_mut(&mut it.tree).unwrap().function[2] = FunctionId::ROOT);
    assert_breaks("siblings", |it| Arc::get_mut(&mut it.tree).unwrap().function[2] = it.tree.function[3]);
}

#[test]
fn check_names_broken_samples() {
    assert_breaks("name nodes", |it| it.threads[0].samples.nodes = vec![NodeId(9); 2].into());
    assert_breaks("every sample", |it| it.threads[0].samples.repeats = Some(vec![1].into()));
    assert_breaks("at least one", |it| it.threads[0].samples.repeats = Some(vec![1, 0].into()));
    assert_breaks("negative", |it| it.threads[0].samples.weights = Weights::Listed(vec![0.0, 2.0, 1.0]).into());
    let starts = TimeAxis::Starts(vec![2.0, 1.0, 3.0].into());
    assert_breaks("never decrease", |it| it.threads[0].samples.time_axis = Some(starts));
    let labels = LabelRuns::of([LabelSetId::at(7); 2].into_iter()).unwrap();
    assert_breaks("label sets exist", |it| it.threads[0].samples.labels = Some(labels.into()));
}

#[test]
fn check_names_a_broken_metric_clock_or_span() {
    assert_breaks("metric", |it| it.metrics.clear());
    assert_breaks("clock", |it| it.clock = Some(f64::NAN));
    let span = Span { name: "load".into(), start: 2.0, end: 1.0 };
    assert_breaks("no span ends", |it| it.threads[0].spans = vec![span].into());
}
