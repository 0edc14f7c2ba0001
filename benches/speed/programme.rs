//! The music that is measured on, as one long file in any codec.

use crate::measure::{child_cpu_seconds, median_of};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use tunewatch::source::file::audio_files;
use tunewatch::synth::{self, Song, Style};

pub const RATE: u32 = 44_100;
const SONG_SECONDS: f64 = 200.0;
pub const MP3: (&str, &str) = (
    "mp3",
    "-c:a libmp3lame -b:a 128k -compression_level 7 -write_xing 0 -id3v2_version 0",
);

pub struct Programme {
    folder: TempDir,
    /// Each song as a WAV file, in order.
    pub songs: Vec<PathBuf>,
    pub seconds: f64,
}

impl Programme {
    pub fn make(music: Option<&Path>, seconds: f64) -> Result<Self> {
        let mut programme = Self {
            folder: TempDir::new()?,
            songs: Vec::new(),
            seconds: 0.0,
        };
        let mut tracks = music
            .map(audio_files)
            .unwrap_or_default()
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        fastrand::Rng::with_seed(1).shuffle(&mut tracks);
        let (mono, mut list) = (programme.path("mono.wav"), String::new());
        while programme.seconds < seconds {
            let number = programme.songs.len();
            let source = if music.is_some() {
                tracks
                    .get(number)
                    .context("the folder has too little music; lower --minutes")?
            } else {
                let song = Song::new(number as u64, Style::ALL[number % Style::ALL.len()]);
                std::fs::write(
                    &mono,
                    synth::wav(&song.lasting(SONG_SECONDS).render(RATE), RATE),
                )?;
                &mono
            };
            let song = programme.path(&format!("{number}.wav"));
            ffmpeg("", source, &format!("-vn -t 400 -ac 2 -ar {RATE}"), &song)?;
            programme.seconds +=
                f64::from(hound::WavReader::open(&song)?.duration()) / f64::from(RATE);
            list += &format!("file {number}.wav\n");
            programme.songs.push(song);
        }
        std::fs::write(programme.path("list.txt"), list)?;
        Ok(programme)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn encoded(&self, (ending, options): (&str, &str)) -> Result<PathBuf> {
        let path = self.path(&format!("programme.{ending}"));
        if !path.exists() {
            ffmpeg("-f concat", &self.path("list.txt"), options, &path)?;
        }
        Ok(path)
    }
}

/// The CPU time that ffmpeg takes only to decode a file.
pub fn decoding_seconds(path: &Path) -> f64 {
    median_of(3, || {
        child_cpu_seconds(|| {
            ffmpeg("-threads 1", path, "-f null", Path::new("-")).expect("ffmpeg decodes it")
        })
    })
}

pub fn ffmpeg(input_options: &str, input: &Path, options: &str, output: &Path) -> Result<()> {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-v", "error", "-nostdin", "-y"])
        .args(input_options.split_whitespace());
    command
        .arg("-i")
        .arg(input)
        .args(options.split_whitespace())
        .arg(output);
    ensure!(
        command.status().context("cannot run ffmpeg")?.success(),
        "ffmpeg failed"
    );
    Ok(())
}

pub fn text(path: &Path) -> &str {
    path.to_str().expect("a temporary path is text")
}
