//! The recordings whose codes are kept, and the index that finds them.

use crate::analysis::recognition::Code;
use crate::library::index::{Index, RecordingId};
use crate::library::lazy::{self, Lazy};
use crate::library::recordings::Recordings;
use crate::library::store::Database;
use std::ops::Range;
use std::sync::Arc;

pub(in crate::library) struct Audio {
    pub recordings: Lazy<Recordings>,
    /// The bus keeps the codes of live channels in it too, so that one search finds both.
    pub index: Lazy<Index>,
    store: Arc<Database>,
}

impl Audio {
    pub fn new(store: Arc<Database>, last_id: u32) -> Self {
        Self {
            recordings: lazy::recordings(&store, last_id),
            index: lazy::index(&store),
            store,
        }
    }

    /// Appends a recording's codes at `positions` to `into`, and returns how many it has in all.
    pub fn codes(
        &self,
        id: RecordingId,
        positions: Range<usize>,
        into: &mut Vec<Code>,
    ) -> Option<usize> {
        self.store.codes(id, positions, into)
    }

    pub fn keep_codes(&self, id: RecordingId, codes: Vec<Code>) {
        let codes: Arc<[Code]> = codes.into();
        self.store
            .waiting()
            .unsaved
            .codes
            .insert(id, Some(codes.clone()));
        self.index.write().add(id, 0, &codes);
    }

    pub fn drop_codes(&self, ids: &[RecordingId]) {
        for &id in ids {
            self.index.write().remove(id);
            self.store.waiting().unsaved.codes.insert(id, None);
        }
    }
}
