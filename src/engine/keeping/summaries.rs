//! Makes summaries from the rewind buffers. All of it blocks.

use crate::codec::Fold;
use crate::engine::channels::{Airing, GONE};
use crate::model::{SongId, Ticks};
use crate::playback;
use crate::protocol::{Refusal, SummaryPart, SummaryView};
use crate::rewind::{Buffer, Samples};
use crate::summary::{self, Clip, Cutter, Extractor, Options, Part, Summary};
use anyhow::{Context, Result, bail, ensure};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Shared between a job and the client that waits for it.
#[derive(Default)]
pub(in crate::engine) struct Progress {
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
        ensure!(!self.cancelled.load(Relaxed), Refusal::Replaced);
        Ok(())
    }
}

/// A summary to look at and listen to.
pub(in crate::engine) struct Made {
    pub view: SummaryView,
    pub channel: String,
    pub clip: Clip,
}

impl Made {
    pub fn new(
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
            aired: None,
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
    pub fn playable(&self, wanted: Range<usize>) -> playback::Clip {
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

/// Also gives the place from which the summary's times count.
pub(super) fn summarize_airing(
    airing: &Airing,
    options: Options,
    progress: &Progress,
) -> Result<(Summary, Ticks)> {
    let held = airing.held();
    let summary = summarize_range(&airing.feed.buffer, held.clone(), options, progress)?;
    Ok((summary, held.start))
}

pub(super) fn summarize_range(
    buffer: &Buffer,
    range: Range<Ticks>,
    options: Options,
    progress: &Progress,
) -> Result<Summary> {
    let (mut extractor, mut fold, mut mono) = (Extractor::default(), Fold::default(), Vec::new());
    for audio in buffer.audio(range) {
        mono.clear();
        fold.push(audio.audio(), &mut mono);
        extractor.push(&mono, audio.sample_rate);
        progress.advance(audio.duration())?;
    }
    Ok(summary::summarize(&extractor.finish(), options)?)
}

/// `parts` count from `origin`.
pub(super) fn cut(buffer: &Buffer, origin: Ticks, parts: &[Part]) -> Result<Clip> {
    let mut cutter = Cutter::new(parts);
    for part in parts {
        let start = (origin + Ticks::of_seconds(part.start)).max(buffer.range().start);
        cutter.skip_to((start - origin).seconds());
        for audio in buffer.audio(start..origin + Ticks::of_seconds(part.end)) {
            cutter.push(&audio.samples, audio.sample_rate, audio.channels);
        }
    }
    Some(cutter.finish())
        .filter(|clip| !clip.samples.is_empty())
        .context(GONE)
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
            aired: song.segment.started,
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
        clip: cut(&first.feed.buffer, origin, &hooks)?,
    })
}
