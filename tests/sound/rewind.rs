//! Seeking, exporting and saving, on streams that ffmpeg encoded and reads back.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use tunewatch::codec::{Demuxer, Item};
use tunewatch::model::{SongId, Ticks};
use tunewatch::playback::Clip;
use tunewatch::rewind::{Buffer, HookLimits, Hooks, Limits, Pool, Recurrence, Tags, save};
use tunewatch::synth::{self, Song, Style};

const ENCODINGS: [(&str, &str); 5] = [
    ("mp3", "-c:a libmp3lame -b:a 128k -f mp3"),
    ("aac", "-c:a aac -aac_pns 0 -f adts"),
    ("vorbis", "-c:a libvorbis -f ogg"),
    ("opus", "-c:a libopus -f ogg"),
    ("flac", "-c:a flac -f ogg"),
];
const SONG_SECONDS: f64 = 8.0;

/// One song in each encoding, by name.
static STREAMS: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let wav = folder.path().join("song.wav");
    let song = Song::new(1, Style::ALL[0]).lasting(30.0).render(44_100);
    fs::write(
        &wav,
        synth::wav(&song[..SONG_SECONDS as usize * 44_100], 44_100),
    )
    .unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.current_dir(&folder).args(["-i", "song.wav"]);
    for (name, options) in ENCODINGS {
        ffmpeg.args(options.split(' ')).args(["-ac", "2", name]);
    }
    assert!(
        ffmpeg
            .output()
            .expect("the tests need ffmpeg")
            .status
            .success()
    );
    let read = |(name, _)| (name, fs::read(folder.path().join(name)).unwrap());
    ENCODINGS.map(read).into()
});

fn receive(buffer: &Buffer, stream: &[u8]) {
    let (mut demuxer, mut items) = (Demuxer::default(), Vec::new());
    demuxer.push(stream, &mut items).unwrap();
    demuxer.finish(&mut items).unwrap();
    let mut current = None;
    for item in items {
        match item {
            Item::Format(format) => current = Some(format),
            Item::Packets(packets) => {
                buffer.push(buffer.range().end, current.as_ref().unwrap(), &packets);
            }
            Item::Title(_) => {}
        }
    }
}

pub fn station(streams: &[&[u8]]) -> Buffer {
    let buffer = Pool::new(Limits::default()).station();
    streams.iter().for_each(|stream| receive(&buffer, stream));
    buffer
}

fn seconds(range: Range<f64>) -> Range<Ticks> {
    Ticks::of_seconds(range.start)..Ticks::of_seconds(range.end)
}

fn samples(buffer: &Buffer, range: Range<f64>) -> Vec<f32> {
    let pieces = buffer.audio(seconds(range));
    pieces.flat_map(|piece| piece.samples).collect()
}

/// The file's length in seconds by ffmpeg, and all that ffmpeg says about it.
fn read_with_ffmpeg(path: &Path) -> (f64, String) {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.arg("-i").arg(path);
    let output = ffmpeg.args("-ar 8000 -ac 1 -f u8 -".split(' ')).output();
    let output = output.unwrap();
    let report = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{report}");
    (output.stdout.len() as f64 / 8000.0, report)
}

#[test]
fn a_seek_decodes_to_the_same_samples_as_playing_through() {
    for (name, stream) in STREAMS.iter() {
        let buffer = station(&[stream]);
        for start in [1.0, 2.25, 3.5, 5.125] {
            let through = samples(&buffer, 0.0..start + 0.125);
            let sought = samples(&buffer, start..start + 0.125);
            assert!((11_020..=12_000).contains(&sought.len()), "{name}");
            let expected = &through[through.len() - sought.len()..];
            let error: f32 = sought
                .iter()
                .zip(expected)
                .map(|(a, b)| (a - b).powi(2))
                .sum();
            let energy: f32 = expected.iter().map(|s| s * s).sum();
            // Opus converges on its old state, and never quite reaches it.
            let allowed = if *name == "opus" { 1e-2 } else { 1e-8 };
            assert!(
                error < allowed * energy,
                "{name} at {start} s: {error} of {energy}"
            );
        }
    }
}

#[test]
fn a_saved_song_plays_elsewhere_and_has_its_tags() {
    let folder = tempfile::tempdir().unwrap();
    let tags = Tags {
        title: Some("Mötley/Crew - Ещё раз".to_owned()),
        channel: "Harbour FM".to_owned(),
        aired: Some(jiff::Timestamp::now()),
    };
    let card = Pool::new(Limits::default()).input();
    for piece in station(&[&STREAMS[0].1]).audio(seconds(0.0..SONG_SECONDS)) {
        card.push_samples(card.range().end, &piece);
    }
    let stations = STREAMS.iter().map(|(_, stream)| station(&[stream]));
    for buffer in stations.chain([card]) {
        let recording = buffer.export(seconds(2.0..6.0)).remove(0);
        assert_eq!(recording.range, seconds(2.0..6.0));
        let path = save(folder.path(), recording.bytes, recording.ending, &tags).unwrap();
        let (length, report) = read_with_ffmpeg(&path);
        assert!((3.95..4.7).contains(&length), "{length} s in {path:?}");
        for text in [": Mötley/Crew\n", ": Ещё раз\n", "Recorded from Harbour FM"] {
            assert!(report.contains(text), "no {text:?} in {report}");
        }
    }
}

#[test]
fn an_mp3_is_exported_byte_for_byte() {
    let stream = &STREAMS[0].1;
    let bytes = station(&[stream]).export(seconds(2.0..6.0)).remove(0).bytes;
    let tail = &bytes[bytes.len() - 60_000..];
    assert!(stream.windows(tail.len()).any(|window| window == tail));
}

#[test]
fn a_change_of_format_is_read_through_and_exported_in_two_files() {
    let buffer = station(&[&STREAMS[0].1, &STREAMS[3].1]);
    let read: f64 = buffer
        .audio(seconds(4.0..12.5))
        .map(|piece| piece.duration().seconds())
        .sum();
    assert!((read - 8.5).abs() < 0.001, "{read}");

    let endings = |range| {
        buffer
            .export(seconds(range))
            .iter()
            .map(|r| r.ending)
            .collect::<Vec<_>>()
    };
    assert_eq!(endings(4.0..12.5), ["mp3", "opus"]);
    assert_eq!(
        endings(7.0..15.0),
        ["opus"],
        "the last song's tail is left out"
    );
    assert!(endings(20.0..30.0).is_empty());
}

#[test]
fn a_cached_hook_opens_as_a_clip() {
    let folder = tempfile::tempdir().unwrap();
    let hooks = Hooks::open(folder.path(), Default::default(), HookLimits::default());
    for (song, (name, stream)) in (1..).map(SongId).zip(STREAMS.iter()) {
        hooks
            .keep(
                song,
                &station(&[stream]),
                seconds(2.0..6.0),
                Recurrence::FirstAiring,
            )
            .unwrap();
        let length = Clip::open(&hooks.get(song).unwrap(), None)
            .unwrap()
            .seconds();
        assert!((3.95..4.7).contains(&length), "{name}: {length} s");
    }
}
