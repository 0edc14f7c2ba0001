//! What keeps the engine itself from its job. Each is told once, and once more when it is over.

use crate::engine::Store;
use crate::engine::channels::Channels;
use crate::protocol::{Event, EventKind};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Audio that waits longer than this means that the machine cannot keep up.
const TOO_MUCH_LAG: Duration = Duration::from_secs(10);
/// It has caught up at this, so that a machine on the edge is not one problem a second.
const CAUGHT_UP: Duration = Duration::from_millis(2500);
const LAGGING: &str =
    "this machine cannot keep up, so streams may drop and leave gaps; pause some stations";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::engine) enum Problem {
    Saving,
    Lag,
    StationsFile,
    Descriptors,
    Budget,
    Recorder,
}

impl Problem {
    fn recovery(self) -> &'static str {
        match self {
            Self::Saving => "the library is being saved again",
            Self::Lag => "the analysis has caught up",
            Self::Recorder => "the recorder is in order again",
            Self::StationsFile => "the stations file is in order again",
            Self::Descriptors => "every station is monitored again",
            Self::Budget => "a new day's data budget has begun",
        }
    }
}

#[derive(Default)]
pub(in crate::engine) struct Problems {
    /// Each with its line for the user.
    in_force: BTreeMap<Problem, String>,
    last_round: Option<Instant>,
}

impl Problems {
    pub fn lines(&self) -> Vec<String> {
        self.in_force.values().cloned().collect()
    }

    /// `None` says that it is over. Gives an event if that, or the problem, is news.
    pub fn set(&mut self, problem: Problem, line: Option<String>) -> Option<Event> {
        let Some(line) = line else {
            self.in_force.remove(&problem)?;
            return Some(Event::now(EventKind::Recovered, None, problem.recovery()));
        };
        let is_new = self.in_force.insert(problem, line.clone()).is_none();
        is_new.then(|| Event::now(EventKind::Problem, None, line))
    }

    pub fn round(&mut self, channels: &Channels, store: &Store, now: Instant) -> Vec<Event> {
        let unsaved = store.library.disk.save_error();
        let line = |cause| format!("cannot save the library, and will keep trying: {cause}");
        let mut events = Vec::from_iter(self.set(Problem::Saving, unsaved.map(line)));
        let notice = store.library.disk.take_notice();
        events.extend(notice.map(|line| Event::now(EventKind::Problem, None, line)));
        events.extend(self.set(Problem::Recorder, channels.recorder_trouble()));
        // After a suspend all audio has waited, through no fault of the workers.
        let last_round = self.last_round.replace(now);
        if last_round.is_some_and(|last| now - last < CAUGHT_UP) {
            events.extend(self.check_lag(channels));
        }
        events
    }

    fn check_lag(&mut self, channels: &Channels) -> Option<Event> {
        let lagging = self.in_force.contains_key(&Problem::Lag);
        let limit = if lagging { CAUGHT_UP } else { TOO_MUCH_LAG };
        let mut feeds = channels.iter().filter_map(|channel| channel.feed.as_ref());
        let behind = feeds.any(|feed| feed.lag() > limit);
        self.set(Problem::Lag, behind.then(|| LAGGING.to_owned()))
    }
}
