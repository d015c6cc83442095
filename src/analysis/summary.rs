//! A profile at a glance.

use super::{Analysis, FunctionRow, GroupRow, Grouping, RowSort, Split};
use crate::error::Result;
use crate::model::{Category, Unit, Warnings, median_weight};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Debug, PartialEq, Serialize)]
pub struct Summary<'a> {
    pub name: &'a str,
    pub unit: Unit,
    pub duration: f64,
    pub total: f64,
    pub busy: f64,
    #[serde(flatten)]
    pub split: Split,
    pub idle: f64,
    pub gc: f64,
    pub program: f64,
    pub samples: u64,
    pub interval: f64,
    #[serde(rename = "backgroundCpu")]
    pub background_cpu: Option<f64>,
    pub memory: Option<super::Memory>,
    pub functions: Vec<FunctionRow<'a>>,
    pub files: Vec<GroupRow<'a>>,
    pub packages: Vec<GroupRow<'a>>,
    pub categories: Vec<GroupRow<'a>>,
    pub warnings: Warnings,
}

/// The properties of a profile in JavaScript.
#[derive(Serialize)]
pub struct Overview<'a> {
    pub name: &'a str,
    pub unit: Unit,
    pub metric: &'a str,
    pub metrics: &'a [String],
    #[serde(rename = "labelKeys")]
    pub label_keys: BTreeSet<&'a str>,
    pub threads: Vec<ThreadRow<'a>>,
    pub marks: Vec<MarkRow>,
    pub warnings: Warnings,
}

#[derive(Serialize)]
pub struct ThreadRow<'a> {
    pub name: &'a str,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    pub start: f64,
    pub total: f64,
    pub busy: f64,
}

#[derive(Serialize)]
pub struct MarkRow {
    pub name: String,
    pub time: f64,
}

impl Analysis {
    pub fn summary(&self, top: usize) -> Result<Summary<'_>> {
        let (profile, timings) = (&self.profile, self.timings()?);
        let rows = |grouping, top| self.group_rows(grouping, RowSort::Own, top);
        let categories = rows(Grouping::Categories, usize::MAX)?;
        let own =
            |category: Category| categories.iter().find(|row| row.name == category.name()).map_or(0.0, |row| row.own);
        let (start, end) = profile.extent().unwrap_or_default();
        Ok(Summary {
            name: profile.title(),
            unit: profile.unit(),
            duration: profile.value(end - start),
            total: profile.value(timings.total()),
            busy: profile.value(timings.busy()),
            split: self.split()?,
            idle: own(Category::Idle),
            gc: own(Category::Gc),
            program: own(Category::Program),
            samples: categories.iter().map(|row| row.samples).sum(),
            interval: self.interval()?,
            background_cpu: self.background_cpu(),
            memory: self.memory(),
            functions: self.function_rows(RowSort::Own, top)?,
            files: rows(Grouping::Files, top)?,
            packages: rows(Grouping::Packages, top)?,
            categories,
            warnings: profile.all_warnings(),
        })
    }

    /// The median sample duration, in the profile's unit.
    pub fn interval(&self) -> Result<f64> {
        if let Some(interval) = self.profile.clocked_interval()? {
            return Ok(self.profile.value(interval));
        }
        let samples: Vec<_> = self.profile.threads.iter().map(|thread| &thread.samples).collect();
        Ok(self.profile.value(median_weight(&samples)?))
    }

    pub fn overview(&self) -> Result<Overview<'_>> {
        let profile = &self.profile;
        let threads = profile.threads.iter().zip(&self.timings()?.threads).map(|(thread, times)| ThreadRow {
            name: thread.title(),
            pid: thread.pid,
            tid: thread.tid,
            start: profile.value(thread.extent().map_or(thread.offset + thread.samples.time(0), |span| span.0)),
            total: profile.value(times.total),
            busy: profile.value(times.busy),
        });
        let marks = profile.marks().into_iter().map(|mark| MarkRow { name: mark.name, time: profile.value(mark.time) });
        Ok(Overview {
            name: profile.title(),
            unit: profile.unit(),
            metric: &profile.metric.name,
            metrics: &profile.metrics,
            label_keys: self.label_keys(),
            threads: threads.collect(),
            marks: marks.collect(),
            warnings: profile.all_warnings(),
        })
    }
}
