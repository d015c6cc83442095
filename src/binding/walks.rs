//! Results that cross a part at a time. Each call is given its profile, so that `dispose` frees it at once.

use super::columns::TreePart;
use super::held::Held;
use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::analysis::{CallEvent, CallWalker, TreeColumns, TreeView};
use crate::memory::TryGrow;
use napi::Env;
use napi::bindgen_prelude::{Float64ArraySlice, This};
use napi_derive::napi;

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

    /// Gives JSON: the root's name, self and total, then the profile's total.
    #[napi(catch_unwind)]
    pub fn root(&self, profile: &NativeProfile) -> napi::Result<String> {
        let (analysis, view) = (profile.analysis()?, self.0.get()?);
        let root = view.branch(0);
        let [own, total, whole] =
            [root.own, root.total, analysis.timings()?.total()].map(|it| analysis.profile.value(it));
        to_json(&(&analysis.profile.functions[root.function].name, own, total, whole))
    }

    /// A branch and all below it.
    #[napi(catch_unwind)]
    pub fn columns<'env>(&self, env: &'env Env, profile: &NativeProfile, branch: u32) -> napi::Result<TreePart<'env>> {
        self.part(env, |view| Ok(view.columns(&*profile.analysis()?, branch as usize)?))
    }

    /// What is to become objects: the same, or unless `is_whole` only the children of a large branch.
    #[napi(catch_unwind)]
    pub fn unfold<'env>(
        &self,
        env: &'env Env,
        profile: &NativeProfile,
        branch: u32,
        is_whole: bool,
    ) -> napi::Result<TreePart<'env>> {
        self.part(env, |view| Ok(view.unfold(&*profile.analysis()?, branch as usize, is_whole)?))
    }

    fn part<'env>(
        &self,
        env: &'env Env,
        make: impl FnOnce(&mut TreeView) -> napi::Result<TreeColumns>,
    ) -> napi::Result<TreePart<'env>> {
        let columns = make(&mut *self.0.get_mut()?);
        self.0.set_size(self.0.get()?.size());
        TreePart::of(env, columns?)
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
