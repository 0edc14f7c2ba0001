//! How many stations the process can hold open, and still answer clients, save and raise alerts.

use rustix::process::{Resource, getrlimit};

/// For everything but the stations: the library, the log, clients and the user's commands.
const RESERVE: usize = 96;
/// With fewer free than this, some stations use several, as HLS does.
const LEAST_FREE: usize = 32;
/// No station holds more than this for long, so with this many each there is no need to count.
const MOST_EACH: usize = 4;

pub(super) struct Descriptors {
    limit: usize,
    most_stations: usize,
}

impl Descriptors {
    pub fn new() -> Self {
        let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        Self {
            limit,
            most_stations: limit.saturating_sub(RESERVE).max(1),
        }
    }

    pub fn most_stations(&self) -> usize {
        self.most_stations
    }

    /// Allows fewer stations if the `running` ones leave too little.
    pub fn check(&mut self, running: usize) {
        if running * MOST_EACH + RESERVE <= self.limit {
            return;
        }
        // The kernel answers this from memory. It fails when not even one is free.
        let open = match std::fs::read_dir("/dev/fd") {
            Ok(listing) => listing.count(),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return,
            Err(_) => self.limit,
        };
        let lacking = (open + LEAST_FREE).saturating_sub(self.limit);
        if lacking > 0 {
            self.most_stations = running.saturating_sub(lacking).max(1);
        }
    }

    pub fn trouble(&self, resting: usize) -> String {
        format!(
            "{resting} stations are not monitored, since this process may open only {} files; raise that limit (`ulimit -n`, or LimitNOFILE in a unit) and start it again, or pause some stations",
            self.limit
        )
    }
}
