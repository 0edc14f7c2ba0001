//! A piece that is not final yet, and everything done in its name that may have to be taken back.

use super::{Frames, length, overlap};
use crate::analysis::frames::{frames_in, seconds_of};
use crate::analysis::likeness::Sound;
use crate::analysis::segments::Piece;
use crate::library::{Library, Play, PlayId, TitleSource};
use crate::model::{Kind, SongId};
use jiff::Timestamp;

/// An airing goes on in a piece that shares this much with it, or half if it is short.
const FAIR_PART: u64 = frames_in(8.0);

/// The song just before a piece, which the piece may go on with.
#[derive(Clone, Copy)]
pub(super) struct Before {
    pub song: SongId,
    /// How long its play has lasted, over all its parts.
    pub frames: u64,
    /// The announcement that named it.
    pub named_by: Option<u64>,
    /// A short outage ended it, rather than a cut.
    pub broken_off: bool,
}

/// A play as it stands in the history.
pub(super) type Line = (PlayId, Play);

pub(super) struct Airing {
    pub frames: Frames,
    /// What the audio alone suggests.
    pub sounds_like: Kind,
    pub kind: Kind,
    pub song: Option<SongId>,
    /// The id that it got while it matched nothing.
    pub own: Option<SongId>,
    pub before: Option<Before>,
    /// The announcement that names it.
    pub named_by: Option<u64>,
    pub announced: Option<String>,
    pub started: Option<Timestamp>,
    pub sound: Option<Sound>,
    /// The frames that other channels can vote for.
    pub previewed: Frames,
    given_title: Option<(SongId, String)>,
    play: Option<Line>,
}

impl Airing {
    fn new(piece: &Piece) -> Self {
        Self {
            frames: piece.start_frame..piece.end_frame,
            sounds_like: piece.kind,
            kind: piece.kind,
            song: None,
            own: None,
            before: None,
            named_by: None,
            announced: None,
            started: None,
            sound: None,
            previewed: 0..0,
            given_title: None,
            play: None,
        }
    }

    /// Offers `text` as the song's title, in place of whatever this airing offered before.
    pub fn give_title(&mut self, text: Option<&str>, library: &Library) {
        let offer = self.song.zip(text);
        if let Some((song, text)) = self
            .given_title
            .take_if(|(song, text)| offer != Some((*song, text)))
        {
            library.withdraw_title(song, &text);
        }
        if let Some((song, text)) =
            offer.filter(|&(song, text)| library.offer_title(song, text, TitleSource::Station))
        {
            self.given_title = Some((song, text.to_owned()));
        }
    }

    /// Brings its line in the history up to date. Without an `end`, it is still on.
    pub fn write_play(&mut self, channel: &str, end: Option<Timestamp>, library: &Library) {
        let Some(start) = self.started else { return };
        let play = Play {
            channel: channel.to_owned(),
            start,
            end: end.map(|end| end.max(start)),
            kind: self.kind,
            song: self.song,
            announced: self.announced.clone(),
            resumes: self.resumed(library).is_some(),
        };
        if self
            .play
            .as_ref()
            .is_none_or(|(_, written)| *written != play)
        {
            self.play = library.write_play(self.play.take(), Some(play));
        }
    }

    /// Its final line, which is the `last` one made longer if only a false cut came between them.
    pub fn close_play(&mut self, last: Option<Line>, library: &Library) -> Option<Line> {
        let (id, own) = self.play.take()?;
        let has_room =
            |(_, last): &Line| own.announced.is_none() || own.announced == last.announced;
        let Some(last) = last.filter(|last| own.resumes && has_room(last)) else {
            return Some((id, own));
        };
        let joined = Play {
            channel: own.channel.clone(),
            end: own.end,
            ..last.1.clone()
        };
        library.write_play(Some((id, own)), None);
        library.write_play(Some(last), Some(joined))
    }

    /// The play that this airing goes on with, past an outage or a false cut.
    fn resumed(&self, library: &Library) -> Option<Before> {
        let (song, before) = self.song.zip(self.before)?;
        let seconds = seconds_of(before.frames + length(&self.frames));
        let fits = || {
            library
                .song(song)
                .is_some_and(|row| row.fits_one_play(seconds))
        };
        let is_same = library.resolve(song) == library.resolve(before.song);
        (is_same && (before.broken_off || fits())).then_some(before)
    }

    /// What the next piece comes after.
    pub fn as_before(&self, broken_off: bool, library: &Library) -> Option<Before> {
        let song = self.song.filter(|_| self.kind == Kind::Music)?;
        let resumed = self.resumed(library);
        let earlier_title = resumed
            .filter(|part| !part.broken_off)
            .and_then(|part| part.named_by);
        Some(Before {
            song: library.resolve(song),
            frames: length(&self.frames) + resumed.map_or(0, |part| part.frames),
            named_by: self.named_by.or(earlier_title),
            broken_off,
        })
    }

    /// The piece never was. Its id lives on in `heir`, if it was part of that song.
    fn dissolve(mut self, heir: Option<&mut Self>, library: &Library) {
        self.give_title(None, library);
        library.write_play(self.play.take(), None);
        let Some(own) = self.own else { return };
        match heir.map(|heir| *heir.own.get_or_insert(own)) {
            Some(other) if other == own => library.withdraw_preview(own),
            Some(other) => {
                library.merge(other, own);
                library.withdraw_preview(own);
            }
            None => library.discard(own),
        }
    }
}

/// Lays the airings over the segmenter's new `pieces`. Each goes on as the first piece of its kind
/// that it shares a fair part with or, if an earlier airing has that one, as the piece that holds
/// most of it. Where ids were `shown`, those of the rest still resolve.
pub(super) fn revise(
    old: Vec<Airing>,
    pieces: &[Piece],
    shown: bool,
    library: &Library,
) -> Vec<Airing> {
    let mut airings: Vec<Airing> = pieces.iter().map(Airing::new).collect();
    let mut taken = vec![false; airings.len()];
    let mut dissolved = Vec::new();
    for mut airing in old {
        let fair_part = (length(&airing.frames) / 2).clamp(1, FAIR_PART);
        let shared = |&place: &usize| overlap(&airings[place].frames, &airing.frames);
        let heirs = (0..airings.len()).filter(|place| {
            airings[*place].sounds_like == airing.sounds_like && shared(place) >= fair_part
        });
        let first_if_free = heirs.clone().next().filter(|&place| !taken[place]);
        let heir = first_if_free.or_else(|| heirs.max_by_key(shared));
        match heir {
            Some(place) if !std::mem::replace(&mut taken[place], true) => {
                let frames = airings[place].frames.clone();
                if frames.start != airing.frames.start {
                    airing.started = None;
                }
                airings[place] = Airing { frames, ..airing };
            }
            _ => dissolved.push((airing, heir)),
        }
    }
    for (airing, heir) in dissolved {
        airing.dissolve(
            heir.filter(|_| shown).map(|place| &mut airings[place]),
            library,
        );
    }
    airings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn music(cuts: &[f64]) -> Vec<Piece> {
        let piece = |edges: &[f64]| Piece {
            start_frame: frames_in(edges[0]),
            end_frame: frames_in(edges[1]),
            kind: Kind::Music,
        };
        cuts.windows(2).map(piece).collect()
    }

    /// Revises two new songs that meet at 100 s. Gives their ids, and those of the airings after.
    fn recut(cuts: &[f64], library: &Library) -> ([SongId; 2], Vec<Option<SongId>>) {
        let ids = [library.add(Kind::Music), library.add(Kind::Music)];
        let mut old = revise(Vec::new(), &music(&[0.0, 100.0, 200.0]), true, library);
        for (airing, id) in old.iter_mut().zip(ids) {
            airing.own = Some(id);
        }
        let new = revise(old, &music(cuts), true, library);
        (ids, new.iter().map(|airing| airing.own).collect())
    }

    #[test]
    fn a_cut_that_moves_does_not_merge_the_songs_beside_it() {
        let library = Library::temporary().unwrap();
        for cut in [85.0, 115.0] {
            let ([first, second], after) = recut(&[0.0, cut, 200.0], &library);
            assert_eq!(after, [Some(first), Some(second)], "{cut}");
            assert_eq!(library.resolve(second), second, "{cut}");
        }
    }

    #[test]
    fn a_cut_that_is_taken_back_merges_them() {
        let library = Library::temporary().unwrap();
        let ([first, second], after) = recut(&[0.0, 180.0, 200.0], &library);
        assert_eq!(after, [Some(first), None]);
        assert_eq!(library.resolve(second), first);
    }
}
