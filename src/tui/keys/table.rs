//! The one table of actions. The bindings, the hint bar and the help all come from it.

/// A screenful. Each has its own keys on top of the common ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Channels,
    Clusters,
    Songs,
    History,
    Summary,
    Alerts,
    Reports,
    Directory,
    Discover,
}

use View::{Alerts, Channels, Clusters, Directory, Discover, History, Reports, Songs, Summary};

const ANYWHERE: &[View] = &[
    Channels, Clusters, Songs, History, Summary, Alerts, Reports, Directory, Discover,
];

pub struct Entry {
    pub action: Action,
    /// What the settings call it.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub views: &'static [View],
    /// Its heading in the help.
    pub group: &'static str,
    /// Its word in the hint bar.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! actions {
    ($($group:literal { $($action:ident $name:literal $keys:tt in $views:expr, $hint:literal, $help:literal;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action,)*)* }

        /// In the order of [`Action`].
        pub const TABLE: &[Entry] = &[$($(Entry {
            action: Action::$action,
            name: $name,
            keys: &$keys,
            views: $views,
            group: $group,
            hint: $hint,
            help: $help,
        },)*)*];
    };
}

actions! {
    "Listening" {
        Play "play" ["enter"] in ANYWHERE, "play", "play what is selected";
        Jump "jump" ["J"] in ANYWHERE, "jump", "jump to the most alike; again: next best";
        JumpBack "jump_back" ["b", "backspace"] in ANYWHERE, "back", "go back to the channel before";
        Follow "follow" ["f"] in ANYWHERE, "follow", "follow mode: skip talk and adverts";
        GoToWatched "go_to_watched" ["W"] in ANYWHERE, "go there", "go to the watched song that is on";
        Pause "pause" ["space"] in ANYWHERE, "pause", "pause or go on";
        Stop "stop" ["x"] in ANYWHERE, "stop", "stop the clip, or stop playing";
        SeekBack "seek_back" ["left", "h"] in ANYWHERE, "rewind", "rewind 10 seconds";
        SeekForward "seek_forward" ["right", "l"] in ANYWHERE, "forward", "forward 10 seconds";
        PreviousSong "previous_song" [",", "<"] in ANYWHERE, "previous", "this song's start, then the song before";
        NextSong "next_song" [".", ">"] in ANYWHERE, "next", "the next song";
        Live "live" ["L"] in ANYWHERE, "live", "back to live";
        VolumeDown "volume_down" ["9"] in ANYWHERE, "quieter", "volume down";
        VolumeUp "volume_up" ["0"] in ANYWHERE, "louder", "volume up";
        Mute "mute" ["m"] in ANYWHERE, "mute", "mute or unmute";
    }
    "Songs" {
        Like "like" ["+", "="] in ANYWHERE, "like", "like the song; again: undo";
        Dislike "dislike" ["-"] in ANYWHERE, "dislike", "dislike the song; again: undo";
        LikeFolder "like_folder" ["I"] in &[Channels, Songs, Discover], "like a folder", "like all the music in a folder";
        Save "save" ["w"] in ANYWHERE, "save", "save the song or the summary to a file";
        Summarize "summarize" ["s"] in &[Channels, Clusters, Songs, History], "summary", "summarise the selected song";
        CatchUp "catch_up" ["S"] in &[Channels, Summary], "what did I miss", "what did I miss? Each recent song's hook";
        PlayHook "play_hook" ["H"] in &[Summary], "hook", "play just the summary's hook";
        Earlier "earlier" ["[", "shift-left"] in &[Channels, Clusters, Reports], "earlier", "an earlier segment, typical song or period";
        Later "later" ["]", "shift-right"] in &[Channels, Clusters, Reports], "later", "a later segment, typical song or period";
        Narrow "narrow" ["c"] in &[Channels, Clusters, Songs, History, Reports], "only this", "only this channel, cluster, or your taste";
        Why "why" ["y"] in &[Songs], "why", "why it has this kind, title and parts";
        Merge "merge" ["M"] in &[Songs], "merge", "merge two songs: press it on each";
        Mark "mark" ["K"] in &[Songs], "mark", "mark a song as a spot, or a spot as music";
        Undo "undo" ["U"] in &[Songs, History], "undo", "undo your last merge, split, mark or title";
        Split "split" ["u"] in &[Songs], "split", "undo the merges that made this song";
        Search "search" ["/"] in &[Songs, History], "search", "search the songs or the history";
    }
    "Stations" {
        AddStation "add_station" ["a"] in &[Channels, Discover], "add", "add a station: by URL, or the one found";
        AddInput "add_input" ["A"] in &[Channels], "sound card", "add what this machine plays";
        FindStations "find_stations" ["/"] in &[Channels, Directory], "find", "find stations in the directory";
        Discover "discover" ["n"] in ANYWHERE, "discover", "discover stations like your music";
        Rename "rename" ["r"] in &[Channels, Songs, History], "rename", "rename the channel or the song";
        PauseStation "pause_station" ["p"] in &[Channels], "pause", "pause or resume the station";
        PauseOthers "pause_others" ["P"] in &[Channels], "pause others", "pause all but the playing one; again: undo";
        Remove "remove" ["d", "delete"] in &[Channels, Songs], "remove", "remove the station, or forget the song";
        Filter "filter" ["F"] in &[Channels], "filter", "filter the channels by name or title";
        Sort "sort" ["o"] in &[Channels, Songs, Discover], "sort", "change the order";
    }
    "Moving" {
        Up "up" ["up", "k"] in ANYWHERE, "up", "up";
        Down "down" ["down", "j"] in ANYWHERE, "down", "down";
        PageUp "page_up" ["pageup", "ctrl-u"] in ANYWHERE, "page up", "a page up";
        PageDown "page_down" ["pagedown", "ctrl-d"] in ANYWHERE, "page down", "a page down";
        First "first" ["home", "g"] in ANYWHERE, "first", "the first row";
        Last "last" ["end", "G"] in ANYWHERE, "last", "the last row";
        Cancel "cancel" ["esc"] in ANYWHERE, "back", "drop the pick or the filter, or go back";
    }
    "Views" {
        ShowChannels "channels" ["1"] in ANYWHERE, "Channels", "Channels";
        ShowClusters "clusters" ["2"] in ANYWHERE, "Clusters", "Clusters and the map";
        ShowSongs "songs" ["3"] in ANYWHERE, "Songs", "Songs";
        ShowHistory "history" ["4"] in ANYWHERE, "History", "History";
        ShowSummary "summary" ["5"] in ANYWHERE, "Summary", "the last summary";
        ShowAlerts "alerts" ["6"] in ANYWHERE, "Alerts", "Alerts";
        ShowReports "reports" ["7"] in ANYWHERE, "Reports", "Reports";
        NextReport "next_report" ["o"] in &[Reports], "next report", "the next report";
        Period "period" ["p"] in &[Reports], "period", "report on 1, 7 or 30 days";
        NextView "next_view" ["tab"] in ANYWHERE, "next view", "the next view";
        PreviousView "previous_view" ["shift-tab"] in ANYWHERE, "previous view", "the view before";
    }
    "Program" {
        Theme "theme" ["t"] in ANYWHERE, "theme", "the next theme";
        Redraw "redraw" ["ctrl-l"] in ANYWHERE, "redraw", "draw the screen afresh";
        Help "help" ["?", "f1"] in ANYWHERE, "help", "this help";
        Suspend "suspend" ["ctrl-z"] in ANYWHERE, "suspend", "to the shell until `fg`; sound goes on";
        LeaveRunning "leave_running" ["D"] in ANYWHERE, "leave running", "quit, and leave the engine running";
        Quit "quit" ["q"] in ANYWHERE, "quit", "quit";
    }
}

impl Action {
    pub fn entry(self) -> &'static Entry {
        &TABLE[self as usize]
    }
}

impl View {
    /// The views in the header, with the action that shows each.
    pub const TABS: [(Self, Action); 7] = [
        (Channels, Action::ShowChannels),
        (Clusters, Action::ShowClusters),
        (Songs, Action::ShowSongs),
        (History, Action::ShowHistory),
        (Summary, Action::ShowSummary),
        (Alerts, Action::ShowAlerts),
        (Reports, Action::ShowReports),
    ];
}
