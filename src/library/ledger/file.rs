//! A file that the user says is one song or spot: a tape with one row, whose edges are held.

use super::closing::record;
use super::entry::{TapeOptions, open_tape};
use super::page::PageKey;
use super::revision::Revision;
use crate::analysis::recognition::Code;
use crate::identity::{self, Edges, Frames, Hold, LONGEST_SPOT, Match, Piece, Place, TapeId};
use crate::library::song::{Profile, Title, TitleSource};
use crate::library::{Library, Shared, cap, songs};
use crate::model::{Kind, Reason, SongId};
use std::path::PathBuf;

/// No song has this id.
const UNNAMED: SongId = SongId(0);

pub struct FileFacts {
    pub path: PathBuf,
    pub title: String,
    /// The user registers it as an advert or an ident.
    pub is_spot: bool,
    /// Its audio, less the silence around a spot, and all the codes from its first frame.
    pub frames: Frames,
    pub codes: Vec<Code>,
    pub matches: Vec<Match>,
    pub profile: Profile,
    /// A song of the very same sound, for audio too steady to have codes.
    pub twin: Option<SongId>,
}

/// Learns a file. Returns the id that stays with the file, which may be an alias, and whether the
/// library had its song already.
pub fn enter_file(library: &Library, file: FileFacts) -> (SongId, bool) {
    let (shared, frames) = (&*library.shared, file.frames);
    let mut revision = Revision::begin(shared);
    let options = TapeOptions {
        learns: true,
        ..TapeOptions::default()
    };
    let tape = open_tape(&mut revision, options, Edges::FIRM);
    let place = Place { tape, frames };
    let piece = Piece {
        frames,
        kind: Kind::Music,
        is_cut: false,
    };
    if let Some(open) = revision.book.open.get_mut(&tape) {
        (open.closed_until, open.now) = (frames.start, frames.end);
        open.page.pieces.push(piece);
        open.page.matches.clone_from(&file.matches);
        open.page.holds.push(Hold {
            frames,
            song: UNNAMED,
        });
    }
    let mut same = same_songs(&mut revision, place, file.twin);
    // The air's guess that two spots are one must not make one of two files.
    if file.is_spot && file_among(shared, &same).is_some_and(|(_, path)| path != file.path) {
        same.iter().for_each(|&id| songs::part_twins(shared, id));
        same = same_songs(&mut revision, place, file.twin);
        for pair in same.windows(2) {
            songs::merge(shared, pair[0], pair[1], Reason::File);
        }
    }
    let known_file = file_among(shared, &same);
    let song = match &known_file {
        Some((song, _)) => *song,
        None if file.is_spot => shared.catalogue.write().add(Kind::Spot),
        None => shared.catalogue.write().add(Kind::Music),
    };
    songs::regroup(shared, &[song], |shared| {
        let mut catalogue = shared.catalogue.write();
        let Some(own) = catalogue.edit(song) else {
            return;
        };
        if known_file
            .as_ref()
            .is_none_or(|(_, old)| !crate::source::file::exists(old))
        {
            own.path = Some(file.path.clone());
        }
        if own
            .title
            .as_ref()
            .is_none_or(|own| own.source < TitleSource::File)
        {
            own.title = Some(Title {
                text: file.title.clone(),
                source: TitleSource::File,
            });
        }
        if file.is_spot {
            (own.kind, own.marked) = (Kind::Spot, Some(Kind::Spot));
        }
    });
    if known_file.is_none() {
        store(&mut revision, tape, song, piece, file);
    }
    revision.book.open.remove(&tape);
    let root = shared.catalogue.read().resolve(song);
    (song, !same.is_empty() || root != song)
}

/// The songs and spots that the file at `place` holds.
fn same_songs(revision: &mut Revision, place: Place, twin: Option<SongId>) -> Vec<SongId> {
    let window = revision.read(place).map(|(_, window)| window);
    let verdicts = window.iter().flat_map(identity::decide);
    verdicts.flat_map(|own| own.joins).chain(twin).collect()
}

fn file_among(library: &Shared, ids: &[SongId]) -> Option<(SongId, PathBuf)> {
    let catalogue = library.catalogue.read();
    let mut members = ids.iter().flat_map(|&id| catalogue.family(id));
    members.find_map(|(id, song)| Some((id, song.path.clone()?)))
}

fn store(revision: &mut Revision, tape: TapeId, song: SongId, piece: Piece, file: FileFacts) {
    let (library, frames) = (revision.library, file.frames);
    let place = Place { tape, frames };
    if let Some(open) = revision.book.open.get_mut(&tape) {
        open.page = Default::default();
    }
    let codes = |frames: Frames| {
        let from = crate::analysis::recognition::code_at_frame(frames.start) as usize;
        let count = crate::analysis::recognition::code_at_frame(frames.end) as usize - from;
        file.codes.iter().copied().skip(from).take(count).collect()
    };
    let recording = record(library, place, Some(song), codes);
    revision
        .book
        .edit(&library.store, PageKey::of(tape, frames.start), |page| {
            page.pieces.push(piece);
            page.holds.push(Hold { frames, song });
            page.recordings.extend(recording);
        });
    revision.queue(place);
    revision.settle();
    // From here on it is a tape that has ended.
    let rows = revision
        .book
        .open
        .remove(&tape)
        .map(|open| open.page.rows)
        .unwrap_or_default();
    revision.book.set_rows(&library.store, place, &rows);
    songs::move_homes(library, tape, &[], &rows, frames.end);
    songs::set_profile(library, song, Some((place, file.profile)));
    // A clip of a song is no evidence that the clip is a thing of its own.
    let mut matches = file.matches;
    matches.retain(|heard| {
        file.is_spot
            || frames.length() > LONGEST_SPOT
            || 2 * heard.frames.length() > frames.length()
    });
    revision.file_matches(tape, &matches, file.is_spot);
    revision.settle();
    cap::make_room(library, song);
}
