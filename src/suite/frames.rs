//! What a stack that was sampled during a test stands for, and which of its frames are the test's own.

use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, Draft, FunctionId, Functions, NodeId, Position, Profile};
use crate::symbols::{ANONYMOUS, LoaderRole, PROFILER, file_of_url, loader_role, relative_to};
use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runner {
    Jest,
    Mocha,
    Vitest,
    NodeTest,
}

impl Runner {
    /// With the helpers that it brings along. A name that ends in `-` or `/` is a prefix.
    fn packages(self) -> &'static str {
        match self {
            Self::Jest => {
                "jest- @jest/ expect pretty-format @sinonjs/ graceful-fs p-limit source-map source-map-support stack-utils"
            }
            Self::Mocha => "mocha workerpool",
            Self::Vitest => "vitest @vitest/ vite chai tinyspy",
            Self::NodeTest => "",
        }
    }

    pub fn owns(self, package: &str) -> bool {
        let mut known = self.packages().split_whitespace();
        known.any(|name| if name.ends_with(['-', '/']) { package.starts_with(name) } else { package == name })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Testing,
    Waiting,
    Collecting,
    Loading,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// The app or a dependency.
    User,
    Runner,
    /// It belongs with its caller.
    BuiltIn,
    Loader,
    Waiter,
    Collector,
}

fn owner_of(functions: &Functions, id: FunctionId, runner: Runner, own_folder: &str) -> Owner {
    let (name, file, package) = (&*functions[id].name, functions.file_of(id).unwrap_or(""), functions.package_of(id));
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match functions[id].category {
        // The recorder leaves our own work out of the spans. What remains is time in which the sampler was restarting.
        _ if name == PROFILER && file.is_empty() => Owner::Runner,
        Category::Idle => Owner::Waiter,
        Category::Gc => Owner::Collector,
        Category::Runtime if file.starts_with("node:internal/test_runner/") => Owner::Runner,
        Category::Runtime if file == "node:internal/child_process" && name == "spawnSync" => Owner::Waiter,
        Category::Runtime if loader_role(functions, id) == LoaderRole::Loader => Owner::Loader,
        Category::Dependency
            if (package == "jest-runtime"
                && starts_with(&["require", "loadEsm", "linkAndEvaluate", "_execModule"]))
                || package == "@jest/transform"
                || (runner.owns(package) && (file.contains("module-runner") || file.contains("module-evaluator"))) =>
        {
            Owner::Loader
        }
        Category::Dependency if runner.owns(package) => Owner::Runner,
        // Istanbul gives each file a function that holds its counters.
        Category::App | Category::Dependency if relative_to(file, own_folder).is_some() || name.starts_with("cov_") => {
            Owner::Runner
        }
        // Under Vitest a module's own code goes on after its imports, with no loader on the stack.
        Category::App
            if matches!(runner, Runner::Vitest) && name == ANONYMOUS && functions[id].position <= Position::TOP =>
        {
            Owner::Loader
        }
        Category::App | Category::Dependency => Owner::User,
        _ => Owner::BuiltIn,
    }
}

/// By node.
pub struct Reading {
    pub activity: Vec<Activity>,
    /// The tree without the runner's frames, frame for node. Their time goes to the frame that called them.
    pub shown: Draft,
}

/// `own_folder` holds this package's JavaScript.
pub fn read_stacks(profile: &Profile, runner: Runner, own_folder: &str) -> Result<Reading> {
    let (tree, functions, own_folder) = (&profile.tree, &profile.functions, file_of_url(own_folder));
    let owners = collected(functions.ids().map(|id| owner_of(functions, id, runner, &own_folder)))?;
    let mut activity = filled(tree.count(), Activity::Testing)?;
    let (mut has_user, mut is_hidden) = (filled(tree.count(), false)?, filled(tree.count(), false)?);
    let mut shown = Draft::of(tree, |node| tree.function[node])?;
    for node in tree.nodes() {
        let (owner, parent) = (owners[tree.function[node]], tree.parent[node]);
        // `node:test` can run a test while its file is still being loaded.
        let starts_test = owner == Owner::Runner
            && if profile.function_at(node).category == Category::Runtime {
                activity[parent] == Activity::Loading || !has_user[parent]
            } else {
                activity[parent] == Activity::Testing && !has_user[parent]
            };
        activity[node] = match owner {
            Owner::Waiter => Activity::Waiting,
            Owner::Collector => Activity::Collecting,
            Owner::Loader => Activity::Loading,
            _ if starts_test => Activity::Testing,
            _ => activity[parent],
        };
        has_user[node] = owner == Owner::User || (has_user[parent] && !starts_test);
        is_hidden[node] = owner == Owner::Runner || (owner == Owner::BuiltIn && is_hidden[parent]);
        if is_hidden[node] {
            shown.function[node] = FunctionId::ROOT;
        }
        if starts_test {
            shown.parent[node] = NodeId::ROOT.0;
        }
    }
    Ok(Reading { activity, shown })
}
