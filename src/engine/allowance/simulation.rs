//! A model evening under a budget: 2 GB, twenty stations of 128 kbit/s, from 19:00 to 23:00.
//!
//! A sound is a point. Five styles have four stations each, a station's songs scatter about its own
//! centre, and a fifth of its items are breaks. The listener jumps every ten minutes.

use super::budget::{Claim, Day, Need, USUAL_BYTES_PER_SECOND, grant};
use super::prospect::Prospect;
use fastrand::Rng;

const STATIONS: usize = 20;
const BUDGET: f64 = 2e9;
const EVENINGS: u64 = 50;

type Sound = [f32; 8];

fn near(centre: Sound, spread: f32, random: &mut Rng) -> Sound {
    centre.map(|axis| axis + spread * (random.f32() + random.f32() - 1.0))
}

fn likeness(a: &Sound, b: &Sound) -> f32 {
    let squares = a.iter().zip(b).map(|(a, b)| (a - b).powi(2));
    (-squares.sum::<f32>() / 2.0).exp()
}

#[derive(Default)]
struct Outcome {
    jumps: u32,
    /// Those that found one of the three best songs on all the stations.
    good: u32,
    likeness: f32,
    /// What the same jumps would have found with no budget.
    best_likeness: f32,
    most_bytes: f64,
}

/// With `by_promise` off, the same data goes to the first stations of the list.
fn evening(seed: u64, by_promise: bool, outcome: &mut Outcome) {
    let random = &mut Rng::with_seed(seed);
    let styles: Vec<_> = (0..5).map(|_| near([0.0; 8], 1.0, random)).collect();
    let mut centres: Vec<_> = (0..STATIONS)
        .map(|station| near(styles[station % 5], 0.4, random))
        .collect();
    random.shuffle(&mut centres);
    let mut on: Vec<(Option<Sound>, u32)> = vec![(None, 0); STATIONS];
    let mut prospects: Vec<Prospect<Sound>> = (0..STATIONS).map(|_| Prospect::default()).collect();
    let (mut playing, mut running, mut bytes) = (0, vec![false; STATIONS], 0.0);
    let mut heard = centres[playing];
    for minute in 0..240 {
        for (station, (sound, ends)) in on.iter_mut().enumerate() {
            if *ends <= minute {
                let song = near(centres[station], 0.6, random);
                (*sound, *ends) = (
                    (random.f32() > 0.2).then_some(song),
                    minute + random.u32(3..6),
                );
            }
            if running[station] {
                prospects[station].heard(*sound);
            }
        }
        heard = on[playing].0.unwrap_or(heard);
        if minute % 10 == 9 {
            let others = (0..STATIONS).filter(|&station| station != playing);
            let mut ranked: Vec<_> = others
                .filter_map(|station| Some((station, likeness(&heard, &on[station].0?))))
                .collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            outcome.jumps += 1;
            outcome.best_likeness += ranked[0].1;
            if let Some(rank) = ranked.iter().position(|(station, _)| running[*station]) {
                outcome.good += u32::from(rank < 3);
                outcome.likeness += ranked[rank].1;
                playing = ranked[rank].0;
            }
        }
        let need = |station: usize| match (station == playing, by_promise) {
            (true, _) => Need::Played,
            (_, false) => Need::Prospect(0.0),
            (_, true) => Need::Prospect(
                prospects[station].promise(running[station], |sound| likeness(&heard, sound)),
            ),
        };
        let claim = |station| Claim {
            need: need(station),
            bytes_per_second: USUAL_BYTES_PER_SECOND,
        };
        let day = Day {
            bytes_left: BUDGET - bytes,
            seconds_left: f64::from(300 - minute) * 60.0,
            is_attended: true,
            attended_seconds: f64::from(minute) * 60.0,
        };
        let granted = grant(&(0..STATIONS).map(claim).collect::<Vec<_>>(), day);
        for station in (0..STATIONS).filter(|&station| granted[station]) {
            // A server opens each connection with a burst of about four seconds.
            bytes += USUAL_BYTES_PER_SECOND * if running[station] { 60.0 } else { 64.0 };
        }
        assert!(granted[playing]);
        running = granted;
    }
    outcome.most_bytes = outcome.most_bytes.max(bytes);
}

#[test]
fn an_evening_on_two_gigabytes_still_offers_good_jumps() {
    let [chosen, first] = [true, false].map(|by_promise| {
        let mut outcome = Outcome::default();
        (0..EVENINGS).for_each(|seed| evening(seed, by_promise, &mut outcome));
        let good = outcome.good as f32 / outcome.jumps as f32;
        println!(
            "by promise: {by_promise}; {:.0}% good jumps of {}; {:.0}% of the best likeness; at most {:.2} GB",
            100.0 * good,
            outcome.jumps,
            100.0 * outcome.likeness / outcome.best_likeness,
            outcome.most_bytes / 1e9
        );
        assert!(outcome.most_bytes <= BUDGET);
        good
    });
    assert!(chosen > 0.85 && chosen > first + 0.05, "{chosen} {first}");
}
