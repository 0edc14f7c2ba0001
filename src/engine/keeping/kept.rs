//! Keeps songs' summaries on disk, and finds whatever is left of a song. All of it blocks.

use super::summaries::{Made, Progress, cut, summarize_airing};
use crate::engine::channels::{Airing, song_title};
use crate::library::Library;
use crate::library::scanned;
use crate::model::{Kind, SongId, Span, Ticks};
use crate::playback;
use crate::protocol::SongAudio;
use crate::rewind::{HookLimits, Hooks, Recurrence, Samples, Summaries};
use crate::summary::{self, Clip, Options, Part, Summary};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// An airing must be longer by this much to be summarised in place of the one before.
const FULLER_SECONDS: f64 = 1.0;
/// A replay that is as long as its song to within this has the hook in the same place.
const SAME_SECONDS: f64 = 8.0;
/// Longer than any kept summary.
const WHOLE_FILE: Part = Part {
    start: 0.0,
    end: 86_400.0,
    hook: false,
};

/// Stored beside a kept summary's audio.
#[derive(Serialize, Deserialize)]
struct Notes {
    summary: Summary,
    /// It was made from the cached hook, so its times are not the song's.
    of_hook: bool,
}

#[derive(Clone)]
pub(in crate::engine) struct KeptAudio {
    library: Library,
    pub hooks: Hooks,
    summaries: Summaries,
}

impl KeptAudio {
    pub fn new(library: Library, folder: &Path, limits: HookLimits) -> Self {
        Self {
            hooks: Hooks::open(folder, library.disk.marks(), limits),
            summaries: Summaries::open(folder, library.disk.marks()),
            library,
        }
    }

    /// Deletes all audio that is kept under this very id.
    pub fn forget(&self, id: SongId) {
        self.hooks.forget(id);
        self.summaries.forget(id);
    }

    /// Caches the hook of a song that has ended. A first airing says where that is.
    pub fn keep_hook(
        &self,
        song: SongId,
        airing: &Airing,
        hook: Option<Range<Ticks>>,
    ) -> Result<()> {
        let (Some(row), aired) = (self.library.songs.get(song), &airing.segment) else {
            return Ok(());
        };
        let is_whole = ((aired.end - aired.start).seconds() - row.seconds).abs() < SAME_SECONDS;
        let at = |seconds| aired.start + Ticks::of_seconds(seconds);
        let known = (row.hook.filter(|_| is_whole)).map(|hook| at(hook.start)..at(hook.end));
        let recurrence = match row.plays {
            0 | 1 => Recurrence::FirstAiring,
            _ => Recurrence::Replay,
        };
        if let Some(hook) = hook.or(known) {
            (self.hooks).keep(row.song, &airing.feed.buffer, hook, recurrence)?;
        }
        Ok(())
    }

    /// Audio may have been kept under an id that has since been merged into another.
    pub fn ids_of(&self, song: SongId) -> Vec<SongId> {
        self.library
            .songs
            .get(song)
            .map(|row| [vec![row.song], row.aliases].concat())
            .unwrap_or_default()
    }

    /// Summarises what the buffer holds of a segment. A song's summary is kept.
    pub fn summarize_airing(&self, airing: &Airing, progress: &Progress) -> Result<Made> {
        progress.expect(airing.held_seconds());
        let (summary, origin) = summarize_airing(airing, Options::default(), progress)?;
        let clip = cut(&airing.feed.buffer, origin, &summary.parts)?;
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
    pub fn summarize_stored(&self, song: SongId) -> Result<Made> {
        let (notes, clip) = if let Some((path, notes)) = self.kept(song) {
            (notes, summary::cut_file(&path, &[WHOLE_FILE])?)
        } else {
            let file = scanned::file_of(&self.library, song).map(|path| (path, false));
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
    pub fn song_audio(
        &self,
        song: SongId,
        airing: Option<Airing>,
        options: Options,
    ) -> Result<SongAudio> {
        if let Some(path) = scanned::file_of(&self.library, song) {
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
            let clip = cut(&airing.feed.buffer, origin, &summary.parts)?;
            if usual {
                self.keep_from(&airing, &summary, &clip);
            }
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
    pub fn hook_clip(&self, song: SongId, airing: Option<Airing>) -> Result<playback::Clip> {
        let open = |path: &Path, part: Option<Span>| Ok(playback::Clip::open(path, part)?);
        let known_hook = self.library.songs.get(song).and_then(|row| row.hook);
        if let Some(path) = self.cached_hook(song) {
            open(&path, None)
        } else if let Some((path, hook)) = scanned::file_of(&self.library, song).zip(known_hook) {
            open(&path, Some(hook))
        } else if let Some(airing) = airing {
            let (summary, origin) =
                summarize_airing(&airing, Options::default(), &Progress::default())?;
            let Clip {
                samples,
                sample_rate,
                channels,
            } = cut(&airing.feed.buffer, origin, summary.hook().as_slice())?;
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
    pub fn improves_on_kept(&self, airing: &Airing) -> Option<bool> {
        let (_, notes) = self.kept(airing.segment.song?)?;
        Some(notes.of_hook || airing.held_seconds() > notes.summary.seconds + FULLER_SECONDS)
    }

    fn cached_hook(&self, song: SongId) -> Option<PathBuf> {
        self.ids_of(song)
            .into_iter()
            .find_map(|id| self.hooks.get(id))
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
        self.library.songs.protect(song);
        self.hooks.yield_to_disk();
        let notes = serde_json::to_vec(notes).map_err(std::io::Error::from);
        if let Err(error) = notes.and_then(|notes| {
            self.summaries
                .keep(self.library.songs.resolve(song), &clip.wav(), &notes)
        }) {
            tracing::warn!("cannot keep the summary of song {song}: {error}");
        }
    }

    fn kept(&self, song: SongId) -> Option<(PathBuf, Notes)> {
        let (path, notes) = self
            .ids_of(song)
            .into_iter()
            .find_map(|id| self.summaries.get(id))?;
        Some((path, serde_json::from_slice(&notes).ok()?))
    }

    fn gone(&self, song: SongId) -> String {
        match self.library.songs.get(song) {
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
