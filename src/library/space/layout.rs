//! What must outlive the process for clusters and the map to stay as they were, and its bytes.

use super::clusters::{Centre, Clusters, MOST_CLUSTERS};
use super::direction::{Origin, Vector, ZERO};
use super::map::Axes;
use crate::analysis::likeness::Projection;
use crate::model::ClusterId;

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// The size of the library when it was last regrouped.
    pub songs: u32,
    pub origin: Origin,
    pub axes: Axes,
    pub clusters: Clusters,
}

impl Layout {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = vec![self.songs, self.clusters.last_id];
        for vector in [&self.origin.0].into_iter().chain(&self.axes.0) {
            words.extend(vector.map(f32::to_bits));
        }
        for centre in &self.clusters.centres {
            words.push(centre.id.0);
            words.extend(centre.direction.map(f32::to_bits));
        }
        let stamp = Projection::shipped().stamp();
        stamp
            .into_iter()
            .chain(words.into_iter().flat_map(u32::to_le_bytes))
            .collect()
    }

    /// Nothing if the bytes are damaged, or were made with another projection.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader(bytes.strip_prefix(&Projection::shipped().stamp())?);
        let (songs, last_id) = (reader.word()?, reader.word()?);
        let origin = Origin(reader.vector()?);
        let axes = Axes([reader.vector()?, reader.vector()?]);
        let mut centres = Vec::new();
        while !reader.0.is_empty() {
            let (id, direction) = (ClusterId(reader.word()?), reader.vector()?);
            centres.push(Centre { id, direction });
        }
        (centres.len() <= MOST_CLUSTERS).then_some(Self {
            songs,
            origin,
            axes,
            clusters: Clusters { centres, last_id },
        })
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn word(&mut self) -> Option<u32> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u32::from_le_bytes(*word))
    }

    fn vector(&mut self) -> Option<Vector> {
        let mut vector = ZERO;
        for value in &mut vector {
            // No mean of sounds lies outside the range of their bytes.
            *value = Some(f32::from_bits(self.word()?)).filter(|value| value.abs() <= 128.0)?;
        }
        Some(vector)
    }
}
