//! `settings.toml`. [`SAMPLE`] describes every setting.

use super::document::{self, Source};
use super::{ConfigError, Home, LevelDb};
use crate::model::Voter;
use clap::ValueEnum;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A settings file with comments, in which every value is the default.
pub const SAMPLE: &str = include_str!("sample.toml");

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub library: LibrarySettings,
    pub hooks: HookSettings,
    pub playback: PlaybackSettings,
    pub data: DataSettings,
    pub rewind: RewindSettings,
    pub recorder: RecorderSettings,
    pub alerts: AlertSettings,
    pub directory: DirectorySettings,
    pub screen: ScreenSettings,
    /// Moved into `screen` once read.
    keys: BTreeMap<String, Keys>,
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self, ConfigError> {
        Self::of(&Source::read(&home.settings())?)
    }

    fn of(source: &Source) -> Result<Self, ConfigError> {
        let mut settings: Self = source.parse()?;
        let keys = std::mem::take(&mut settings.keys).into_iter();
        settings.screen.keys = keys.map(|(action, keys)| (action, keys.into())).collect();
        Ok(settings)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LibrarySettings {
    #[serde(deserialize_with = "voter_in_any_case")]
    pub voter: Voter,
    /// `None` is 50,000, or as many as the library has if that is more.
    pub max_songs: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    pub megabytes: u32,
    pub megabytes_a_day: u32,
}

impl Default for HookSettings {
    fn default() -> Self {
        let limits = crate::rewind::HookLimits::default();
        Self {
            megabytes: (limits.bytes / 1_000_000) as u32,
            megabytes_a_day: (limits.bytes_a_day / 1_000_000) as u32,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlaybackSettings {
    pub output: OutputChoice,
    #[serde(deserialize_with = "within::<0, 100, _, _>")]
    pub volume: u8,
    pub follow: bool,
    pub mpris: bool,
    pub save_folder: Option<PathBuf>,
    pub save_liked: bool,
}

impl Default for PlaybackSettings {
    fn default() -> Self {
        Self {
            output: OutputChoice::Auto,
            volume: 100,
            follow: false,
            mpris: true,
            save_folder: None,
            save_liked: false,
        }
    }
}

impl PlaybackSettings {
    pub fn save_folder(&self, home: &Home) -> PathBuf {
        (self.save_folder.as_deref()).map_or_else(|| home.saved(), in_user_folder)
    }
}

/// A path from the settings, where `~` and no root both mean the user's home.
fn in_user_folder(path: &Path) -> PathBuf {
    let user = std::env::home_dir().unwrap_or_default();
    user.join(path.strip_prefix("~").unwrap_or(path))
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecorderSettings {
    pub folder: Option<PathBuf>,
    pub leave_free_megabytes: u32,
}

impl Default for RecorderSettings {
    fn default() -> Self {
        // Twice what the cache of hooks leaves, so that recordings give way first.
        Self {
            folder: None,
            leave_free_megabytes: 1000,
        }
    }
}

impl RecorderSettings {
    pub fn folder(&self, home: &Home) -> PathBuf {
        (self.folder.as_deref()).map_or_else(|| home.data().join("recordings"), in_user_folder)
    }

    pub fn leave_free_bytes(&self) -> u64 {
        u64::from(self.leave_free_megabytes) * 1_000_000
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum OutputChoice {
    /// The default device for a screen on this machine; none under `serve` or over SSH.
    Auto,
    None,
    Default,
    Named(String),
}

impl From<String> for OutputChoice {
    fn from(name: String) -> Self {
        match name.trim().to_lowercase().as_str() {
            "auto" | "" => Self::Auto,
            "none" => Self::None,
            "default" => Self::Default,
            _ => Self::Named(name),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSettings {
    /// `None` is no limit.
    pub megabytes_a_day: Option<std::num::NonZeroU32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RewindSettings {
    #[serde(deserialize_with = "within::<1, 30, _, _>")]
    pub minutes: u32,
    /// `None` leaves it to the machine's memory.
    pub megabytes: Option<std::num::NonZeroU32>,
}

impl Default for RewindSettings {
    fn default() -> Self {
        Self {
            minutes: 30,
            megabytes: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AlertSettings {
    /// 0 turns the alert off, here and below.
    pub dead_air_seconds: u32,
    pub offline_seconds: u32,
    pub one_side_seconds: u32,
    pub phase_seconds: u32,
    pub clipping_seconds: u32,
    pub low_level_seconds: u32,
    pub low_level_db: LevelDb,
    pub mismatch_seconds: u32,
    pub loops: bool,
    pub watch_liked: bool,
    pub watch_learned_spots: bool,
    pub watch_learned_songs: bool,
    pub watch: Vec<String>,
    pub command: Option<String>,
    #[serde(deserialize_with = "within::<1, 3600, _, _>")]
    pub command_seconds: u32,
}

impl Default for AlertSettings {
    fn default() -> Self {
        Self {
            dead_air_seconds: 20,
            offline_seconds: 30,
            one_side_seconds: 30,
            phase_seconds: 30,
            clipping_seconds: 20,
            low_level_seconds: 60,
            low_level_db: LevelDb(-30.0),
            mismatch_seconds: 30,
            loops: true,
            watch_liked: true,
            watch_learned_spots: true,
            watch_learned_songs: false,
            watch: Vec::new(),
            command: None,
            command_seconds: 30,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DirectorySettings {
    pub server: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScreenSettings {
    pub theme: String,
    pub ascii: bool,
    pub low_bandwidth: bool,
    pub mouse: bool,
    /// The `[keys]` table: each action's keys, as written.
    #[serde(skip)]
    pub keys: BTreeMap<String, Vec<String>>,
}

impl Default for ScreenSettings {
    fn default() -> Self {
        Self {
            theme: "dark".into(),
            ascii: false,
            low_bandwidth: false,
            mouse: true,
            keys: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a key in quotes, or a list of them")]
enum Keys {
    One(String),
    Many(Vec<String>),
}

impl From<Keys> for Vec<String> {
    fn from(keys: Keys) -> Self {
        match keys {
            Keys::One(key) => vec![key],
            Keys::Many(keys) => keys,
        }
    }
}

/// Remembers the theme that the user switched to.
pub fn save_theme(home: &Home, name: &str) -> Result<(), ConfigError> {
    let _lock = home.lock_for_editing()?;
    let source = Source::read(&home.settings())?;
    Settings::of(&source)?;
    let mut settings = source.editable()?;
    if let Some(screen) = settings
        .entry("screen")
        .or_insert(toml_edit::table())
        .as_table_like_mut()
    {
        document::set(screen, "theme", name);
    }
    document::write(&home.settings(), &settings)
}

/// Gives another home the same sound output and folder for saved songs, and no other setting.
pub fn share_playback(from: &Home, to: &Home) -> Result<(), ConfigError> {
    let source = Source::read(&from.settings())?;
    let folder = Settings::of(&source)?.playback.save_folder(from);
    let mut shared = source.editable()?;
    shared.retain(|table, _| table == "playback");
    if let Some(playback) = shared
        .entry("playback")
        .or_insert(toml_edit::table())
        .as_table_like_mut()
    {
        document::set(playback, "save_folder", folder.to_string_lossy().as_ref());
    }
    document::write(&to.settings(), &shared)
}

fn voter_in_any_case<'de, D: Deserializer<'de>>(from: D) -> Result<Voter, D::Error> {
    let name = String::deserialize(from)?;
    Voter::from_str(name.trim(), true)
        .map_err(|_| D::Error::unknown_variant(&name, &["adaptive", "aligned", "meta"]))
}

fn within<'de, const LEAST: i64, const MOST: i64, T: TryFrom<i64>, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    let number = i64::deserialize(from)?;
    let fitting = T::try_from(number)
        .ok()
        .filter(|_| (LEAST..=MOST).contains(&number));
    fitting.ok_or_else(|| D::Error::custom(format!("{number} is not between {LEAST} and {MOST}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use std::path::Path;

    fn parse(text: &str) -> Result<Settings, ConfigError> {
        Settings::of(&Source::of_text(Path::new("settings.toml"), text)?)
    }

    #[test]
    fn the_sample_equals_the_defaults() {
        assert_eq!(parse(SAMPLE).unwrap(), Settings::default());
    }

    #[test]
    fn the_samples_examples_are_valid_too() {
        let is_example = |line: &&str| line.contains(" = ");
        let lines = SAMPLE
            .lines()
            .map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line));
        let settings = parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert!(settings.alerts.command.is_some() && !settings.screen.keys.is_empty());
    }

    #[test]
    fn letter_case_and_line_ends_do_not_matter() {
        let clean = parse("[library]\nvoter = \"meta\"\n[keys]\njump = [\"J\"]\n").unwrap();
        assert_eq!(clean.screen.keys["jump"], ["J"]);
        for end in ["\r\n", "\r", "\n\n"] {
            let text = ["[Library]", "VOTER = 'Meta'", "[KEYS]", "Jump = 'J'"].join(end);
            assert_eq!(parse(&text).unwrap(), clean);
        }
    }

    #[test]
    fn a_mistake_is_one_line_that_says_where() {
        for (text, cause) in [
            ("[alerts]\n\ndead_air = 3", "unknown field `dead_air`"),
            ("[playback]\n\nvolume = 300", "between 0 and 100"),
            ("[library]\n\nvoter = 'best'", "adaptive"),
            ("[screen]\n\ntheme = dark", "quoted"),
            (
                "[alerts]\n\noffline_seconds = '9'",
                "whole number without quotes",
            ),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains("line 3") && error.contains(cause), "{error}");
            assert_eq!(error.lines().count(), 1);
        }
    }

    #[test]
    fn saving_a_theme_keeps_the_comments() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        fs::write(home.settings(), SAMPLE).unwrap();
        save_theme(&home, "light").unwrap();
        let expected = SAMPLE.replace("theme = \"dark\"", "theme = \"light\"");
        assert_eq!(fs::read_to_string(home.settings()).unwrap(), expected);
    }
}
