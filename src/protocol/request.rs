//! What a client may ask for: one line for each request, with the type of its answer.
//!
//! Channels are named as the user names them. Paths are absolute, since the engine has another
//! working directory, and are `OsString`s where they need not be text. An answer of `String` is a
//! line that tells the user what happened.

use super::Discovered;
use super::call::requests;
use super::{Call, ChannelRow, Edited, Event, Found, Jumped, SongAudio, SummaryView, Target};
use crate::files::{
    self, Airtime, Each, Identified, LearnOptions, Learned, SegmentRow, SoundRow, Subject, VoteRow,
};
use crate::library::space::Likes;
use crate::likes::{ChannelFit, Rated};
use crate::model::{
    self, ClusterRow, HistoryFilter, Kind, MapPoint, Page, PlayRow, Rating, SongDetail, SongFilter,
    SongId, SongRow, Voter,
};
use crate::reports::{ChartRow, HourRow, OverlapRow, Ranked, Scope, UptimeRow};
use crate::titles::TitleFormat;
use crate::{recorder, summary};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

requests! {
    /// Needs only what is on disk, so the command line answers it when no engine runs.
    Stored {
        Songs(SongFilter) -> Page<SongRow>;
        Song(SongId) -> SongDetail;
        /// With at most this many songs of each.
        Clusters(Option<usize>) -> Vec<ClusterRow>;
        /// A sample of at most this many songs.
        Map(usize) -> Vec<MapPoint>;

        RenameSong { song: SongId, title: String } -> Edited;
        /// Undoes the merge of `part`, or else every merge into the song.
        SplitSong { song: SongId, part: Option<SongId> } -> Edited;
        /// Cuts a song in two, so many seconds from its start.
        CutSong { song: SongId, seconds: f64 } -> Edited;
        MergeSongs([SongId; 2]) -> Edited;
        MarkSong { song: SongId, kind: Kind } -> Edited;
        /// Takes back the latest of the corrections above.
        Undo -> Edited;
        Why(SongId) -> model::Why;
        ForgetSong(SongId) -> Edited;

        /// Learns the files among them first. `None` takes a rating back.
        RateAll { subjects: Vec<Subject>, rating: Option<Rating> } -> Each<Rated>;
        /// Likes every song under a folder, which may take minutes.
        LikeFolder(OsString) -> String;
        /// The user's taste, or that of someone who likes just these songs.
        Taste(Option<Vec<SongId>>) -> Likes;
        /// Every station, the one that fits the user's taste best first.
        ChannelFits -> Vec<ChannelFit>;

        /// A window on the history, and how many plays match in all.
        History(HistoryFilter) -> Page<PlayRow>;
        /// The window alone, for an export: the count costs a look at every play that matches.
        Plays(HistoryFilter) -> Vec<PlayRow>;
        /// The most played, and their ranks in the period before.
        Chart { scope: Scope, ranked: Ranked, limit: usize } -> Vec<ChartRow>;
        /// The offset says when a local hour begins.
        Hours { scope: Scope, utc_offset_seconds: i32 } -> Vec<HourRow>;
        Uptime(Scope) -> Vec<UptimeRow>;
        /// Compares one channel's playlist with those of the others in the scope.
        Overlap { scope: Scope, channel: String } -> Vec<OverlapRow>;
        /// The latest stored alerts and their clearing, newest first.
        Alerts -> Vec<Event>;
        /// Those and the engine's problems from a time on, oldest first.
        AlertsSince(Timestamp) -> Vec<Event>;

        Learn { paths: Vec<OsString>, options: LearnOptions } -> Each<Learned>;
        Scan { paths: Vec<OsString>, learn: bool, voter: Option<Voter> } -> Each<Vec<SegmentRow>>;
        /// Enters recordings that follow each other in a channel's history.
        ScanAsAired { paths: Vec<OsString>, airtime: Airtime, title_format: Option<TitleFormat>, voter: Option<Voter> } -> Each<Vec<SegmentRow>>;
        Identify(Vec<OsString>) -> Each<Identified>;
        Similar { subjects: Vec<Subject>, limit: usize } -> Each<files::Similar>;
        Votes { path: OsString, voter: Option<Voter> } -> Vec<VoteRow>;
        Sounds(Vec<Subject>) -> Each<SoundRow>;
        SegmentSounds(OsString) -> Vec<SoundRow>;
        /// A path that opens as this song alone.
        SongFile(SongId) -> OsString;
        /// Finds a library song's audio for the `summarize` command.
        SummarizeSong { song: SongId, options: summary::Options } -> SongAudio;

        /// In the stations file and in the history.
        RenameChannel { channel: String, to: String } -> String;

        /// Copies the library to a new file.
        Backup(PathBuf) -> String;
        /// Saves the library's latest changes now.
        Flush -> String;
        /// Whether the library is sound.
        Health -> String;
    }

    /// Needs a running engine.
    Live {
        /// Every channel, in the order of the stations file.
        Status -> Vec<ChannelRow>;
        /// What the engine cannot do just now, a line each.
        Problems -> Vec<String>;
        Totals -> super::Totals;
        WhatPlays -> super::NowPlaying;

        /// Plays a channel, a few seconds behind live. A paused channel is resumed first.
        Play(String) -> String;
        /// Plays from a segment's start, or a song's hook.
        PlayTarget(Target) -> String;
        /// Ends a pause; with nothing playing, plays the station that was played last.
        PlayOn -> String;
        Pause -> String;
        StopPlaying -> String;
        TogglePause -> String;
        Seek(super::Seek) -> String;
        /// Adds percentage points to the volume.
        Volume(i8) -> String;
        /// In percent. It ends a mute.
        SetVolume(u8) -> String;
        ToggleMute -> String;
        /// Goes to the channel most like the current song; again, to the next best.
        Jump -> Jumped;
        /// Returns to where the last jump left.
        JumpBack -> Jumped;
        /// Goes to the song of the latest `watch` alert.
        GoToWatched -> Jumped;
        /// `None` toggles.
        Follow(Option<bool>) -> String;
        /// `None` takes a rating back.
        Rate { target: Target, rating: Option<Rating> } -> String;

        /// Writes a song to the user's folder, from its start and as it was received.
        Save(Target) -> String;
        /// Answers when the work is done. A newer request replaces a client's older one.
        Summarize(Target) -> SummaryView;
        /// Each song's hook from a channel's last minutes, in turn. Replaces like `Summarize`.
        Digest { channel: String, minutes: u32 } -> SummaryView;
        /// Plays these parts of the client's latest summary, then returns to the channel.
        PlaySummary(Range<usize>) -> String;
        /// Writes the client's latest summary to the user's folder.
        SaveSummary -> String;
        /// Writes a period of a channel to a new file, from its recordings and its rewind buffer.
        CutClip { channel: String, period: recorder::Period, path: PathBuf } -> recorder::Clip;

        /// Searches the radio-browser directory.
        Directory { words: String, tag: Option<String> } -> Vec<Found>;
        /// Checks that the address plays, which may take 15 s, and adds it.
        AddStation { url: String, name: Option<String> } -> String;
        /// Adds a result of [`Directory`].
        AddFound(Found) -> String;
        /// Adds the sound card. With no device, what the machine plays.
        AddInput { device: Option<String>, name: Option<String> } -> String;
        /// Takes candidates from the directory, and says what hearing them would cost, if anything.
        PlanDiscovery { tags: Vec<String>, country: Option<String> } -> String;
        StartDiscovery -> String;
        CancelDiscovery -> String;
        /// The results so far, by the user's taste or by the current song.
        Discovery { by_song: bool } -> Discovered;
        /// Plays the result of this number without adding it.
        TryDiscovered(usize) -> String;
        AddDiscovered(usize) -> String;
        RemoveChannel(String) -> String;
        /// A paused channel is disconnected and costs nothing.
        SetPaused { channel: String, paused: bool } -> String;
        /// Pauses every station but the one playing. Asked again, it resumes those.
        PauseOthers -> String;
        /// Takes up changes to the stations file.
        Reload -> String;
    }
}

impl Request {
    /// Its content, if it is an `R`.
    pub fn get<R: Call>(&self) -> Option<&R> {
        R::of(self)
    }

    pub fn is<R: Call>(&self) -> bool {
        R::of(self).is_some()
    }
}
