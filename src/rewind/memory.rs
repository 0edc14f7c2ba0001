//! How much memory this process may count on.

use std::fs;
use std::path::Path;

/// The machine's memory in bytes, or the limit of this process's control group if that is lower.
pub fn machine_memory() -> u64 {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = group_limit(Path::new("/sys/fs/cgroup"), &groups);
    installed_memory().min(limit.unwrap_or(u64::MAX))
}

#[cfg(target_os = "linux")]
fn installed_memory() -> u64 {
    let info = rustix::system::sysinfo();
    // `totalram` is narrower on 32-bit machines.
    #[allow(clippy::useless_conversion)]
    let units = u64::from(info.totalram);
    units * u64::from(info.mem_unit)
}

/// Other systems run on desktops, which have at least this much.
#[cfg(not(target_os = "linux"))]
fn installed_memory() -> u64 {
    4 << 30
}

/// The lowest limit on the way from the process's group up to `root`.
fn group_limit(root: &Path, groups: &str) -> Option<u64> {
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    Path::new(group)
        .ancestors()
        .filter_map(|group| fs::read_to_string(root.join(group).join("memory.max")).ok())
        .filter_map(|limit| limit.trim().parse().ok())
        .min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_on_a_parent_group_counts() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        fs::create_dir_all(root.join("user/app")).unwrap();
        fs::write(root.join("user/app/memory.max"), "max\n").unwrap();
        assert_eq!(group_limit(root, "0::/user/app\n"), None);
        fs::write(root.join("user/memory.max"), "1000000\n").unwrap();
        assert_eq!(group_limit(root, "0::/user/app\n"), Some(1_000_000));
    }
}
