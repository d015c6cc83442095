//! Gives the time in an addon to that addon, as one more frame under the JavaScript that called it.
//!
//! V8's samples tell at most that a native function runs. A tick also notes the address that it interrupted, and which
//! addon was called, since that may itself be in a library or in Node. It knows the second only once the recorder has
//! noticed the addon, so earlier samples go by the others of the same call.

use super::stacks::own_file;
use super::{Frame, Sampled};
use crate::symbols::{GARBAGE_COLLECTOR, IDLE, file_of_url};
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

/// One of Node's own functions may run a little of an addon, such as a finalizer, and does not become the addon's by that.
const LEAST_SHARE: f64 = 0.1;

/// Where a tick found its thread.
#[derive(Clone, Copy)]
pub struct Interrupted {
    pub time: f64,
    pub address: usize,
    /// An address in the native code that JavaScript has called, or 0.
    pub called: usize,
}

/// The code that the process has loaded.
pub trait Code {
    fn addon_at(&self, address: usize) -> Option<usize>;
    /// The function at an address, as a frame of this addon.
    fn frame_at(&mut self, address: usize, addon: usize) -> Frame;
}

#[derive(Default)]
pub struct AddonFrames {
    frames: IndexSet<Frame, RandomState>,
    /// By the bits of a sample's time.
    of_sample: HashMap<u64, usize>,
}

impl AddonFrames {
    pub fn at(&self, time: f64) -> Option<&Frame> {
        self.of_sample.get(&time.to_bits()).map(|&index| &self.frames[index])
    }
}

/// A sample, and the addons that its tick saw.
struct Seen {
    time: f64,
    node: u32,
    address: usize,
    running: Option<usize>,
    called: Option<usize>,
}

impl Seen {
    fn addon(&self) -> Option<usize> {
        self.running.or(self.called)
    }
}

impl Sampled {
    pub fn find_addons(&mut self, ticks: &[Interrupted], code: &mut impl Code, own_folder: &str) {
        let (mut found, mut moved, mut known) = (AddonFrames::default(), HashSet::default(), HashMap::default());
        let own_folder = file_of_url(own_folder);
        for ((caller, callee), seen) in self.seen_by_call(ticks, code) {
            let is_callback = self.callbacks.contains(&callee);
            if matches!(&*self.frames[callee as usize].function_name, IDLE | GARBAGE_COLLECTOR) {
                continue;
            }
            let (is_node_api, script) = (self.addon_frame == Some(callee), if is_callback { caller } else { callee });
            let owners = if own_file(&self.frames[script as usize], &own_folder).is_some() {
                seen.iter().map(|it| it.running).collect()
            } else if is_node_api || is_callback && is_call_of_addon(&seen) {
                nearest_owners(&seen)
            } else {
                seen.iter().map(Seen::addon).collect::<Vec<_>>()
            };
            for (sample, addon) in seen.iter().zip(owners).filter_map(|(sample, owner)| Some((sample, owner?))) {
                let add = || found.frames.insert_full(code.frame_at(sample.address, addon)).0;
                let frame = *known.entry((sample.address, addon)).or_insert_with(add);
                found.of_sample.insert(sample.time.to_bits(), frame);
                moved.extend(is_callback.then_some(sample.node));
            }
        }
        self.line_ticks.retain(|(node, ..)| !moved.contains(node));
        self.addons = found;
    }

    /// By the frames of the caller and the callee. V8 stamps a sample just after our handler has noted its tick.
    fn seen_by_call(&self, mut ticks: &[Interrupted], code: &impl Code) -> HashMap<(u32, u32), Vec<Seen>> {
        let mut calls = HashMap::<_, Vec<_>>::default();
        for sample in &self.samples {
            let (before, later) = ticks.split_at(ticks.iter().take_while(|it| it.time <= sample.time).count());
            ticks = later;
            let Some(&Interrupted { address, called, .. }) = before.last() else { continue };
            let (node, running) = (self.nodes[sample.node as usize], code.addon_at(address));
            let called = code.addon_at(called);
            if running.or(called).is_some() || self.callbacks.contains(&node.frame) {
                let seen = Seen { time: sample.time, node: sample.node, address, running, called };
                calls.entry((self.nodes[node.parent as usize].frame, node.frame)).or_default().push(seen);
            }
        }
        calls
    }
}

fn is_call_of_addon(seen: &[Seen]) -> bool {
    seen.iter().filter_map(Seen::addon).count() as f64 >= seen.len() as f64 * LEAST_SHARE
}

/// A sample that shows no addon has that of the last one that did, or else of the first.
fn nearest_owners(seen: &[Seen]) -> Vec<Option<usize>> {
    let mut last = seen.iter().find_map(Seen::addon);
    let owners = seen.iter().map(|sample| {
        last = sample.addon().or(last);
        last
    });
    owners.collect()
}
