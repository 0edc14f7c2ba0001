//! Where the beats fall: the third stage of Alonso's estimate, which slides a train of pulses at
//! the known tempo along the flux.

use super::onsets::{ONSET_DELAY_SECONDS, ONSETS_PER_SECOND};
use super::{SHORTEST_PART_SECONDS, best, value_at};
use crate::model::Span;

const BEATS_PER_BAR: f64 = 4.0;
/// The tempo comes from a longer window, so up to 1% either way is tried as well.
const STRETCHES: [f64; 7] = [1.0, 0.997, 1.003, 0.994, 1.006, 0.99, 1.01];

/// A part of at most `seconds` inside `room` that starts on a strong beat. It lasts whole bars,
/// or else whole beats, if that leaves it long enough.
pub(super) fn cut_on_beats(onsets: &[f32], bpm: f64, room: Span, seconds: f64) -> Option<Span> {
    let strength = |first: f64, period: f64| {
        let pulses = (((room.end - first) / period) as usize).max(1);
        let place =
            |pulse| (first + pulse as f64 * period - ONSET_DELAY_SECONDS) * ONSETS_PER_SECOND;
        let sum: f32 = (0..pulses)
            .map(|pulse| value_at(onsets, place(pulse) as f32))
            .sum();
        sum / pulses as f32
    };
    let phases = (60.0 / bpm * ONSETS_PER_SECOND).ceil() as usize;
    let trains: Vec<(f64, f64)> = (0..phases)
        .map(|phase| room.start + phase as f64 / ONSETS_PER_SECOND)
        .flat_map(|first| STRETCHES.map(|stretch| (first, stretch * 60.0 / bpm)))
        .collect();
    let (first, beat) = trains[best(trains.iter().map(|&(first, beat)| strength(first, beat)))?];

    let bar = BEATS_PER_BAR * beat;
    let starts = (0..BEATS_PER_BAR as usize).map(|number| first + number as f64 * beat);
    let starts: Vec<f64> = starts.filter(|start| start + seconds <= room.end).collect();
    let start = starts[best(starts.iter().map(|&start| strength(start, bar)))?];
    let whole = [bar, beat].map(|unit| (seconds / unit).floor() * unit);
    let length = whole
        .into_iter()
        .find(|&length| length >= SHORTEST_PART_SECONDS);
    Some(Span {
        start,
        end: start + length.unwrap_or(seconds),
    })
}
