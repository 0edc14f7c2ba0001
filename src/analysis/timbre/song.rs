//! What a song keeps of its prototypes: enough for each of the three voters, in under 2 kB.

use super::sections::sections;
use super::{Point, Prototype};

/// More would still name replays a little better, at a price in memory and in every vote.
const MAX_SECTIONS: usize = 24;
const MAX_PATH_POINTS: usize = 48;
/// Prototypes closer than a quarter of their window add nothing to a line between their neighbours.
const LEAST_STRIDE: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timbre {
    /// Prototypes from one point of the path to the next.
    stride: u16,
    sections: u8,
    /// The mean, the sections, and the path. Empty for a song too short to have a prototype.
    points: Box<[Point]>,
}

impl Timbre {
    /// From all of a song's prototypes so far.
    pub fn of(prototypes: &[Prototype]) -> Self {
        if prototypes.is_empty() {
            return Self::default();
        }
        let stride = prototypes.len().div_ceil(MAX_PATH_POINTS);
        let stride = u16::try_from(stride.max(LEAST_STRIDE)).unwrap_or(u16::MAX);
        let path = prototypes.iter().step_by(stride.into());
        let (mean, sections) = (
            Prototype::mean(prototypes),
            sections(prototypes, MAX_SECTIONS),
        );
        let all = [&mean].into_iter().chain(&sections);
        Self {
            stride,
            sections: sections.len() as u8,
            points: all
                .chain(path.take(MAX_PATH_POINTS))
                .map(Point::of)
                .collect(),
        }
    }

    /// The paper's meta-prototype.
    pub fn mean(&self) -> Option<&Point> {
        self.points.first()
    }

    pub fn sections(&self) -> &[Point] {
        let sections = self.points.get(1..=self.sections.into());
        sections.unwrap_or_default()
    }

    /// The prototype of that number, unless the song has ended by then.
    pub fn at(&self, position: usize) -> Option<Point> {
        let path = self.points.get(1 + usize::from(self.sections)..)?;
        let stride = usize::from(self.stride.max(1));
        let before = *path.get(position / stride)?;
        let after = *path.get(position / stride + 1).unwrap_or(&before);
        Some(before.towards(after, (position % stride) as f32 / stride as f32))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let points = bytemuck::cast_slice(&self.points);
        [&self.stride.to_le_bytes()[..], &[self.sections], points].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&[low, high, sections], points) = bytes.split_first_chunk()?;
        Some(Self {
            stride: u16::from_le_bytes([low, high]),
            sections,
            points: bytemuck::try_cast_slice(points).ok()?.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(length: usize) -> Vec<Prototype> {
        let at = |position| Prototype([position as f32 / length as f32 * 3.0; _]);
        (0..length).map(at).collect()
    }

    #[test]
    fn a_song_of_any_length_is_small_and_survives_storage() {
        for length in [0, 1, 2, 47, 470, 20_000] {
            let timbre = Timbre::of(&ramp(length));
            assert!(timbre.to_bytes().len() < 2000);
            assert_eq!(timbre.sections().is_empty(), length == 0);
            assert_eq!(Timbre::from_bytes(&timbre.to_bytes()), Some(timbre));
        }
    }

    #[test]
    fn the_thinned_path_gives_back_a_smooth_song_until_it_ends() {
        let song = ramp(470);
        let timbre = Timbre::of(&song);
        for (position, prototype) in song[..460].iter().enumerate() {
            let (kept, true_point) = (timbre.at(position).unwrap(), Point::of(prototype));
            assert!(kept.0[23].abs_diff(true_point.0[23]) <= 1);
        }
        assert_eq!(timbre.at(470), None);
    }

    #[test]
    fn damaged_bytes_never_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let bytes: Vec<u8> = (0..length).map(|_| random.u8(..) & random.u8(..)).collect();
            let timbre = Timbre::from_bytes(&bytes);
            assert_eq!(timbre.is_some(), length % 24 == 3);
            if let Some(timbre) = timbre {
                let _ = (timbre.mean(), timbre.sections(), timbre.at(length));
            }
        }
    }
}
