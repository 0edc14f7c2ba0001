//! One channel's packets, packed end to end, with a mark about every second to seek by.
//!
//! A packet is stored as its length, its duration if that differs from the one before, and its
//! bytes. For MP3 and AAC that is two bytes on top of each packet.

use super::pages::Pages;
use crate::codec::{Format, Packet};
use crate::model::Ticks;
use bytes::{Buf, Bytes};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// Audio is dropped and read a stretch at a time, so a stretch is short in both time and bytes.
const STRETCH: Ticks = Ticks::of_seconds(1.0);
const STRETCH_BYTES: u64 = 64 * 1024;
/// A stream that keeps changing format must not hoard codec headers, which are not counted.
const MOST_RUNS: u64 = 256;
/// A batch stamped later than this after the one before leaves a hole; less is rounding.
const HOLE: Ticks = Ticks::of_seconds(0.01);

/// Packets of one format with no gap among them.
struct Run {
    number: u64,
    format: Arc<Format>,
}

/// Where a stretch of packets lies, in the log and in time.
struct Mark {
    offset: u64,
    start: Ticks,
    end: Ticks,
    run: Arc<Run>,
}

/// A place between two packets of a run.
pub struct Cursor {
    run: Arc<Run>,
    offset: u64,
    at: Ticks,
    last_duration: Ticks,
}

impl Cursor {
    pub fn format(&self) -> &Arc<Format> {
        &self.run.format
    }
}

#[derive(Default)]
pub struct Runs {
    pages: Pages,
    marks: VecDeque<Mark>,
    last_duration: Option<Ticks>,
    /// Where the audio since the last gap starts; `None` during a gap.
    unbroken_since: Option<Ticks>,
}

impl Runs {
    pub fn range(&self) -> Range<Ticks> {
        match (self.marks.front(), self.marks.back()) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => Ticks::ZERO..Ticks::ZERO,
        }
    }

    pub fn allocated_bytes(&self) -> usize {
        self.pages.allocated_bytes() + self.marks.capacity() * size_of::<Mark>()
    }

    pub fn has_dropped_audio(&self) -> bool {
        self.marks.front().is_some_and(|mark| mark.offset > 0)
    }

    pub fn unbroken_since(&self) -> Option<Ticks> {
        self.unbroken_since
    }

    pub fn last_format(&self) -> Option<&Arc<Format>> {
        self.marks.back().map(|mark| &mark.run.format)
    }

    pub fn mark_gap(&mut self) {
        self.unbroken_since = None;
    }

    pub fn push(&mut self, at: Ticks, format: &Arc<Format>, packets: &[Packet]) {
        let last = self.marks.back();
        let continued = last
            .filter(|mark| self.unbroken_since.is_some() && Arc::ptr_eq(&mark.run.format, format));
        let start = at.max(self.range().end);
        match continued {
            Some(mark) if at <= mark.end + HOLE => {}
            Some(mark) => self.add_mark(start, mark.run.clone()),
            None => {
                let number = last.map_or(0, |mark| mark.run.number + 1);
                let format = format.clone();
                self.add_mark(start, Arc::new(Run { number, format }));
            }
        }
        self.unbroken_since.get_or_insert(start);
        for packet in packets {
            self.append(packet);
        }
    }

    fn add_mark(&mut self, start: Ticks, run: Arc<Run>) {
        self.marks.push_back(Mark {
            offset: self.pages.end(),
            start,
            end: start,
            run,
        });
        self.last_duration = None;
    }

    fn append(&mut self, packet: &Packet) {
        if let Some(mark) = self.marks.back()
            && (mark.end - mark.start >= STRETCH || self.pages.end() - mark.offset >= STRETCH_BYTES)
        {
            self.add_mark(mark.end, mark.run.clone());
        }
        let new_duration = self.last_duration.replace(packet.duration) != Some(packet.duration);
        let length = packet.bytes.len() as u64;
        write_number(&mut self.pages, length << 1 | u64::from(new_duration));
        if new_duration {
            write_number(&mut self.pages, packet.duration.0);
        }
        self.pages.append(&packet.bytes);
        if let Some(mark) = self.marks.back_mut() {
            mark.end += packet.duration;
        }
    }

    /// Drops the oldest audio until both limits hold. The newest stretch always stays.
    pub fn trim(&mut self, most_bytes: usize, longest: Ticks) {
        while let (Some(first), Some(second), Some(last)) =
            (self.marks.front(), self.marks.get(1), self.marks.back())
            && (self.allocated_bytes() > most_bytes
                || last.end - first.start > longest
                || last.run.number - first.run.number >= MOST_RUNS)
        {
            self.pages.drop_before(second.offset);
            self.marks.pop_front();
            if self.marks.len() < self.marks.capacity() / 4 {
                self.marks.shrink_to(2 * self.marks.len());
            }
        }
    }

    /// A cursor in the first run that has audio after `at`, early enough for its pre-roll.
    pub fn seek(&self, at: Ticks) -> Option<Cursor> {
        let mut index = self.marks.partition_point(|mark| mark.end <= at);
        let run = self.marks.get(index)?.run.clone();
        let early = at - run.format.preroll();
        while index > 0
            && self.marks[index].start > early
            && Arc::ptr_eq(&self.marks[index - 1].run, &run)
        {
            index -= 1;
        }
        Some(Cursor {
            run,
            offset: self.marks[index].offset,
            at: self.marks[index].start,
            last_duration: Ticks::ZERO,
        })
    }

    /// Adds the rest of the cursor's stretch to `packets`, each with its start. Adds nothing at
    /// the end of the run or of the audio so far, or if the cursor's place has been dropped.
    pub fn read(&self, cursor: &mut Cursor, packets: &mut VecDeque<(Ticks, Packet)>) {
        let next = self
            .marks
            .partition_point(|mark| mark.offset <= cursor.offset);
        let Some(mark) = next.checked_sub(1).map(|index| &self.marks[index]) else {
            return;
        };
        if !Arc::ptr_eq(&mark.run, &cursor.run) {
            return;
        }
        let end = self.marks.get(next).map_or(self.pages.end(), |m| m.offset);
        let mut bytes = Bytes::from(self.pages.copy(cursor.offset..end));
        cursor.offset = end;
        cursor.at = cursor.at.max(mark.start);
        while !bytes.is_empty() {
            let header = read_number(&mut bytes);
            if header & 1 == 1 {
                cursor.last_duration = Ticks(read_number(&mut bytes));
            }
            let packet = Packet {
                bytes: bytes.split_to((header >> 1) as usize),
                duration: cursor.last_duration,
            };
            packets.push_back((cursor.at, packet));
            cursor.at += cursor.last_duration;
        }
    }
}

/// Seven bits a byte, lowest first; the high bit says that more follow.
fn write_number(pages: &mut Pages, mut number: u64) {
    while number >= 0x80 {
        pages.append(&[number as u8 | 0x80]);
        number >>= 7;
    }
    pages.append(&[number as u8]);
}

fn read_number(bytes: &mut Bytes) -> u64 {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = bytes.get_u8();
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    number
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const FOR_EVER: Ticks = Ticks(u64::MAX);

    fn format() -> Arc<Format> {
        Arc::new(Format::pcm16(44_100, 2))
    }

    fn packet(length: usize, fill: u8, duration: Ticks) -> Packet {
        let bytes = (0..length).map(|i| fill.wrapping_add(i as u8)).collect();
        Packet { bytes, duration }
    }

    fn run_from(store: &Runs, at: Ticks) -> VecDeque<(Ticks, Packet)> {
        let mut packets = VecDeque::new();
        let mut cursor = store.seek(at).unwrap();
        loop {
            let before = packets.len();
            store.read(&mut cursor, &mut packets);
            if packets.len() == before {
                return packets;
            }
        }
    }

    #[test]
    fn half_an_hour_of_mp3_costs_under_one_and_a_half_percent_extra() {
        let (mut store, format) = (Runs::default(), format());
        let frame = [packet(418, 0, Ticks::of_samples(1152, 44_100))];
        let count = 1800 * 44_100 / 1152;
        for _ in 0..count {
            store.push(store.range().end, &format, &frame);
        }
        assert!((store.allocated_bytes() as f64) < 1.015 * (418 * count) as f64);
    }

    #[test]
    fn a_hole_in_the_stamps_moves_the_packets_after_it() {
        let (mut store, format) = (Runs::default(), format());
        let tenth = [packet(10, 0, Ticks::of_seconds(0.1))];
        store.push(Ticks::ZERO, &format, &tenth);
        store.push(Ticks::of_seconds(5.0), &format, &tenth);
        let starts: Vec<_> = run_from(&store, Ticks::ZERO).iter().map(|p| p.0).collect();
        assert_eq!(starts, [Ticks::ZERO, Ticks::of_seconds(5.0)]);
    }

    #[test]
    fn a_stream_that_keeps_changing_format_keeps_few_of_them() {
        let mut store = Runs::default();
        for _ in 0..5000 {
            store.push(store.range().end, &format(), &[packet(1, 0, Ticks(1))]);
            store.trim(usize::MAX, FOR_EVER);
        }
        assert_eq!(store.marks.len() as u64, MOST_RUNS);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_newest_packets_come_back_as_pushed_within_the_limit(
            shapes in prop::collection::vec((0..20_000usize, any::<u8>(), 0..4u64), 1..120),
            batch in 1..9usize,
            most_bytes in 120_000..600_000usize,
        ) {
            let (mut store, format) = (Runs::default(), format());
            let mut pushed: Vec<_> = shapes
                .iter()
                .map(|&(length, fill, tenths)| packet(length, fill, Ticks(tenths * 2_822_400)))
                .collect();
            pushed.push(packet(1, 0, Ticks(1)));
            for packets in pushed.chunks(batch) {
                store.push(store.range().end, &format, packets);
                store.trim(most_bytes, FOR_EVER);
                prop_assert!(store.allocated_bytes() <= most_bytes);
            }
            let mut end = store.range().end;
            let held = run_from(&store, Ticks::ZERO);
            for ((start, held), pushed) in held.iter().rev().zip(pushed.iter().rev()) {
                prop_assert_eq!(&held.bytes, &pushed.bytes);
                prop_assert_eq!(*start + pushed.duration, end);
                end = *start;
            }
            prop_assert_eq!(end, store.range().start);
        }
    }
}
