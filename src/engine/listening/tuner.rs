//! The player, seen in terms of channels: where it is, and what a request means by "this".

use crate::analysis::likeness::Sound;
use crate::channel::Segment;
use crate::config::{self, PlaybackSettings};
use crate::engine::channels::{Airing, Channel, Channels, GONE, Recorded, Subject};
use crate::model::{Kind, SongId, Ticks};
use crate::playback::{Clip, Cue, Player, Start};
use crate::protocol::{ChannelId, Refusal, Stretch, Target};
use crate::sound::OutputChoice;
use anyhow::{Context, Result, bail, ensure};

pub(super) const NOTHING_PLAYS: &str = "nothing is playing; play a channel first";

/// A place in a channel, with the segment that holds it.
pub(in crate::engine) struct Place<'a> {
    pub channel: &'a Channel,
    pub at: Ticks,
    pub segment: Option<Segment>,
}

impl<'a> Place<'a> {
    pub fn live(channel: &'a Channel) -> Self {
        let segment = channel.on();
        Self {
            channel,
            at: segment.as_ref().map_or(Ticks::ZERO, |on| on.end),
            segment,
        }
    }

    pub fn song(&self) -> Option<SongId> {
        self.segment.as_ref()?.song
    }

    pub fn sound(&self) -> Option<Sound> {
        self.music()?.sound
    }

    pub fn music(&self) -> Option<&Segment> {
        self.segment
            .as_ref()
            .filter(|segment| segment.kind == Kind::Music)
    }

    fn airing(self) -> Result<Airing> {
        let Self {
            channel, segment, ..
        } = self;
        let unheard = || format!("nothing has been heard on {} just now", channel.name());
        let airing = segment.and_then(|segment| Airing::new(channel, segment));
        Ok(airing.ok_or_else(|| Refusal::NotYet(unheard()))?)
    }
}

pub(in crate::engine) struct Tuner {
    pub player: Player,
    pub output: OutputChoice,
    pub clip_title: String,
    /// The latest music at the playhead, to match when talk has taken its place.
    pub(super) last_sound: Option<Sound>,
}

impl Tuner {
    pub fn new(settings: &PlaybackSettings, beside_listener: bool) -> Self {
        let output = match &settings.output {
            config::OutputChoice::Auto if beside_listener => OutputChoice::Default,
            config::OutputChoice::Auto | config::OutputChoice::None => OutputChoice::None,
            config::OutputChoice::Default => OutputChoice::Default,
            config::OutputChoice::Named(name) => OutputChoice::Named(name.clone()),
        };
        Self {
            player: Player::new(output.clone()),
            output,
            clip_title: String::new(),
            last_sound: None,
        }
    }

    pub fn play_clip(&mut self, title: String, clip: Clip) {
        self.clip_title = title;
        self.player.play_clip(clip);
    }

    /// Ends the clip if one plays, else the channel.
    pub fn stop(&self) -> String {
        if self.player.status().clip.is_some() {
            self.player.stop_clip();
        } else {
            self.player.stop();
        }
        String::new()
    }

    pub fn toggle_pause(&self) -> String {
        self.player.set_paused(!self.player.status().paused);
        String::new()
    }

    pub fn set_paused(&self, paused: bool) -> Result<String> {
        let status = self.player.status();
        ensure!(
            status.channel.is_some() || status.clip.is_some(),
            NOTHING_PLAYS
        );
        self.player.set_paused(paused);
        Ok(if paused { "Paused." } else { "Playing on." }.into())
    }

    pub fn set_volume(&self, percent: u8) -> String {
        self.player.set_volume(percent);
        self.player.set_muted(false);
        String::new()
    }

    pub fn toggle_mute(&self) -> String {
        self.player.set_muted(!self.player.status().muted);
        String::new()
    }

    pub fn change_volume(&self, step: i8) -> String {
        let volume = self.player.status().volume;
        self.player.set_volume(volume.saturating_add_signed(step));
        String::new()
    }

    pub fn position(&self) -> Ticks {
        let playhead = self.player.status().channel;
        playhead.map_or(Ticks::ZERO, |playhead| playhead.position)
    }

    pub fn playing<'a>(&self, channels: &'a Channels) -> Option<&'a Channel> {
        channels.owner_of(&self.player.status().channel?.buffer)
    }

    pub fn playhead<'a>(&self, channels: &'a Channels) -> Option<Place<'a>> {
        let playhead = self.player.status().channel?;
        let channel = channels.owner_of(&playhead.buffer)?;
        // At the very edge the playhead may be a little past what is analysed.
        let segment = channel.feed.as_ref()?.segment_at(playhead.position);
        let segment = segment.or_else(|| channel.on().filter(|on| on.start <= playhead.position));
        Some(Place {
            channel,
            at: playhead.position,
            segment,
        })
    }

    /// The playhead; else the sound card, if it carries music; else the selected channel.
    pub fn current<'a>(
        &self,
        selected: Option<ChannelId>,
        channels: &'a Channels,
    ) -> Option<Place<'a>> {
        self.playhead(channels).or_else(|| {
            let inputs = channels.iter().filter(|channel| !channel.entry.is_stream());
            inputs
                .map(Place::live)
                .find(|input| input.music().is_some())
                .or_else(|| Some(Place::live(channels.get(selected?)?)))
        })
    }

    /// The sound that channels are compared with.
    pub fn sound_to_match(&self, current: Option<&Place>) -> Option<Sound> {
        current.and_then(Place::sound).or(self.last_sound)
    }

    /// Finds the audio that a request means.
    pub fn subject(
        &self,
        target: &Target,
        selected: Option<ChannelId>,
        channels: &Channels,
    ) -> Result<Subject> {
        let airing = match target {
            Target::Song(song) => match channels.longest_airing(*song) {
                Some(airing) => airing,
                None => return Ok(Subject::Song(*song)),
            },
            Target::Current => {
                let current = self.current(selected, channels);
                current.context(NOTHING_PLAYS)?.airing()?
            }
            Target::Channel(name) => {
                let channel = channels.named(name)?;
                match self.playhead(channels) {
                    Some(playhead) if playhead.channel.id == channel.id => playhead.airing()?,
                    _ => Place::live(channel).airing()?,
                }
            }
            Target::Segment { channel, at } => {
                Airing::at(channels.named(channel)?, *at).context(GONE)?
            }
            Target::Play(line) => {
                let channel = channels.named(&line.channel).ok();
                let airing = channel.and_then(|channel| Airing::starting(channel, line.start));
                let is_recorded = channel.is_some_and(|channel| channel.entry.record.is_some());
                match airing {
                    Some(airing) if !is_recorded || airing.held().start == airing.segment.start => {
                        airing
                    }
                    _ => return recorded(line, channels),
                }
            }
            Target::Period(period) => return recorded(period, channels),
        };
        Ok(Subject::Airing(Box::new(airing)))
    }
}

fn recorded(stretch: &Stretch, channels: &Channels) -> Result<Subject> {
    let recorded = Recorded::new(channels.sources(&stretch.channel), stretch)?;
    Ok(Subject::Recorded(Box::new(recorded)))
}

/// What the player needs to play a channel, if it can be played.
pub(super) fn cue(channel: &Channel, start: Start) -> Result<Cue> {
    let name = channel.name();
    if channel.monitors_us {
        bail!(
            "{name} hears what tunewatch plays, so playing it would feed back; choose another channel"
        );
    }
    let Some(feed) = &channel.feed else {
        bail!("{name} has no audio yet; resume it first");
    };
    Ok(Cue {
        buffer: feed.buffer.clone(),
        start,
    })
}
