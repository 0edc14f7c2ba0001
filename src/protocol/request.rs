//! What a client may ask for. Channels are named as the user names them.

use crate::model::{HistoryFilter, Rating, SongFilter, SongId, Ticks};
use crate::{files, summary};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Command(Command),
    Query(Query),
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<Query> for Request {
    fn from(query: Query) -> Self {
        Self::Query(query)
    }
}

/// Changes something. The answer is [`Reply::Done`](super::Reply::Done) unless a variant says
/// otherwise.
///
/// "The current song" is the one at the playhead; else the sound card's, if it carries music;
/// else that of the row that the client has selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Plays a channel, a few seconds behind live. A paused channel is resumed first.
    Play(String),
    /// Plays from a segment's start, or a song's hook.
    PlayTarget(Target),
    StopPlaying,
    /// Goes to the channel most like the current song; again, to the next best. Answers `Jumped`.
    Jump,
    /// Returns to where the last jump left. Answers `Jumped`.
    JumpBack,
    /// Goes to the song of the latest `watch` alert. Answers `Jumped`.
    GoToWatched,
    /// `None` toggles.
    Follow(Option<bool>),
    TogglePause,
    Seek(Seek),
    /// Adds percentage points to the volume.
    Volume(i8),
    ToggleMute,
    /// `None` takes a rating back.
    Rate(Target, Option<Rating>),
    /// Writes a song to the user's folder, from its start and as it was received.
    Save(Target),
    /// Answers `Summary` when the work is done. A newer request replaces a client's older one.
    Summarize(Target),
    /// Each song's hook from a channel's last minutes, in turn. Answers like `Summarize`.
    Digest {
        channel: String,
        minutes: u32,
    },
    /// Plays these parts of the client's latest summary, then returns to the channel.
    PlaySummary(std::ops::Range<usize>),
    /// Writes the client's latest summary to the user's folder.
    SaveSummary,
    /// Checks that the address plays, which may take 15 s, and adds it.
    AddStation {
        url: String,
        name: Option<String>,
    },
    /// Adds a result of [`Query::Directory`].
    AddFound(super::Found),
    /// Adds the sound card. With no device, what the machine plays.
    AddInput {
        device: Option<String>,
        name: Option<String>,
    },
    RenameChannel {
        channel: String,
        to: String,
    },
    RemoveChannel(String),
    /// A paused channel is disconnected and costs nothing.
    SetPaused {
        channel: String,
        paused: bool,
    },
    /// Pauses every station but the one playing. Asked again, it resumes those.
    PauseOthers,
    RenameSong(SongId, String),
    SplitSong(SongId),
    ForgetSong(SongId),
    /// One of the command line's library commands. Answers `Files`.
    Files(files::Request),
    /// Summarises a library song for the command line. Answers `SongAudio`.
    SummarizeSong(SongId, summary::Options),
    /// Copies the library to a new file.
    Backup(PathBuf),
    /// Saves the library's latest changes now.
    Flush,
    /// Takes up changes to the stations file.
    Reload,
}

/// A song, or another stretch of a channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// The current song.
    Current,
    /// What a channel carries now, or at the playhead if it is the one playing.
    Channel(String),
    /// The segment of a channel's timeline that holds this place.
    Segment {
        channel: String,
        at: Ticks,
    },
    /// A line of the history.
    Play {
        channel: String,
        start: Timestamp,
    },
    Song(SongId),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Seek {
    /// Seconds; negative is back.
    By(f64),
    /// To the start of this segment, or if that was only just passed, of the song before.
    PreviousSong,
    NextSong,
    Live,
}

/// Changes nothing. Each is answered by the [`Reply`](super::Reply) of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// Every channel, in the order of the stations file.
    Status,
    /// What the engine cannot do just now, a line each.
    Problems,
    Songs(SongFilter),
    Song(SongId),
    History(HistoryFilter),
    /// Each with its first few songs.
    Clusters,
    /// A sample of at most this many songs.
    Map(usize),
    /// Searches the radio-browser directory.
    Directory {
        words: String,
        tag: Option<String>,
    },
    /// The latest stored alerts and their clearing, newest first.
    Alerts,
    /// Those and the engine's problems from a time on, oldest first. Answered by `Alerts`.
    AlertsSince(Timestamp),
    /// Whether the library is sound. Answered by `Done`.
    Health,
}
