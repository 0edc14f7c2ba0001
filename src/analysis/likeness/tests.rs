use super::*;
use crate::analysis::frames::Framer;
use crate::analysis::kernels::dot;
use crate::synth::{Song, Style};

const RATE: u32 = 22_050;

fn blocks(samples: &[f32], sample_rate: u32) -> Vec<Moments> {
    let (mut listener, mut blocks) = (Listener::default(), Vec::new());
    Framer::default().push(samples, sample_rate, |frame| {
        blocks.extend(listener.push(frame))
    });
    blocks
}

fn moments(samples: &[f32], sample_rate: u32) -> Moments {
    blocks(samples, sample_rate).iter().sum()
}

fn sound(samples: &[f32]) -> Sound {
    moments(samples, RATE).sound().unwrap()
}

fn song(seed: u64, style: Style) -> Song {
    Song::new(seed, style).lasting(24.0)
}

fn cosine(a: &Sound, b: &Sound) -> f32 {
    let [a, b] = [a, b].map(|sound| sound.vector.map(f32::from));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

#[test]
fn the_shipped_projection_has_a_term_for_each_statistic() {
    let statistics = moments(&song(1, Style::Rock).render(RATE), RATE)
        .statistics()
        .unwrap();
    let terms = vec![Term::new(0.0, 1.0, [0.0; OUTPUTS]); statistics.values.len()];
    let shipped = Projection::shipped().to_bytes();
    assert_eq!(
        shipped.len(),
        Projection::new(terms).to_bytes().len(),
        "run scripts/refit-likeness"
    );
    assert!(shipped == include_bytes!("projection.bin"));
}

#[test]
fn loudness_and_sample_rate_do_not_matter() {
    let song = song(2, Style::Rock);
    let samples = song.render(RATE);
    let quiet: Vec<f32> = samples.iter().map(|sample| sample * 0.1).collect();
    assert!(cosine(&sound(&samples), &sound(&quiet)) > 0.99);
    let resampled = moments(&song.render(48_000), 48_000).sound().unwrap();
    assert!(cosine(&sound(&samples), &resampled) > 0.85);
}

#[test]
fn ten_seconds_are_nearest_to_another_song_of_their_style() {
    let known = Style::ALL.map(|style| sound(&song(3, style).render(RATE)));
    for (place, style) in Style::ALL.into_iter().enumerate() {
        let heard = sound(&song(4, style).render(RATE)[10 * RATE as usize..20 * RATE as usize]);
        let cosines = known.map(|known| cosine(&heard, &known));
        assert!(
            cosines.iter().all(|&other| other <= cosines[place]),
            "{style:?}: {cosines:?}"
        );
    }
}

#[test]
fn there_is_a_sound_after_six_seconds_and_none_for_silence() {
    let samples = song(5, Style::Dance).render(RATE);
    let first = |seconds: usize| moments(&samples[..seconds * RATE as usize], RATE).sound();
    assert!(first(5).is_none() && first(6).is_some());
    let silent = blocks(&vec![0.0; 30 * RATE as usize], RATE);
    assert_eq!(silent.len(), 10);
    assert!(silent.iter().sum::<Moments>().sound().is_none());
}

#[test]
fn silence_around_a_song_hardly_changes_its_sound() {
    let samples = song(6, Style::Jazz).render(RATE);
    let silence = vec![0.0; 7 * RATE as usize];
    assert!(
        cosine(
            &sound(&samples),
            &sound(&[&silence[..], &samples, &silence].concat())
        ) > 0.95
    );
}

#[test]
fn signals_that_are_no_music_give_finite_statistics() {
    let mut random = fastrand::Rng::with_seed(7);
    let signals: [&mut dyn FnMut(usize) -> f32; 6] = [
        &mut |_| 1.0,
        &mut |n| (n as f32 * 0.3).sin(),
        &mut |n| if n % 2 == 0 { 1.0 } else { -1.0 },
        &mut |n| f32::from(n % 128 == 0),
        &mut |n| if n % 9000 == 0 { f32::NAN } else { 0.5 },
        &mut |_| (random.f32() - 0.5) * 1e6,
    ];
    for (number, signal) in signals.into_iter().enumerate() {
        let samples: Vec<f32> = (0..7 * RATE as usize).map(signal).collect();
        for rate in [4000, RATE] {
            let statistics = moments(&samples, rate).statistics().unwrap();
            assert!(
                statistics.values.iter().all(|value| value.is_finite()),
                "signal {number}"
            );
        }
    }
}

#[test]
fn stored_sounds_come_back_and_foreign_ones_are_refused() {
    let sound = sound(&song(8, Style::Ballad).render(RATE));
    let mut bytes = sound.to_bytes();
    assert_eq!(Sound::from_bytes(&bytes), Some(sound));
    assert_eq!(Sound::from_bytes(&bytes[..bytes.len() - 1]), None);
    bytes[0] ^= 1;
    assert_eq!(Sound::from_bytes(&bytes), None);
}

#[test]
fn traits_follow_the_music() {
    let [ballad, rock, dance] = [Style::Ballad, Style::Rock, Style::Dance]
        .map(|style| sound(&song(9, style).render(RATE)).traits);
    let more = |of: Trait, a: [i8; 7], b: [i8; 7]| a[of as usize] > b[of as usize];
    assert!(more(Trait::Pace, dance, ballad), "{dance:?} {ballad:?}");
    assert!(more(Trait::Beat, dance, ballad), "{dance:?} {ballad:?}");
    assert!(more(Trait::Brightness, rock, ballad), "{rock:?} {ballad:?}");
    assert!(more(Trait::Density, rock, ballad), "{rock:?} {ballad:?}");
}
