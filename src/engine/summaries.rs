//! Makes summaries from the rewind buffers, and keeps and finds them on disk. All of it blocks.

use super::Store;
use super::airing::{Airing, song_title};
use crate::model::{Kind, SongId, Span, Ticks};
use crate::playback;
use crate::protocol::{SongAudio, SummaryPart, SummaryView};
use crate::rewind::Samples;
use crate::summary::{self, Clip, Cutter, Extractor, Options, Part, Summary};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Shared between a job and the client that waits for it.
#[derive(Default)]
pub(super) struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn share(&self) -> f32 {
        (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn expect(&self, seconds: f64) {
        self.total.store(Ticks::of_seconds(seconds).0, Relaxed);
    }

    fn advance(&self, audio: Ticks) -> Result<()> {
        self.done.fetch_add(audio.0, Relaxed);
        ensure!(
            !self.cancelled.load(Relaxed),
            "a newer summary took its place"
        );
        Ok(())
    }
}

/// A summary to look at and listen to.
pub(super) struct Made {
    pub view: SummaryView,
    pub channel: String,
    pub clip: Clip,
}

impl Made {
    fn new(
        title: String,
        song: Option<SongId>,
        channel: String,
        summary: &Summary,
        clip: Clip,
    ) -> Self {
        let part = |part: &Part| SummaryPart {
            start: part.start,
            end: part.end,
            hook: part.hook,
            title: None,
        };
        let view = SummaryView {
            title,
            song,
            seconds: summary.seconds,
            bpm: summary.bpm.map(|bpm| bpm as f32),
            parts: summary.parts.iter().map(part).collect(),
            tempo: summary
                .tempo
                .iter()
                .map(|point| point.bpm.map(|bpm| bpm as f32))
                .collect(),
            matrix: summary
                .matrix
                .cells
                .chunks(summary.matrix.size.max(1))
                .map(<[u8]>::to_vec)
                .collect(),
        };
        Self {
            view,
            channel,
            clip,
        }
    }

    /// The clip is the parts end to end, so a part lies at the same share of both.
    pub fn playable(&self, wanted: std::ops::Range<usize>) -> playback::Clip {
        let Clip {
            samples,
            sample_rate,
            channels,
        } = &self.clip;
        let parts = &self.view.parts;
        let seconds = |count: usize| {
            parts
                .iter()
                .take(count)
                .map(|part| part.end - part.start)
                .sum::<f64>()
        };
        let sample = |count| {
            (seconds(count) / seconds(parts.len()) * (samples.len() / channels) as f64) as usize
                * channels
        };
        let samples = samples
            .get(sample(wanted.start)..sample(wanted.end))
            .unwrap_or_default();
        playback::Clip::new([Samples {
            samples: samples.to_vec(),
            sample_rate: *sample_rate,
            channels: *channels,
        }])
    }
}

/// Stored beside a kept summary's audio.
#[derive(Serialize, Deserialize)]
struct Notes {
    summary: Summary,
    /// It was made from the cached hook, so its times are not the song's.
    of_hook: bool,
}

fn summarize_airing(
    airing: &Airing,
    options: Options,
    progress: &Progress,
) -> Result<(Summary, Ticks)> {
    let (held, mut extractor) = (airing.held(), Extractor::default());
    for audio in airing.feed.buffer.audio(held.clone()) {
        extractor.push(&audio.mono(), audio.sample_rate);
        progress.advance(audio.duration())?;
    }
    Ok((
        summary::summarize(&extractor.finish(), options)?,
        held.start,
    ))
}

/// `parts` count from `origin`.
fn cut(airing: &Airing, origin: Ticks, parts: &[Part]) -> Result<Clip> {
    let (buffer, mut cutter) = (&airing.feed.buffer, Cutter::new(parts));
    for part in parts {
        let start = (origin + Ticks::of_seconds(part.start)).max(buffer.range().start);
        cutter.skip_to((start - origin).seconds());
        for audio in buffer.audio(start..origin + Ticks::of_seconds(part.end)) {
            cutter.push(&audio.samples, audio.sample_rate, audio.channels);
        }
    }
    Some(cutter.finish())
        .filter(|clip| !clip.samples.is_empty())
        .context("that has left the rewind buffer")
}

/// Each song's hook in turn.
pub(super) fn digest(title: String, songs: &[Airing], progress: &Progress) -> Result<Made> {
    let (Some(first), Some(last)) = (songs.first(), songs.last()) else {
        bail!("no song was on in that time");
    };
    progress.expect(songs.iter().map(Airing::held_seconds).sum());
    let (origin, mut hooks, mut parts) = (first.held().start, Vec::new(), Vec::new());
    for song in songs {
        let summarised = summarize_airing(song, Options::default(), progress);
        progress.advance(Ticks::ZERO)?;
        // A song that has left the buffer meanwhile is left out.
        let Some((hook, from)) = summarised
            .ok()
            .and_then(|(summary, from)| Some((summary.hook()?, from)))
        else {
            continue;
        };
        let offset = (from - origin).seconds();
        let (start, end) = (offset + hook.start, offset + hook.end);
        hooks.push(Part {
            start,
            end,
            hook: true,
        });
        parts.push(SummaryPart {
            start,
            end,
            hook: true,
            title: Some(song.title()),
        });
    }
    let view = SummaryView {
        title,
        seconds: (last.segment.end - origin).seconds(),
        parts,
        ..SummaryView::default()
    };
    Ok(Made {
        view,
        channel: first.channel.clone(),
        clip: cut(first, origin, &hooks)?,
    })
}

impl Store {
    /// Summarises what the buffer holds of a segment. A song's summary is kept.
    pub(super) fn summarize_airing(&self, airing: &Airing, progress: &Progress) -> Result<Made> {
        progress.expect(airing.held_seconds());
        let (summary, origin) = summarize_airing(airing, Options::default(), progress)?;
        let clip = cut(airing, origin, &summary.parts)?;
        self.keep_from(airing, &summary, &clip);
        Ok(Made::new(
            airing.title(),
            airing.segment.song,
            airing.channel.clone(),
            &summary,
            clip,
        ))
    }

    /// Summarises a song that is in no buffer, from whatever is left of it. The summary is kept.
    pub(super) fn summarize_stored(&self, song: SongId) -> Result<Made> {
        let (notes, clip) = if let Some((path, notes)) = self.kept(song) {
            (
                notes,
                summary::cut_file(
                    &path,
                    &[Part {
                        start: 0.0,
                        end: f64::from(u16::MAX),
                        hook: false,
                    }],
                )?,
            )
        } else {
            let file = self.file_of(song).map(|path| (path, false));
            let (path, of_hook) = file
                .or_else(|| Some((self.cached_hook(song)?, true)))
                .with_context(|| self.gone(song))?;
            let summary = summary::summarize_file(&path, Options::default())?;
            let clip = summary::cut_file(&path, &summary.parts)?;
            let notes = Notes { summary, of_hook };
            self.keep(song, &notes, &clip);
            (notes, clip)
        };
        let title = song_title(&self.library, song)
            + if notes.of_hook {
                " (only its hook is left)"
            } else {
                ""
            };
        Ok(Made::new(
            title,
            Some(song),
            "library".into(),
            &notes.summary,
            clip,
        ))
    }

    /// For the command line, which summarises files by itself.
    pub(super) fn song_audio(
        &self,
        song: SongId,
        airing: Option<Airing>,
        options: Options,
    ) -> Result<SongAudio> {
        if let Some(path) = self.file_of(song) {
            return Ok(SongAudio::File(path));
        }
        let kept = self.kept(song).filter(|(_, notes)| !notes.of_hook);
        let kept_seconds = kept
            .as_ref()
            .map_or(0.0, |(_, notes)| notes.summary.seconds);
        let usual = options.method == Options::default().method && options.seconds.is_none();
        if let Some(airing) = airing.filter(|airing| !usual || airing.held_seconds() > kept_seconds)
        {
            let (summary, origin) = summarize_airing(&airing, options, &Progress::default())?;
            let clip = cut(&airing, origin, &summary.parts)?;
            self.keep_from(&airing, &summary, &clip);
            return Ok(SongAudio::Summarised {
                summary,
                wav: clip.wav(),
            });
        }
        let (path, notes) = kept.with_context(|| self.gone(song))?;
        ensure!(
            usual,
            "only the kept summary of song {song} is left; leave out the method and the length to get it"
        );
        Ok(SongAudio::Summarised {
            summary: notes.summary,
            wav: std::fs::read(path)?,
        })
    }

    /// A song's hook, from wherever it is.
    pub(super) fn hook_clip(&self, song: SongId, airing: Option<Airing>) -> Result<playback::Clip> {
        let open = |path: &Path, part: Option<Span>| Ok(playback::Clip::open(path, part)?);
        let known_hook = self.library.song(song).and_then(|row| row.hook);
        if let Some(path) = self.cached_hook(song) {
            open(&path, None)
        } else if let Some((path, hook)) = self.file_of(song).zip(known_hook) {
            open(&path, Some(hook))
        } else if let Some(airing) = airing {
            let (summary, origin) =
                summarize_airing(&airing, Options::default(), &Progress::default())?;
            let Clip {
                samples,
                sample_rate,
                channels,
            } = cut(&airing, origin, summary.hook().as_slice())?;
            Ok(playback::Clip::new([Samples {
                samples,
                sample_rate,
                channels,
            }]))
        } else {
            let made = self.summarize_stored(song)?;
            Ok(made.playable(made.view.hook()))
        }
    }

    /// Whether this airing would give a fuller summary than the one kept, if one is kept.
    pub(super) fn improves_on_kept(&self, airing: &Airing) -> Option<bool> {
        let (_, notes) = self.kept(airing.segment.song?)?;
        Some(notes.of_hook || airing.held_seconds() > notes.summary.seconds + 1.0)
    }

    pub(super) fn cached_hook(&self, song: SongId) -> Option<PathBuf> {
        self.ids_of(song)
            .into_iter()
            .find_map(|id| self.shelf.hook(id))
    }

    /// The sound card may have heard a call, so its audio is never kept unasked.
    fn keep_from(&self, airing: &Airing, summary: &Summary, clip: &Clip) {
        let song = airing
            .segment
            .song
            .filter(|_| airing.segment.kind == Kind::Music && !airing.feed.buffer.is_private());
        if let Some(song) = song.filter(|_| self.improves_on_kept(airing) != Some(false)) {
            self.keep(
                song,
                &Notes {
                    summary: summary.clone(),
                    of_hook: false,
                },
                clip,
            );
        }
    }

    /// A full disk does not spoil the summary at hand.
    fn keep(&self, song: SongId, notes: &Notes, clip: &Clip) {
        self.library.protect(song);
        let notes = serde_json::to_vec(notes).map_err(std::io::Error::from);
        if let Err(error) = notes.and_then(|notes| {
            self.shelf
                .keep_summary(self.library.resolve(song), &clip.wav(), &notes)
        }) {
            tracing::warn!("cannot keep the summary of song {song}: {error}");
        }
    }

    fn kept(&self, song: SongId) -> Option<(PathBuf, Notes)> {
        let (path, notes) = self
            .ids_of(song)
            .into_iter()
            .find_map(|id| self.shelf.summary(id))?;
        Some((path, serde_json::from_slice(&notes).ok()?))
    }

    fn file_of(&self, song: SongId) -> Option<PathBuf> {
        self.library.song(song)?.path.filter(|path| path.exists())
    }

    fn gone(&self, song: SongId) -> String {
        match self.library.song(song) {
            None => format!("there is no song {song}; `tunewatch songs` lists them"),
            Some(_) if self.cached_hook(song).is_some() => format!(
                "the audio of song {song} is gone but for its hook, which the Songs view plays; like it, and its summary is kept when it is next on"
            ),
            Some(_) => format!(
                "the audio of song {song} is gone; like it, and its summary is kept when it is next on"
            ),
        }
    }
}
