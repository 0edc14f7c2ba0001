//! Where the beats fall: the third stage of Alonso's estimate, which slides a train of pulses at
//! the known tempo along the flux.

use super::onsets::{ONSET_DELAY_SECONDS, ONSETS_PER_SECOND};
use super::{SHORTEST_PART_SECONDS, best, value_at};
use crate::model::Span;
use std::ops::Range;

const BEATS_PER_BAR: f64 = 4.0;
/// The tempo comes from a longer window, so up to 1% either way is tried as well.
const STRETCHES: [f64; 7] = [1.0, 0.997, 1.003, 0.994, 1.006, 0.99, 1.01];

/// A beat is placed by the onsets this far to either side of it.
const BEAT_REACH_SECONDS: f64 = 3.0;

/// The beat that is nearest to a time.
pub(super) fn nearest_beat(onsets: &[f32], bpm: f64, seconds: f64) -> Option<f64> {
    let start = (seconds - BEAT_REACH_SECONDS).max(0.0);
    let end = seconds + BEAT_REACH_SECONDS;
    let (first, beat) = pulse_train(onsets, bpm, Span { start, end })?;
    Some(first + ((seconds - first) / beat).round() * beat)
}

/// A part of at most `seconds` inside `room` that starts on a strong beat. It lasts whole bars,
/// or else whole beats, if that leaves it long enough.
pub(super) fn cut_on_beats(onsets: &[f32], bpm: f64, room: Span, seconds: f64) -> Option<Span> {
    let (first, beat) = pulse_train(onsets, bpm, room)?;
    let bar = BEATS_PER_BAR * beat;
    let starts = (0..BEATS_PER_BAR as usize).map(|number| first + number as f64 * beat);
    let starts: Vec<f64> = starts.filter(|start| start + seconds <= room.end).collect();
    let start = starts[best(
        starts
            .iter()
            .map(|&start| strength(onsets, start..room.end, bar)),
    )?];
    let whole = [bar, beat].map(|unit| (seconds / unit).floor() * unit);
    let length = whole
        .into_iter()
        .find(|&length| length >= SHORTEST_PART_SECONDS);
    Some(Span {
        start,
        end: start + length.unwrap_or(seconds),
    })
}

/// The first beat in `room`, and the seconds from each to the next.
fn pulse_train(onsets: &[f32], bpm: f64, room: Span) -> Option<(f64, f64)> {
    let phases = (60.0 / bpm * ONSETS_PER_SECOND).ceil() as usize;
    let trains: Vec<(f64, f64)> = (0..phases)
        .map(|phase| room.start + phase as f64 / ONSETS_PER_SECOND)
        .flat_map(|first| STRETCHES.map(|stretch| (first, stretch * 60.0 / bpm)))
        .collect();
    let fit = |&(first, beat): &(f64, f64)| strength(onsets, first..room.end, beat);
    Some(trains[best(trains.iter().map(fit))?])
}

/// The mean flux at pulses that lie `period` apart, from the start of `seconds`.
fn strength(onsets: &[f32], seconds: Range<f64>, period: f64) -> f32 {
    let pulses = (((seconds.end - seconds.start) / period) as usize).max(1);
    let place =
        |pulse| (seconds.start + pulse as f64 * period - ONSET_DELAY_SECONDS) * ONSETS_PER_SECOND;
    let sum: f32 = (0..pulses)
        .map(|pulse| value_at(onsets, place(pulse) as f32))
        .sum();
    sum / pulses as f32
}
