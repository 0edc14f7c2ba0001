//! The part of every recording that stays in memory.
//!
//! Each code has an address. The postings lead from 24 bits of its key to that address, and the
//! address holds a sketch of 8 more bits, beside the sketches of its neighbours. A large index
//! posts only every other code of a song, which halves the postings, and is searched twice as hard.

use super::RecordingId;
use super::postings::{ADDRESS_BITS, BucketSizes, Postings, PostingsLoader};
use crate::analysis::frames::frames_in;
use crate::analysis::recognition::{Code, code_at_frame, sketch_of};
use std::collections::HashMap;

/// Small pages waste little at a recording's end, and let it grow without moving.
const PAGE_CODES: usize = 128;
/// Room for 24,000 hours of audio. What comes after that is not indexed.
const MAX_PAGES: usize = (1 << ADDRESS_BITS) / PAGE_CODES;
/// Every code is posted until the index holds about 2,000 songs, which costs 3 MB more.
const FULLY_POSTED_PAGES: usize = 12_000;
/// So is every code of what is added in pieces no longer than this: spots, and live tapes.
const FULLY_POSTED_CODES: usize = code_at_frame(frames_in(70.0)) as usize;
/// Postings of removed pages are swept out in one pass, when the pages are so many and this share.
const LEAST_SWEPT_PAGES: usize = 1024;
const SWEPT_SHARE: usize = 32;
const NO_PAGE: u32 = u32::MAX;
/// The sketch of a blank code. Any other code with that sketch has one bit of it wrong.
pub(super) const BLANK: u8 = 0;

/// A recording's keys in the form that is stored, so that a start need not read its codes.
pub fn stored_keys(codes: &[Code]) -> Vec<u8> {
    let keys = codes.iter().flat_map(|code| code.key().to_le_bytes());
    keys.collect()
}

struct Page {
    recording: RecordingId,
    first_position: u32,
    previous: u32,
    next: u32,
    sketches: [u8; PAGE_CODES],
}

/// Finds where a key occurs. A large one takes about 10 bytes for each second of audio.
#[derive(Default)]
pub struct Index {
    pub(super) postings: Postings,
    pages: Vec<Page>,
    /// Blank, but postings still lead to them.
    removed_pages: Vec<u32>,
    free_pages: Vec<u32>,
    last_pages: HashMap<RecordingId, u32>,
}

impl Index {
    /// Builds an index far faster than adding to it would. `each` hands over every recording's
    /// [`stored_keys`], and is called twice: the first time is to measure, so that loading takes no
    /// more memory than the index.
    pub fn load(each: impl Fn(&mut dyn FnMut(RecordingId, &[u8]))) -> Self {
        fn keys(stored: &[u8]) -> impl ExactSizeIterator<Item = u32> {
            let keys = stored.as_chunks().0.iter();
            keys.map(|key| u32::from_le_bytes(*key))
        }
        let (mut index, mut sizes) = (Self::default(), BucketSizes::default());
        each(&mut |id, stored| index.add_keys(id, 0, keys(stored), |_, key, _| sizes.count(key)));
        index.pages.clear();
        index.last_pages.clear();
        let mut loader = PostingsLoader::new(sizes);
        each(&mut |id, stored| {
            index.add_keys(id, 0, keys(stored), |_, key, at| loader.add(key, at));
        });
        index.postings = loader.finish();
        index
    }

    /// Appends `codes`, the first of which is at `first_position`. What the index already has of
    /// the recording stays as it is: to change that, remove it first.
    pub fn add(&mut self, id: RecordingId, first_position: usize, codes: &[Code]) {
        let keys = codes.iter().map(|code| code.key());
        self.add_keys(id, first_position, keys, Postings::insert);
    }

    fn add_keys(
        &mut self,
        id: RecordingId,
        first_position: usize,
        keys: impl ExactSizeIterator<Item = u32>,
        mut post: impl FnMut(&mut Postings, u32, u32),
    ) {
        let posts_all = keys.len() <= FULLY_POSTED_CODES || !self.is_thinned();
        let mut page = self.page_for(id, first_position);
        for (position, key) in (first_position..).zip(keys) {
            let place = position % PAGE_CODES;
            if place == 0 {
                page = self.page_for(id, position);
            }
            let Some(page) = page else { continue };
            let sketch = &mut self.pages[page as usize].sketches[place];
            if *sketch == BLANK && key != Code::BLANK.key() {
                *sketch = sketch_of(key).max(BLANK + 1);
                if posts_all || position % 2 == 0 {
                    let address = page * PAGE_CODES as u32 + place as u32;
                    post(&mut self.postings, key, address);
                }
            }
        }
    }

    /// Whether some songs have only every other code posted.
    pub(super) fn is_thinned(&self) -> bool {
        self.pages.len() > FULLY_POSTED_PAGES
    }

    pub fn remove(&mut self, id: RecordingId) {
        let mut number = self.last_pages.remove(&id).unwrap_or(NO_PAGE);
        while let Some(page) = self.pages.get_mut(number as usize) {
            page.sketches = [BLANK; PAGE_CODES];
            self.removed_pages.push(number);
            number = page.previous;
        }
        if self.removed_pages.len() >= LEAST_SWEPT_PAGES.max(self.pages.len() / SWEPT_SHARE) {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        let mut is_kept = vec![true; self.pages.len()];
        for &page in &self.removed_pages {
            is_kept[page as usize] = false;
        }
        (self.postings).retain(|address| is_kept[address as usize / PAGE_CODES]);
        self.free_pages.append(&mut self.removed_pages);
    }

    pub fn contains(&self, id: RecordingId) -> bool {
        self.last_pages.contains_key(&id)
    }

    /// The recording's last page, after adding pages until it is the one that holds `position`.
    fn page_for(&mut self, id: RecordingId, position: usize) -> Option<u32> {
        let mut last = self.last_pages.get(&id).copied().unwrap_or(NO_PAGE);
        loop {
            let page = self.pages.get(last as usize);
            let end = page.map_or(0, |page| page.first_position as usize + PAGE_CODES);
            if position < end {
                return (position + PAGE_CODES >= end).then_some(last);
            }
            let number = self.allocate(Page {
                recording: id,
                first_position: end as u32,
                previous: last,
                next: NO_PAGE,
                sketches: [BLANK; PAGE_CODES],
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
        let page = &self.pages[address as usize / PAGE_CODES];
        let position = page.first_position as usize + address as usize % PAGE_CODES;
        (page.recording, position)
    }

    /// The sketch at `address`, which is [`BLANK`] if its recording is gone.
    #[inline(always)]
    pub(super) fn sketch(&self, address: u32) -> u8 {
        self.pages[address as usize / PAGE_CODES].sketches[address as usize % PAGE_CODES]
    }

    /// The sketch a few `steps` from the one at `address`, unless it is blank or does not exist.
    #[inline(always)]
    pub(super) fn sketch_near(&self, address: u32, steps: isize) -> Option<u8> {
        let mut page = &self.pages[address as usize / PAGE_CODES];
        let place = (address as usize % PAGE_CODES) as isize + steps;
        if place < 0 {
            page = self.pages.get(page.previous as usize)?;
        } else if place >= PAGE_CODES as isize {
            page = self.pages.get(page.next as usize)?;
        }
        Some(page.sketches[place as usize % PAGE_CODES]).filter(|&sketch| sketch != BLANK)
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

    fn sketch(code: Code) -> u8 {
        sketch_of(code.key()).max(1)
    }

    fn addresses(index: &Index, code: Code) -> Vec<u32> {
        let mut all = posted(index, code);
        all.retain(|&at| index.sketch_near(at, 0) == Some(sketch(code)));
        all
    }

    fn posted(index: &Index, code: Code) -> Vec<u32> {
        let (bucket, mut all) = (index.postings.bucket(code.key()), Vec::new());
        bucket.addresses(code.key(), u32::MAX, &mut all);
        all
    }

    fn assert_holds(index: &Index, id: u32, codes: &[Code]) {
        for (position, &code) in codes.iter().enumerate() {
            let [address] = addresses(index, code)[..] else {
                panic!("code {position} is not there exactly once");
            };
            assert_eq!(index.locate(address), (RecordingId(id), position));
            for steps in [-8, -1, 1, 8] {
                let near = position.checked_add_signed(steps);
                let key = near
                    .and_then(|near| codes.get(near))
                    .map(|&code| sketch(code));
                assert_eq!(index.sketch_near(address, steps), key);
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
        let loaded = Index::load(|add| {
            for (song, id) in songs.iter().zip(0..) {
                add(RecordingId(id), &stored_keys(song));
            }
        });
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
        index.sweep();
        index.add(RecordingId(3), 0, &new);
        assert_eq!(index.pages.len(), pages);
        assert_holds(&index, 2, &kept);
        assert_holds(&index, 3, &new);
        assert!(old.iter().all(|&code| posted(&index, code).is_empty()));
    }

    #[test]
    fn a_large_index_posts_every_other_code_of_a_song_and_all_of_a_spot() {
        let (song, spot, mut index) = (codes(1, 600), codes(2, 100), Index::default());
        index.add(
            RecordingId(0),
            FULLY_POSTED_PAGES * PAGE_CODES,
            &[Code::BLANK],
        );
        index.add(RecordingId(1), 0, &song);
        index.add(RecordingId(2), 0, &spot);
        for (position, &code) in song.iter().enumerate() {
            assert_eq!(addresses(&index, code).len(), 1 - position % 2);
        }
        assert_holds(&index, 2, &spot);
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
