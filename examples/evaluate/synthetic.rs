//! Codes and timbres of songs that never sounded, for trials with very large libraries.

use fastrand::Rng;
use tunewatch::analysis::frames::frames_in;
use tunewatch::analysis::recognition::{Code, code_at_frame};
use tunewatch::analysis::timbre::{FRAMES_PER_PROTOTYPE, Prototype, Scales, Timbre};

/// Movements of the spectrum that all music shares, and those of one song's instruments.
const SHARED_GESTURES: u64 = 8;
const OWN_GESTURES: usize = 12;

/// Random bits would fill the index evenly and flatter it. These codes lean towards gestures
/// that recur within and between songs, and crowd its buckets about as real music's codes do.
pub fn codes(seed: u64, seconds: f64) -> Vec<Code> {
    let mut random = Rng::with_seed(seed);
    let shared = |number| Rng::with_seed(u64::MAX - number).u128(..);
    let mut instrument = |_| {
        let gesture = shared(random.u64(..SHARED_GESTURES));
        blur(gesture, 3, &mut random)
    };
    let own: [u128; OWN_GESTURES] = std::array::from_fn(&mut instrument);
    let code = |_| {
        let gesture = own[random.usize(..OWN_GESTURES)];
        let gesture = if random.bool() { gesture } else { !gesture };
        bytemuck::cast(blur(gesture, 2, &mut random))
    };
    (0..code_at_frame(frames_in(seconds))).map(code).collect()
}

/// Flips one bit in 2 to the power of `rarity`.
fn blur(bits: u128, rarity: u32, random: &mut Rng) -> u128 {
    bits ^ (0..rarity).fold(u128::MAX, |flips, _| flips & random.u128(..))
}

/// A song that wanders around a place of its own, about as far as real ones do.
pub fn timbre(seed: u64, seconds: f64) -> Timbre {
    let mut random = Rng::with_seed(seed);
    let mut unit = || (random.f32() + random.f32() - 1.0) * 6f32.sqrt();
    let home = Prototype::default().0.map(|_| 0.6 * unit());
    let mut away = home.map(|_| 0.8 * unit());
    let factors = Scales::Standard.factors();
    let prototype = |_| {
        away = away.map(|value| 0.98 * value + 0.16 * unit());
        Prototype(std::array::from_fn(|order| match order {
            0 => -70.0,
            1 => 12.0 + (home[1] + away[1]) / factors[1],
            _ => (home[order] + away[order]) / factors[order],
        }))
    };
    let count = frames_in(seconds) / FRAMES_PER_PROTOTYPE;
    Timbre::of(&(0..count).map(prototype).collect::<Vec<_>>())
}
