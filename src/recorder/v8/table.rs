//! The versions of Node that we know, and the names of the C++ functions.
//!
//! A name spells out its parameters, so a function that is found has the signature given here. Layouts have no such
//! check: before you add a version, compare its `v8-profiler.h`, `v8-callbacks.h`, `v8-statistics.h` and
//! `v8-unwinder.h` with this folder.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub struct Layout {
    /// `CpuProfileNode::LineTick` has a column between its line and its count.
    pub has_tick_column: bool,
    /// `AllocationProfile::Sample` ends in a flag.
    pub has_live_flag: bool,
}

pub fn layout_of(node_major: u32) -> Option<Layout> {
    match node_major {
        20 | 22 | 24 => Some(Layout { has_tick_column: false, has_live_flag: false }),
        26 => Some(Layout { has_tick_column: true, has_live_flag: true }),
        _ => None,
    }
}

/// A pointer to any C++ object, or a `v8::Local`.
pub type Object = *mut c_void;

/// `CpuProfilingResult`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Started {
    pub id: u32,
    pub status: c_int,
}

/// The start of a `JitCodeEvent`.
#[repr(C)]
pub struct CodeEvent {
    pub kind: c_int,
    code_type: c_int,
    code_start: Object,
    code_length: usize,
    pub script: Object,
}

pub type HeapLimitCallback = extern "C" fn(Object, usize, usize) -> usize;
pub type GcCallback = extern "C" fn(Object, c_int, c_int, Object);

/// A function of the host.
///
/// # Safety
/// `F` must be a function pointer with that function's signature.
pub unsafe fn symbol<F: Copy>(name: &CStr) -> Option<F> {
    #[cfg(unix)]
    let host = libloading::os::unix::Library::this();
    #[cfg(windows)]
    let host = libloading::os::windows::Library::this().ok()?;
    // SAFETY: the caller vouches for the type, and the host is never unloaded.
    unsafe { host.get::<F>(name).ok().map(|function| *function) }
}

/// A method that returns a class. MSVC passes the place of the result after `this`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct LocalGetter(
    #[cfg(unix)] unsafe extern "C" fn(Object) -> Object,
    #[cfg(windows)] unsafe extern "C" fn(Object, *mut Object) -> *const Object,
);

impl LocalGetter {
    /// # Safety
    /// `this` must be of the method's class, and a handle scope must be open.
    pub unsafe fn call(self, this: Object) -> Object {
        // SAFETY: the caller vouches for `this`, and the result's place outlives the call.
        unsafe {
            #[cfg(unix)]
            return self.0(this);
            #[cfg(windows)]
            return *self.0(this, &mut std::ptr::null_mut());
        }
    }
}

#[cfg(unix)]
type Start = unsafe extern "C" fn(Object, Object, c_int, bool, u32) -> Started;
#[cfg(windows)]
type Start = unsafe extern "C" fn(Object, *mut Started, Object, c_int, bool, u32) -> *const Started;

type Getter<T> = unsafe extern "C" fn(Object) -> T;
type ByIndex<T> = unsafe extern "C" fn(Object, c_int) -> T;

/// Each function has the names that it may have: the Itanium ABI's first, and then MSVC's.
macro_rules! functions {
    ($table:ident, $all:ident { $($name:ident: $type:ty = $($symbol:literal)|+,)* }) => {
        pub struct $table { $(pub $name: $type,)* }
        pub static $all: LazyLock<Option<$table>> = LazyLock::new(|| {
            // SAFETY: each name spells the signature that stands beside it.
            unsafe { Some($table { $($name: [$($symbol),+].into_iter().find_map(|name| symbol(name))?,)* }) }
        });
    };
}

functions!(Functions, V8 {
    current_isolate: unsafe extern "C" fn() -> Object =
        c"_ZN2v87Isolate10GetCurrentEv" | c"?GetCurrent@Isolate@v8@@SAPEAV12@XZ",
    current_context: LocalGetter =
        c"_ZN2v87Isolate17GetCurrentContextEv"
        | c"?GetCurrentContext@Isolate@v8@@QEAA?AV?$Local@VContext@v8@@@2@XZ",
    environment: Getter<Object> =
        c"_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE"
        | c"?GetCurrentEnvironment@node@@YAPEAVEnvironment@1@V?$Local@VContext@v8@@@v8@@@Z",
    at_exit: unsafe extern "C" fn(Object, extern "C" fn(Object), Object) =
        c"_ZN4node6AtExitEPNS_11EnvironmentEPFvPvES2_" | c"?AtExit@node@@YAXPEAVEnvironment@1@P6AXPEAX@Z1@Z",
    request_interrupt: unsafe extern "C" fn(Object, extern "C" fn(Object, Object), Object) =
        c"_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_"
        | c"?RequestInterrupt@Isolate@v8@@QEAAXP6AXPEAV12@PEAX@Z1@Z",
    add_heap_limit_callback: unsafe extern "C" fn(Object, HeapLimitCallback, Object) =
        c"_ZN2v87Isolate24AddNearHeapLimitCallbackEPFmPvmmES1_"
        | c"?AddNearHeapLimitCallback@Isolate@v8@@QEAAXP6A_KPEAX_K1@Z0@Z",
    remove_heap_limit_callback: unsafe extern "C" fn(Object, HeapLimitCallback, usize) =
        c"_ZN2v87Isolate27RemoveNearHeapLimitCallbackEPFmPvmmEm"
        | c"?RemoveNearHeapLimitCallback@Isolate@v8@@QEAAXP6A_KPEAX_K1@Z1@Z",
    set_code_handler: unsafe extern "C" fn(Object, c_int, Option<extern "C" fn(&CodeEvent)>) =
        c"_ZN2v87Isolate22SetJitCodeEventHandlerENS_19JitCodeEventOptionsEPFvPKNS_12JitCodeEventEE"
        | c"?SetJitCodeEventHandler@Isolate@v8@@QEAAXW4JitCodeEventOptions@2@P6AXPEBUJitCodeEvent@2@@Z@Z",
    script_id: Getter<c_int> = c"_ZNK2v813UnboundScript5GetIdEv" | c"?GetId@UnboundScript@v8@@QEBAHXZ",
    script_name: LocalGetter =
        c"_ZN2v813UnboundScript13GetScriptNameEv"
        | c"?GetScriptName@UnboundScript@v8@@QEAA?AV?$Local@VValue@v8@@@2@XZ",
    script_map_link: LocalGetter =
        c"_ZN2v813UnboundScript19GetSourceMappingURLEv"
        | c"?GetSourceMappingURL@UnboundScript@v8@@QEAA?AV?$Local@VValue@v8@@@2@XZ",

    new_profiler: unsafe extern "C" fn(Object, c_int, c_int) -> Object =
        c"_ZN2v811CpuProfiler3NewEPNS_7IsolateENS_22CpuProfilingNamingModeENS_23CpuProfilingLoggingModeE"
        | c"?New@CpuProfiler@v8@@SAPEAV12@PEAVIsolate@2@W4CpuProfilingNamingMode@2@W4CpuProfilingLoggingMode@2@@Z",
    dispose: Getter<()> = c"_ZN2v811CpuProfiler7DisposeEv" | c"?Dispose@CpuProfiler@v8@@QEAAXXZ",
    set_interval: ByIndex<()> =
        c"_ZN2v811CpuProfiler19SetSamplingIntervalEi" | c"?SetSamplingInterval@CpuProfiler@v8@@QEAAXH@Z",
    set_precise: unsafe extern "C" fn(Object, bool) =
        c"_ZN2v811CpuProfiler21SetUsePreciseSamplingEb" | c"?SetUsePreciseSampling@CpuProfiler@v8@@QEAAX_N@Z",
    start: Start =
        c"_ZN2v811CpuProfiler5StartENS_5LocalINS_6StringEEENS_16CpuProfilingModeEbj"
        | c"?Start@CpuProfiler@v8@@QEAA?AUCpuProfilingResult@2@V?$Local@VString@v8@@@2@W4CpuProfilingMode@2@_NI@Z",
    stop: unsafe extern "C" fn(Object, u32) -> Object =
        c"_ZN2v811CpuProfiler4StopEj" | c"?Stop@CpuProfiler@v8@@QEAAPEAVCpuProfile@2@I@Z",

    delete_profile: Getter<()> = c"_ZN2v810CpuProfile6DeleteEv" | c"?Delete@CpuProfile@v8@@QEAAXXZ",
    start_time: Getter<i64> = c"_ZNK2v810CpuProfile12GetStartTimeEv" | c"?GetStartTime@CpuProfile@v8@@QEBA_JXZ",
    end_time: Getter<i64> = c"_ZNK2v810CpuProfile10GetEndTimeEv" | c"?GetEndTime@CpuProfile@v8@@QEBA_JXZ",
    root: Getter<Object> =
        c"_ZNK2v810CpuProfile14GetTopDownRootEv" | c"?GetTopDownRoot@CpuProfile@v8@@QEBAPEBVCpuProfileNode@2@XZ",
    sample_count: Getter<c_int> =
        c"_ZNK2v810CpuProfile15GetSamplesCountEv" | c"?GetSamplesCount@CpuProfile@v8@@QEBAHXZ",
    sample_node: ByIndex<Object> =
        c"_ZNK2v810CpuProfile9GetSampleEi" | c"?GetSample@CpuProfile@v8@@QEBAPEBVCpuProfileNode@2@H@Z",
    sample_time: ByIndex<i64> =
        c"_ZNK2v810CpuProfile18GetSampleTimestampEi" | c"?GetSampleTimestamp@CpuProfile@v8@@QEBA_JH@Z",
    sample_state: ByIndex<u8> =
        c"_ZNK2v810CpuProfile14GetSampleStateEi" | c"?GetSampleState@CpuProfile@v8@@QEBA?AW4StateTag@2@H@Z",

    node_id: Getter<u32> = c"_ZNK2v814CpuProfileNode9GetNodeIdEv" | c"?GetNodeId@CpuProfileNode@v8@@QEBAIXZ",
    child_count: Getter<c_int> =
        c"_ZNK2v814CpuProfileNode16GetChildrenCountEv" | c"?GetChildrenCount@CpuProfileNode@v8@@QEBAHXZ",
    child: ByIndex<Object> = c"_ZNK2v814CpuProfileNode8GetChildEi" | c"?GetChild@CpuProfileNode@v8@@QEBAPEBV12@H@Z",
    name: Getter<*const c_char> =
        c"_ZNK2v814CpuProfileNode18GetFunctionNameStrEv" | c"?GetFunctionNameStr@CpuProfileNode@v8@@QEBAPEBDXZ",
    url: Getter<*const c_char> =
        c"_ZNK2v814CpuProfileNode24GetScriptResourceNameStrEv"
        | c"?GetScriptResourceNameStr@CpuProfileNode@v8@@QEBAPEBDXZ",
    bailout_reason: Getter<*const c_char> =
        c"_ZNK2v814CpuProfileNode16GetBailoutReasonEv" | c"?GetBailoutReason@CpuProfileNode@v8@@QEBAPEBDXZ",
    node_script: Getter<c_int> =
        c"_ZNK2v814CpuProfileNode11GetScriptIdEv" | c"?GetScriptId@CpuProfileNode@v8@@QEBAHXZ",
    line: Getter<c_int> = c"_ZNK2v814CpuProfileNode13GetLineNumberEv" | c"?GetLineNumber@CpuProfileNode@v8@@QEBAHXZ",
    column: Getter<c_int> =
        c"_ZNK2v814CpuProfileNode15GetColumnNumberEv" | c"?GetColumnNumber@CpuProfileNode@v8@@QEBAHXZ",
    source_type: Getter<c_int> =
        c"_ZNK2v814CpuProfileNode13GetSourceTypeEv" | c"?GetSourceType@CpuProfileNode@v8@@QEBA?AW4SourceType@12@XZ",
    hit_count: Getter<u32> = c"_ZNK2v814CpuProfileNode11GetHitCountEv" | c"?GetHitCount@CpuProfileNode@v8@@QEBAIXZ",
    line_count: Getter<u32> =
        c"_ZNK2v814CpuProfileNode15GetHitLineCountEv" | c"?GetHitLineCount@CpuProfileNode@v8@@QEBAIXZ",
    line_ticks: unsafe extern "C" fn(Object, *mut u32, u32) -> bool =
        c"_ZNK2v814CpuProfileNode12GetLineTicksEPNS0_8LineTickEj"
        | c"?GetLineTicks@CpuProfileNode@v8@@QEBA_NPEAULineTick@12@I@Z",
});

// MSVC lays out virtual methods differently, so allocations are not sampled on Windows.
functions!(HeapFunctions, HEAP {
    profiler: Getter<Object> = c"_ZN2v87Isolate15GetHeapProfilerEv",
    start: unsafe extern "C" fn(Object, u64, c_int, c_int) -> bool =
        c"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE"
        | c"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEyiNS0_13SamplingFlagsE",
    stop: Getter<()> = c"_ZN2v812HeapProfiler24StopSamplingHeapProfilerEv",
    profile: Getter<Object> = c"_ZN2v812HeapProfiler20GetAllocationProfileEv",
    collect: Getter<()> = c"_ZN2v87Isolate21LowMemoryNotificationEv",
    add_prologue: unsafe extern "C" fn(Object, GcCallback, Object, c_int) =
        c"_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_",
    remove_prologue: unsafe extern "C" fn(Object, GcCallback, Object) =
        c"_ZN2v87Isolate24RemoveGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_",
});

functions!(StatisticsFunctions, STATISTICS {
    resident: unsafe extern "C" fn(*mut usize) -> c_int = c"uv_resident_set_memory",
    heap: unsafe extern "C" fn(Object, *mut super::statistics::HeapStatistics) =
        c"_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE",
    add_epilogue: unsafe extern "C" fn(Object, GcCallback, Object, c_int) =
        c"_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_",
    remove_epilogue: unsafe extern "C" fn(Object, GcCallback, Object) =
        c"_ZN2v87Isolate24RemoveGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_",
});

// From Node 24, `CollectSample` also takes a `std::optional`, in two registers that earlier versions do not read.
#[cfg(unix)]
functions!(IdleFunctions, IDLE {
    set_idle: unsafe extern "C" fn(Object, bool) = c"_ZN2v87Isolate7SetIdleEb",
    collect_sample: unsafe extern "C" fn(Object, u64, u64) =
        c"_ZN2v811CpuProfiler13CollectSampleEPNS_7IsolateE"
        | c"_ZN2v811CpuProfiler13CollectSampleEPNS_7IsolateESt8optionalImE"
        | c"_ZN2v811CpuProfiler13CollectSampleEPNS_7IsolateENSt3__18optionalIyEE",
});

#[cfg(target_os = "linux")]
functions!(StackFunctions, STACK {
    sample: unsafe extern "C" fn(Object, *const usize, *mut usize, usize, *mut usize) =
        c"_ZN2v87Isolate14GetStackSampleERKNS_13RegisterStateEPPvmPNS_10SampleInfoE",
});

/// Tells which library V8 is in.
#[cfg(unix)]
pub fn address_in_v8() -> usize {
    V8.as_ref().map_or(0, |v8| v8.stop as usize)
}
