//! A recording's frames through pipelines, and the rows that they come to.

use super::{Airtime, FilesError, SegmentRow};
use crate::analysis::frames::{FRAME_TICKS, Frame, seconds_of};
use crate::channel::{ChannelEvent, Pipeline, PipelineOptions};
use crate::identity::{Frames, Place};
use crate::library::queries;
use crate::library::recorded;
use crate::library::scanned;
use crate::library::{ChannelKey, Library};
use crate::model::{Kind, Span, Ticks, Voter};
use crate::source::Title;
use jiff::{SignedDuration, Timestamp};
use std::ops::Range;
use std::path::Path;

/// The history's times are no finer than this.
const SLACK: f64 = 0.5;

/// Where in a channel's history a recording goes.
struct Placing<'a> {
    airtime: &'a Airtime,
    channel: ChannelKey,
    /// What the history has already, in seconds from the recording's start.
    logged: Vec<Range<f64>>,
    titles_sent: usize,
}

/// A pipeline, which runs for as long as the recording is either new to the history or not.
struct Part {
    pipeline: Pipeline,
    start: Ticks,
    learns: bool,
    rows: Vec<SegmentRow>,
}

pub(super) struct Scanner<'a> {
    library: &'a Library,
    voter: Voter,
    learns: bool,
    placing: Option<Placing<'a>>,
    now: Ticks,
    part: Option<Part>,
    rows: Vec<SegmentRow>,
}

impl<'a> Scanner<'a> {
    pub fn new(library: &'a Library, voter: Voter, learns: bool) -> Self {
        Self {
            library,
            voter,
            learns,
            placing: None,
            now: Ticks::ZERO,
            part: None,
            rows: Vec::new(),
        }
    }

    pub fn as_aired(
        library: &'a Library,
        voter: Voter,
        airtime: &'a Airtime,
    ) -> Result<Self, FilesError> {
        let channel = library.history.channel(&airtime.channel);
        let seconds = |time: Timestamp| time.duration_since(airtime.start).as_secs_f64();
        let logged = recorded::logged_since(library, channel, airtime.start)?.into_iter();
        let logged = logged.map(|span| seconds(span.start)..seconds(span.end));
        let logged = logged
            .filter(|span| span.end > SLACK)
            .map(|span| span.start - SLACK..span.end + SLACK);
        let placing = Placing {
            airtime,
            channel,
            logged: logged.collect(),
            titles_sent: 0,
        };
        Ok(Self {
            placing: Some(placing),
            ..Self::new(library, voter, true)
        })
    }

    pub fn now(&self) -> Ticks {
        self.now
    }

    fn time_of(&self, at: Ticks) -> Option<(ChannelKey, Timestamp)> {
        let placing = self.placing.as_ref()?;
        let time = placing
            .airtime
            .start
            .checked_add(SignedDuration::from_secs_f64(at.seconds()));
        Some((placing.channel, time.ok()?))
    }

    pub fn push(&mut self, frame: &Frame) {
        let seconds = self.now.seconds();
        let is_logged =
            |placing: &Placing| placing.logged.iter().any(|span| span.contains(&seconds));
        let learns = self.learns && !self.placing.as_ref().is_some_and(is_logged);
        if self.part.as_ref().is_none_or(|part| part.learns != learns) {
            self.end_part();
            self.start_part(learns);
        }
        let Some(part) = &mut self.part else { return };
        if let Some(placing) = &mut self.placing {
            let due = placing.airtime.titles[placing.titles_sent..].iter();
            for (_, text) in due.take_while(|(at, _)| *at <= seconds) {
                let title = Title::announced(text);
                part.pipeline.announce(&title.text, title.advert);
                placing.titles_sent += 1;
            }
        }
        part.pipeline.push_frame(frame);
        part.collect();
        self.now += FRAME_TICKS;
    }

    fn start_part(&mut self, learns: bool) {
        let (library, voter) = (self.library.clone(), self.voter);
        let pipeline = match self.time_of(self.now).filter(|_| learns) {
            Some((channel, start)) => Pipeline::recorded(library, voter, channel, start),
            None => Pipeline::new(
                library,
                PipelineOptions {
                    voter,
                    learn: learns,
                    history: None,
                },
            ),
        };
        // The title that is in force is sent again, as a station does to a new listener.
        if let Some(placing) = &mut self.placing {
            placing.titles_sent = placing.titles_sent.saturating_sub(1);
        }
        self.part = Some(Part {
            pipeline,
            start: self.now,
            learns,
            rows: Vec::new(),
        });
    }

    /// Takes the part's rows, as all that it has shown has left them.
    fn end_part(&mut self) {
        let Some(mut part) = self.part.take() else {
            return;
        };
        let tape = part.pipeline.tape().filter(|_| part.learns);
        part.pipeline.finish();
        part.collect();
        let Some(tape) = tape else {
            return self.rows.append(&mut part.rows);
        };
        let frames = Frames::new(0, (self.now - part.start).0 / FRAME_TICKS.0);
        for row in queries::rows(self.library, Place { tape, frames }) {
            let [start, end] = [row.frames.start, row.frames.end]
                .map(|frame| part.start.seconds() + seconds_of(frame));
            let shared = |first: &&SegmentRow| {
                Span { start, end }.overlap(Span {
                    start: first.start,
                    end: first.end,
                }) as u64
            };
            let from = part.rows.partition_point(|first| first.end <= start);
            let first = part.rows[from..]
                .iter()
                .take_while(|first| first.start < end)
                .max_by_key(shared);
            let votes = first
                .filter(|_| row.kind == Kind::Music)
                .map(|first| first.votes.clone());
            self.rows.push(SegmentRow {
                start,
                end,
                kind: row.kind,
                song: row.song,
                title: None,
                votes: votes.unwrap_or_default(),
            });
        }
    }

    /// `files` are those that were read, each with its start and its length.
    pub fn finish(
        mut self,
        files: &[(&Path, Ticks, Ticks)],
    ) -> Result<Vec<SegmentRow>, FilesError> {
        self.end_part();
        let library = self.library;
        if let Some(((channel, start), (_, end))) =
            self.time_of(Ticks::ZERO).zip(self.time_of(self.now))
        {
            recorded::fill_gaps(library, channel, start..end)?;
        }
        if self.learns {
            files
                .iter()
                .for_each(|&(path, start, length)| self.note_places(path, start, length));
        }
        for row in &mut self.rows {
            if let Some(song) = row.song.and_then(|song| library.songs.get(song)) {
                (row.kind, row.song, row.title) = (song.kind, Some(song.song), song.title);
            }
            for vote in &mut row.votes {
                vote.song = vote.song.map(|song| library.songs.resolve(song));
            }
        }
        Ok(self.rows)
    }

    /// Tells the library of the songs that lie wholly in one file. They are noted under the ids
    /// that they aired with, so that a split gives each its own audio back.
    fn note_places(&self, path: &Path, start: Ticks, length: Ticks) {
        let (start, length) = (start.seconds(), length.seconds());
        let first = self.rows.partition_point(|row| row.start < start - SLACK);
        let rows = self.rows[first..].iter();
        for row in rows.take_while(|row| row.end < start + length + SLACK) {
            let [start, end] = [row.start, row.end].map(|at| (at - start).clamp(0.0, length));
            if let Some(song) = row.song {
                scanned::note_scanned(self.library, song, path, Span { start, end });
            }
        }
    }
}

impl Part {
    fn collect(&mut self) {
        while let Some(event) = self.pipeline.pop_event() {
            if let ChannelEvent::Closed { segment, votes, .. } = event {
                self.rows.push(SegmentRow {
                    start: (self.start + segment.start).seconds(),
                    end: (self.start + segment.end).seconds(),
                    kind: segment.kind,
                    song: segment.song,
                    title: None,
                    votes,
                });
            }
        }
    }
}
