//! A folder of music, plain or as a station would send it.

use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The rate of all the mono audio here.
pub const RATE: u32 = 44_100;

const STATION: &str = "bass=g=4,equalizer=f=1200:t=q:w=1.2:g=-4,treble=g=5,\
    acompressor=threshold=0.04:ratio=6:attack=4:release=150:makeup=5,alimiter=limit=0.92";

pub fn samples(seconds: f64) -> usize {
    (seconds * f64::from(RATE)) as usize
}

pub struct Track {
    pub path: PathBuf,
    /// The sub-folder that it lies in.
    pub collection: String,
}

/// The audio files under `folder`, in a fixed order.
pub fn tracks(folder: &Path) -> Result<Vec<Track>> {
    let track = |path: PathBuf| {
        let inner = path.strip_prefix(folder).ok().and_then(Path::parent);
        let first = inner
            .and_then(|inner| inner.iter().next())
            .unwrap_or_default();
        Track {
            collection: first.to_string_lossy().into_owned(),
            path,
        }
    };
    let found = tunewatch::source::file::audio_files(folder);
    found.into_iter().map(|path| Ok(track(path?))).collect()
}

impl Track {
    /// Up to `seconds` from `start`, in mono at [`RATE`].
    pub fn decode(&self, start: f64, seconds: f64) -> Result<Vec<f32>> {
        let mut command = Command::new("ffmpeg");
        command.args([
            "-v",
            "fatal",
            "-ss",
            &start.to_string(),
            "-t",
            &seconds.to_string(),
            "-i",
        ]);
        command.arg(&self.path).args(raw_audio()).arg("-");
        Ok(bytemuck::pod_collect_to_vec(&pipe(command, &[])?))
    }
}

/// What happens to a song on its way to the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chain {
    /// 6 dB quieter, with no codec.
    Quieter,
    /// MP3 at 96 kbit/s.
    Plain,
    /// A station's EQ, compressor and limiter, with no codec.
    Station,
    /// The same, played at this speed, then MP3 at 64 kbit/s.
    Aired(f64),
}

impl Chain {
    pub fn apply(self, mono: &[f32]) -> Result<Vec<f32>> {
        let ffmpeg = |input: &[String], output: &[String], bytes: &[u8]| {
            let mut command = Command::new("ffmpeg");
            command
                .args(["-v", "fatal"])
                .args(input)
                .args(["-i", "-"])
                .args(output)
                .arg("-");
            pipe(command, bytes)
        };
        let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let through_mp3 = |filters: &str, kbps: u32| {
            let options = format!("-af {filters} -b:a {kbps}k -compression_level 7 -f mp3");
            let mp3 = ffmpeg(&raw_audio(), &words(&options), bytemuck::cast_slice(mono))?;
            ffmpeg(&words("-f mp3"), &raw_audio(), &mp3)
        };
        let bytes = match self {
            Self::Quieter => return Ok(mono.iter().map(|sample| sample * 0.5).collect()),
            Self::Plain => through_mp3("anull", 96)?,
            Self::Station => {
                let output = [words(&format!("-af {STATION}")), raw_audio()].concat();
                ffmpeg(&raw_audio(), &output, bytemuck::cast_slice(mono))?
            }
            Self::Aired(speed) => {
                let rate = (f64::from(RATE) * speed).round();
                through_mp3(&format!("asetrate={rate},aresample={RATE},{STATION}"), 64)?
            }
        };
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

fn raw_audio() -> Vec<String> {
    ["-vn", "-f", "f32le", "-ac", "1", "-ar", &RATE.to_string()]
        .map(str::to_owned)
        .to_vec()
}

fn pipe(mut command: Command, input: &[u8]) -> Result<Vec<u8>> {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = started.context("cannot run ffmpeg, which the evaluation needs")?;
    let mut stdin = child.stdin.take().context("ffmpeg has no input")?;
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })?;
    ensure!(output.status.success(), "ffmpeg failed");
    Ok(output.stdout)
}
