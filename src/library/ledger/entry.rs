//! A running tape's way into the ledger.

use super::book::Open;
use super::closing;
use super::page::{Anchor, Announcement, Page, Row};
use super::revision::Revision;
use crate::analysis::recognition::Code;
use crate::identity::{Edges, Frames, Match, Piece, Place, TapeId};
use crate::library::channels::ChannelKey;
use crate::library::song::Profile;
use crate::library::{Library, Shared};
use crate::model::Span;

#[derive(Clone, Copy, Debug, Default)]
pub struct TapeOptions {
    /// Whether the library may change.
    pub learns: bool,
    /// Whose history it is part of.
    pub channel: Option<ChannelKey>,
    /// Where the channel's last tape ended, if only a short outage came between.
    pub follows: Option<Place>,
}

/// What a channel has heard since its last final row. Until they are final, these facts replace
/// the ones that it brought before.
#[derive(Default)]
pub struct Heard {
    pub pieces: Vec<Piece>,
    pub announcements: Vec<Announcement>,
    pub anchor: Option<Anchor>,
    /// Matches that may still grow, and those that have become final since the last time.
    pub matches: Vec<Match>,
    pub final_matches: Vec<Match>,
    /// The rows that end by this frame become final.
    pub final_until: u64,
    pub has_ended: bool,
}

/// A row that has become final. If its song's sound was taken from it, `hook` is from its start.
pub struct Closed {
    pub row: Row,
    pub hook: Option<Span>,
}

pub struct Entry {
    library: Library,
    tape: TapeId,
}

impl Entry {
    pub fn new(library: Library, options: TapeOptions) -> Self {
        let tape = open_tape(
            &mut Revision::begin(&library.shared),
            options,
            Edges::default(),
        );
        Self { library, tape }
    }

    pub fn tape(&self) -> TapeId {
        self.tape
    }

    /// Takes in the facts. Returns the rows that became final, and those that are not yet.
    /// `codes` and `profile` give the audio of a final row.
    pub fn enter(
        &self,
        heard: Heard,
        codes: impl Fn(Frames) -> Vec<Code>,
        profile: impl Fn(Frames) -> Profile,
    ) -> (Vec<Closed>, Vec<Row>) {
        let (library, tape): (&Shared, _) = (&self.library.shared, self.tape);
        let mut revision = Revision::begin(library);
        let Some((open, last)) = revision.book.open.get_mut(&tape).zip(heard.pieces.last()) else {
            return Default::default();
        };
        (open.now, open.has_ended) = (last.frames.end, heard.has_ended);
        let unclosed = |open: &Open| Place {
            tape,
            frames: Frames::new(open.closed_until, open.now),
        };
        let place = unclosed(open);
        open.page.anchors = Vec::from_iter(heard.anchor);
        (open.page.pieces, open.page.announcements) = (heard.pieces, heard.announcements);
        let growing = std::mem::replace(&mut open.growing, heard.matches);
        let matches = &mut open.page.matches;
        matches.retain(|own| !growing.contains(own) && own.frames.end > place.frames.start);
        matches.extend(&open.growing);
        if open.learns {
            revision.file_matches(tape, &heard.final_matches, false);
        } else {
            matches.extend(heard.final_matches);
        }
        revision.queue(place);
        revision.settle();

        let is_final =
            |row: &Row| row.frames.end <= heard.final_until && (row.firm.end || heard.has_ended);
        let mut closed = Vec::new();
        loop {
            let Some(place) = revision.book.open.get(&tape).map(unclosed) else {
                return (closed, Vec::new());
            };
            let mut rows = revision.book.rows(&library.store, place, Row::clone);
            // A revision may have joined the first with a row that was final.
            rows.iter_mut()
                .for_each(|row| row.frames = row.frames.within(place.frames));
            rows.retain(|row| row.frames.length() > 0);
            match rows.first().filter(|row| is_final(row)) {
                Some(row) => closed.push(closing::close(
                    &mut revision,
                    tape,
                    row.clone(),
                    &codes,
                    &profile,
                )),
                None => return (closed, rows),
            }
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let open = self.library.shared.ledger.lock().open.remove(&self.tape);
        // Saves what its titles have taught since they last changed how any is read.
        if let Some(channel) = open.and_then(|open| open.page.channel) {
            self.library.shared.channels.write().edit(channel);
        }
    }
}

pub(super) fn open_tape(revision: &mut Revision, options: TapeOptions, firm: Edges) -> TapeId {
    // Random, since the tapes of earlier runs are still in the library.
    let tape = TapeId(fastrand::i64(..));
    let open = Open {
        closed_until: 0,
        now: 0,
        firm,
        has_ended: false,
        learns: options.learns,
        growing: Vec::new(),
        page: Page {
            channel: options.channel,
            follows: options.follows,
            ..Page::default()
        },
    };
    revision.book.open.insert(tape, open);
    tape
}
