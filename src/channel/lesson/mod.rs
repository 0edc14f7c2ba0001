//! What the library learns from a piece once it is final.

mod music;
mod parts;
mod talk;

pub(super) use parts::Titled;

use super::matches::{Claim, Stored};
use super::notes::Notes;
use super::{Frames, length, overlap};
use crate::analysis::frames::seconds_of;
use crate::analysis::recognition::{code_at_frame, frame_of_code};
use crate::library::index::Lock;
use crate::library::{Acoustics, Edges, Library, Origin, Take, TapeWriter};
use crate::model::Span;
use jiff::Timestamp;

/// A piece that is final, and all that is known of it.
pub(super) struct Lesson<'a> {
    pub library: &'a Library,
    pub tape: &'a TapeWriter,
    pub notes: &'a Notes,
    pub frames: Frames,
    pub firm: Edges,
    pub started: Timestamp,
    pub claims: &'a [Claim],
}

impl Lesson<'_> {
    fn take(&self) -> Take {
        let first_frame = frame_of_code(code_at_frame(self.frames.start));
        let origin = Origin {
            tape: self.tape.id(),
            frame: first_frame as i64,
        };
        Take {
            frames: length(&self.frames),
            firm: self.firm,
            origin,
        }
    }

    /// The frames of the stored recording that this piece lines up with.
    fn place_in(&self, stored: &Stored, lock: &Lock) -> Frames {
        let position =
            |frame| (lock.recording_frame_at(frame).max(0.0) as u64).min(stored.take.frames);
        position(self.frames.start)..position(self.frames.end)
    }

    /// Whether the recording is as it was, and the lock surely says where the piece lies in it.
    fn lines_up(&self, stored: &Stored, lock: &Lock) -> bool {
        let is_unchanged = self
            .library
            .known(stored.id)
            .is_some_and(|known| known.take == Some(stored.take));
        let matched = overlap(&lock.frames, &self.frames);
        is_unchanged && 10 * matched >= 7 * length(&self.place_in(stored, lock))
    }

    /// Whether the air may take anything away from this recording.
    fn may_recut(&self, stored: &Stored, lock: &Lock) -> bool {
        // Asked anew, since the user may have rated or named the song while it played.
        let is_free = self
            .library
            .known(stored.id)
            .is_some_and(|known| !known.settled);
        is_free && self.lines_up(stored, lock)
    }
}

/// The part of a recording in `frames`. The edges that this makes are not firm: only one airing
/// speaks for them.
fn cropped(whole: &Acoustics, frames: &Frames) -> Acoustics {
    let [first, last] = [frames.start, frames.end]
        .map(|frame| (code_at_frame(frame) as usize).min(whole.codes.len()));
    let start = frame_of_code(first as u64);
    let Take { firm, origin, .. } = whole.take;
    let kept = Span {
        start: seconds_of(start),
        end: seconds_of(frames.end),
    };
    let hook = whole
        .hook
        .filter(|hook| hook.overlap(kept) > hook.seconds() / 2.0);
    Acoustics {
        take: Take {
            frames: frames.end.saturating_sub(start),
            firm: Edges {
                start: firm.start && start == 0,
                end: firm.end && frames.end == whole.take.frames,
            },
            origin: Origin {
                frame: origin.frame + start as i64,
                ..origin
            },
        },
        codes: whole.codes[first..last].to_vec(),
        hook: hook.map(|hook| Span {
            start: (hook.start - kept.start).max(0.0),
            end: hook.end.min(kept.end) - kept.start,
        }),
        ..whole.clone()
    }
}
