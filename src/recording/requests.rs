//! When requests were open, and what they waited for. Only sums by route are kept.

use super::labels::Labels;
use super::stacks::Stacks;
use super::timeline::Placed;
use crate::model::{Awaited, Latency, ROUTE_LABEL};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// In microseconds. How many requests of a route are open is known for cells of this length.
const CELL: f64 = 1000.0;
/// Of the routes that one was behind, only the largest are stored.
const ROUTES_AHEAD: usize = 5;

/// The time, and how long the event loop has waited in all.
#[derive(Clone, Copy)]
pub struct Moment {
    pub time: f64,
    pub idle: f64,
}

struct Open {
    start: f64,
    /// As of when it last ran.
    idle: f64,
    awaited: [f64; Awaited::ALL.len()],
}

#[derive(Clone, Default)]
pub struct Answered {
    latency: Latency,
    /// By cell: how many more requests are open from its middle on.
    opened: BTreeMap<i64, i64>,
}

/// By the labels of the requests.
#[derive(Clone, Default)]
pub struct Answers(HashMap<Arc<Labels>, Answered>);

#[derive(Default)]
pub struct RequestLog {
    open: HashMap<i64, Open>,
    /// By the address of the labels, which is quicker to hash than they are.
    answered: HashMap<usize, (Arc<Labels>, Answered)>,
}

impl RequestLog {
    pub fn open(&mut self, request: i64, Moment { time, idle }: Moment) {
        self.open.insert(request, Open { start: time, idle, awaited: Default::default() });
    }

    /// The loop's waits since it last ran were for what has resumed it.
    pub fn resume(&mut self, request: i64, kind: usize, idle: f64) {
        if let Some(open) = self.open.get_mut(&request) {
            open.awaited[kind.min(Awaited::Other as usize)] += idle - std::mem::replace(&mut open.idle, idle);
        }
    }

    /// Without labels, it is only forgotten.
    pub fn close(&mut self, request: i64, labels: Option<Arc<Labels>>, now: Moment) {
        let Some((mut open, labels)) = self.open.remove(&request).zip(labels) else { return };
        open.awaited[Awaited::Other as usize] += now.idle - open.idle;
        let (_, sums) = self.answered.entry(Arc::as_ptr(&labels).addr()).or_insert((labels, Answered::default()));
        sums.latency.add_request(now.time - open.start);
        for (kind, time) in Awaited::ALL.into_iter().zip(open.awaited).filter(|it| it.1 > 0.0) {
            *sums.latency.awaited.entry(kind).or_default() += time;
        }
        let [from, to] = [open.start, now.time].map(|time| (time / CELL).round() as i64);
        if from != to {
            [(from, 1), (to, -1)].into_iter().for_each(|(cell, step)| *sums.opened.entry(cell).or_default() += step);
        }
    }

    pub fn take(&mut self) -> Answers {
        let mut answers = Answers::default();
        self.answered.drain().for_each(|(_, (labels, sums))| answers.add_route(&labels, &sums));
        answers
    }
}

impl Answers {
    pub fn add(&mut self, more: &Self) {
        more.0.iter().for_each(|(labels, sums)| self.add_route(labels, sums));
    }

    fn add_route(&mut self, labels: &Arc<Labels>, more: &Answered) {
        let sums = self.0.entry(labels.clone()).or_default();
        sums.latency.add(&more.latency);
        more.opened.iter().for_each(|(&cell, step)| *sums.opened.entry(cell).or_default() += step);
    }

    /// Adds what the samples say: for whom the thread worked while the requests were open. The last lasts until `end`.
    pub fn latencies(&self, placed: &[Placed], end: f64) -> HashMap<&Labels, Latency> {
        if self.0.is_empty() {
            return HashMap::default();
        }
        let mut routes = indexmap::IndexSet::<String, foldhash::fast::RandomState>::default();
        let (mut work, mut own) = (Vec::new(), HashMap::<usize, f64>::default());
        let ends = placed.iter().skip(1).map(|next| next.time).chain([end]);
        for (sample, end) in placed.iter().zip(ends).filter(|it| it.0.stack != Stacks::IDLE) {
            let Some((slot, labels)) = sample.label.as_ref().map(|slot| (slot, slot.get())) else { continue };
            let Some(name) = labels.set.get(ROUTE_LABEL) else { continue };
            let route = routes.get_index_of(name).unwrap_or_else(|| routes.insert_full(name.clone()).0);
            work.push((sample.time..end, route));
            *own.entry(route).or_default() += if slot.is_answered() { end - sample.time } else { 0.0 };
        }
        let mut totals = HashMap::<_, f64>::default();
        self.0.iter().for_each(|(it, sums)| *totals.entry(it.set.get(ROUTE_LABEL)).or_default() += sums.latency.total);
        let latency_of = |labels: &Labels, sums: &Answered| {
            let (mut ahead, mut open) = (HashMap::<usize, f64>::default(), 0);
            for ((&from, step), &to) in sums.opened.iter().zip(sums.opened.keys().skip(1)) {
                open += step;
                let [from, to] = [from, to].map(|cell| cell as f64 * CELL);
                let first = work.partition_point(|it| it.0.end <= from);
                for (span, route) in work[first..].iter().take_while(|it| open > 0 && it.0.start < to) {
                    *ahead.entry(*route).or_default() += open as f64 * (span.end.min(to) - span.start.max(from));
                }
            }
            // Servers that were started under different labels share a route's samples.
            let (name, mut latency) = (labels.set.get(ROUTE_LABEL), sums.latency.clone());
            if let Some(route) = name.and_then(|name| routes.get_index_of(name)) {
                latency.own = (own[&route] * latency.total / totals[&name].max(1.0)).round();
                ahead.entry(route).and_modify(|time| *time -= latency.own);
            }
            let mut ahead: Vec<_> = ahead.into_iter().filter(|it| it.1 >= 1.0).collect();
            ahead.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            latency.behind =
                ahead.iter().take(ROUTES_AHEAD).map(|&(at, time)| (routes[at].clone(), time.round())).collect();
            latency
        };
        self.0.iter().map(|(labels, sums)| (&**labels, latency_of(labels, sums))).collect()
    }
}
