use crate::audio::*;
use std::cell::Cell;
use std::ops::{Deref, Range};
use tunewatch::analysis::frames::{FRAME_SECONDS, frames_in, seconds_of};
use tunewatch::analysis::recognition::{Code, code_at_frame};
use tunewatch::library::index::*;
use tunewatch::synth;

fn locks(audio: &[f32], recordings: &impl Recordings) -> Vec<Lock> {
    let (mut recogniser, mut locks) = (Recogniser::default(), Vec::new());
    for probe in probes(audio) {
        locks.extend(recogniser.push(&probe, recordings, |_| false));
    }
    locks.extend(recogniser.finish(recordings));
    locks
}

#[track_caller]
fn assert_spans(lock: &Lock, start: f64, end: f64) {
    let [first, last] = [lock.frames.start, lock.frames.end].map(seconds_of);
    let is_close = (first - start).abs() < 0.9 && (last - end).abs() < 0.9;
    assert!(
        is_close,
        "{first:.1} to {last:.1} s is not {start:.1} to {end:.1} s"
    );
}

/// Talk never repeats itself, so it has just one right alignment.
fn speech(seed: u64, seconds: f64) -> Vec<f32> {
    synth::talk(seed, seconds, RATE)
}

#[test]
fn a_song_joined_halfway_is_locked_within_seconds_and_to_its_edges() {
    for (song, id) in SONGS[..LEARNED].iter().zip(0..) {
        let (before, after) = (
            cut(&SONGS[LEARNED], 10.0, 6.0),
            cut(&SONGS[LEARNED + 1], 10.0, 9.0),
        );
        let programme = aired(&[before, cut(song, 11.01, 24.0), after].concat(), 1.0);
        let mut recogniser = Recogniser::default();
        for probe in probes(cut(&programme, 0.0, 13.0)) {
            recogniser.push(&probe, &*LIBRARY, |_| false);
        }
        assert!(recogniser.lock().is_some_and(|lock| lock.open), "song {id}");
        let locks = locks(&programme, &*LIBRARY);
        assert!(
            locks
                .iter()
                .all(|lock| lock.recording == RecordingId(id) && !lock.open)
        );
        assert_spans(locks.last().unwrap(), 6.0, 30.0);
    }
}

#[test]
fn a_lock_follows_any_speed_and_keeps_its_place() {
    let talk = speech(1, 100.0);
    let library = library(std::slice::from_ref(&talk));
    for speed in [0.97, 0.993, 1.0, 1.03] {
        let [lock] = &locks(&aired(cut(&talk, 5.0, 90.0), speed), &library)[..] else {
            panic!("not one lock at {speed}");
        };
        assert!((lock.speed - speed).abs() < 1e-3, "{lock:?}");
        for second in [0.0, 80.0] {
            let place = lock.recording_frame_at(frames_in(second)) * FRAME_SECONDS;
            assert!((place - 5.0 - second * speed).abs() < 0.1, "{lock:?}");
        }
    }
}

#[test]
fn a_dropout_or_a_hole_in_the_recording_does_not_break_a_lock() {
    let mut talk = speech(1, 60.0);
    let mut codes = codes(&talk);
    codes[100..140].fill(Code::BLANK);
    let mut library = MemoryRecordings::default();
    library.add(RecordingId(0), &codes);
    talk[samples(15.0)..samples(16.5)].fill(0.0);
    assert_eq!(locks(&talk, &library).len(), 1);
}

#[test]
fn a_lock_passes_from_one_recording_to_the_next_without_a_gap() {
    let talk = speech(1, 50.0);
    let (codes, mut library) = (codes(&talk), MemoryRecordings::default());
    library.add(RecordingId(0), &codes[..80]);
    library.add(RecordingId(1), &codes[80..]);
    let [first, second] = &locks(&talk, &library)[..] else {
        panic!("not two locks");
    };
    assert_eq!([first.recording.0, second.recording.0], [0, 1]);
    assert!(first.frames.end.abs_diff(second.frames.start) < frames_in(1.0));
}

#[test]
fn a_skip_in_the_playback_gives_a_new_lock_at_the_new_place() {
    let talk = speech(1, 60.0);
    let library = library(std::slice::from_ref(&talk));
    let edited = [cut(&talk, 0.0, 15.0), cut(&talk, 40.0, 15.0)].concat();
    let [_, second] = &locks(&edited, &library)[..] else {
        panic!("not two locks");
    };
    let place = second.recording_frame_at(frames_in(15.0)) * FRAME_SECONDS;
    assert!((place - 40.0).abs() < 0.2, "{second:?}");
}

#[test]
fn unknown_music_is_never_locked() {
    assert_eq!(locks(&SONGS[LEARNED..].concat(), &*LIBRARY), []);
}

#[test]
fn a_lock_closes_when_its_recording_is_skipped() {
    let (mut recogniser, mut closed) = (Recogniser::default(), Vec::new());
    for probe in probes(&SONGS[0]) {
        closed.extend(recogniser.push(&probe, &*LIBRARY, |_| probe.frame > frames_in(20.0)));
    }
    assert_eq!(recogniser.lock(), None);
    assert!(seconds_of(closed.last().unwrap().frames.end) < 20.5);
}

/// Shows only the start of each recording, as if another channel were still hearing it.
struct Live {
    whole: MemoryRecordings,
    codes: Cell<usize>,
}

impl Recordings for Live {
    fn index(&self) -> impl Deref<Target = Index> {
        self.whole.index()
    }

    fn read(&self, id: RecordingId, wanted: Range<usize>, into: &mut Vec<Code>) -> Option<Extent> {
        let codes = self.codes.get();
        self.whole
            .read(id, wanted.start..wanted.end.min(codes), into)?;
        Some(Extent {
            codes,
            growing: true,
        })
    }
}

#[test]
fn a_relay_waits_for_a_growing_recording_but_not_for_ever() {
    let talk = speech(1, 70.0);
    let live = Live {
        whole: library(std::slice::from_ref(&talk)),
        codes: Cell::new(0),
    };
    let (mut recogniser, mut closed) = (Recogniser::default(), Vec::new());
    for probe in probes(&talk) {
        // The other channel hands over its codes every 3 s, and stalls after 45 s.
        if probe.frame % frames_in(3.0) == 0 && probe.frame <= frames_in(45.5) {
            live.codes.set(code_at_frame(probe.frame) as usize);
        }
        closed.extend(recogniser.push(&probe, &live, |_| false));
    }
    assert_eq!((closed.len(), recogniser.lock()), (1, None));
    assert_spans(&closed[0], 0.5, 45.0);
}
