//! One tape of a channel: frames in, facts to the ledger, and the ledger's rows back.

use super::clock::Clock;
use super::matches::Matches;
use super::notes::Notes;
use super::tally::Tally;
use super::titles::Titles;
use super::{ChannelEvent, Segment};
use crate::analysis::frames::{FRAME_TICKS, Frame, frames_in};
use crate::analysis::likeness::Sound;
use crate::analysis::recognition::{Coder, FaultWatch};
use crate::analysis::segments::{self, Hint, Segmenter};
use crate::analysis::timbre::{FRAMES_PER_PROTOTYPE, PROTOTYPE_FRAMES, Prototype};
use crate::identity::{Frames, Piece, Place, SHORTEST_SONG, TapeId};
use crate::library::votes::{Poll, Vote};
use crate::library::{Anchor, Closed, Entry, Heard, Library, Row, TapeOptions, TapeWriter};
use crate::model::{Kind, SongId, Ticks, Voter};
use jiff::{SignedDuration, Timestamp};
use std::collections::VecDeque;

/// The rows are decided this often for a while after anything new, and else less often.
const STEP: u64 = frames_in(1.0);
const EAGER: u64 = frames_in(14.0);
const SLOW_STEP: u64 = 6 * STEP;
/// The segmenter moves no cut that is older.
const FINAL_AGE: u64 = frames_in(112.0);
/// A piece is cut at this length whatever it sounds like, which bounds what a channel holds.
const LONGEST_MUSIC: u64 = frames_in(20.0 * 60.0);
const LONGEST_OTHER: u64 = frames_in(10.0 * 60.0);
/// The history is not rewritten for less than this.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_millis(250);

/// What a run needs from its channel, and what outlives it.
pub(super) struct Context {
    pub library: Library,
    pub voter: Voter,
    pub tape: TapeOptions,
    /// The channel's name, if it is live: others can then match it.
    pub name: Option<String>,
    /// Its talk may be a call, so the library is told only of a gap.
    pub is_private: bool,
    pub clock: Clock,
    pub titles: Titles,
    pub events: VecDeque<ChannelEvent>,
}

/// A row that is not final.
pub(super) struct OpenRow {
    pub row: Row,
    sound: Option<Sound>,
    /// The frames that other channels can vote for, if it is a new song.
    previewed: Frames,
}

pub(super) struct Run {
    start: Ticks,
    coder: Coder,
    segmenter: Segmenter,
    /// The pieces that the segmenter has committed, from the first open row on.
    pieces: Vec<Piece>,
    closed_until: u64,
    anchor: Option<Anchor>,
    entry: Entry,
    tape: TapeWriter,
    matches: Matches,
    notes: Notes,
    /// The revisions of the segmenter and the matches, and the frame at which either last changed.
    seen: (u64, u64),
    changed_at: u64,
    poll: Poll,
    /// Where the song that the poll last voted on starts.
    polled_from: u64,
    sound_blocks: u64,
    last_song: Option<SongId>,
    pub rows: Vec<OpenRow>,
    pub tally: Tally,
    /// Set at each prototype, to the vote that was cast if one was.
    pub last_vote: Option<Option<Vote>>,
    pub faults: FaultWatch,
    /// The key of the latest frame's code.
    pub key: u32,
}

impl Run {
    /// `written` is when the history has the tape start.
    pub fn new(start: Ticks, written: Option<Timestamp>, context: &Context) -> Self {
        let entry = Entry::new(context.library.clone(), context.tape);
        Self {
            start,
            coder: Coder::default(),
            segmenter: Segmenter::default(),
            pieces: Vec::new(),
            closed_until: 0,
            anchor: written.map(|written| Anchor {
                frame: 0,
                time: written,
                written,
            }),
            tape: TapeWriter::new(
                context.library.bus.clone(),
                entry.tape(),
                context.name.as_deref(),
            ),
            entry,
            matches: Matches::default(),
            notes: Notes::default(),
            seen: (0, 0),
            changed_at: 0,
            poll: Poll::default(),
            polled_from: 0,
            sound_blocks: 0,
            last_song: None,
            rows: Vec::new(),
            tally: Tally::default(),
            last_vote: None,
            faults: FaultWatch::default(),
            key: 0,
        }
    }

    pub fn now(&self) -> u64 {
        self.notes.frames()
    }

    pub fn tape(&self) -> TapeId {
        self.entry.tape()
    }

    fn ticks(&self, frame: u64) -> Ticks {
        self.start + Ticks(frame * FRAME_TICKS.0)
    }

    pub fn push(&mut self, frame: &Frame, context: &mut Context) {
        let probe = self.coder.push(frame);
        self.faults.push(frame, probe.as_ref());
        self.key = probe.map_or(0, |probe| probe.signs().key());
        if let Some(probe) = probe {
            if let Some(code) = probe.code() {
                self.tape.push(code);
            }
            let followed = self.matches.followed();
            let circular =
                followed.and_then(|(tape, page)| (!self.tape.may_follow(tape)).then_some(page));
            self.matches.push(&probe, &context.library, |recording| {
                self.tape.owns(recording) || Some(recording) == circular
            });
        }
        self.segmenter.push(frame);
        let cuts = self.rows.iter().map(|open| open.row.frames.start);
        let prototype = self.notes.push(frame, cuts);
        let (now, seen) = (
            self.now(),
            (self.segmenter.revision(), self.matches.changes()),
        );
        if std::mem::replace(&mut self.seen, seen) != seen {
            self.changed_at = now;
        }
        let step = if now < self.changed_at + EAGER {
            STEP
        } else {
            SLOW_STEP
        };
        if now == self.changed_at || now.is_multiple_of(step) {
            self.step(context, false);
        }
        if now.is_multiple_of(STEP) {
            self.tape.offer(self.matches.lock().is_none());
            self.tape.set_following(self.matches.followed().is_some());
        }
        if let Some(prototype) = prototype {
            let vote = self.vote(&prototype, context);
            if let Some(vote) = &vote {
                self.tally.push(now, vote.close.then_some(vote.song));
            }
            self.last_vote = Some(vote);
        }
    }

    pub fn title_came(&mut self, suggests_cut: bool) {
        self.changed_at = self.now() + 1;
        if suggests_cut {
            self.segmenter.hint(Hint::Title(self.now()));
            self.matches.wake();
        }
    }

    pub fn rename(&self, name: &str) {
        self.tape.set_channel(name);
    }

    /// Makes everything final. Returns the tape's last frame, and when the history has it end.
    pub fn finish(mut self, context: &mut Context) -> (Place, Option<Timestamp>) {
        self.matches.finish(&context.library);
        self.segmenter.finish();
        self.step(context, true);
        let frames = Frames::new(self.now().saturating_sub(1), self.now());
        let tape = self.tape();
        (
            Place { tape, frames },
            self.anchor.map(|anchor| anchor.written),
        )
    }

    pub fn relay_of(&self) -> Option<String> {
        // Two stations may play one song at once, but not the same talk or the same next song.
        let on = &self.rows.last()?.row;
        let since = if on.kind == Kind::Talk {
            self.now().saturating_sub(SHORTEST_SONG)
        } else {
            on.frames.start
        };
        let repeated = self
            .matches
            .repeated_tape(since)
            .filter(|tape| self.tape.is_younger_than(tape));
        repeated
            .cloned()
            .or_else(|| self.tape.same_programme())
            .map(|tape| tape.channel())
    }

    /// The pieces from the first open row to now.
    fn open_pieces(&mut self, is_private: bool) -> Vec<Piece> {
        let fact = |piece: &segments::Piece| Piece {
            frames: Frames::new(piece.start_frame, piece.end_frame),
            kind: if is_private && piece.kind == Kind::Talk {
                Kind::Gap
            } else {
                piece.kind
            },
            is_cut: piece.start_frame > 0,
        };
        while let Some(piece) = self.segmenter.pop_committed() {
            self.pieces.push(fact(&piece));
        }
        if let Some(on) = self.segmenter.provisional().last() {
            let longest = if on.kind == Kind::Music {
                LONGEST_MUSIC
            } else {
                LONGEST_OTHER
            };
            if on.end_frame - on.start_frame > longest {
                self.segmenter
                    .hint(Hint::Cut(on.start_frame + longest - SHORTEST_SONG));
            }
        }
        self.pieces
            .retain(|piece| piece.frames.end > self.closed_until);
        let all = self
            .pieces
            .iter()
            .copied()
            .chain(self.segmenter.provisional().iter().map(fact));
        let open = all.filter(|piece| piece.frames.end > self.closed_until);
        open.map(|piece| piece.from(self.closed_until)).collect()
    }

    fn step(&mut self, context: &mut Context, has_ended: bool) {
        let time = context.clock.time_of(self.ticks(self.closed_until));
        if let Some((anchor, time)) = self.anchor.as_mut().zip(time)
            && anchor.time.duration_until(time).abs() > CLOCK_SLACK
        {
            anchor.time = time;
        }
        let now = if has_ended { u64::MAX } else { self.now() };
        let pieces = self.open_pieces(context.is_private);
        if pieces.is_empty() {
            return;
        }
        let heard = Heard {
            pieces,
            announcements: context.titles.all().to_vec(),
            anchor: self.anchor,
            final_matches: self.matches.take_final(now),
            matches: self.matches.growing().to_vec(),
            final_until: now.saturating_sub(FINAL_AGE),
            has_ended,
        };
        let codes = |frames: Frames| self.tape.codes(frames.range());
        let (closed, open) = self
            .entry
            .enter(heard, codes, |frames| self.notes.profile(frames));
        for closed in closed {
            self.close(closed, context);
        }
        self.show(open, context);
    }

    fn close(&mut self, Closed { row, hook }: Closed, context: &mut Context) {
        let (library, frames) = (&context.library, row.frames);
        let is_music = row.kind == Kind::Music;
        let sound = (is_music && context.name.is_some())
            .then(|| self.notes.sound(frames))
            .flatten();
        let segment = self.segment(&row, sound, library);
        let at = |seconds| segment.start + Ticks::of_seconds(seconds);
        context.events.push_back(ChannelEvent::Closed {
            hook: hook.map(|hook| at(hook.start)..at(hook.end)),
            votes: if is_music {
                self.tally.shares(&frames.range(), library)
            } else {
                Vec::new()
            },
            segment,
        });
        self.last_song = row.song.filter(|_| is_music).or(self.last_song);
        self.closed_until = frames.end;
        self.anchor = self.anchor.map(|anchor| anchor.moved_to(frames.end));
        self.tape.forget_before(frames.end);
        self.notes.forget_before(frames.end);
        self.tally.forget_before(frames.end);
        context.titles.forget_before(frames.end);
    }

    /// Takes on the open rows, and tells the listeners and the other channels what is new in them.
    fn show(&mut self, rows: Vec<Row>, context: &mut Context) {
        let library = &context.library;
        let song_of = |row: &Row| {
            row.song
                .filter(|_| row.kind == Kind::Music)
                .map(|song| library.songs.resolve(song))
        };
        let old = std::mem::take(&mut self.rows);
        let (was_on, is_on) = (old.last().map(|open| &open.row), rows.last());
        if was_on.map(|row| row.frames.start) != is_on.map(|row| row.frames.start) {
            self.matches.wake();
        }
        if let Some(song) = is_on
            .and_then(song_of)
            .filter(|&song| Some(song) != was_on.and_then(song_of))
        {
            let title = library.songs.title(song);
            context
                .events
                .push_back(ChannelEvent::SongStarted { song, title });
        }
        let before = rows
            .iter()
            .rev()
            .skip(1)
            .find_map(song_of)
            .or(self.last_song);
        self.tape.set_programme(is_on.and_then(song_of).zip(before));
        let new_song = |row: &Row| {
            row.song
                .filter(|_| row.kind == Kind::Music && row.is_original())
        };
        for song in old.iter().filter_map(|open| new_song(&open.row)) {
            if !rows.iter().any(|row| new_song(row) == Some(song)) {
                library.voting.preview(song, None);
            }
        }
        let has_more_sound =
            std::mem::replace(&mut self.sound_blocks, self.notes.blocks()) != self.sound_blocks;
        for row in rows {
            let frames = row.frames;
            let same = old
                .iter()
                .find(|open| open.row.frames.start == frames.start && open.row.song == row.song);
            let is_stale = |open: &&OpenRow| {
                open.row.kind != row.kind
                    || if row.firm.end {
                        open.row.frames != frames
                    } else {
                        has_more_sound
                    }
            };
            let sound = match same.filter(|open| !is_stale(open)) {
                Some(open) => open.sound,
                None if row.kind == Kind::Music && context.name.is_some() => {
                    self.notes.sound(frames)
                }
                None => None,
            };
            // A new song is shown to the voters ever more rarely as it grows.
            let mut previewed = same.map(|open| open.previewed).unwrap_or_default();
            if let Some(song) = new_song(&row)
                && frames.end.abs_diff(previewed.end) > previewed.length() / 4 + STEP
            {
                library
                    .voting
                    .preview(song, Some(&self.notes.timbre(frames)));
                previewed = frames;
            }
            self.rows.push(OpenRow {
                row,
                sound,
                previewed,
            });
        }
    }

    pub fn open_segments(&self, library: &Library) -> impl DoubleEndedIterator<Item = Segment> {
        self.rows
            .iter()
            .map(|open| self.segment(&open.row, open.sound, library))
    }

    fn segment(&self, row: &Row, sound: Option<Sound>, library: &Library) -> Segment {
        let segment = Segment {
            start: self.ticks(row.frames.start),
            end: self.ticks(row.frames.end),
            kind: if row.kind == Kind::Gap {
                Kind::Talk
            } else {
                row.kind
            },
            song: row.song,
            title: None,
            cluster: None,
            plays: 0,
            started: row.line.map(|line| line.start),
            sound,
        };
        segment.described_by(library)
    }

    fn vote(&mut self, prototype: &Prototype, context: &Context) -> Option<Vote> {
        let now = self.now();
        let on = self
            .rows
            .last()
            .map(|open| &open.row)
            .filter(|on| on.kind == Kind::Music)?;
        // A window that reaches back past the cut is partly the last song.
        let frames_past = (now - on.frames.start).checked_sub(PROTOTYPE_FRAMES as u64)?;
        if std::mem::replace(&mut self.polled_from, on.frames.start) != on.frames.start {
            self.poll = Poll::default();
        }
        let own = on.song.filter(|_| on.is_original());
        // The paper's voters stay as the paper has them.
        let is_locked = context.voter == Voter::Adaptive && self.matches.lock().is_some();
        if let Some(song) = on.song.filter(|_| is_locked && own.is_none()) {
            return Some(Vote { song, close: true });
        }
        let position = (frames_past / FRAMES_PER_PROTOTYPE) as usize;
        (context.library)
            .voting
            .vote(&mut self.poll, context.voter, prototype, position, own)
    }
}
