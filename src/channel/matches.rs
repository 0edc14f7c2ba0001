//! Which stretches of a channel were heard before, and what that says about a piece.

use super::{Frames, common, length};
use crate::analysis::frames::frames_in;
use crate::analysis::recognition::Probe;
use crate::library::index::{Lock, Recogniser, RecordingId};
use crate::library::{Known, Label, Library, Located, Take, Tape};
use crate::model::{Kind, SongId};
use std::sync::Arc;

/// Bounds a channel that loses and finds its match all the time.
const MOST_HITS: usize = 200;
/// What came this long before a piece still bears on it.
const HITS_KEPT: u64 = frames_in(60.0);
/// A match that began this long before a cut did not merely start early in a crossfade.
const WELL_BEFORE: u64 = frames_in(10.0);
/// Two channels place one cut closer together than this.
const SAME_CUT: u64 = frames_in(5.0);
/// A source finds a cut within this long of its relay.
const CUT_DELAY: u64 = frames_in(30.0);

/// A lock, with what it was on at the time.
#[derive(Clone)]
pub(super) struct Hit {
    pub lock: Lock,
    pub target: Target,
}

#[derive(Clone)]
pub(super) enum Target {
    Stored(Stored),
    /// The lock's positions count from this frame of another channel's tape.
    Live(Arc<Tape>, u64),
}

#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub id: SongId,
    pub known: Known,
    pub take: Take,
}

/// The channel's frame at which a lock's recording is at `position`, in frames. It may lie outside
/// what was heard.
pub(super) fn frame_at(lock: &Lock, position: f64) -> i64 {
    let ahead = (position - lock.recording_frame_at(lock.frames.start)) / lock.speed;
    lock.frames.start as i64 + ahead.round() as i64
}

/// The evidence that a piece is one known song.
pub(crate) struct Claim {
    pub song: SongId,
    pub kind: Kind,
    /// How many of the piece's frames matched.
    pub covered: u64,
    /// How many of those matched a stored recording, rather than another channel.
    pub recorded: u64,
    /// How much of the song there is to match.
    pub length: u64,
    /// How well those frames agree, from 0 for strangers to 1.
    pub score: f32,
    /// The longest match with a stored recording, within the piece.
    pub best: Option<(Stored, Lock)>,
    longest: u64,
    reached: u64,
}

impl Claim {
    /// Parts come in order of their starts.
    fn add(&mut self, part: &Part) {
        // Locks reach back over each other, and no frame may count twice.
        let new = part
            .frames
            .end
            .saturating_sub(part.frames.start.max(self.reached));
        self.covered += new;
        self.score += (part.hit.lock.score - self.score) * new as f32 / self.covered.max(1) as f32;
        self.reached = self.reached.max(part.frames.end);
        self.length = self.length.max(part.song_length);
        let Target::Stored(stored) = part.hit.target else {
            return;
        };
        self.recorded += new;
        if length(&part.frames) > self.longest {
            self.longest = length(&part.frames);
            self.best = Some((stored, part.hit.lock.clone()));
        }
    }

    pub fn covers(&self, share: f64, of: u64) -> bool {
        self.covered as f64 >= share * of as f64
    }
}

#[derive(Default)]
pub(crate) struct Matches {
    recogniser: Recogniser,
    /// In order of their ends. The last may be open.
    hits: Vec<Hit>,
}

impl Matches {
    pub fn push(&mut self, probe: &Probe, library: &Library, skip: impl Fn(RecordingId) -> bool) {
        if let Some(closed) = self.recogniser.push(probe, library, skip) {
            self.note(closed, library);
        }
        let noted = self.open().map(|hit| &hit.lock.frames);
        if let Some(lock) = self
            .recogniser
            .lock()
            .filter(|lock| Some(&lock.frames) != noted)
        {
            self.note(lock.clone(), library);
        }
    }

    pub fn finish(&mut self, library: &Library) {
        if let Some(closed) = self.recogniser.finish(library) {
            self.note(closed, library);
        }
    }

    /// Something new has started, so it is worth searching hard again.
    pub fn wake(&mut self) {
        self.recogniser.wake();
    }

    fn note(&mut self, lock: Lock, library: &Library) {
        let open = self.hits.pop_if(|hit| hit.lock.open);
        let same = open.filter(|hit| hit.lock.recording == lock.recording);
        let target =
            same.map(|hit| hit.target)
                .or_else(|| match library.locate(lock.recording)? {
                    Located::Live(tape, first_frame) => Some(Target::Live(tape, first_frame)),
                    Located::Stored(id) => {
                        let known = library.known(id)?;
                        Some(Target::Stored(Stored {
                            id,
                            known,
                            take: known.take?,
                        }))
                    }
                });
        self.hits.extend(target.map(|target| Hit { lock, target }));
        if self.hits.len() > MOST_HITS {
            self.hits.remove(0);
        }
    }

    pub(super) fn hits(&self) -> &[Hit] {
        &self.hits
    }

    pub(super) fn open(&self) -> Option<&Hit> {
        self.hits.last().filter(|hit| hit.lock.open)
    }

    /// The other channel that this one matches now, and the page of its tape.
    pub(super) fn followed(&self) -> Option<(&Tape, RecordingId)> {
        let hit = self.open()?;
        match &hit.target {
            Target::Live(tape, _) => Some((tape, hit.lock.recording)),
            Target::Stored(_) => None,
        }
    }

    /// The other channel that this one has repeated from well before `frame` up to now.
    pub(super) fn repeated_tape(&self, frame: u64) -> Option<&Arc<Tape>> {
        match self.open()? {
            Hit {
                lock,
                target: Target::Live(tape, _),
            } if lock.frames.start + WELL_BEFORE < frame => Some(tape),
            _ => None,
        }
    }

    pub(super) fn forget_before(&mut self, frame: u64) {
        self.hits
            .retain(|hit| hit.lock.open || hit.lock.frames.end + HITS_KEPT >= frame);
    }

    /// The songs that matched within `piece`, the best covered first.
    pub fn claims(&self, piece: &Frames, library: &Library) -> Vec<Claim> {
        let mut parts: Vec<Part> = self.hits.iter().flat_map(|hit| hit.parts(piece)).collect();
        parts.retain(|part| !part.frames.is_empty());
        parts.sort_by_key(|part| part.frames.start);
        let mut claims: Vec<Claim> = Vec::new();
        for part in parts {
            let Some(Known { song, kind, .. }) = library.known(part.id) else {
                continue;
            };
            let place = claims
                .iter()
                .position(|claim| claim.song == song)
                .unwrap_or_else(|| {
                    claims.push(Claim {
                        song,
                        kind,
                        covered: 0,
                        recorded: 0,
                        length: 0,
                        score: 0.0,
                        best: None,
                        longest: 0,
                        reached: 0,
                    });
                    claims.len() - 1
                });
            claims[place].add(&part);
        }
        claims.sort_by_key(|claim| std::cmp::Reverse(claim.covered));
        claims
    }
}

/// What one hit says about one song.
struct Part<'a> {
    hit: &'a Hit,
    id: SongId,
    frames: Frames,
    song_length: u64,
}

impl Hit {
    /// A stored recording is one song; another channel's tape may carry several.
    fn parts(&self, piece: &Frames) -> Vec<Part<'_>> {
        let frames = common(&self.lock.frames, piece);
        match &self.target {
            _ if frames.is_empty() => Vec::new(),
            Target::Stored(stored) => vec![Part {
                hit: self,
                id: stored.id,
                frames,
                song_length: stored.take.frames,
            }],
            Target::Live(tape, first_frame) => {
                let own = |frame: u64| {
                    frame_at(
                        &self.lock,
                        frame.min(u32::MAX.into()) as f64 - *first_frame as f64,
                    )
                };
                let part = |label: Label| {
                    let [start, end] = [label.frames.start, label.frames.end].map(own);
                    let labelled = start.max(0) as u64..end.max(0) as u64;
                    // A relay may see a cut before its source does, whose label is then the last song's.
                    let spans_cut =
                        self.lock.frames.start.max(labelled.start) + SAME_CUT < piece.start;
                    let is_stale =
                        spans_cut && label.frames.end == u64::MAX && length(piece) < CUT_DELAY;
                    Some(Part {
                        hit: self,
                        id: label.song.filter(|_| !is_stale)?,
                        frames: common(&frames, &labelled),
                        song_length: (end - start) as u64,
                    })
                };
                tape.labels().into_iter().filter_map(part).collect()
            }
        }
    }
}
