//! The two faults that a station's engineer wants to hear of: dead air and a stuck player.

use super::{FRAMES_PER_CODE, Probe};
use crate::analysis::frames::{Frame, frames_in, seconds_of};
use multiversion::multiversion;

/// Line noise and hum after a station's compressor stay below this. Quiet music does not for long.
const SILENCE_DB: f32 = -50.0;
/// A click in dead air is not the programme's return: that takes this much sound in a short time.
const RETURN_FRAMES: f32 = frames_in(0.4) as f32;
/// Sound that is followed by four times as much silence is forgotten.
const SILENT_FRAME_WORTH: f32 = 0.25;

/// The lags at which audio is compared with itself. Any shorter loop has a multiple among them.
const LONGEST_LAG: usize = frames_in(20.0) as usize;
const SHORTEST_LAG: usize = frames_in(5.0) as usize;
const LAGS: usize = LONGEST_LAG - SHORTEST_LAG + 1;
/// A moment that agrees less than this with the one a lag before speaks against a loop.
const REPEAT_AGREEMENT: f32 = 0.7;
/// A repetition is over when its moments have fallen short by this much in all.
const BROKEN_DEFICIT: f32 = 3.0;
/// Music that is built from loops repeats a bar exactly, but not for this long.
const LOOP_FRAMES: u64 = frames_in(60.0);

/// Watches one channel.
#[derive(Default)]
pub struct FaultWatch {
    silent_frames: u64,
    recent_sound: f32,
    repeats: Box<Repeats>,
}

impl FaultWatch {
    /// `probe` is what the channel's [`Coder`](super::Coder) gave for this frame.
    pub fn push(&mut self, frame: &Frame, probe: Option<&Probe>) {
        // Only the audible band counts: a dead input often carries a constant offset.
        let is_silent = frame.level_db < SILENCE_DB || audible_db(frame) < SILENCE_DB;
        let worth = if is_silent { -SILENT_FRAME_WORTH } else { 1.0 };
        self.recent_sound = (self.recent_sound + worth).clamp(0.0, RETURN_FRAMES);
        if self.recent_sound == RETURN_FRAMES {
            self.silent_frames = 0;
        } else if is_silent || self.silent_frames > 0 {
            self.silent_frames += 1;
        }
        if let Some(probe) = probe {
            self.repeats.push(probe, self.silent_frames);
        }
    }

    /// How long the channel has been silent, up to now.
    pub fn silent_seconds(&self) -> f64 {
        seconds_of(self.silent_frames)
    }

    /// How long the channel has been repeating one piece of at most 20 s, or holding one sound.
    pub fn repeating_seconds(&self) -> f64 {
        seconds_of(self.repeats.longest_frames)
    }

    pub fn looping(&self) -> bool {
        self.repeats.longest_frames >= LOOP_FRAMES
    }
}

fn audible_db(frame: &Frame) -> f32 {
    // A constant leaks into the first two bins.
    let power =
        crate::analysis::kernels::dot(&frame.power[2..], &[1.0; crate::analysis::frames::BINS]);
    10.0 * power.log10()
}

/// For each lag, how long the audio has been the same as that much earlier.
struct Repeats {
    /// The keys of the latest frames, oldest first, in a buffer that slides once a code.
    keys: [u32; LONGEST_LAG + FRAMES_PER_CODE as usize],
    new_keys: usize,
    deficits: [f32; LAGS],
    codes: [u32; LAGS],
    longest_frames: u64,
}

impl Default for Repeats {
    fn default() -> Self {
        Self {
            keys: [0; _],
            new_keys: 0,
            deficits: [0.0; _],
            codes: [0; _],
            longest_frames: 0,
        }
    }
}

impl Repeats {
    fn push(&mut self, probe: &Probe, silent_frames: u64) {
        self.keys[LONGEST_LAG + self.new_keys] = probe.signs().key();
        self.new_keys += 1;
        if self.new_keys < FRAMES_PER_CODE as usize {
            return;
        }
        if silent_frames > SHORTEST_LAG as u64 {
            self.codes.fill(0);
        } else {
            compare(self, probe);
        }
        let longest = self.codes.iter().copied().max().unwrap_or(0);
        self.longest_frames = u64::from(longest) * FRAMES_PER_CODE;
        self.keys.copy_within(self.new_keys.., 0);
        self.new_keys = 0;
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn compare(repeats: &mut Repeats, probe: &Probe) {
    let earlier = &repeats.keys[repeats.new_keys - 1..];
    for ((deficit, codes), &key) in repeats
        .deficits
        .iter_mut()
        .zip(&mut repeats.codes)
        .zip(earlier)
    {
        let agreement = match (probe.is_blank(), key == 0) {
            (true, true) => 1.0,
            (false, false) => probe.key_agreement(key),
            _ => 0.0,
        };
        *deficit = (*deficit + REPEAT_AGREEMENT - agreement).clamp(0.0, BROKEN_DEFICIT);
        *codes = match *deficit < BROKEN_DEFICIT {
            true => codes.saturating_add(1),
            false => 0,
        };
    }
}
