//! The default method: the chorus, then the passages that add most to it, all cut on beats.

use super::beats::cut_on_beats;
use super::block::span_of;
use super::chorus::{Appeal, STRETCH};
use super::{
    Features, LONGEST_PART_SECONDS, LONGEST_SUMMARY_SECONDS, Part, SHORTEST_PART_SECONDS, best,
};
use crate::analysis::kernels::dot;
use crate::model::Span;

const USUAL_SECONDS: f64 = 32.0;
const USUAL_PART_SECONDS: f64 = 12.0;
/// A short song's summary is at most this share of it.
const GREATEST_SHARE: f64 = 0.19;
/// A long piece's summary is at least this share of it.
const LEAST_SHARE: f64 = 0.05;
/// A piece shorter than this gets its hook alone.
const TWO_PART_SECONDS: f64 = 50.0;
/// How much longer the hook is than the mean part.
const HOOK_EMPHASIS: f64 = 1.25;
/// Room for a part to move to a strong beat.
const SLACK_SECONDS: f64 = 2.0;
/// What a passage loses, in standard deviations of appeal, if it sounds just like a chosen one.
/// With half of this, most summaries are three choruses.
const REDUNDANCY_PENALTY: f32 = 7.0;
/// A summary is left short sooner than filled with parts that are more silent than this.
const MOST_SILENCE: f32 = 0.25;

pub(super) fn parts(features: &Features, appeal: &Appeal, most_seconds: Option<f64>) -> Vec<Part> {
    let whole = features.seconds();
    let mut choice = Choice {
        appeal,
        features,
        rooms: Vec::new(),
        heard: vec![0.0; appeal.sounds.len()],
    };
    let mut parts = Vec::new();
    for seconds in lengths(most_seconds.unwrap_or_else(|| usual_seconds(whole))) {
        let Some(room) = choice.take_room(seconds + SLACK_SECONDS) else {
            break;
        };
        let bpm = features.tempo().at((room.start + room.end) / 2.0);
        let on_beats = bpm.and_then(|bpm| cut_on_beats(&features.onsets, bpm, room, seconds));
        let span = on_beats.unwrap_or_else(|| features.about(room, seconds));
        parts.push(Part::over(span, parts.is_empty()));
    }
    parts
}

fn usual_seconds(whole: f64) -> f64 {
    let least = match whole < TWO_PART_SECONDS {
        true => USUAL_PART_SECONDS,
        false => 2.0 * SHORTEST_PART_SECONDS,
    };
    let most = (whole * LEAST_SHARE).clamp(USUAL_SECONDS, LONGEST_SUMMARY_SECONDS);
    (whole * GREATEST_SHARE).clamp(least, most)
}

/// Shares the seconds among the parts, the hook first.
fn lengths(total: f64) -> impl Iterator<Item = f64> {
    let count = (total / USUAL_PART_SECONDS)
        .ceil()
        .min((total / SHORTEST_PART_SECONDS).floor());
    let spare = total - SHORTEST_PART_SECONDS * (count - 1.0);
    let hook = (HOOK_EMPHASIS * total / count)
        .min(spare)
        .min(LONGEST_PART_SECONDS);
    let others = std::iter::repeat_n((total - hook) / (count - 1.0), count as usize - 1);
    std::iter::once(hook).chain(others)
}

/// Picks passages one by one, by their appeal less what they share with those before.
struct Choice<'a> {
    appeal: &'a Appeal,
    features: &'a Features,
    /// In order of time.
    rooms: Vec<Span>,
    /// For each stretch, its greatest likeness to any that is chosen.
    heard: Vec<f32>,
}

impl Choice<'_> {
    fn take_room(&mut self, seconds: f64) -> Option<Span> {
        let room_at = |start: usize| {
            self.features
                .about(span_of(start..start + STRETCH), seconds)
        };
        let gain = |(start, appeal): (usize, &f32)| match self.place_for(room_at(start)) {
            Some(_) => appeal - REDUNDANCY_PENALTY * self.redundancy(start),
            None => f32::MIN,
        };
        let chosen = best(self.appeal.scores.iter().enumerate().map(gain)).unwrap_or(0);
        if !self.rooms.is_empty() && *self.appeal.silence.get(chosen)? > MOST_SILENCE {
            return None;
        }
        let room = room_at(chosen);
        self.rooms.insert(self.place_for(room)?, room);
        let sounds = &self.appeal.sounds;
        for (heard, sound) in self.heard.iter_mut().zip(sounds) {
            *heard = heard.max(dot(sound, &sounds[chosen]));
        }
        Some(room)
    }

    /// A stretch that runs into what has been heard counts as heard. Otherwise the joins between
    /// sections, which resemble neither side, would be chosen for the sections themselves.
    fn redundancy(&self, start: usize) -> f32 {
        let end = self.heard.len().min(start + STRETCH / 2 + 1);
        let near = &self.heard[start.saturating_sub(STRETCH / 2)..end];
        near.iter().copied().fold(0.0, f32::max)
    }

    /// Where a room goes among the others, if it overlaps none.
    fn place_for(&self, room: Span) -> Option<usize> {
        let place = self.rooms.partition_point(|taken| taken.end <= room.start);
        self.rooms
            .get(place)
            .is_none_or(|next| next.start >= room.end)
            .then_some(place)
    }
}
