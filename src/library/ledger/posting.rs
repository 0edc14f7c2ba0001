//! From verdicts to rows, and from the change in rows to the songs and the history.

use super::book::Open;
use super::page::{Line, Page, Row};
use crate::analysis::frames::seconds_of;
use crate::identity::{self, Frames, Identity, Place, SPOT_REACH, Verdict};
use crate::library::play::Play;
use crate::library::{Shared, songs, titling};
use crate::model::{Kind, Reason, SongId};
use crate::titles::Airing;
use jiff::Timestamp;

/// The writing of one window's rows.
pub(super) struct Posting<'a> {
    library: &'a Shared,
    place: Place,
    page: &'a Page,
    learns: bool,
    /// Rows that end after this may still change.
    closed_until: u64,
    is_running: bool,
    /// The row that a short outage broke off, if the window starts its tape.
    before: Option<Row>,
    /// The first airings of songs that were merged.
    merged: Vec<Place>,
}

impl<'a> Posting<'a> {
    pub fn new(
        library: &'a Shared,
        place: Place,
        page: &'a Page,
        open: Option<&Open>,
        before: Option<Row>,
    ) -> Self {
        Self {
            library,
            place,
            page,
            learns: open.is_none_or(|open| open.learns),
            closed_until: open.map_or(u64::MAX, |open| open.closed_until),
            is_running: open.is_some_and(|open| !open.has_ended),
            before,
            merged: Vec::new(),
        }
    }

    /// Puts the verdicts in place of the `old` rows. Returns the new rows, and the places that a
    /// merge may have changed.
    pub fn post(mut self, old: &[Row], verdicts: Vec<Verdict>) -> (Vec<Row>, Vec<Place>) {
        let owners = old.iter().flat_map(|row| {
            row.owners
                .iter()
                .map(|&(frames, id)| (frames, row.kind, id))
        });
        let owners: Vec<_> = owners.collect();
        let assigned = identity::assign(&owners, &verdicts);
        // Guesses that no longer hold are taken back before any new one is made.
        for (verdict, own) in verdicts.iter().zip(&assigned) {
            if let (Identity::New, Some(&(frames, id))) = (verdict.identity, own.first()) {
                if verdict.kind == Kind::Spot
                    && frames.length().abs_diff(verdict.frames.length()) > SPOT_REACH
                {
                    songs::part_twins(self.library, id);
                }
                songs::free(
                    self.library,
                    id,
                    &owners.iter().map(|own| own.2).collect::<Vec<_>>(),
                );
            }
        }
        let mut rows: Vec<Row> = (verdicts.iter().zip(assigned))
            .map(|(verdict, owners)| self.row(verdict, owners))
            .collect();
        if !self.learns {
            return (rows, Vec::new());
        }
        songs::move_homes(self.library, self.place.tape, old, &rows, self.closed_until);
        // A later row may have changed what an earlier one's song is.
        for row in &mut rows {
            let kind = row
                .song
                .and_then(|song| self.library.catalogue.read().kind(song));
            row.kind = kind.unwrap_or(row.kind);
        }
        self.write_lines(old, &mut rows);
        self.count(old, &rows);
        self.keep_recordings(&rows);
        for (.., id) in owners {
            if !rows
                .iter()
                .flat_map(|row| &row.owners)
                .any(|own| own.1 == id)
            {
                songs::discard(self.library, id);
            }
        }
        (rows, self.merged)
    }

    fn row(&mut self, verdict: &Verdict, mut owners: Vec<(Frames, SongId)>) -> Row {
        let library = self.library;
        if verdict.identity == Identity::New && owners.is_empty() && self.learns {
            owners.push((verdict.frames, library.catalogue.write().add(verdict.kind)));
        }
        if let [only] = &mut owners[..] {
            only.0 = verdict.frames;
        }
        let own = owners.first().map(|&(_, id)| id);
        // A first airing that was final stays filed under its own id, so that `split` can reach it.
        let has_home = |&id: &SongId| {
            library
                .catalogue
                .read()
                .get(id)
                .is_some_and(|song| song.home.is_some())
        };
        let song = match verdict.identity {
            Identity::Nameless => None,
            Identity::New | Identity::Held(_) => own,
            Identity::Known(known) => own.filter(has_home).or(Some(known)),
        };
        if matches!(verdict.identity, Identity::New | Identity::Known(_)) {
            for &(_, id) in &owners {
                songs::set_kind(library, id, verdict.kind);
            }
        }
        if let Some(song) = song.filter(|_| self.learns) {
            if let Identity::Known(known) = verdict.identity {
                owners
                    .iter()
                    .for_each(|&(_, id)| self.merge(known, id, Reason::Recognised));
            }
            owners
                .iter()
                .for_each(|&(_, id)| self.merge(song, id, Reason::FalseCut));
            let reason = match verdict.identity {
                Identity::Held(_) => Reason::File,
                _ => Reason::OneAiring,
            };
            verdict
                .joins
                .iter()
                .for_each(|&id| self.merge(song, id, reason));
        }
        let kind = song.and_then(|song| library.catalogue.read().kind(song));
        let mut row = Row {
            frames: verdict.frames,
            firm: verdict.firm,
            kind: kind.unwrap_or(verdict.kind),
            song,
            owners,
            announced: None,
            is_named: false,
            candidates: Vec::new(),
            line: None,
        };
        let texts = self.page.texts_over(row.frames);
        let airing = Airing {
            kind: row.kind,
            song,
            seconds: seconds_of(row.frames.length()) as f32,
            texts: &texts,
        };
        let said = titling::said(library, self.page.channel, &airing);
        (row.announced, row.is_named, row.candidates) =
            (said.announced, said.is_named, said.candidates);
        row
    }

    fn merge(&mut self, a: SongId, b: SongId, reason: Reason) {
        if songs::merge(self.library, a, b, reason) && reason == Reason::OneAiring {
            let catalogue = self.library.catalogue.read();
            self.merged
                .extend(catalogue.family(a).filter_map(|(_, song)| song.home));
        }
    }

    /// The line that `row` goes on with, if an outage parted one play of one song.
    fn resumed(&mut self, row: &Row) -> Option<Line> {
        let is_first = self.page.time_of(row.frames.start) == self.page.time_of(0);
        let before = self.before.clone().filter(|_| is_first)?;
        let (first, second) = before.song.zip(row.song)?;
        // A title that came with the song's start is no slogan, and is not stuck.
        let has_its_title =
            before.is_named && before.firm.start && before.announced == row.announced;
        if has_its_title && row.is_original() && row.kind == Kind::Music {
            self.merge(first, second, Reason::Title);
        }
        let catalogue = self.library.catalogue.read();
        before
            .line
            .filter(|_| catalogue.resolve(first) == catalogue.resolve(second))
    }

    fn repeats_last_tape(&self, row: &Row) -> bool {
        let last = self.page.follows.map(|end| end.tape);
        let mut matches = self.page.matches.iter();
        matches.any(|heard| Some(heard.source.tape) == last && heard.frames.touches(row.frames))
    }

    /// Each row takes over the line of the old row that it shares most with.
    fn write_lines(&mut self, old: &[Row], rows: &mut [Row]) {
        let Some(channel) = self.page.channel else {
            return;
        };
        let mut unused: Vec<&Row> = old.iter().filter(|row| row.line.is_some()).collect();
        for row in rows {
            let Some(start) = self.page.time_of(row.frames.start) else {
                continue;
            };
            let is_on = self.is_running && !row.firm.end;
            let end = self.page.time_of(row.frames.end).filter(|_| !is_on);
            // An opening burst may reach back over rows that the history has already.
            if end == Some(start) && self.repeats_last_tape(row) {
                continue;
            }
            let resumed = self.resumed(row);
            let play = Play {
                channel,
                start,
                end,
                kind: row.kind,
                song: row.song,
                announced: row.announced.clone(),
                resumes: resumed.map(|line| line.resumes.unwrap_or(line.id)),
            };
            let shared = |&place: &usize| unused[place].frames.overlap(row.frames);
            let nearest = (0..unused.len())
                .filter(|place| shared(place) > 0)
                .max_by_key(shared);
            let old = nearest.map(|place| unused.swap_remove(place));
            let id = old.and_then(|old| old.line).map(|line| line.id);
            let line = |id| Line {
                id,
                start,
                end: play.end,
                resumes: play.resumes,
            };
            let is_written = old.is_some_and(|old| {
                (old.line, old.kind, old.song, &old.announced)
                    == (id.map(line), play.kind, play.song, &play.announced)
            });
            row.line = Some(line(match id {
                Some(id) if is_written => id,
                _ => self
                    .library
                    .history
                    .log
                    .lock()
                    .write(id, play.clone(), &self.library.store),
            }));
        }
        for line in unused.iter().filter_map(|row| row.line) {
            self.library
                .history
                .log
                .lock()
                .erase(line.id, &self.library.store);
        }
    }

    /// Brings the songs' counts of plays, airings and announcements up to date.
    fn count(&self, old: &[Row], new: &[Row]) {
        fn tally(row: &Row) -> Option<(SongId, bool, &[String])> {
            let is_a_play = row.line.is_some_and(|line| line.resumes.is_none());
            Some((row.song?, is_a_play, &row.candidates))
        }
        let mut gone: Vec<_> = old.iter().filter_map(tally).collect();
        let mut changes = Vec::new();
        for (row, own) in new.iter().filter_map(|row| Some((row, tally(row)?))) {
            match gone.iter().position(|old| *old == own) {
                Some(place) => drop(gone.swap_remove(place)),
                None => changes.push((
                    own,
                    Some(row.line.map_or_else(Timestamp::now, |line| line.start)),
                )),
            }
        }
        let gone = gone.into_iter().map(|own| (own, None));
        for ((id, is_a_play, texts), started) in gone.chain(changes) {
            let change = if started.is_some() { 1 } else { -1 };
            if let Some(song) = self.library.catalogue.write().edit(id) {
                song.airings = song.airings.saturating_add_signed(change);
                song.plays = song
                    .plays
                    .saturating_add_signed(change * i32::from(is_a_play));
                song.last_heard = song.last_heard.max(started);
            }
            titling::count(self.library, id, self.page.channel, texts, change);
        }
    }

    /// A recording is kept for the songs that first aired in it, and leaves the pool with them.
    fn keep_recordings(&self, rows: &[Row]) {
        if self.place.frames.start >= self.closed_until {
            return;
        }
        let mut recordings = self.library.audio.recordings.write();
        for &id in &self.page.recordings {
            let Some(recording) = recordings.get(id).cloned() else {
                continue;
            };
            let here = rows
                .iter()
                .filter(|row| row.frames.touches(recording.place.frames));
            let mut songs = recording.songs.to_vec();
            songs.extend(
                here.filter(|row| row.is_original())
                    .filter_map(|row| row.song),
            );
            songs.sort_unstable();
            songs.dedup();
            recordings.set_songs(id, songs.into());
        }
    }
}
