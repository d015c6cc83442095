//! Results that cross a part at a time. Each call is given its profile, so that `dispose` frees it at once.

use super::from_json;
use super::held::Held;
use super::profile::NativeProfile;
use crate::analysis::{CallEvent, CallWalker, TreeView};
use crate::memory::TryGrow;
use napi::Env;
use napi::bindgen_prelude::{Float64ArraySlice, This};
use napi_derive::napi;
use std::ops::Range;

#[napi]
pub struct NativeTree(Held<TreeView>);

#[napi]
impl NativeTree {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, this: This, profile: &NativeProfile, kind: String, pruning: String) -> napi::Result<Self> {
        let view = TreeView::new(&*profile.analysis()?, from_json(&kind)?, from_json(&pruning)?)?;
        let size = view.size();
        Held::by(env, this, view, size).map(Self)
    }

    /// The root, then the profile's total.
    #[napi(catch_unwind)]
    pub fn root(&self, profile: &NativeProfile) -> napi::Result<Vec<f64>> {
        let analysis = profile.analysis()?;
        let mut fields = self.fields(profile, 0..1)?;
        fields.push(analysis.profile.value(analysis.timings()?.total()));
        Ok(fields)
    }

    #[napi(catch_unwind)]
    pub fn children(&self, profile: &NativeProfile, branch: u32) -> napi::Result<Vec<f64>> {
        let children = self.0.get_mut()?.children(&*profile.analysis()?, branch as usize)?;
        self.0.set_size(self.0.get()?.size());
        self.fields(profile, children)
    }

    #[napi(catch_unwind)]
    pub fn check_size(&self, profile: &NativeProfile) -> napi::Result<()> {
        Ok(self.0.get()?.check_size(&*profile.analysis()?)?)
    }

    /// For each branch: its index, function, self and total.
    fn fields(&self, profile: &NativeProfile, branches: Range<usize>) -> napi::Result<Vec<f64>> {
        let profile = &profile.analysis()?.profile;
        let view = self.0.get()?;
        let fields = branches.flat_map(|index| {
            let branch = view.branch(index);
            [index as f64, branch.function.0.into(), profile.value(branch.own), profile.value(branch.total)]
        });
        Ok(fields.collect())
    }
}

#[napi]
pub struct NativeCalls(Held<CallWalker>);

#[napi]
impl NativeCalls {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, this: This, order: String) -> napi::Result<Self> {
        Held::by(env, this, CallWalker::new(from_json(&order)?), 0).map(Self)
    }

    /// The next events, or none at the end. Each is a function, thread, depth, start, duration (-1 on opening) and self.
    #[napi(catch_unwind)]
    pub fn next<'env>(&self, env: &'env Env, profile: &NativeProfile) -> napi::Result<Float64ArraySlice<'env>> {
        let profile = &profile.analysis()?.profile;
        let (mut walker, mut fields) = (self.0.get_mut()?, Vec::new());
        let add = |fields: &mut Vec<f64>, event| {
            let (call, duration, own) = match event {
                CallEvent::Open(call) => (call, -1.0, 0.0),
                CallEvent::Close { call, duration, own } => (call, duration, own),
            };
            fields.try_extend(
                [call.function.0.into(), call.thread.into(), call.depth.into(), call.start, duration, own].into_iter(),
            )
        };
        while fields.len() < 1 << 15 && walker.step(profile, |event| add(&mut fields, event))? {}
        self.0.set_size(walker.size());
        Float64ArraySlice::copy_from(env, fields)
    }
}
