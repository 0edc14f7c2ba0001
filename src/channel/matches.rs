//! Which stretches of a channel or file were heard before, and where.

use crate::analysis::frames::frames_in;
use crate::analysis::recognition::Probe;
use crate::identity::{self, Edges, Frames, LONGEST_MATCH, Match, Place};
use crate::library::index::{Lock, Recogniser, RecordingId};
use crate::library::{Library, Located, Tape};
use std::sync::Arc;

/// Bounds a channel that loses and finds its match all the time.
const MOST_MATCHES: usize = 200;
/// After this long, a match will not go on, and it is known what followed it.
const SETTLED: u64 = frames_in(100.0);
/// A match that began this long before a cut did not merely start early in a crossfade.
const WELL_BEFORE: u64 = frames_in(10.0);

/// The recogniser's open lock.
struct Following {
    lock: Lock,
    located: Located,
}

#[derive(Default)]
pub(crate) struct Matches {
    recogniser: Recogniser,
    following: Option<Following>,
    /// Those that are not final yet.
    growing: Vec<Match>,
    /// Counts the locks that were found and lost.
    changes: u64,
}

impl Matches {
    pub fn push(&mut self, probe: &Probe, library: &Library, skip: impl Fn(RecordingId) -> bool) {
        if let Some(closed) = self.recogniser.push(probe, &library.bus, skip) {
            self.close(closed, library);
        }
        let noted = self.following.as_ref().map(|own| &own.lock.frames);
        if let Some(lock) = self
            .recogniser
            .lock()
            .filter(|lock| Some(&lock.frames) != noted)
        {
            self.note(lock.clone(), library);
        }
    }

    pub fn finish(&mut self, library: &Library) {
        if let Some(closed) = self.recogniser.finish(&library.bus) {
            self.close(closed, library);
        }
    }

    /// Something new has started, so it is worth searching hard again.
    pub fn wake(&mut self) {
        self.recogniser.wake();
    }

    fn close(&mut self, lock: Lock, library: &Library) {
        for lock in [lock].into_iter().chain(self.recogniser.take_rivals()) {
            self.note(lock, library);
            self.following = None;
        }
        self.changes += 1;
    }

    /// Adds the frames that `lock` has matched since it was last noted.
    fn note(&mut self, lock: Lock, library: &Library) {
        let (from, located) = match self.following.take() {
            Some(own) if own.lock.recording == lock.recording => {
                (own.lock.frames.end, Some(own.located))
            }
            _ => {
                self.changes += 1;
                (lock.frames.start, library.bus.locate(lock.recording))
            }
        };
        let Some(located) = located else { return };
        let (tape, first_frame) = match &located {
            Located::Stored(tape, frame) => (*tape, *frame),
            Located::Live(tape, frame) => (tape.id(), *frame),
        };
        let there = |frame| (first_frame as f64 + lock.recording_frame_at(frame)).round() as u64;
        let new = Match {
            frames: Frames::new(from, lock.frames.end),
            source: Place {
                tape,
                frames: Frames::new(there(from), there(lock.frames.end)),
            },
            score: lock.score,
            clipped: Edges::default(),
        };
        if new.frames.length() > 0 && self.growing.len() < MOST_MATCHES {
            identity::join(&mut self.growing, new);
        }
        self.following = Some(Following { lock, located });
    }

    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn growing(&self) -> &[Match] {
        &self.growing
    }

    /// Takes the matches that are final at frame `now`. A long one is taken in parts.
    pub fn take_final(&mut self, now: u64) -> Vec<Match> {
        let (mut taken, until) = (Vec::new(), now.saturating_sub(SETTLED));
        for heard in &mut self.growing {
            while heard.frames.start + LONGEST_MATCH < heard.frames.end.min(until) {
                let cut = heard.frames.start + LONGEST_MATCH;
                taken.push(heard.clipped_to(Frames::new(0, cut)));
                *heard = heard.clipped_to(Frames::new(cut, u64::MAX));
            }
        }
        taken.extend(
            self.growing
                .extract_if(.., |heard| heard.frames.end < until),
        );
        taken
    }

    pub fn lock(&self) -> Option<&Lock> {
        self.following.as_ref().map(|own| &own.lock)
    }

    /// The other channel that this one matches now, and the page of its tape.
    pub(super) fn followed(&self) -> Option<(&Arc<Tape>, RecordingId)> {
        let Following { lock, located } = self.following.as_ref()?;
        match located {
            Located::Live(tape, _) => Some((tape, lock.recording)),
            Located::Stored(..) => None,
        }
    }

    /// The other channel that this one has repeated from well before `frame` up to now.
    pub(super) fn repeated_tape(&self, frame: u64) -> Option<&Arc<Tape>> {
        let is_long = self.lock()?.frames.start + WELL_BEFORE < frame;
        self.followed().filter(|_| is_long).map(|(tape, _)| tape)
    }
}
