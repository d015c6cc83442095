//! Splits busy time into computing, blocked and starved.

use super::{Analysis, cached};
use crate::error::Result;
use crate::model::{Metric, Samples};
use crate::transform::{on_core, without_starved};
use serde::Serialize;
use std::ops::Range;

/// Of the busy time. With this much off the core, the tables show CPU beside time.
pub const NOTABLY_OFF_CORE: f64 = 0.05;
/// With this much of it starved as well, they leave that out.
pub const NOTABLY_STARVED: f64 = 0.01;

/// In the profile's unit. Each is `None` where the input does not say, and those that it has add up to the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Split {
    pub cpu: Option<f64>,
    pub blocked: Option<f64>,
    pub starved: Option<f64>,
}

impl Split {
    pub fn plus(self, other: Self) -> Self {
        let sum = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        let starved = sum(self.starved, other.starved);
        let blocked = |it: Self| Some(it.blocked? + it.starved.filter(|_| starved.is_none()).unwrap_or(0.0));
        Self { cpu: sum(self.cpu, other.cpu), blocked: sum(blocked(self), blocked(other)), starved }
    }
}

/// What the tables of a text are made from.
#[derive(Clone, Copy)]
pub struct Tabled<'a> {
    /// The profile itself, or else its time without the wait for a core, for which no code is to blame.
    pub ranked: &'a Analysis,
    /// How much of that wait `ranked` leaves out.
    pub left_out: Option<f64>,
    /// The metric `cpu`, where it differs much. It has the same functions and tree.
    pub cpu: Option<&'a Analysis>,
}

impl Analysis {
    /// Of the busy time of all threads.
    pub fn split(&self) -> Result<Split> {
        let (profile, timings) = (&self.profile, self.timings()?);
        if profile.metric.name != Metric::CPU && !profile.has_clocks() {
            return Ok(Split::default());
        }
        let threads = profile.threads.iter().map(|thread| &thread.samples).zip(&timings.threads);
        let counted = threads.filter(|(samples, _)| samples.clocks.is_some() || profile.metric.name == Metric::CPU);
        let splits = counted.map(|(samples, times)| self.split_of(samples, 0..samples.count(), times.busy));
        Ok(splits.reduce(Split::plus).unwrap_or_default())
    }

    /// `ticks` is the whole that is split.
    pub(super) fn split_of(&self, samples: &Samples, range: Range<usize>, ticks: f64) -> Split {
        let value = |ticks| Some(self.profile.value(ticks));
        if self.profile.metric.name == Metric::CPU {
            return Split { cpu: value(ticks), ..Split::default() };
        }
        let Some(clocks) = samples.clocks.as_ref().filter(|_| !samples.is_reweighed()) else { return Split::default() };
        let busy =
            range.filter(|&index| self.profile.is_busy_at(samples.nodes[index])).map(|index| clocks.spent[index]);
        let (cpu, starved) = busy.fold((0.0, 0.0), |sum, spent| (sum.0 + spent.cpu, sum.1 + spent.starved));
        Split {
            cpu: value(cpu),
            blocked: value((ticks - cpu - starved).max(0.0)),
            starved: value(starved).filter(|_| clocks.tells_starved),
        }
    }

    /// Whether it is a profile of time whose every sample says how long it waited for a core.
    pub(super) fn tells_starved(&self) -> bool {
        let mut clocks = self.profile.threads.iter().flat_map(|thread| &thread.samples.clocks);
        self.profile.metric.name == Metric::TIME && self.profile.has_clocks() && clocks.all(|it| it.tells_starved)
    }

    pub(super) fn unstarved(&self) -> Result<&Self> {
        Ok(cached(&self.unstarved, || Ok(Box::new(Self::new(without_starved(&self.profile)?))))?)
    }

    pub fn on_core(&self) -> Result<Option<&Self>> {
        Ok(cached(&self.on_core, || Ok(on_core(&self.profile)?.map(|it| Box::new(Self::new(it)))))?.as_deref())
    }

    pub fn tabled(&self) -> Result<Tabled<'_>> {
        let (Split { blocked, starved, .. }, busy) = (self.split()?, self.profile.value(self.timings()?.busy()));
        if blocked.unwrap_or(0.0) + starved.unwrap_or(0.0) <= NOTABLY_OFF_CORE * busy {
            return Ok(Tabled { ranked: self, left_out: None, cpu: None });
        }
        let left_out = starved.filter(|&starved| starved >= NOTABLY_STARVED * busy);
        Ok(Tabled { ranked: if left_out.is_some() { self.unstarved()? } else { self }, left_out, cpu: self.on_core()? })
    }
}
