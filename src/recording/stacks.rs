//! One tree for all the segments of a recording, without the recorder's own frames.

use super::{Frame, Sampled};
use crate::symbols::{IDLE, NO_SAMPLES, PROFILER, PROGRAM, file_of_url, relative_to};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// The script that `attach` sends to its target.
const AGENT_URL: &str = "cpuprof-native:agent";
/// Our code that stands in the middle of the program's stacks.
const CARRIERS: [&str; 7] =
    ["index.js", "lib/addon.js", "lib/arguments.js", "lib/record/", "lib/preload/", "lib/watch/", "lib/bundled/"];

/// The path within this package, if the frame is ours.
pub fn own_file(frame: &Frame, own_folder: &str) -> Option<String> {
    if frame.url == AGENT_URL {
        return Some(CARRIERS[0].into());
    }
    let file = file_of_url(&frame.url);
    relative_to(&file, own_folder).filter(|it| *it == CARRIERS[0] || it.starts_with("lib/")).map(String::from)
}

#[derive(Default)]
pub struct Stacks {
    own_folder: String,
    pub frames: IndexSet<Frame, RandomState>,
    /// The caller and the frame of each. A caller comes first.
    pub calls: IndexSet<(u32, u32), RandomState>,
    /// By stack and line.
    pub line_ticks: HashMap<(u32, u32), u32>,
    /// By frame.
    pub bailouts: HashMap<u32, String>,
}

impl Stacks {
    /// The root, which is what remains of a stack that has only our frames.
    pub const ONLY_OURS: u32 = 0;
    pub const PROFILER: u32 = 1;
    pub const IDLE: u32 = 2;
    pub const PROGRAM: u32 = 3;
    pub const PAUSED: u32 = 4;

    pub fn new(own_folder: &str) -> Self {
        let names = ["(root)", PROFILER, IDLE, PROGRAM, NO_SAMPLES];
        Self {
            own_folder: file_of_url(own_folder).into(),
            frames: names.map(Frame::without_script).into_iter().collect(),
            calls: (0..names.len() as u32).map(|frame| (0, frame)).collect(),
            ..Self::default()
        }
    }

    /// Gives the stack of each of its nodes.
    pub fn add(&mut self, sampled: &Sampled) -> Vec<u32> {
        let frames = (0..).zip(&sampled.frames).map(|(index, frame)| {
            let is_hidden = sampled.addon_frame == Some(index) || self.is_carrier(frame);
            (!is_hidden).then(|| self.frames.insert_full(frame.clone()).0 as u32)
        });
        let frames: Vec<_> = frames.collect();
        let mut stack_of = vec![0; sampled.nodes.len()];
        self.calls.reserve(sampled.nodes.len());
        for (index, node) in sampled.nodes.iter().enumerate().skip(1) {
            let caller = stack_of[node.parent as usize];
            let call = |frame| self.calls.insert_full((caller, frame)).0 as u32;
            stack_of[index] = frames[node.frame as usize].map_or(caller, call);
        }
        for &(node, line, ticks) in &sampled.line_ticks {
            // A hidden frame's time goes to its caller, but its lines are not the caller's.
            let is_shown = frames[sampled.nodes[node as usize].frame as usize].is_some();
            let sum = self.line_ticks.entry((stack_of[node as usize], if is_shown { line } else { 0 })).or_default();
            *sum = sum.saturating_add(ticks);
        }
        let shown = sampled.bailouts.iter().filter_map(|(frame, why)| Some((frames[*frame as usize]?, why.clone())));
        self.bailouts.extend(shown);
        stack_of
    }

    /// What the event loop calls stands at the root, since `(program)` has no callees.
    pub fn add_call(&mut self, caller: u32, frame: &Frame) -> u32 {
        let frame = self.frames.get_index_of(frame).unwrap_or_else(|| self.frames.insert_full(frame.clone()).0);
        self.calls.insert_full((if caller == Self::PROGRAM { 0 } else { caller }, frame as u32)).0 as u32
    }

    /// `measure` stays, since V8 gives it the time of a loop that it cannot name.
    fn is_carrier(&self, frame: &Frame) -> bool {
        own_file(frame, &self.own_folder).is_some_and(|file| CARRIERS.iter().any(|it| file.starts_with(it)))
            && frame.function_name != "measure"
    }
}
