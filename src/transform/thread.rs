//! Narrows a profile to one thread.

use crate::error::{Error, Result};
use crate::model::{Profile, Thread};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum ThreadChoice {
    Index(usize),
    Name(String),
}

pub fn thread(profile: &Profile, choice: &ThreadChoice) -> Result<Profile> {
    let is_chosen = |&(index, thread): &(usize, &Thread)| match choice {
        ThreadChoice::Index(wanted) => index == *wanted,
        ThreadChoice::Name(wanted) => thread.title() == wanted,
    };
    let list = |threads: &mut dyn Iterator<Item = (usize, &Thread)>| {
        threads.take(20).map(|(index, thread)| format!("{index} {:?}", thread.title())).collect::<Vec<_>>().join(", ")
    };
    let all = profile.threads.iter().enumerate();
    match all.clone().filter(is_chosen).collect::<Vec<_>>()[..] {
        [(chosen, thread)] => {
            let others = all.filter(|&(index, _)| index != chosen).flat_map(|(_, other)| other.moments());
            let other_marks = others.chain(profile.other_marks.clone()).collect();
            Ok(Profile { threads: vec![thread.clone()], other_marks, ..profile.clone() })
        }
        [] => Err(Error::invalid_argument(format_args!(
            "there is no such thread; the threads are {}",
            list(&mut all.clone())
        ))),
        ref several => Err(Error::invalid_argument(format_args!(
            "several threads have that name; choose by index: {}",
            list(&mut several.iter().copied())
        ))),
    }
}
