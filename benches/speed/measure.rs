//! Time and memory, as the kernel counts them.

use std::fs;
use std::time::Instant;

/// The sum of two neighbouring fields of `/proc/PID/stat`, counted from the one after the name.
fn stat_seconds(process: &str, field: usize) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).expect("the process runs");
    let fields = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    // The kernel reports in hundredths of a second on every architecture in use.
    fields
        .skip(field)
        .take(2)
        .filter_map(|ticks| ticks.parse::<f64>().ok())
        .sum::<f64>()
        / 100.0
}

pub fn cpu_seconds(pid: u32) -> f64 {
    stat_seconds(&pid.to_string(), 11)
}

/// The CPU time of the programs that `action` runs to their end.
pub fn child_cpu_seconds<T>(action: impl FnOnce() -> T) -> f64 {
    let before = stat_seconds("self", 13);
    action();
    stat_seconds("self", 13) - before
}

pub fn wall_seconds<T>(action: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    action();
    began.elapsed().as_secs_f64()
}

pub fn median_of(runs: usize, measure: impl FnMut() -> f64) -> f64 {
    let mut values: Vec<f64> = std::iter::repeat_with(measure).take(runs).collect();
    values.sort_by(f64::total_cmp);
    values[runs / 2]
}

fn number_in(pid: u32, file: &str, name: &str) -> f64 {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).expect("the process runs");
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    value.and_then(|value| value.parse().ok()).expect(name)
}

pub fn resident_mb(pid: u32) -> f64 {
    number_in(pid, "status", "VmRSS:") * 1024.0 / 1e6
}

pub fn written_mb(pid: u32) -> f64 {
    number_in(pid, "io", "write_bytes:") / 1e6
}
