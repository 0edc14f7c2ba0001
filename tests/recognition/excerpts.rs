use crate::audio::*;
use tunewatch::analysis::recognition::Excerpt;
use tunewatch::library::index::{Match, MemoryRecordings, RecordingId, identify};
use tunewatch::synth;

fn name(audio: &[f32], library: &MemoryRecordings) -> Option<Match> {
    identify(&Excerpt::of(audio, RATE), library, |_| false)
}

#[test]
fn five_seconds_name_a_song_through_a_station_at_any_speed() {
    let mut random = fastrand::Rng::with_seed(1);
    for (song, id) in SONGS[..LEARNED].iter().zip(0..) {
        for speed in [0.97, 1.0, 1.03] {
            let heard = aired(cut(song, 5.0 + 25.0 * random.f64(), 5.0), speed);
            let found = name(&heard, &LIBRARY).unwrap_or_else(|| panic!("song {id} at {speed}"));
            assert_eq!(found.recording, RecordingId(id));
        }
    }
}

#[test]
fn the_offset_says_where_a_short_or_long_excerpt_starts() {
    let talk = synth::talk(1, 40.0, RATE);
    let library = library(std::slice::from_ref(&talk));
    for (start, seconds, speed) in [(0.0, 3.0, 1.0), (17.31, 3.0, 1.02), (4.2, 33.0, 0.97)] {
        let found = name(&aired(cut(&talk, start, seconds), speed), &library).unwrap();
        assert!((found.offset_seconds - start).abs() < 0.1, "{found:?}");
        assert!((found.speed - speed).abs() * seconds < 0.15, "{found:?}");
    }
}

#[test]
fn other_songs_of_the_same_styles_stay_unnamed() {
    for song in &SONGS[LEARNED..] {
        for (start, seconds) in [(2.0, 3.0), (11.0, 5.0), (20.0, 15.0)] {
            assert_eq!(name(cut(song, start, seconds), &LIBRARY), None);
        }
    }
}

#[test]
fn other_words_in_the_same_voice_stay_unnamed() {
    let talk = synth::talk(1, 90.0, RATE);
    let library = library(&[cut(&talk, 0.0, 60.0).to_vec()]);
    for start in [60.0, 66.0, 72.0, 78.0, 84.0] {
        assert_eq!(name(cut(&talk, start, 5.0), &library), None);
    }
}

#[test]
fn silence_hum_and_steady_tones_do_not_even_match_themselves() {
    let harmonics = |mains: f64| [1.0, 2.0, 3.0, 5.0, 7.0].map(|number| number * mains);
    let steady = [
        vec![0.0; samples(12.0)],
        noise(1, 1e-4, 12.0),
        tones(&[1000.0], 0.3, 12.0),
        tones(&[50.0], 0.3, 12.0),
        tones(&[350.0, 440.0], 0.2, 12.0),
        tones(&harmonics(50.0), 0.02, 12.0),
        tones(&harmonics(60.0), 0.02, 12.0),
    ];
    let library = library(&steady);
    for (number, sound) in steady.iter().enumerate() {
        assert_eq!(name(sound, &library), None, "sound {number}");
    }
}

#[test]
fn a_short_quotation_does_not_name_a_song() {
    let quoting = [cut(&SONGS[LEARNED], 5.0, 7.0), cut(&SONGS[0], 20.0, 3.0)].concat();
    assert_eq!(name(&quoting, &LIBRARY), None);
}

#[test]
fn a_skipped_recording_and_too_little_audio_give_no_match() {
    let excerpt = Excerpt::of(cut(&SONGS[0], 10.0, 5.0), RATE);
    assert_eq!(
        identify(&excerpt, &*LIBRARY, |id| id == RecordingId(0)),
        None
    );
    for seconds in [0.0, 0.01, 0.5, 1.0] {
        assert_eq!(name(cut(&SONGS[0], 10.0, seconds), &LIBRARY), None);
    }
}

#[test]
fn an_excerpt_gives_the_same_match_however_it_is_pushed_and_stops_when_full() {
    let audio = SONGS[..2].concat();
    let mut excerpt = Excerpt::default();
    audio
        .chunks(777)
        .for_each(|chunk| excerpt.push(chunk, RATE));
    assert!(excerpt.is_full());
    let found = identify(&excerpt, &*LIBRARY, |_| false);
    assert_eq!(found.map(|found| found.recording), Some(RecordingId(0)));
    assert_eq!(found, name(&audio, &LIBRARY));
}
