//! Moving within the playing channel or clip.

use super::tuner::{NOTHING_PLAYS, Tuner, cue};
use crate::engine::channels::Channels;
use crate::model::{Kind, Ticks};
use crate::playback::Start;
use crate::protocol::Seek;
use anyhow::{Result, bail};

/// Within this much of a song's start, "previous" means the song before.
const JUST_BEGUN: Ticks = Ticks::of_seconds(4.0);
/// Within this much before a song's start, "next" means the song after.
const ABOUT_TO_BEGIN: Ticks = Ticks::of_seconds(0.5);

/// Gives the new place, if it was the channel's playhead that moved.
pub(super) fn seek(tuner: &Tuner, seek: Seek, channels: &Channels) -> Result<Option<Ticks>> {
    let player = &tuner.player;
    if player.status().clip.is_some() {
        match seek {
            Seek::By(seconds) => {
                player.seek_by(seconds);
                return Ok(None);
            }
            Seek::Live => player.stop_clip(),
            Seek::PreviousSong | Seek::NextSong => {}
        }
    }
    let playhead = match tuner.playhead(channels) {
        Some(playhead) => playhead,
        None if seek == Seek::Live => return Ok(None),
        None => bail!(NOTHING_PLAYS),
    };
    let timeline = playhead.channel.timeline();
    let songs = timeline.iter().filter(|song| song.kind == Kind::Music);
    let mut starts = songs.map(|song| song.start);
    let play = |start| cue(playhead.channel, start).map(|cue| player.play(cue));
    match seek {
        Seek::By(seconds) => player.seek_by(seconds),
        Seek::PreviousSong => {
            let start = starts.rfind(|&start| start + JUST_BEGUN < playhead.at);
            play(Start::At(start.unwrap_or_default()))?;
        }
        Seek::NextSong => {
            let start = starts.find(|&start| start > playhead.at + ABOUT_TO_BEGIN);
            play(start.map_or(Start::Live, Start::At))?;
        }
        Seek::Live => play(Start::Live)?,
    }
    Ok(Some(tuner.position()))
}
