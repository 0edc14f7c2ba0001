//! A row's facts become final: they go to the disk, with the codes of whatever audio in it is new.

use super::entry::Closed;
use super::page::{Page, PageKey, Row};
use super::revision::Revision;
use crate::analysis::frames::{frames_in, seconds_of};
use crate::analysis::recognition::{Code, code_at_frame, frame_of_code};
use crate::identity::{Frames, LONGEST_SPOT, Piece, Place, TapeId};
use crate::library::index::RecordingId;
use crate::library::recordings::Recording;
use crate::library::song::Profile;
use crate::library::{Shared, cap, songs, titling};
use crate::model::{Kind, SongId, Span};
use crate::titles::Airing;

/// New audio of this length in a known song is kept for the song. Less waits in the pool.
const MISSING_PART: u64 = frames_in(20.0);
/// Bounds what a song with many edits costs.
const MOST_RECORDINGS: usize = 7;
/// An airing must be this much longer than the one that a song's profile is of, to replace it.
const LONGER_PROFILE: f64 = 1.1;

/// Closes the first open row of a tape.
pub(super) fn close(
    revision: &mut Revision,
    tape: TapeId,
    row: Row,
    codes: impl Fn(Frames) -> Vec<Code>,
    profile: impl Fn(Frames) -> Profile,
) -> Closed {
    let (library, frames) = (revision.library, row.frames);
    let place = Place { tape, frames };
    let read = revision.read(place);
    let Some(open) = revision.book.open.get_mut(&tape) else {
        return Closed { row, hook: None };
    };
    (open.closed_until, open.firm.start) = (frames.end, true);
    let mut rows: Vec<Row> = open
        .page
        .rows
        .extract_if(.., |own| own.frames.start < frames.end)
        .collect();
    let Some((page, window)) = read.filter(|_| open.learns) else {
        return Closed { row, hook: None };
    };

    let clip = |piece: &Piece| Piece {
        frames: piece.frames.within(frames),
        is_cut: piece.is_cut && piece.frames.start >= frames.start,
        ..*piece
    };
    let pieces = open
        .page
        .pieces
        .iter()
        .filter(|piece| piece.frames.touches(frames));
    let anchors = open.page.anchors.clone();
    let mut facts = Page {
        channel: open.page.channel,
        follows: open.page.follows.take(),
        pieces: pieces.map(clip).collect(),
        announcements: open.page.announcements.clone(),
        anchors,
        ..Page::default()
    };
    for anchor in &mut open.page.anchors {
        *anchor = anchor.moved_to(frames.end);
    }
    let pieces = open
        .page
        .pieces
        .iter()
        .filter(|piece| piece.frames.end > frames.end);
    open.page.pieces = pieces.map(|piece| piece.from(frames.end)).collect();

    // An id that was only given until the song was recognised has no first airing.
    for row in rows.iter_mut().filter(|row| !row.is_original()) {
        row.owners
            .drain(..)
            .for_each(|(_, id)| songs::discard(library, id));
    }
    let song = row
        .song
        .map(|song| library.catalogue.read().resolve_by_air(song));
    let last = page
        .recordings
        .last()
        .copied()
        .filter(|_| row.kind != Kind::Music);
    for new in window.new_audio(frames, song) {
        let keeper = row
            .song
            .filter(|&song| row.is_original() || is_missing_part(library, song, new));
        let place = Place { tape, frames: new };
        if last
            .and_then(|last| lengthen(library, last, place, keeper, &codes))
            .is_none()
        {
            facts
                .recordings
                .extend(record(library, place, keeper, &codes));
        }
    }
    facts.rows = rows;
    revision
        .book
        .edit(&library.store, PageKey::of(tape, frames.start), |page| {
            let announcements = std::mem::take(&mut page.announcements);
            page.append(&facts, frames);
            let is_new = |own: &_| !announcements.contains(own);
            page.announcements = announcements
                .iter()
                .cloned()
                .chain(page.announcements.drain(..).filter(is_new))
                .collect();
        });

    // Read from the book, since a revision may have moved the row's start onto a stored page.
    let rows = revision.book.rows(&library.store, place, Row::clone);
    songs::move_homes(library, tape, &[], &rows, frames.end);

    let texts = page.texts_over(frames);
    if let Some(channel) = page.channel.filter(|_| !texts.is_empty()) {
        let airing = Airing {
            kind: row.kind,
            song,
            seconds: seconds_of(frames.length()) as f32,
            texts: &texts,
        };
        titling::learn(library, channel, &airing);
    }
    let music = row.song.filter(|_| row.kind == Kind::Music);
    let hook = music.and_then(|song| describe(library, song, place, &profile));
    if let Some(song) = song.filter(|_| row.is_original()) {
        cap::make_room(library, song);
    }
    Closed { row, hook }
}

fn is_missing_part(library: &Shared, song: SongId, new: Frames) -> bool {
    let catalogue = library.catalogue.read();
    let is_it = |other| catalogue.resolve(other) == catalogue.resolve(song);
    new.length() >= MISSING_PART
        && library.audio.recordings.read().count_of(is_it) < MOST_RECORDINGS
}

/// Adds `place` to a short recording that ends where it starts, so that a match can run on through
/// cuts that may be wrong.
fn lengthen(
    library: &Shared,
    id: RecordingId,
    place: Place,
    keeper: Option<SongId>,
    codes: impl Fn(Frames) -> Vec<Code>,
) -> Option<()> {
    let mut recording = library.audio.recordings.read().get(id)?.clone();
    let own = &mut recording.place.frames;
    if own.end != place.frames.start
        || own.length() > LONGEST_SPOT
        || place.frames.length() > LONGEST_SPOT
    {
        return None;
    }
    let mut all = Vec::new();
    library.store.codes(id, 0..usize::MAX, &mut all)?;
    all.extend(codes(place.frames));
    own.end = place.frames.end;
    recording.songs = recording.songs.iter().copied().chain(keeper).collect();
    library.audio.recordings.write().put(id, Some(recording));
    library.audio.drop_codes(&[id]);
    library.audio.keep_codes(id, all);
    Some(())
}

/// Keeps the codes at `place`, unless they are all blank.
pub(super) fn record(
    library: &Shared,
    mut place: Place,
    keeper: Option<SongId>,
    codes: impl Fn(Frames) -> Vec<Code>,
) -> Option<RecordingId> {
    let codes =
        Some(codes(place.frames)).filter(|codes| codes.iter().any(|code| !code.is_blank()))?;
    place.frames.start = frame_of_code(code_at_frame(place.frames.start));
    let songs = keeper.into_iter().collect();
    let id = library
        .audio
        .recordings
        .write()
        .add(Recording { place, songs });
    library.audio.keep_codes(id, codes);
    let surplus = library.audio.recordings.write().drain_pool();
    library.audio.drop_codes(&surplus);
    Some(id)
}

/// Takes a song's sound from this airing if it shows much more of the song, and gives its hook.
fn describe(
    library: &Shared,
    song: SongId,
    place: Place,
    profile: impl Fn(Frames) -> Profile,
) -> Option<Span> {
    let is_better = {
        let catalogue = library.catalogue.read();
        let principal = catalogue.principal(song).and_then(|id| catalogue.get(id));
        principal.is_none_or(|own| {
            let length = own.profiled.map_or(0, |place| place.frames.length());
            own.path.is_none() && place.frames.length() as f64 > LONGER_PROFILE * length as f64
        })
    };
    if !is_better {
        return None;
    }
    let profile = profile(place.frames);
    let hook = profile.hook;
    songs::set_profile(library, song, Some((place, profile)));
    hook
}
