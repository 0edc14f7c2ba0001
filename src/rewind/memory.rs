//! How much memory this process may count on.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// For a system that does not say. Guessing low would make the library forget songs.
const ASSUMED_BYTES: u64 = 4 << 30;

/// The machine's memory in bytes, or the limit of this process's control group if that is lower.
pub fn machine_memory() -> u64 {
    let measure = |mut system: System| {
        let us = Pid::from_u32(std::process::id());
        let nothing_more = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[us]), false, nothing_more);
        let limits = system.process(us).and_then(|us| us.cgroup_limits());
        limits.map_or(system.total_memory(), |limits| limits.total_memory)
    };
    let measured = System::new().ok().map(measure);
    measured.filter(|&bytes| bytes > 0).unwrap_or(ASSUMED_BYTES)
}
