//! The part of every recording that stays in memory: its keys, in order and by value.

use super::RecordingId;
use super::postings::{ADDRESS_BITS, Postings};
use crate::analysis::recognition::Code;
use std::collections::HashMap;

/// Small pages waste little at a recording's end, and let it grow without moving.
const PAGE_KEYS: usize = 64;
/// Room for 24,000 hours of audio. What comes after that is not indexed.
const MAX_PAGES: usize = (1 << ADDRESS_BITS) / PAGE_KEYS;
const NO_PAGE: u32 = u32::MAX;
/// The key of a blank code.
const BLANK: u32 = 0;

/// A recording's keys in the form that is stored, so that a start need not read its codes.
pub fn stored_keys(codes: &[Code]) -> Vec<u8> {
    let keys = codes.iter().flat_map(|code| code.key().to_le_bytes());
    keys.collect()
}

/// Builds an index from stored keys, far faster than adding them one by one.
#[derive(Default)]
pub struct IndexLoader(Index);

impl IndexLoader {
    pub fn add(&mut self, id: RecordingId, stored_keys: &[u8]) {
        let Self(index) = self;
        for (number, keys) in stored_keys.as_chunks().0.chunks(PAGE_KEYS).enumerate() {
            if let Some(page) = index.page_for(id, number * PAGE_KEYS) {
                for (slot, key) in index.pages[page as usize].keys.iter_mut().zip(keys) {
                    *slot = u32::from_le_bytes(*key);
                }
            }
        }
    }

    pub fn finish(self) -> Index {
        let Self(mut index) = self;
        let pages = index.pages.iter().zip(0..);
        index.postings = Postings::of(pages.flat_map(|(page, number)| page.postings(number)));
        index
    }
}

struct Page {
    recording: RecordingId,
    first_position: u32,
    previous: u32,
    next: u32,
    keys: [u32; PAGE_KEYS],
}

impl Page {
    /// Each key that is not blank, with its address if this is page `number`.
    fn postings(&self, number: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
        let all = self.keys.iter().copied().zip(number * PAGE_KEYS as u32..);
        all.filter(|&(key, _)| key != BLANK)
    }
}

/// Finds where a key occurs. It takes about 26 bytes for each second of audio.
#[derive(Default)]
pub struct Index {
    pub(super) postings: Postings,
    pages: Vec<Page>,
    free_pages: Vec<u32>,
    last_pages: HashMap<RecordingId, u32>,
}

impl Index {
    /// Appends `codes`, the first of which is at `first_position`. What the index already has of
    /// the recording stays as it is: to change that, remove it first.
    pub fn add(&mut self, id: RecordingId, first_position: usize, codes: &[Code]) {
        for (position, code) in (first_position..).zip(codes) {
            let Some(page) = self.page_for(id, position) else {
                continue;
            };
            let place = position % PAGE_KEYS;
            let stored = &mut self.pages[page as usize].keys[place];
            if *stored == BLANK && code.key() != BLANK {
                *stored = code.key();
                let address = page * PAGE_KEYS as u32 + place as u32;
                self.postings.insert(code.key(), address);
            }
        }
    }

    pub fn remove(&mut self, id: RecordingId) {
        let mut number = self.last_pages.remove(&id).unwrap_or(NO_PAGE);
        while let Some(page) = self.pages.get(number as usize) {
            for (key, address) in page.postings(number) {
                self.postings.remove(key, address);
            }
            self.free_pages.push(number);
            number = page.previous;
        }
    }

    pub fn contains(&self, id: RecordingId) -> bool {
        self.last_pages.contains_key(&id)
    }

    /// The recording's last page, after adding pages until it is the one that holds `position`.
    fn page_for(&mut self, id: RecordingId, position: usize) -> Option<u32> {
        let mut last = self.last_pages.get(&id).copied().unwrap_or(NO_PAGE);
        loop {
            let page = self.pages.get(last as usize);
            let end = page.map_or(0, |page| page.first_position as usize + PAGE_KEYS);
            if position < end {
                return (position + PAGE_KEYS >= end).then_some(last);
            }
            let number = self.allocate(Page {
                recording: id,
                first_position: end as u32,
                previous: last,
                next: NO_PAGE,
                keys: [BLANK; PAGE_KEYS],
            })?;
            if let Some(page) = self.pages.get_mut(last as usize) {
                page.next = number;
            }
            self.last_pages.insert(id, number);
            last = number;
        }
    }

    fn allocate(&mut self, page: Page) -> Option<u32> {
        if let Some(number) = self.free_pages.pop() {
            self.pages[number as usize] = page;
            return Some(number);
        }
        (self.pages.len() < MAX_PAGES).then(|| {
            self.pages.push(page);
            self.pages.len() as u32 - 1
        })
    }

    /// The recording and the position of the code whose key is at `address`.
    pub(super) fn locate(&self, address: u32) -> (RecordingId, usize) {
        let page = &self.pages[address as usize / PAGE_KEYS];
        let position = page.first_position as usize + address as usize % PAGE_KEYS;
        (page.recording, position)
    }

    /// The key a few `steps` from the one at `address`, unless it is blank or does not exist.
    #[inline(always)]
    pub(super) fn key_near(&self, address: u32, steps: isize) -> Option<u32> {
        let mut page = &self.pages[address as usize / PAGE_KEYS];
        let place = (address as usize % PAGE_KEYS) as isize + steps;
        if place < 0 {
            page = self.pages.get(page.previous as usize)?;
        } else if place >= PAGE_KEYS as isize {
            page = self.pages.get(page.next as usize)?;
        }
        Some(page.keys[place as usize % PAGE_KEYS]).filter(|&key| key != BLANK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(seed: u64, count: usize) -> Vec<Code> {
        let mut random = fastrand::Rng::with_seed(seed);
        let code = |_| bytemuck::cast(random.u128(..));
        (0..count).map(code).collect()
    }

    fn addresses(index: &Index, code: Code) -> Vec<u32> {
        let bucket = index.postings.bucket(code.key());
        let all = bucket.addresses(code.key(), u32::MAX);
        all.filter(|&at| index.key_near(at, 0) == Some(code.key()))
            .collect()
    }

    fn assert_holds(index: &Index, id: u32, codes: &[Code]) {
        for (position, &code) in codes.iter().enumerate() {
            let [address] = addresses(index, code)[..] else {
                panic!("code {position} is not there exactly once");
            };
            assert_eq!(index.locate(address), (RecordingId(id), position));
            for steps in [-8, -1, 1, 8] {
                let near = position.checked_add_signed(steps);
                let key = near.and_then(|near| codes.get(near)).map(|code| code.key());
                assert_eq!(index.key_near(address, steps), key);
            }
        }
    }

    #[test]
    fn recordings_that_grow_in_turns_equal_recordings_loaded_whole() {
        let songs = [codes(1, 300), codes(2, 300)];
        let mut grown = Index::default();
        for start in (0..300).step_by(25) {
            for (song, id) in songs.iter().zip(0..) {
                grown.add(RecordingId(id), start, &song[start..start + 25]);
            }
        }
        let mut loader = IndexLoader::default();
        for (song, id) in songs.iter().zip(0..) {
            loader.add(RecordingId(id), &stored_keys(song));
        }
        let loaded = loader.finish();
        for (song, id) in songs.iter().zip(0..) {
            assert_holds(&grown, id, song);
            assert_holds(&loaded, id, song);
        }
    }

    #[test]
    fn a_removed_recording_is_gone_and_its_room_is_used_again() {
        let (old, kept, new) = (codes(1, 200), codes(2, 100), codes(3, 200));
        let mut index = Index::default();
        index.add(RecordingId(1), 0, &old);
        index.add(RecordingId(2), 0, &kept);
        let pages = index.pages.len();
        index.remove(RecordingId(1));
        assert!(!index.contains(RecordingId(1)));
        assert!(old.iter().all(|&code| addresses(&index, code).is_empty()));
        index.add(RecordingId(3), 0, &new);
        assert_eq!(index.pages.len(), pages);
        assert_holds(&index, 2, &kept);
        assert_holds(&index, 3, &new);
    }

    #[test]
    fn adding_the_same_codes_twice_changes_nothing() {
        let song = codes(1, 200);
        let mut index = Index::default();
        index.add(RecordingId(1), 0, &song);
        index.add(RecordingId(1), 0, &song);
        assert_holds(&index, 1, &song);
    }
}
