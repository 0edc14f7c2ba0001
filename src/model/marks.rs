//! What tells a song from another that has the same id in another library.
//!
//! A fresh library, or one that was put back to an earlier day, gives ids out again. So each time
//! a library opens it draws a random mark, which goes with all the ids that it gives out until it
//! closes. An id with its mark means one song everywhere, and files on disk are named by both.

use super::SongId;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(pub u32);

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

/// The mark of every id of one library.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Each run's first id and its mark, in order. Only the run of format 1 starts at 0.
    runs: Vec<[u32; 2]>,
}

impl Marks {
    /// Format 1 had no marks, so all its ids get one.
    pub fn of_format_1(mark: Mark) -> Self {
        Self {
            runs: vec![[0, mark.0]],
        }
    }

    /// Draws a mark for the ids after `last`.
    pub fn begin_run(&mut self, last: SongId) {
        let first = last.0.saturating_add(1);
        self.runs.retain(|&[start, _]| start < first);
        self.runs.push([first, fastrand::u32(..)]);
    }

    pub fn of(&self, song: SongId) -> Mark {
        Mark(self.run_of(song).map_or(0, |[_, mark]| mark))
    }

    /// The mark of the ids that were given out in format 1, if the library is that old.
    pub fn format_1(&self) -> Option<Mark> {
        self.run_of(SongId(0)).map(|[_, mark]| Mark(mark))
    }

    fn run_of(&self, song: SongId) -> Option<[u32; 2]> {
        let later = self.runs.partition_point(|&[start, _]| start <= song.0);
        self.runs[..later].last().copied()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let numbers = self.runs.as_flattened().iter();
        numbers.flat_map(|number| number.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let runs = bytes.as_chunks::<4>().0.as_chunks::<2>().0.iter();
        Self {
            runs: runs.map(|run| run.map(u32::from_le_bytes)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_copies_of_a_library_share_the_marks_of_their_common_songs_only() {
        let mut one = Marks::of_format_1(Mark(7));
        one.begin_run(SongId(10));
        let mut other = Marks::from_bytes(&one.to_bytes());
        other.begin_run(SongId(12));
        let same = |id| one.of(SongId(id)) == other.of(SongId(id));
        assert_eq!([10, 11, 12, 13].map(same), [true, true, true, false]);
        assert_eq!(other.format_1(), Some(other.of(SongId(10))));
    }

    #[test]
    fn a_run_that_gave_no_id_takes_no_room() {
        let mut marks = Marks::default();
        (0..9).for_each(|_| marks.begin_run(SongId(0)));
        assert_eq!((marks.to_bytes().len(), marks.format_1()), (8, None));
    }
}
