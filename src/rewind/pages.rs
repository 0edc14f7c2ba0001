//! A log of bytes that grows at one end and is dropped from the other.

use std::collections::VecDeque;
use std::ops::Range;

/// Half a second at 128 kbit/s. All pages have one size, so the allocator reuses them exactly,
/// and a log wastes one page on average.
const PAGE_BYTES: usize = 8192;

/// Offsets count from the first byte ever written.
#[derive(Default)]
pub struct Pages {
    pages: VecDeque<Vec<u8>>,
    start: u64,
    end: u64,
}

impl Pages {
    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn allocated_bytes(&self) -> usize {
        self.pages.len() * (PAGE_BYTES + size_of::<Vec<u8>>())
    }

    pub fn append(&mut self, mut bytes: &[u8]) {
        self.end += bytes.len() as u64;
        while !bytes.is_empty() {
            match self.pages.back_mut() {
                Some(page) if page.len() < PAGE_BYTES => {
                    let (fits, rest) = bytes.split_at(bytes.len().min(PAGE_BYTES - page.len()));
                    page.extend_from_slice(fits);
                    bytes = rest;
                }
                _ => self.pages.push_back(Vec::with_capacity(PAGE_BYTES)),
            }
        }
    }

    /// `range` must not have been dropped.
    pub fn copy(&self, range: Range<u64>) -> Vec<u8> {
        let (mut at, end) = (
            (range.start - self.start) as usize,
            (range.end - self.start) as usize,
        );
        let mut bytes = Vec::with_capacity(end - at);
        while at < end {
            let rest = &self.pages[at / PAGE_BYTES][at % PAGE_BYTES..];
            let taken = &rest[..rest.len().min(end - at)];
            bytes.extend_from_slice(taken);
            at += taken.len();
        }
        bytes
    }

    pub fn drop_before(&mut self, offset: u64) {
        while self.start + PAGE_BYTES as u64 <= offset {
            self.pages.pop_front();
            self.start += PAGE_BYTES as u64;
        }
    }
}
