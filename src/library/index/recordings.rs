//! Where a search gets its index and its codes.

use super::{Index, RecordingId};
use crate::analysis::recognition::Code;
use std::collections::HashMap;
use std::ops::{Deref, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub codes: usize,
    /// More codes may yet come.
    pub growing: bool,
}

pub trait Recordings {
    /// May be a lock's guard: it is never held during [`Self::read`].
    fn index(&self) -> impl Deref<Target = Index>;

    /// Appends those of the codes at `positions` that exist. `None` if the recording is gone.
    fn read(
        &self,
        id: RecordingId,
        positions: Range<usize>,
        into: &mut Vec<Code>,
    ) -> Option<Extent>;
}

/// Recordings with no database behind them.
#[derive(Default)]
pub struct MemoryRecordings {
    index: Index,
    codes: HashMap<RecordingId, Vec<Code>>,
}

impl MemoryRecordings {
    /// Appends to the recording, which need not exist yet.
    pub fn add(&mut self, id: RecordingId, codes: &[Code]) {
        let stored = self.codes.entry(id).or_default();
        self.index.add(id, stored.len(), codes);
        stored.extend_from_slice(codes);
    }
}

impl Recordings for MemoryRecordings {
    fn index(&self) -> impl Deref<Target = Index> {
        &self.index
    }

    fn read(
        &self,
        id: RecordingId,
        positions: Range<usize>,
        into: &mut Vec<Code>,
    ) -> Option<Extent> {
        let codes = self.codes.get(&id)?;
        into.extend(codes.iter().take(positions.end).skip(positions.start));
        Some(Extent {
            codes: codes.len(),
            growing: false,
        })
    }
}
