//! Finds the songs in the first minute of a station, and what each sounds like.

use crate::analysis::frames::{Framer, frames_in, seconds_of};
use crate::analysis::likeness::{BLOCK_FRAMES, Listener, Moments, Sound};
use crate::analysis::segments::{Piece, Segmenter};
use crate::model::Kind;

/// More than the longest usual opening advert, so that a sung one is never all that is heard.
pub(super) const ENOUGH_MUSIC_SECONDS: f64 = 36.0;
/// A station that has played no song by now is left for another day.
const LONGEST_SECONDS: f64 = 60.0;
/// Jingles, and the music between the words of an advert or a bulletin, are shorter.
const SHORTEST_SONG: u64 = frames_in(18.0);

/// As much of one song as was heard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub sound: Sound,
    /// Whole.
    pub seconds: f32,
}

#[derive(Default)]
pub(super) struct Ear {
    framer: Framer,
    segmenter: Segmenter,
    listener: Listener,
    blocks: Vec<Moments>,
    frames: u64,
}

impl Ear {
    pub fn push(&mut self, mono: &[f32], sample_rate: u32) {
        self.framer.push(mono, sample_rate, |frame| {
            self.frames += 1;
            self.segmenter.push(frame);
            self.blocks.extend(self.listener.push(frame));
        });
    }

    pub fn seconds(&self) -> f64 {
        seconds_of(self.frames)
    }

    pub fn has_heard_enough(&self) -> bool {
        let music: u64 = songs(self.segmenter.provisional()).map(length).sum();
        seconds_of(music) >= ENOUGH_MUSIC_SECONDS || self.seconds() >= LONGEST_SECONDS
    }

    pub fn samples(&self) -> Vec<Sample> {
        let nearest_block = |frame: u64| (frame as usize + BLOCK_FRAMES / 2) / BLOCK_FRAMES;
        let sample = |song: &Piece| {
            let blocks = self.blocks.iter().take(nearest_block(song.end_frame));
            let moments: Moments = blocks.skip(nearest_block(song.start_frame)).sum();
            Some(Sample {
                sound: moments.sound()?,
                seconds: seconds_of(length(song)).round() as f32,
            })
        };
        let pieces = self.segmenter.provisional();
        songs(pieces).filter_map(sample).collect()
    }
}

fn length(piece: &Piece) -> u64 {
    piece.end_frame - piece.start_frame
}

/// The pieces that are songs. The last one is still going on, so it may be short if it follows a
/// song, or if it is all that a stream of a very high bit rate had the bytes for.
fn songs(pieces: &[Piece]) -> impl Iterator<Item = &Piece> {
    let is_long = |piece: &Piece| piece.kind == Kind::Music && length(piece) >= SHORTEST_SONG;
    pieces.iter().enumerate().filter_map(move |(at, piece)| {
        let before = pieces[..at].iter().rfind(|one| one.kind != Kind::Silence);
        let goes_on = at + 1 == pieces.len() && piece.kind == Kind::Music;
        (is_long(piece) || goes_on && before.is_none_or(is_long)).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Kind::{Music, Silence, Talk};

    /// The seconds at which the songs start.
    fn starts(heard: &[(Kind, f64)]) -> Vec<u32> {
        let mut at = 0;
        let piece = |&(kind, seconds): &(Kind, f64)| {
            let start_frame = at;
            at += frames_in(seconds);
            Piece {
                start_frame,
                end_frame: at,
                kind,
            }
        };
        let pieces: Vec<Piece> = heard.iter().map(piece).collect();
        let start = |song: &Piece| seconds_of(song.start_frame).round() as u32;
        songs(&pieces).map(start).collect()
    }

    #[test]
    fn opening_adverts_and_jingles_are_no_songs() {
        assert_eq!(starts(&[(Music, 15.0), (Music, 30.0)]), [15]);
        assert_eq!(starts(&[(Talk, 9.0), (Music, 6.0), (Music, 30.0)]), [15]);
        assert!(starts(&[(Talk, 40.0), (Music, 12.0)]).is_empty());
    }

    #[test]
    fn a_song_that_is_still_on_counts_after_another_or_alone() {
        let two = [(Music, 25.0), (Silence, 2.0), (Music, 8.0)];
        assert_eq!(starts(&two), [0, 27]);
        assert_eq!(starts(&[(Music, 8.0)]), [0]);
    }
}
