//! One unbroken run of a channel's audio: frames in, airings and final segments out.

mod commit;
mod identify;

use super::airing::{self, Airing, Before, Line};
use super::clock::Clock;
use super::matches::Matches;
use super::naming::SHORTEST_SONG;
use super::notes::Notes;
use super::tally::Tally;
use super::titles::Titles;
use super::{ChannelEvent, Frames, Segment, hints, length};
use crate::analysis::frames::{FRAME_TICKS, Frame, frames_in};
use crate::analysis::recognition::{Coder, FaultWatch};
use crate::analysis::segments::{Hint, Piece, Segmenter};
use crate::analysis::timbre::{FRAMES_PER_PROTOTYPE, PROTOTYPE_FRAMES, Prototype};
use crate::library::votes::Poll;
use crate::library::{Edges, Label, Library, TapeWriter};
use crate::model::{Kind, Ticks, Voter};
use std::collections::VecDeque;

/// Identity, titles and the history are brought up to date this often, and at each new cut.
const STEP: u64 = frames_in(1.0);
/// A piece is cut at this length whatever it sounds like, which bounds what a channel holds.
const LONGEST_MUSIC: u64 = frames_in(20.0 * 60.0);
const LONGEST_OTHER: u64 = frames_in(10.0 * 60.0);
/// Relays lag by up to a minute, and commit as late as this channel does.
const LABELS_KEPT: u64 = frames_in(5.0 * 60.0);

/// What a run needs from its channel, and what outlives it.
pub(super) struct Context {
    pub library: Library,
    pub voter: Voter,
    pub learns: bool,
    /// The channel's name, if it is live: it then writes history, and others can match it.
    pub name: Option<String>,
    pub clock: Clock,
    pub titles: Titles,
    /// The last final piece, if it is a song and no long outage came since.
    pub before: Option<Before>,
    pub events: VecDeque<ChannelEvent>,
}

pub(super) struct Run {
    start: Ticks,
    coder: Coder,
    segmenter: Segmenter,
    revision: u64,
    tape: TapeWriter,
    matches: Matches,
    notes: Notes,
    poll: Poll,
    /// Where the song that the poll last voted on starts.
    polled_from: u64,
    sent_hints: Vec<Hint>,
    new_spots: Vec<Frames>,
    /// Of the final pieces of the last few minutes.
    labels: VecDeque<Label>,
    /// Of the last final piece.
    last_line: Option<Line>,
    sound_blocks: u64,
    pub airings: Vec<Airing>,
    pub tally: Tally,
    pub faults: FaultWatch,
}

impl Run {
    pub fn new(start: Ticks, context: &Context) -> Self {
        Self {
            start,
            coder: Coder::default(),
            segmenter: Segmenter::default(),
            revision: u64::MAX,
            tape: TapeWriter::new(context.library.clone(), context.name.as_deref()),
            matches: Matches::default(),
            notes: Notes::default(),
            poll: Poll::default(),
            polled_from: 0,
            sent_hints: Vec::new(),
            new_spots: Vec::new(),
            labels: VecDeque::new(),
            last_line: None,
            sound_blocks: 0,
            airings: Vec::new(),
            tally: Tally::default(),
            faults: FaultWatch::default(),
        }
    }

    pub fn now(&self) -> u64 {
        self.notes.frames()
    }

    fn ticks(&self, frame: u64) -> Ticks {
        self.start + Ticks(frame * FRAME_TICKS.0)
    }

    pub fn push(&mut self, frame: &Frame, context: &mut Context) {
        let probe = self.coder.push(frame);
        self.faults.push(frame, probe.as_ref());
        if let Some(probe) = probe {
            probe
                .code()
                .into_iter()
                .for_each(|code| self.tape.push(code));
            let followed = self.matches.followed();
            let circular =
                followed.and_then(|(tape, page)| (!self.tape.may_follow(tape)).then_some(page));
            self.matches.push(&probe, &context.library, |recording| {
                self.tape.owns(recording) || Some(recording) == circular
            });
        }
        self.segmenter.push(frame);
        let prototype = self
            .notes
            .push(frame, self.airings.iter().map(|airing| airing.frames.start));
        if self.now().is_multiple_of(STEP) || self.segmenter.revision() != self.revision {
            self.send_hints(false);
            self.step(context, false);
        }
        if let Some(prototype) = prototype {
            self.vote(&prototype, context);
        }
    }

    pub fn title_changed(&mut self) {
        self.segmenter.hint(Hint::Title(self.now()));
        self.matches.wake();
    }

    pub fn rename(&self, name: &str) {
        self.tape.set_channel(name);
    }

    /// Commits everything.
    pub fn finish(mut self, context: &mut Context) {
        self.matches.finish(&context.library);
        self.send_hints(true);
        self.segmenter.finish();
        self.step(context, true);
    }

    pub fn relay_of(&self) -> Option<String> {
        // Two stations may play one song at once, but not the same talk or the same next song.
        let on = self.airings.last()?;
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

    fn send_hints(&mut self, ended: bool) {
        let now = self.now();
        let findings = hints::read(self.matches.hits(), self.tape.id(), now, ended);
        for hint in findings
            .hints
            .iter()
            .filter(|hint| !self.sent_hints.contains(hint))
        {
            self.segmenter.hint(hint.clone());
        }
        (self.sent_hints, self.new_spots) = (findings.hints, findings.new_spots);
        if let Some(on) = self.airings.last() {
            let longest = if on.sounds_like == Kind::Music {
                LONGEST_MUSIC
            } else {
                LONGEST_OTHER
            };
            if length(&on.frames) > longest {
                self.segmenter
                    .hint(Hint::Cut(on.frames.start + longest - SHORTEST_SONG));
            }
        }
    }

    fn step(&mut self, context: &mut Context, ended: bool) {
        let mut pieces: Vec<Piece> =
            std::iter::from_fn(|| self.segmenter.pop_committed()).collect();
        let committed = pieces.len();
        pieces.extend_from_slice(self.segmenter.provisional());
        let is_revised =
            std::mem::replace(&mut self.revision, self.segmenter.revision()) != self.revision;
        let was_on = self.airings.last().map(|on| on.frames.start);
        let old = std::mem::take(&mut self.airings);
        let mut airings = airing::revise(old, &pieces, context.name.is_some(), &context.library);
        if airings.last().map(|on| on.frames.start) != was_on {
            self.matches.wake();
        }

        let sound_is_stale =
            std::mem::replace(&mut self.sound_blocks, self.notes.blocks()) != self.sound_blocks;
        let mut taken_titles = Vec::new();
        let count = airings.len();
        let firm_at = |place: usize| Edges {
            start: pieces[place].start_frame > 0,
            end: place + 1 < count,
        };
        for (place, airing) in airings.iter_mut().enumerate() {
            let firm = firm_at(place);
            self.identify(airing, firm, &mut taken_titles, context);
            airing.started = airing
                .started
                .or_else(|| context.clock.time_of(self.ticks(airing.frames.start)));
            if context.name.is_some() && (is_revised || (sound_is_stale && !firm.end)) {
                airing.sound = (airing.kind == Kind::Music)
                    .then(|| self.notes.sound(&airing.frames))
                    .flatten();
            }
        }
        let mut before = context.before;
        for place in 0..count {
            let end = match airings.get(place + 1) {
                Some(next) => next.started,
                None => ended
                    .then(|| context.clock.time_of(self.ticks(self.now())))
                    .flatten(),
            };
            let (airing, firm) = (&mut airings[place], firm_at(place));
            airing.before = before;
            if place < committed {
                self.commit(airing, firm, context);
            }
            if let Some(name) = &context.name {
                airing.write_play(name, end, &context.library);
            }
            before = airing.as_before(!firm.end, &context.library);
            if place < committed {
                context.before = before;
                self.last_line = airing.close_play(self.last_line.take(), &context.library);
            }
        }
        airings.drain(..committed);
        self.airings = airings;
        self.publish();
        if committed > 0 {
            self.forget_committed(context);
        }
    }

    pub fn segment(&self, airing: &Airing, library: &Library) -> Segment {
        let segment = Segment {
            start: self.ticks(airing.frames.start),
            end: self.ticks(airing.frames.end),
            kind: airing.kind,
            song: airing.song,
            title: None,
            cluster: None,
            plays: 0,
            started: airing.started,
            sound: airing.sound,
        };
        segment.described_by(library)
    }

    /// Shows the other channels this one's new codes, and what it takes them for.
    fn publish(&mut self) {
        self.tape.offer(self.matches.open().is_none());
        self.tape.set_following(self.matches.followed().is_some());
        let now = self.now();
        while self
            .labels
            .pop_front_if(|label| label.frames.end + LABELS_KEPT < now)
            .is_some()
        {}
        let open = self.airings.iter().map(|airing| {
            let end = if airing.frames.end >= now {
                u64::MAX
            } else {
                airing.frames.end
            };
            Label {
                frames: airing.frames.start..end,
                kind: airing.kind,
                song: airing.song,
            }
        });
        self.tape
            .set_labels(self.labels.iter().cloned().chain(open).collect());
    }

    fn vote(&mut self, prototype: &Prototype, context: &Context) {
        let now = self.now();
        let Some(on) = self.airings.last().filter(|on| on.kind == Kind::Music) else {
            return;
        };
        // A window that reaches back past the cut is partly the last song.
        let Some(frames_past) = (now - on.frames.start).checked_sub(PROTOTYPE_FRAMES as u64) else {
            return;
        };
        if std::mem::replace(&mut self.polled_from, on.frames.start) != on.frames.start {
            self.poll = Poll::default();
        }
        let library = &context.library;
        let is_new =
            on.song.map(|song| library.resolve(song)) == on.own.map(|own| library.resolve(own));
        // The paper's voters stay as the paper has them.
        let is_locked = context.voter == Voter::Adaptive && self.matches.open().is_some();
        if let Some(song) = on.song.filter(|_| is_locked && !is_new) {
            return self.tally.push(now, Some(song));
        }
        let position = (frames_past / FRAMES_PER_PROTOTYPE) as usize;
        if let Some(vote) = library.vote(&mut self.poll, context.voter, prototype, position, on.own)
        {
            self.tally.push(now, vote.close.then_some(vote.song));
        }
    }
}
