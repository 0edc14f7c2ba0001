use super::writer::Writer;
use super::*;
use crate::codec::{Codec, Demuxer, Format, Item, Packet};
use crate::model::Ticks;
use crate::rewind::{Limits, Pool};
use jiff::{SignedDuration, Timestamp};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use tempfile::TempDir;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Of one frame of MPEG-2.5 audio at 8 kHz and 8 kbit/s.
const FRAME_SECONDS: f64 = 0.072;
const FRAME_BYTES: usize = 72;

/// Seconds after a moment that is a full hour in every time zone whose offset is whole hours.
fn at(seconds: f64) -> Timestamp {
    let zone = jiff::tz::TimeZone::system();
    let base: Timestamp = "2026-05-01T12:00:00Z".parse().unwrap();
    let past = i64::from(base.to_zoned_datetime(zone).minute());
    base - SignedDuration::from_mins(past) + SignedDuration::from_secs_f64(seconds)
}

fn demux(bytes: &[u8]) -> (Arc<Format>, Vec<Packet>) {
    let (mut demuxer, mut items) = (Demuxer::default(), Vec::new());
    demuxer.push(bytes, &mut items).unwrap();
    demuxer.finish(&mut items).unwrap();
    let (mut format, mut packets) = (None, Vec::new());
    for item in items {
        match item {
            Item::Format(found) => format = format.or(Some(found)),
            Item::Packets(more) => packets.extend(more),
            _ => {}
        }
    }
    (format.unwrap(), packets)
}

/// MP3 frames that each carry their number, counted from `at(0.0)`.
fn numbered(from_seconds: f64, to_seconds: f64) -> Take {
    let [first, end] = [from_seconds, to_seconds].map(|s| (s / FRAME_SECONDS).round() as u32);
    let mut bytes = Vec::new();
    for number in first..end.max(first + 3) {
        bytes.extend([0xff, 0xe3, 0x18, 0xc0, 1, 1, 1, 1]);
        bytes.extend(number.to_be_bytes());
        bytes.resize(bytes.len() + FRAME_BYTES - 12, 0);
    }
    let (format, mut packets) = demux(&bytes);
    packets.truncate((end - first) as usize);
    Take {
        start: at(f64::from(first) * FRAME_SECONDS),
        format,
        packets,
    }
}

/// The stretches of seconds that a file of numbered frames holds.
fn stretches(path: &Path) -> Vec<(f64, f64)> {
    let mut stretches: Vec<(u32, u32)> = Vec::new();
    for packet in demux(&fs::read(path).unwrap()).1 {
        let number = u32::from_be_bytes(packet.bytes[8..12].try_into().unwrap());
        match stretches.last_mut() {
            Some((_, end)) if *end == number => *end += 1,
            _ => stretches.push((number, number + 1)),
        }
    }
    let seconds = |number| f64::from(number) * FRAME_SECONDS;
    let in_seconds = |(first, end)| (seconds(first), seconds(end));
    stretches.into_iter().map(in_seconds).collect()
}

#[track_caller]
fn assert_holds(path: &Path, wanted: &[(f64, f64)]) {
    let found = stretches(path);
    // A clip starts with the pre-roll of its codec, which at this rate is half a second.
    let is_close = |(a, b): (&(f64, f64), &(f64, f64))| {
        (-0.6..0.1).contains(&(a.0 - b.0)) && (a.1 - b.1).abs() < 0.1
    };
    let agree = found.len() == wanted.len() && found.iter().zip(wanted).all(is_close);
    assert!(agree, "{found:?} is not {wanted:?}");
}

fn bytes_under(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.metadata().unwrap().len()).sum()
}

struct Bench {
    folder: TempDir,
    archive: Archive,
    writer: Writer,
}

impl Bench {
    fn new() -> Self {
        Self::on_disk_of(None, 0)
    }

    fn on_disk_of(disk_bytes: Option<u64>, leave_free_bytes: u64) -> Self {
        // In memory if possible, where thousands of syncs cost nothing.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir());
        let folder = folder.unwrap();
        let root = folder.path().to_owned();
        let archive = Archive::at(root.join("recordings"));
        let free = move || disk_bytes.map(|disk| disk.saturating_sub(bytes_under(&root)));
        Self {
            writer: Writer::new(archive.clone(), leave_free_bytes, free),
            archive,
            folder,
        }
    }

    fn tap(&mut self, channel: &str, keep: SignedDuration) -> Tap {
        let tap = Tap::new(channel, keep);
        self.writer.add(tap.clone());
        tap
    }

    fn record(&mut self, tap: &Tap, take: &Take) -> Option<String> {
        tap.push(take.start, &take.format, &take.packets);
        self.writer.round(take.end())
    }

    fn sources(&self, channel: &str) -> Sources {
        Sources {
            channel: channel.into(),
            archive: self.archive.clone(),
            rewind: None,
        }
    }

    fn clip(&self, channel: &str, from: f64, to: f64, name: &str) -> Result<Clip, ClipError> {
        let path = self.folder.path().join(name);
        write_clip(&self.sources(channel), &(at(from)..at(to)), &path)
    }

    fn files_of(&self, channel: &str) -> Vec<PathBuf> {
        let hours = self.archive.hours_of(channel).into_iter();
        hours.map(|hour| hour.audio).collect()
    }
}

#[test]
fn a_clip_crosses_the_hour_and_names_its_gaps() {
    let mut bench = Bench::new();
    let tap = bench.tap("One", DAY);
    for second in (3400..3700)
        .step_by(5)
        .filter(|s| !(3620..3640).contains(s))
    {
        bench.record(&tap, &numbered(second.into(), f64::from(second) + 5.0));
    }
    let files = bench.files_of("ONE");
    assert_eq!(files.len(), 2);
    assert_holds(&files[0], &[(3400.0, 3600.0)]);

    let clip = bench.clip("one", 3550.0, 3710.0, "clip.mp3").unwrap();
    assert_holds(&clip.files[0].path, &[(3550.0, 3620.0), (3640.0, 3700.0)]);
    let gap = |gap: &Gap| {
        let start = gap.start.duration_since(at(0.0)).as_secs_f64();
        [
            start.round(),
            gap.seconds.round(),
            (gap.offset - 0.4).round(),
        ]
    };
    let gaps: Vec<_> = clip.gaps.iter().map(gap).collect();
    assert_eq!(gaps, [[3620.0, 20.0, 70.0], [3700.0, 10.0, 130.0]]);

    let refusal = |from, to, name| bench.clip("one", from, to, name).unwrap_err();
    assert!(matches!(
        refusal(3625.0, 3635.0, "gap.mp3"),
        ClipError::NotKept(_)
    ));
    assert!(matches!(
        refusal(3550.0, 3560.0, "clip.mp3"),
        ClipError::Exists(_)
    ));
    assert_eq!(fs::read_dir(bench.folder.path()).unwrap().count(), 2);
}

#[test]
fn any_period_gives_what_was_recorded_of_it() {
    let (mut bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(1));
    let tap = bench.tap("One", DAY);
    let (mut now, mut aired) = (3000.0, Vec::new());
    while now < 8000.0 {
        let (start, end) = (now, now + f64::from(random.u32(5..400)));
        while now < end {
            let until = end.min(now + f64::from(random.u32(1..90)));
            bench.record(&tap, &numbered(now, until));
            now = until;
        }
        aired.push((start, end));
        now += f64::from(random.u32(2..100));
    }
    for number in 0..40 {
        let from = f64::from(random.u32(2900..8000)) + 0.5;
        let to = from + f64::from(random.u32(1..900));
        let cut = aired
            .iter()
            .map(|(start, end)| (from.max(*start), to.min(*end)));
        let wanted: Vec<_> = cut.filter(|(start, end)| start < end).collect();
        match bench.clip("One", from, to, &format!("{number}.mp3")) {
            Ok(clip) => assert_holds(&clip.files[0].path, &wanted),
            Err(error) => assert!(wanted.is_empty(), "{error}"),
        }
    }
}

#[test]
fn the_rewind_buffer_fills_in_around_the_recordings() {
    let mut bench = Bench::new();
    let tap = bench.tap("One", DAY);
    let (buffer, mut times) = (Pool::new(Limits::default()).station(), Timetable::default());
    let format = numbered(0.0, 1.0).format;
    for second in (10..100).step_by(10).filter(|&second| second != 70) {
        let take = numbered(second.into(), f64::from(second) + 10.0);
        times.note(buffer.range().end, take.start);
        buffer.push(buffer.range().end, &format, &take.packets);
        if (30..50).contains(&second) {
            bench.record(&tap, &take);
        }
    }
    let sources = Sources {
        rewind: Some((buffer, times)),
        ..bench.sources("One")
    };
    for (name, from) in [("before.mp3", 5.0_f64), ("inside.mp3", 20.0)] {
        let path = bench.folder.path().join(name);
        write_clip(&sources, &(at(from)..at(95.0)), &path).unwrap();
        assert_holds(&path, &[(from.max(10.0), 70.0), (80.0, 95.0)]);
    }
    let (loaded, is_whole) = sources.load(&(at(0.0)..at(60.0)), usize::MAX).unwrap();
    assert!(is_whole && (loaded.seconds() - 50.0).abs() < 0.1);
}

#[test]
fn what_a_crash_leaves_is_read_and_never_written_over() {
    let mut bench = Bench::new();
    let tap = bench.tap("One", DAY);
    bench.record(&tap, &numbered(0.0, 130.0));
    let hour = bench.archive.hours_of("One").remove(0);
    for (path, lost) in [(&hour.audio, 1000), (&hour.index, 3)] {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_len(file.metadata().unwrap().len() - lost).unwrap();
    }
    let left = fs::read(&hour.audio).unwrap();
    bench.writer = Writer::new(bench.archive.clone(), 0, || None);
    let tap = bench.tap("One", DAY);
    bench.record(&tap, &numbered(140.0, 150.0));
    let clip = bench.clip("One", 100.0, 150.0, "clip.mp3").unwrap();
    assert_holds(&clip.files[0].path, &[(100.0, 129.0), (140.0, 150.0)]);
    assert_eq!(fs::read(&hour.audio).unwrap(), left);
}

#[test]
fn twenty_stations_stay_within_their_limit_for_a_week() {
    // Packets of a minute each, so that a week is few of them. Only their size matters here.
    const MINUTE_BYTES: u64 = 500;
    let minute = Packet {
        bytes: vec![0; MINUTE_BYTES as usize].into(),
        duration: Ticks::of_seconds(60.0),
    };
    let (format, packets) = (numbered(0.0, 1.0).format, vec![minute; 20]);
    let mut bench = Bench::new();
    let keep = |number: i32| DAY * (1 + number % 3);
    let taps: Vec<_> = (0..20)
        .map(|n| bench.tap(&format!("S{n}"), keep(n)))
        .collect();
    let own = bench.archive.root().join("S0/2026-05-01_00.00.00+0000.mp3");
    fs::create_dir_all(own.parent().unwrap()).unwrap();
    fs::write(&own, "the user's own").unwrap();

    for round in 0..7 * 72 {
        let now = at(f64::from(round + 1) * 1200.0);
        for tap in &taps {
            tap.push(at(f64::from(round) * 1200.0), &format, &packets);
        }
        assert_eq!(bench.writer.round(now), None);
        for tap in taps.iter().filter(|_| round % 50 == 0) {
            let held = bench.archive.holding(tap.channel());
            let most_minutes = (tap.keep() + SignedDuration::from_hours(2)).as_mins() as u64;
            assert!(held.bytes <= most_minutes * MINUTE_BYTES);
            assert!(held.since.unwrap() <= at(0.0).max(now - tap.keep()));
        }
    }
    // Recordings expire even when their stations are gone.
    drop(taps);
    bench.writer.round(at(11.0 * 86_400.0));
    assert!((0..20).all(|number| bench.files_of(&format!("S{number}")).is_empty()));
    assert!(own.exists());
}

#[test]
fn a_small_disk_loses_the_oldest_hours_and_is_one_problem() {
    const MEGABYTE: u64 = 1_000_000;
    let mut bench = Bench::on_disk_of(Some(30 * MEGABYTE), 20 * MEGABYTE);
    let tap = bench.tap("One", DAY);
    let record = |bench: &mut Bench, round: u32| {
        let start = f64::from(round) * 600.0;
        bench.record(&tap, &numbered(start, start + 600.0))
    };
    let mut troubles: Vec<_> = (0..36).map(|round| record(&mut bench, round)).collect();
    troubles.dedup();
    assert!(matches!(&troubles[..], [None, Some(line)] if line.contains("before their time")));
    assert!(bytes_under(bench.folder.path()) < 11 * MEGABYTE);
    assert!(bench.clip("One", 0.0, 10.0, "old.mp3").is_err());
    assert!(bench.clip("One", 21_000.0, 21_010.0, "new.mp3").is_ok());

    let stranger = bench.folder.path().join("stranger");
    fs::write(&stranger, vec![0; 12 * MEGABYTE as usize]).unwrap();
    assert!(
        record(&mut bench, 36)
            .unwrap()
            .contains("nothing is being recorded")
    );
    fs::remove_file(stranger).unwrap();
    record(&mut bench, 37);
    let clip = bench.clip("One", 22_190.0, 22_210.0, "again.mp3").unwrap();
    assert_holds(&clip.files[0].path, &[(22_200.0, 22_210.0)]);
}

#[test]
fn a_stalled_disk_costs_a_gap_and_bounded_memory() {
    let mut bench = Bench::new();
    let tap = bench.tap("One", DAY);
    for minutes in (0..120).step_by(10) {
        let take = numbered(f64::from(minutes) * 60.0, f64::from(minutes + 10) * 60.0);
        tap.push(take.start, &take.format, &take.packets);
    }
    assert!(bench.writer.round(at(7200.0)).unwrap().contains("too slow"));
    assert!(bytes_under(bench.folder.path()) < 6_000_000);
    assert_eq!(bench.record(&tap, &numbered(7200.0, 7260.0)), None);
}

#[test]
fn a_deleted_folder_is_made_again_and_one_that_cannot_be_is_a_problem() {
    let mut bench = Bench::new();
    let tap = bench.tap("../One", DAY);
    bench.record(&tap, &numbered(0.0, 10.0));
    fs::remove_dir_all(bench.archive.root()).unwrap();
    fs::write(bench.archive.root(), "in the way").unwrap();
    let trouble = bench.record(&tap, &numbered(10.0, 20.0)).unwrap();
    assert!(trouble.starts_with("cannot record ../One in"), "{trouble}");
    fs::remove_file(bench.archive.root()).unwrap();
    assert_eq!(bench.record(&tap, &numbered(20.0, 80.0)), None);
    assert!(bench.files_of("../One")[0].starts_with(bench.archive.root().join("_One")));
}

#[test]
fn recordings_follow_a_rename_and_do_not_mix_with_a_removed_stations() {
    let mut bench = Bench::new();
    for (name, start) in [("One", 0.0), ("Two", 5.0)] {
        let tap = bench.tap(name, DAY);
        bench.record(&tap, &numbered(start, start + 10.0));
    }
    bench.archive.rename("One", "two").unwrap();
    for (name, start) in [("Two", 0.0), ("Two (removed)", 5.0)] {
        let clip = bench.clip(name, 0.0, 20.0, name).unwrap();
        assert_holds(&clip.files[0].path, &[(start, start + 10.0)]);
    }
}

/// 70 s of a rising tone, encoded by ffmpeg.
fn encoded(options: &str, start_seconds: f64) -> Take {
    let tone = "aevalsrc=0.3*sin(2*PI*(200+t)*t):d=70:s=8000";
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-nostdin", "-f", "lavfi", "-i", tone]);
    let (format, packets) = demux(
        &ffmpeg
            .args(options.split(' '))
            .arg("-")
            .output()
            .unwrap()
            .stdout,
    );
    Take {
        start: at(start_seconds),
        format,
        packets,
    }
}

/// The seconds that ffmpeg decodes without a complaint.
#[track_caller]
fn seconds_for_ffmpeg(path: &Path) -> f64 {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-nostdin", "-i"]).arg(path);
    let output = ffmpeg
        .args("-af aresample=8000,asetpts=N/SR/TB -ac 1 -f u8 -".split(' '))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{path:?}");
    output.stdout.len() as f64 / 8000.0
}

#[test]
fn every_codec_plays_while_it_is_recorded_and_as_a_clip() {
    for (options, codec) in [
        ("-f mp3", Codec::Mp3),
        ("-ar 16000 -b:a 32k -f mp2", Codec::Mp2),
        ("-aac_coder fast -f adts", Codec::Aac),
        ("-c:a libvorbis -f ogg", Codec::Vorbis),
        ("-c:a libopus -compression_level 0 -f ogg", Codec::Opus),
        ("-c:a flac -f ogg", Codec::Flac),
        ("-f wav", Codec::Flac),
        ("-c:a pcm_s24le -f wav", Codec::Pcm),
    ] {
        let mut bench = Bench::new();
        let tap = bench.tap("One", DAY);
        bench.record(&tap, &encoded(options, 0.0));
        let unfinished = seconds_for_ffmpeg(&bench.files_of("One")[0]);
        assert!((unfinished - 70.0).abs() < 0.5, "{options}: {unfinished}");
        for (from, name) in [(55.0, "over a mark"), (63.0, "after a mark")] {
            let clip = bench.clip("One", from, 68.0, name).unwrap();
            assert_eq!((clip.files[0].codec, &clip.gaps[..]), (codec, &[][..]));
            let seconds = seconds_for_ffmpeg(&clip.files[0].path);
            assert!(
                (seconds - 0.25 - (68.0 - from)).abs() < 0.6,
                "{options}: {seconds}"
            );
        }
    }
}

#[test]
fn a_change_of_format_stays_in_the_file_and_a_change_of_codec_starts_another() {
    let mut bench = Bench::new();
    let tap = bench.tap("One", DAY);
    bench.record(&tap, &encoded("-c:a libvorbis -f ogg", 0.0));
    bench.record(&tap, &encoded("-c:a libvorbis -q:a 0 -f ogg", 70.0));
    bench.record(&tap, &encoded("-ar 16000 -f mp3", 140.0));
    assert_eq!(bench.files_of("One").len(), 2);

    let copied = bench.clip("One", 60.0, 150.0, "clip.ogg").unwrap();
    let decoded = bench.clip("One", 60.0, 150.0, "clip.wav").unwrap();
    let files = copied.files.iter().chain(&decoded.files);
    let found: Vec<_> = files
        .map(|file| {
            let name = file.path.file_name().unwrap().to_str().unwrap();
            (name, (seconds_for_ffmpeg(&file.path) - 0.25).round())
        })
        .collect();
    assert_eq!(
        found,
        [("clip.ogg", 80.0), ("clip-2.mp3", 10.0), ("clip.wav", 90.0)]
    );
}
