//! Whose steps count. There are no stacks, so the script alone decides.

use crate::model::Category;
use crate::suite::Runner;
use crate::symbols::{file_of_url, origin_of_file, relative_to};

/// They start the program or compile it, and their work depends on caches and clocks.
const LAUNCHERS: [&str; 5] = ["npm", "pnpm", "yarn", "corepack", "tsx"];

/// What a runner calls between and around tests, by its own timers or by the colours of its terminal.
fn helpers_of(runner: Runner) -> &'static [&'static str] {
    match runner {
        Runner::Jest => &["co", "is-generator-fn", "chalk", "ansi-styles"],
        Runner::Mocha => &["debug", "ms"],
        Runner::Vitest => &["tinypool", "tinyrainbow", "pathe"],
        Runner::NodeTest => &[],
    }
}

pub struct Owners {
    own_folder: String,
    pub runner: Option<Runner>,
    /// Vitest's main thread finds and compiles the files, with packages that no list could hold.
    only_leads: bool,
}

impl Owners {
    pub fn new(own_folder: &str, runner: Option<Runner>) -> Self {
        Self { own_folder: file_of_url(own_folder).into(), runner, only_leads: false }
    }

    /// A thread of any command may turn out to be a test runner's.
    pub fn notice(&mut self, url: &str) {
        self.only_leads |= url.contains("/vitest/dist/chunks/cli-api");
        self.runner = self.runner.or_else(|| match &*origin_of_file(&file_of_url(url)).1 {
            "jest-runtime" | "jest-haste-map" => Some(Runner::Jest),
            "mocha" => Some(Runner::Mocha),
            "vitest" => Some(Runner::Vitest),
            _ => None,
        });
    }

    /// `is_sandboxed` says that it runs in a context of `node:vm`, as all that Jest loads for a test does.
    pub fn counts(&self, url: &str, is_sandboxed: bool) -> bool {
        let file = file_of_url(url);
        let is_own = |path: &str| matches!(path.split(['/', '\\']).next(), Some("index.js" | "lib" | "dist"));
        let is_tool = |name: &str| {
            LAUNCHERS.iter().any(|it| name == *it || file.contains(&format!("/node_modules/{it}/node_modules/")))
                || self.runner.is_some_and(|runner| runner.owns(name) || helpers_of(runner).contains(&name))
        };
        (is_sandboxed || !matches!(self.runner, Some(Runner::Jest)))
            && !relative_to(&file, &self.own_folder).is_some_and(is_own)
            && match origin_of_file(&file) {
                (Category::App, _) => true,
                (Category::Dependency, package) => !self.only_leads && !is_tool(&package),
                _ => false,
            }
    }
}
