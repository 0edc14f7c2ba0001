//! What keeps the engine itself from its job. Each is told once, and once more when it is over.

use super::Engine;
use crate::protocol::{Event, EventKind};
use std::time::Duration;

/// Audio that waits longer than this means that the machine cannot keep up.
const TOO_MUCH_LAG: Duration = Duration::from_secs(10);
/// It has caught up at this, so that a machine on the edge is not one problem a second.
const CAUGHT_UP: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Problem {
    Saving,
    Lag,
    StationsFile,
}

impl Problem {
    fn recovery(self) -> &'static str {
        match self {
            Self::Saving => "the library is being saved again",
            Self::Lag => "the analysis has caught up",
            Self::StationsFile => "the stations file is in order again",
        }
    }
}

impl Engine {
    pub(super) fn check_saving(&mut self) {
        let unsaved = self.store.library.save_error();
        self.set_problem(
            Problem::Saving,
            unsaved.map(|cause| format!("cannot save the library, and will keep trying: {cause}")),
        );
    }

    pub(super) fn check_lag(&mut self) {
        let feeds = self
            .roster
            .channels
            .iter()
            .filter_map(|channel| channel.feed.as_ref());
        let lagging = self.problems.contains_key(&Problem::Lag);
        let limit = if lagging { CAUGHT_UP } else { TOO_MUCH_LAG };
        let behind = feeds.map(|feed| feed.lag()).any(|lag| lag > limit);
        let message = || {
            "this machine cannot keep up, so streams may drop and leave gaps; pause some stations"
                .to_owned()
        };
        self.set_problem(Problem::Lag, behind.then(message));
    }

    pub(super) fn set_problem(&mut self, problem: Problem, message: Option<String>) {
        let problems = &mut self.problems;
        let event = match message {
            Some(message) => problems
                .insert(problem, message.clone())
                .is_none()
                .then(|| Event::now(EventKind::Problem, None, message)),
            None => problems
                .remove(&problem)
                .map(|_| Event::now(EventKind::Recovered, None, problem.recovery())),
        };
        if let Some(event) = event {
            self.emit(event);
        }
    }
}
