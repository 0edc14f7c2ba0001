//! What a client shows, and the state of just that.

use super::Alert;
use crate::model::{ClusterId, Kind, MapPlace, Rating, SongId, Ticks, VoteShare};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Stays the same through a rename, for as long as the engine runs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ChannelId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// Words that a channel's name or title must hold, in any letter case.
    pub filter: String,
    pub order: ChannelOrder,
    /// The rows of the filtered, ordered list to send in full.
    pub first: usize,
    pub count: usize,
    /// With `None`, or a channel that is not in the list, the first one.
    pub selected: Option<ChannelId>,
    /// Whether the map is on screen.
    pub trails: bool,
    /// The time between snapshots. The engine sends at most ten a second.
    pub interval_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChannelOrder {
    /// As in the stations file.
    #[default]
    Added,
    Name,
    /// Most like the current song first.
    Likeness,
    /// The one whose latest songs fit the user's taste best first.
    Fit,
    /// Alerts and offline channels first, paused ones last.
    State,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub totals: Totals,
    /// Every channel that passes the view's filter, in its order.
    pub order: Vec<ChannelId>,
    /// The place in `order` of the first of `channels`.
    pub first: usize,
    pub channels: Vec<ChannelRow>,
    pub selected: Option<ChannelDetail>,
    pub playback: Playback,
    /// The song that jump, like, save and summary mean.
    pub current: Option<CurrentSong>,
    /// Where a jump would go now.
    pub jump_target: Option<ChannelId>,
    /// Those in force, newest first, at most 20.
    pub alerts: Vec<ActiveAlert>,
    /// What the engine cannot do just now, a line each.
    pub problems: Vec<String>,
    /// This client's summary in progress.
    pub job: Option<Job>,
    pub trails: Vec<Trail>,
    /// While the order is by fit: that of each of `channels`, from 0 to 1.
    pub fits: Vec<Option<f32>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub channels: usize,
    pub live: usize,
    pub offline: usize,
    pub paused: usize,
    pub resting: usize,
    pub alerts: usize,
    pub songs: usize,
    pub bits_per_second: u64,
    /// Received since the engine started.
    pub bytes: u64,
    /// `None` without a data budget.
    pub data: Option<DataUse>,
}

/// Today's share of the data budget, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataUse {
    pub spent: u64,
    pub limit: u64,
}

/// The player alone, for a client that shows no channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NowPlaying {
    pub playback: Playback,
    /// What is at the playhead.
    pub song: Option<CurrentSong>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChannelState {
    #[default]
    Connecting,
    Live,
    Offline,
    Paused,
    /// Disconnected by the engine, for want of data or of file descriptors. It returns by itself.
    Resting,
}

impl ChannelState {
    /// Whether it is connected, or should be.
    pub fn is_monitored(self) -> bool {
        !matches!(self, Self::Paused | Self::Resting)
    }
}

impl fmt::Display for ChannelState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One channel now. The field names are those of `status --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChannelRow {
    pub id: ChannelId,
    pub name: String,
    pub state: ChannelState,
    /// Why it is offline or resting.
    pub error: Option<String>,
    /// Whether it is a sound card.
    pub input: bool,
    pub playing: bool,
    /// `None` until a few seconds were heard.
    pub kind: Option<Kind>,
    pub song: Option<SongId>,
    /// The song's.
    pub title: Option<String>,
    /// What the station says.
    pub announced: Option<String>,
    pub cluster: Option<ClusterId>,
    pub rating: Option<Rating>,
    /// How often the song has been heard, this time included.
    pub plays: u32,
    /// For how long the song, the talk or the silence has been on.
    pub seconds: f64,
    /// In dB below full scale; `None` unless live.
    pub level_db: Option<f32>,
    /// Integrated over the last 30 s, after EBU R 128. `None` in silence, like the next.
    pub loudness_lufs: Option<f32>,
    /// Of the last 3 s.
    pub short_term_lufs: Option<f32>,
    /// The largest sample of the last 30 s, in dB below full scale.
    pub peak_db: Option<f32>,
    /// To the current song, from 0 to 1.
    pub likeness: Option<f32>,
    /// Best first.
    pub votes: Vec<VoteShare>,
    /// The channel whose programme this one repeats.
    pub relay_of: Option<String>,
    /// How far it is behind that channel.
    pub delay_seconds: Option<f64>,
    /// The channel whose programme it should carry.
    pub copy_of: Option<String>,
    pub recorded: bool,
    pub alerts: Vec<Alert>,
    /// All that was analysed.
    pub audio_seconds: f64,
    pub buffered_seconds: f64,
    /// Audio that has arrived and waits to be analysed.
    pub lag_seconds: f64,
    pub bytes: u64,
    pub bits_per_second: u64,
    pub reconnects: u32,
    /// Those that the analysis could not decode.
    pub damaged_packets: u64,
    /// The moments that were lost in playing it.
    pub playback_faults: u64,
}

impl ChannelRow {
    /// Such as "7.3 s behind Studio".
    pub fn delay_in_words(&self) -> Option<String> {
        let (delay, original) = self.delay_seconds.zip(self.relay_of.as_ref())?;
        let place = if delay < 0.0 { "ahead of" } else { "behind" };
        Some(format!("{:.1} s {place} {original}", delay.abs()))
    }
}

/// More on the selected channel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChannelDetail {
    pub row: ChannelRow,
    /// The address with any password masked, or the device.
    pub source: String,
    /// Such as "MP3, 44.1 kHz, stereo".
    pub format: Option<String>,
    /// A limit of this channel, with its remedy.
    pub note: Option<String>,
    /// The latest votes, two a second, oldest first. `None` found nothing close.
    pub recent_votes: Vec<Option<CastVote>>,
    /// About the last half hour, oldest first. The last entry is still on.
    pub timeline: Vec<TimelineEntry>,
    /// The oldest audio that can still be played.
    pub buffered_from: Ticks,
    /// The newest.
    pub now: Ticks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CastVote(pub SongId, pub Option<ClusterId>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimelineEntry {
    pub start: Ticks,
    pub end: Ticks,
    pub started: Option<Timestamp>,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub title: Option<String>,
    pub cluster: Option<ClusterId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Playback {
    pub playhead: Option<Playhead>,
    /// The title of the summary or hook that is playing in the channel's place.
    pub clip: Option<String>,
    /// How far into that clip playback is.
    pub clip_seconds: f64,
    pub paused: bool,
    pub muted: bool,
    /// In percent.
    pub volume: u8,
    pub follow: bool,
    pub output: Output,
    /// How many `listen` commands are connected.
    pub listeners: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playhead {
    pub channel: ChannelId,
    pub name: String,
    pub at: Ticks,
    pub seconds_behind: f64,
}

/// Where sound goes, besides `listen`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Output {
    Device,
    /// The engine is headless and its settings name no device.
    #[default]
    ListenOnly,
    /// Why the device cannot be used.
    Unavailable(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurrentSong {
    pub channel: String,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub title: Option<String>,
    pub cluster: Option<ClusterId>,
    pub rating: Option<Rating>,
    /// From its start to the playhead.
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActiveAlert {
    pub alert: Alert,
    pub channel: Option<String>,
    pub since: Timestamp,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub title: String,
    /// From 0 to 1.
    pub progress: f32,
}

/// Where a live channel has been on the map, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trail {
    pub channel: ChannelId,
    pub name: String,
    pub cluster: Option<ClusterId>,
    pub places: Vec<MapPlace>,
}
