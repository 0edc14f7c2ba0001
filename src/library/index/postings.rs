//! From 24 bits of a key to the addresses at which it is stored, in four bytes an entry.
//!
//! Twenty bits choose a bucket, and four more ride along in the entry. Buckets lie packed in many
//! small shards, so an insertion moves a few kilobytes and nothing is ever rebuilt.

use std::ops::Range;

pub const BUCKET_BITS: u32 = 20;
const CHECK_BITS: u32 = 4;
pub const ADDRESS_BITS: u32 = u32::BITS - CHECK_BITS;
const SHARD_BUCKETS: usize = 64;
const BUCKETS: usize = 1 << BUCKET_BITS;
const SHARDS: usize = BUCKETS / SHARD_BUCKETS;
/// Few enough groups to write to all at once, and small enough ones to fill within the cache.
const GROUP_BUCKETS: usize = 4096;
const GATHERED: usize = 2048;
/// A key as common as this says nothing, and further copies are left out.
const BUCKET_LIMIT: usize = u16::MAX as usize / SHARD_BUCKETS;

pub struct Postings(Vec<Shard>);

#[derive(Clone)]
struct Shard {
    /// Where each bucket starts in `entries`, and where the last one ends.
    starts: [u16; SHARD_BUCKETS + 1],
    entries: Vec<u32>,
}

impl Shard {
    fn with_room(counts: &[u16; SHARD_BUCKETS]) -> Self {
        let mut starts = [0; SHARD_BUCKETS + 1];
        for (bucket, count) in counts.iter().enumerate() {
            starts[bucket + 1] = starts[bucket] + count;
        }
        let entries = vec![0; starts[SHARD_BUCKETS].into()];
        Self { starts, entries }
    }

    #[inline(always)]
    fn bucket(&self, bucket: usize) -> Range<usize> {
        self.starts[bucket].into()..self.starts[bucket + 1].into()
    }
}

#[inline(always)]
fn shard_and_bucket(key: u32) -> (usize, usize) {
    let number = key as usize % BUCKETS;
    (number / SHARD_BUCKETS, number % SHARD_BUCKETS)
}

#[inline(always)]
fn entry(key: u32, address: u32) -> u32 {
    key >> BUCKET_BITS << ADDRESS_BITS | address
}

impl Default for Postings {
    fn default() -> Self {
        Self(vec![Shard::with_room(&[0; SHARD_BUCKETS]); SHARDS])
    }
}

/// How many entries each bucket is to have.
pub struct BucketSizes(Vec<u16>);

impl Default for BucketSizes {
    fn default() -> Self {
        Self(vec![0; BUCKETS])
    }
}

impl BucketSizes {
    #[inline]
    pub fn count(&mut self, key: u32) {
        let size = &mut self.0[key as usize % BUCKETS];
        *size = (*size + 1).min(BUCKET_LIMIT as u16);
    }
}

/// Fills buckets of known sizes, as if each entry had been inserted in turn. Entries are gathered by
/// groups of shards first, since writing straight to a million buckets is far slower.
pub struct PostingsLoader {
    shards: Vec<Shard>,
    /// What is left of each bucket.
    room: Vec<u16>,
    /// Keys and their addresses.
    groups: Vec<Vec<(u32, u32)>>,
}

impl PostingsLoader {
    pub fn new(BucketSizes(room): BucketSizes) -> Self {
        Self {
            shards: room.as_chunks().0.iter().map(Shard::with_room).collect(),
            room,
            groups: vec![Vec::new(); BUCKETS / GROUP_BUCKETS],
        }
    }

    #[inline]
    pub fn add(&mut self, key: u32, address: u32) {
        let group = key as usize % BUCKETS / GROUP_BUCKETS;
        self.groups[group].push((key, address));
        if self.groups[group].len() == GATHERED {
            self.place(group);
        }
    }

    fn place(&mut self, group: usize) {
        for (key, address) in self.groups[group].drain(..) {
            let (shard, bucket) = shard_and_bucket(key);
            let (shard, room) = (
                &mut self.shards[shard],
                &mut self.room[key as usize % BUCKETS],
            );
            if *room > 0 {
                shard.entries[usize::from(shard.starts[bucket + 1] - *room)] = entry(key, address);
                *room -= 1;
            }
        }
    }

    pub fn finish(mut self) -> Postings {
        (0..self.groups.len()).for_each(|group| self.place(group));
        Postings(self.shards)
    }
}

impl Postings {
    pub fn insert(&mut self, key: u32, address: u32) {
        let (shard, bucket) = shard_and_bucket(key);
        let shard = &mut self.0[shard];
        let range = shard.bucket(bucket);
        if range.len() == BUCKET_LIMIT {
            return;
        }
        // Doubling would waste a quarter of the index.
        if shard.entries.len() == shard.entries.capacity() {
            shard.entries.reserve_exact(shard.entries.len() / 16 + 4);
        }
        shard.entries.insert(range.end, entry(key, address));
        shard.starts[bucket + 1..].iter_mut().for_each(|s| *s += 1);
    }

    /// Drops the entries whose address is not to be kept.
    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        for Shard { starts, entries } in &mut self.0 {
            let (mut next, mut kept) = (0, 0);
            for end in &mut starts[1..] {
                for at in next..usize::from(*end) {
                    entries[kept] = entries[at];
                    kept += usize::from(is_kept(entries[at] % (1 << ADDRESS_BITS)));
                }
                next = std::mem::replace(end, kept as u16).into();
            }
            entries.truncate(kept);
        }
    }

    /// The entries that share the bucket of `key`.
    #[inline(always)]
    pub fn bucket(&self, key: u32) -> Bucket<'_> {
        let (shard, bucket) = shard_and_bucket(key);
        let shard = &self.0[shard];
        Bucket(&shard.entries[shard.bucket(bucket)])
    }
}

#[derive(Clone, Copy)]
pub struct Bucket<'a>(&'a [u32]);

impl Bucket<'_> {
    /// Reads a little of it, so that all of it is on its way into the cache.
    #[inline(always)]
    pub fn touch(self) -> u32 {
        let places = [0, self.0.len() / 2, self.0.len().wrapping_sub(1)];
        places
            .map(|at| self.0.get(at).map_or(0, |entry| *entry))
            .into_iter()
            .fold(0, |a, b| a ^ b)
    }

    /// Appends the addresses whose extra four bits equal those of `key` wherever `trusted` has a one.
    #[inline(always)]
    pub fn addresses(self, key: u32, trusted: u32, into: &mut Vec<u32>) {
        let (wanted, mask) = (entry(key, 0), entry(trusted, 0));
        let mut kept = into.len();
        into.extend_from_slice(self.0);
        // Which entries agree is chance, so a branch would often be mispredicted.
        for entry in self.0 {
            into[kept] = entry % (1 << ADDRESS_BITS);
            kept += usize::from((entry ^ wanted) & mask == 0);
        }
        into.truncate(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loaded(all: impl Iterator<Item = (u32, u32)> + Clone) -> Postings {
        let mut sizes = BucketSizes::default();
        all.clone().for_each(|(key, _)| sizes.count(key));
        let mut loader = PostingsLoader::new(sizes);
        all.for_each(|(key, address)| loader.add(key, address));
        loader.finish()
    }

    fn found(postings: &Postings, key: u32) -> Vec<u32> {
        let mut found = Vec::new();
        postings.bucket(key).addresses(key, u32::MAX, &mut found);
        found
    }

    #[test]
    fn sorting_inserting_and_removing_agree_with_a_plain_list() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut all: Vec<_> = (0..3000).map(|n| (random.u32(..) & 0x30_30c7, n)).collect();
        let sorted = loaded(all.iter().copied());
        let mut grown = Postings::default();
        all.iter().for_each(|&(key, at)| grown.insert(key, at));
        let listed = |all: &[(u32, u32)], key| -> Vec<u32> {
            let same = all.iter().filter(|entry| entry.0 == key);
            same.map(|entry| entry.1).collect()
        };
        for &(key, _) in &all[..200] {
            assert_eq!(found(&sorted, key), listed(&all, key));
            assert_eq!(found(&grown, key), listed(&all, key));
        }
        let removed = all.split_off(1000);
        grown.retain(|address| address < 1000);
        for &(key, _) in &removed[..200] {
            assert_eq!(found(&grown, key), listed(&all, key));
        }
    }

    #[test]
    fn a_shard_of_very_common_keys_stops_growing() {
        let all = (0..100_000).map(|address| (address % SHARD_BUCKETS as u32, address));
        let mut postings = loaded(all);
        postings.insert(63, 7);
        assert_eq!(found(&postings, 63).len(), BUCKET_LIMIT);
    }
}
