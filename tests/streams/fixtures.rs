//! Encoded music, made once per run, and ways to hear it back.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;
use tunewatch::codec::{Decoder, Demuxer, Item, Packet, Purpose};
use tunewatch::source::{
    self, Address, Network, Probe, SourceError, Station, StationEvent, Traffic,
};
use tunewatch::synth::{self, Song, Style};

pub const SECONDS: f64 = 3.0;
pub const MP3: &str = "-c:a libmp3lame -write_xing 0 -id3v2_version 0 -f mp3";
pub const AAC: &str = "-c:a aac -f adts";
pub const VORBIS: &str = "-c:a libvorbis -metadata artist=Band -metadata title=Vorbis -f ogg";
pub const OPUS: &str = "-c:a libopus -metadata artist=Band -metadata title=Opus -f ogg";
pub const OGG_FLAC: &str = "-c:a flac -metadata artist=Band -metadata title=Flac -f ogg";
pub const FLAC: &str = "-c:a flac -f flac";
pub const TS: &str = "-c:a aac -f mpegts";
pub const WAV: &str = "-f wav";

/// Two songs, one in each ear, so that a mix-up of channels shows.
static MUSIC: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("streams");
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    for (name, style) in [("a.wav", Style::Rock), ("b.wav", Style::Dance)] {
        let song = Song::new(1, style).lasting(40.0).render(44_100);
        fs::write(folder.join(name), synth::wav(&song, 44_100)).unwrap();
    }
    ffmpeg(
        &folder,
        "-ss 5 -i a.wav -ss 5 -i b.wav -filter_complex join=2:stereo music.wav",
    );
    folder.join("music.wav")
});

pub fn ffmpeg(folder: &Path, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command
        .current_dir(folder)
        .args(["-v", "error", "-nostdin"])
        .args(arguments.split_whitespace());
    let output = command.output().expect("ffmpeg is installed");
    assert!(
        output.status.success(),
        "{arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// The music as a file called `out`, in a folder with whatever else the options made.
pub fn file(options: &str) -> PathBuf {
    static MADE: LazyLock<Mutex<HashMap<String, Arc<OnceLock<PathBuf>>>>> =
        LazyLock::new(Mutex::default);
    let made = Arc::clone(MADE.lock().entry(options.to_owned()).or_default());
    let make = || {
        let folder = tempfile::tempdir_in(MUSIC.parent().unwrap())
            .unwrap()
            .keep();
        ffmpeg(
            &folder,
            &format!("-i ../music.wav -t {SECONDS} {options} out"),
        );
        folder.join("out")
    };
    made.get_or_init(make).clone()
}

pub fn encoded(options: &str) -> Vec<u8> {
    fs::read(file(options)).unwrap()
}

pub fn demux(bytes: &[u8]) -> Vec<Item> {
    let (mut demuxer, mut items) = (Demuxer::default(), Vec::new());
    demuxer.push(bytes, &mut items).unwrap();
    demuxer.finish(&mut items).unwrap();
    items
}

pub fn packets(items: &[Item]) -> Vec<Packet> {
    let batches = items.iter().filter_map(|item| match item {
        Item::Packets(packets) => Some(packets.clone()),
        _ => None,
    });
    batches.flatten().collect()
}

pub fn seconds(packets: &[Packet]) -> f64 {
    packets.iter().map(|packet| packet.duration.seconds()).sum()
}

pub fn mono(items: &[Item]) -> Vec<f32> {
    let (mut decoder, mut samples) = (None, Vec::new());
    for item in items {
        match (item, &mut decoder) {
            (Item::Format(format), _) => decoder = Decoder::new(format, Purpose::Analysis).ok(),
            (Item::Packets(packets), Some(decoder)) => {
                for packet in packets {
                    decoder.decode(packet, &mut samples);
                }
            }
            _ => {}
        }
    }
    samples
}

/// How far below the reference its difference from `samples` lies, in decibels.
pub fn fidelity(samples: &[f32], reference: &[f32]) -> f32 {
    let error: f32 = samples
        .iter()
        .zip(reference)
        .map(|(a, b)| (a - b).powi(2))
        .sum();
    let energy: f32 = reference.iter().take(samples.len()).map(|b| b * b).sum();
    10.0 * (energy / error).log10()
}

pub fn network() -> Network {
    Network::new().unwrap()
}

pub async fn probe(url: &str) -> Result<Probe, SourceError> {
    source::probe(&network(), &Address::parse(url)?, None, 3600.0).await
}

/// Probes an address that must give this much audio, apart from the frames at its joins.
pub async fn plays(url: &str, seconds: f64) -> Probe {
    let found = probe(url)
        .await
        .unwrap_or_else(|error| panic!("{url}: {error}"));
    assert!(
        (found.audio_seconds - seconds).abs() < 0.3,
        "{url}: {found}, not {seconds} s"
    );
    found
}

/// A station, and all that it has said.
pub struct Listener {
    station: Station,
    pub traffic: Traffic,
    pub packets: Vec<Packet>,
    pub others: Vec<StationEvent>,
}

impl Listener {
    pub fn new(url: &str) -> Self {
        let traffic = Traffic::default();
        let station = Station::new(
            network(),
            Address::parse(url).unwrap(),
            None,
            traffic.clone(),
        );
        Self {
            station,
            traffic,
            packets: Vec::new(),
            others: Vec::new(),
        }
    }

    pub async fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let listen = async {
            while !done(self) {
                match self.station.next().await {
                    StationEvent::Packets(packets) => self.packets.extend(packets),
                    other => self.others.push(other),
                }
            }
        };
        let outcome = tokio::time::timeout(Duration::from_secs(90), listen).await;
        assert!(outcome.is_ok(), "gave up after {:?}", self.others);
    }

    /// The events other than packets, one word each.
    pub fn story(&self) -> String {
        let words = self.others.iter().map(|event| match event {
            StationEvent::Connecting => "connecting",
            StationEvent::Connected(_) => "connected",
            StationEvent::Offline(_) => "offline",
            StationEvent::Gap => "gap",
            StationEvent::Format(_) => "format",
            StationEvent::Title(title) => &title.text,
            StationEvent::Packets(_) => unreachable!(),
        });
        words.collect::<Vec<_>>().join(" ")
    }
}
