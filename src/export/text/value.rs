//! Values for people to read.

use crate::model::Unit;

/// Each step: its suffix, its size in the profile's unit, its decimals, and how many make the next step.
type Step = (&'static str, f64, usize, f64);

const TIME: [Step; 5] = [
    ("ns", 1e-6, 0, 1000.0),
    ("µs", 1e-3, 2, 1000.0),
    ("ms", 1.0, 2, 1000.0),
    ("s", 1e3, 2, 60.0),
    ("min", 6e4, 2, f64::INFINITY),
];

const SIZE: [Step; 4] = [
    (" B", 1.0, 0, 1024.0),
    (" KB", 1024.0, 2, 1024.0),
    (" MB", 1_048_576.0, 2, 1024.0),
    (" GB", 1_073_741_824.0, 2, f64::INFINITY),
];

pub fn format_value(value: f64, unit: Unit) -> String {
    // Adding zero turns -0 into 0.
    let rounded = |value: f64, decimals: usize| {
        let scale = 10f64.powi(decimals as i32);
        if value.abs() < 1e15 { (value * scale).round() / scale + 0.0 } else { value }
    };
    let steps: &[Step] = match unit {
        Unit::None => return rounded(value, if value.abs() < 1.0 { 6 } else { 2 }).to_string(),
        Unit::Milliseconds if value == 0.0 => return "0ms".into(),
        Unit::Milliseconds => &TIME,
        Unit::Bytes => &SIZE,
    };
    let fits = |&&(_, size, decimals, next): &&Step| rounded(value / size, decimals).abs() < next;
    let &(suffix, size, decimals, _) = steps.iter().find(fits).unwrap_or(&steps[steps.len() - 1]);
    format!("{:.decimals$}{suffix}", rounded(value / size, decimals))
}

pub fn percent(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part * 100.0 / whole } else { 0.0 }
}
