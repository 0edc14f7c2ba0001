//! `stations.toml`: a `[[station]]` table for each station or sound card.

use super::document::{self, Source};
use super::{ConfigError, Home, LevelDb, StationAlerts};
use crate::source::{Address, Endpoint, Headers, secrets};
use crate::text::{self, Charset};
use crate::titles::TitleFormat;
use crate::when;
use serde::Deserialize;
use std::collections::HashSet;
use std::time::Duration;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table};

/// What `input` holds to mean whatever the machine plays.
const DEFAULT_INPUT: &str = "default";
/// Leaves room for a number within the longest text that is kept.
const MOST_UNNUMBERED_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Stream(Address),
    /// A sound card's device. `None` is what the machine plays.
    Input(Option<String>),
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stream(address) => address.fmt(f),
            Self::Input(device) => {
                write!(f, "input:{}", device.as_deref().unwrap_or(DEFAULT_INPUT))
            }
        }
    }
}

/// One channel, as the user set it up.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Entry {
    pub name: String,
    pub origin: Origin,
    pub paused: bool,
    pub charset: Option<Charset>,
    pub title_format: Option<TitleFormat>,
    /// Sent with a stream's requests.
    pub headers: Headers,
    /// For how long its audio is kept on disk, if it is recorded.
    pub record: Option<Duration>,
    /// The channel whose programme it should carry.
    pub copy_of: Option<String>,
    pub alerts: StationAlerts,
}

impl Entry {
    pub fn new(name: &str, origin: Origin) -> Self {
        Self {
            name: secrets::public_name(name),
            origin,
            paused: false,
            charset: None,
            title_format: None,
            headers: Headers::default(),
            record: None,
            copy_of: None,
            alerts: StationAlerts::default(),
        }
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.origin, Origin::Stream(_))
    }

    /// Where to connect, unless this is a sound card.
    pub fn endpoint(&self) -> Option<Endpoint> {
        match &self.origin {
            Origin::Stream(address) => Some(Endpoint {
                address: address.clone(),
                headers: self.headers.clone(),
            }),
            Origin::Input(_) => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    url: Option<String>,
    input: Option<String>,
    #[serde(default)]
    paused: bool,
    charset: Option<Charset>,
    title_format: Option<TitleFormat>,
    #[serde(default)]
    headers: Headers,
    record: Option<String>,
    copy_of: Option<String>,
    dead_air_seconds: Option<u32>,
    offline_seconds: Option<u32>,
    one_side_seconds: Option<u32>,
    phase_seconds: Option<u32>,
    clipping_seconds: Option<u32>,
    low_level_seconds: Option<u32>,
    low_level_db: Option<LevelDb>,
    mismatch_seconds: Option<u32>,
    loops: Option<bool>,
    watch_learned_spots: Option<bool>,
    watch_learned_songs: Option<bool>,
    watch: Option<Vec<String>>,
}

impl TryFrom<Written> for Entry {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let name = harmless_name(&written.name);
        if name.is_empty() {
            return Err("a station's name is empty".into());
        }
        let origin = match (written.url, written.input) {
            (Some(url), None) => {
                Origin::Stream(Address::parse(&url).map_err(|error| format!("{name}: {error}"))?)
            }
            (None, Some(device)) => Origin::Input(
                Some(device).filter(|device| !device.eq_ignore_ascii_case(DEFAULT_INPUT)),
            ),
            _ => return Err(format!("{name} needs either a `url` or an `input`")),
        };
        let record = written.record.as_deref().map(keep).transpose();
        let record = record.map_err(|error| format!("{name}: `record`: {error}"))?;
        Ok(Self {
            name,
            origin,
            paused: written.paused,
            charset: written.charset,
            title_format: written.title_format,
            headers: written.headers,
            record,
            copy_of: written.copy_of.as_deref().map(harmless_name),
            alerts: StationAlerts {
                dead_air_seconds: written.dead_air_seconds,
                offline_seconds: written.offline_seconds,
                one_side_seconds: written.one_side_seconds,
                phase_seconds: written.phase_seconds,
                clipping_seconds: written.clipping_seconds,
                low_level_seconds: written.low_level_seconds,
                low_level_db: written.low_level_db,
                mismatch_seconds: written.mismatch_seconds,
                loops: written.loops,
                watch_learned_spots: written.watch_learned_spots,
                watch_learned_songs: written.watch_learned_songs,
                watch: written.watch,
            },
        })
    }
}

/// How long to keep recordings.
fn keep(text: &str) -> Result<Duration, String> {
    let length = when::parse_duration(text).map_err(|error| error.to_string())?;
    if length.is_zero() {
        Err("recordings cannot be kept for no time; give a length such as 7d".into())
    } else if !text.contains(char::is_alphabetic) {
        // Elsewhere that is seconds, and whoever writes 30 here means days.
        Err(format!(
            "\"{}\" needs a unit; give a length such as 12h or 30d",
            text::clean(text)
        ))
    } else {
        Ok(length)
    }
}

/// What a name from the file, or from a script that still uses it, stands for.
fn harmless_name(written: &str) -> String {
    secrets::cleaned_name(written).unwrap_or_else(|| text::clean(written))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    station: Vec<Entry>,
}

/// The stations file, open for editing. Names are unique in any letter case.
pub struct Stations {
    entries: Vec<Entry>,
    /// One for each entry, with the user's comments.
    tables: Vec<Table>,
    folded_names: HashSet<String>,
    /// The file has a name that holds a secret.
    needs_cleaning: bool,
}

impl Stations {
    pub fn load(home: &Home) -> Result<Vec<Entry>, ConfigError> {
        let (stations, _) = Self::read(home)?;
        if stations.needs_cleaning {
            // A file that cannot be written is still used, with the clean names.
            let _ = Self::edit(home, |_| Ok(()));
        }
        Ok(stations.entries)
    }

    /// Applies a change and writes the file, unless the change fails.
    pub fn edit<T>(
        home: &Home,
        change: impl FnOnce(&mut Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        let _lock = home.lock_for_editing()?;
        let (mut stations, mut document) = Self::read(home)?;
        let outcome = change(&mut stations)?;
        document["station"] = Item::ArrayOfTables(ArrayOfTables::from_iter(stations.tables));
        document::write(&home.stations(), &document)?;
        super::Rescue::of(home).discard();
        Ok(outcome)
    }

    fn read(home: &Home) -> Result<(Self, DocumentMut), ConfigError> {
        let source = Source::read(super::Rescue::of(home).file_to_read())?;
        let entries = source.parse::<File>()?.station;
        let mut document = source.editable()?;
        let tables = document
            .remove("station")
            .and_then(|item| item.into_array_of_tables().ok());
        let tables: Vec<Table> = tables.into_iter().flatten().collect();
        if tables.len() != entries.len() {
            return Err(ConfigError::Refused(format!(
                "{} must have a [[station]] table for each station",
                home.stations().display()
            )));
        }
        let mut stations = Self {
            entries,
            tables,
            folded_names: HashSet::new(),
            needs_cleaning: false,
        };
        stations.claim_written_names(home)?;
        Ok((stations, document))
    }

    /// Names that lost a secret may have become alike. They come last, and get a number if so.
    fn claim_written_names(&mut self, home: &Home) -> Result<(), ConfigError> {
        let (cleaned, kept): (Vec<_>, Vec<_>) = (0..self.entries.len()).partition(|&at| {
            let written = self.tables[at].get("name").and_then(Item::as_str);
            text::clean(written.unwrap_or_default()) != self.entries[at].name
        });
        for name in kept.into_iter().map(|at| &self.entries[at].name) {
            if !self.folded_names.insert(name.to_lowercase()) {
                return Err(ConfigError::Refused(format!(
                    "{} has two stations named {name}; rename one",
                    home.stations().display()
                )));
            }
        }
        for at in cleaned {
            let mut name = self.entries[at].name.clone();
            if self.folded_names.contains(&name.to_lowercase()) {
                name = self.free_name(&name);
            }
            self.claim(&name)?;
            document::set(&mut self.tables[at], "name", &name);
            self.entries[at].name = name;
            self.needs_cleaning = true;
        }
        Ok(())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The name itself if no station has it, else with a number after it.
    pub fn free_name(&self, name: &str) -> String {
        let name = secrets::public_name(name);
        let name = text::clean(&name.chars().take(MOST_UNNUMBERED_CHARS).collect::<String>());
        let numbered = |number: usize| match number {
            1 => name.clone(),
            _ => format!("{name} ({number})"),
        };
        let is_taken = |number| self.folded_names.contains(&numbered(number).to_lowercase());
        // Doubling and then halving, since a list may give thousands of stations one name.
        let (mut taken, mut free) = (0, 1);
        while is_taken(free) {
            (taken, free) = (free, 2 * free);
        }
        while taken + 1 < free {
            let middle = taken.midpoint(free);
            if is_taken(middle) {
                taken = middle;
            } else {
                free = middle;
            }
        }
        numbered(free)
    }

    pub fn add(&mut self, mut entry: Entry) -> Result<(), ConfigError> {
        if let Some(original) = &mut entry.copy_of {
            *original = self.named(original)?.name.clone();
        }
        self.claim(&entry.name)?;
        let mut table = Table::new();
        document::set(&mut table, "name", &entry.name);
        match &entry.origin {
            Origin::Stream(address) => document::set(&mut table, "url", address.with_password()),
            Origin::Input(device) => document::set(
                &mut table,
                "input",
                device.as_deref().unwrap_or(DEFAULT_INPUT),
            ),
        }
        if let Some(format) = &entry.title_format {
            document::set(&mut table, "title_format", format.to_string());
        }
        if let Some(charset) = entry.charset {
            document::set(&mut table, "charset", charset.to_string());
        }
        if !entry.headers.is_empty() {
            let headers = entry.headers.with_secrets();
            let lines = headers.map(|(name, value)| format!("{name}: {value}"));
            document::set(&mut table, "headers", Array::from_iter(lines));
        }
        if let Some(original) = &entry.copy_of {
            document::set(&mut table, "copy_of", original);
        }
        if entry.paused {
            document::set(&mut table, "paused", true);
        }
        self.tables.push(table);
        self.entries.push(entry);
        Ok(())
    }

    pub fn remove(&mut self, name: &str) -> Result<Entry, ConfigError> {
        let at = self.find(name)?;
        self.redirect_copies(at, None);
        self.tables.remove(at);
        self.folded_names
            .remove(&self.entries[at].name.to_lowercase());
        Ok(self.entries.remove(at))
    }

    /// Gives the old name and the new, as the file spells them.
    pub fn rename(&mut self, name: &str, to: &str) -> Result<(String, String), ConfigError> {
        let (at, to) = (self.find(name)?, secrets::public_name(to));
        self.folded_names
            .remove(&self.entries[at].name.to_lowercase());
        self.claim(&to)?;
        self.redirect_copies(at, Some(&to));
        document::set(&mut self.tables[at], "name", &to);
        Ok((
            std::mem::replace(&mut self.entries[at].name, to.clone()),
            to,
        ))
    }

    /// Gives the name as the file spells it.
    pub fn set_paused(&mut self, name: &str, paused: bool) -> Result<String, ConfigError> {
        let at = self.find(name)?;
        if std::mem::replace(&mut self.entries[at].paused, paused) != paused {
            document::set(&mut self.tables[at], "paused", paused);
        }
        Ok(self.entries[at].name.clone())
    }

    pub fn named(&self, name: &str) -> Result<&Entry, ConfigError> {
        Ok(&self.entries[self.find(name)?])
    }

    /// `length` is how long to keep the audio, as the user wrote it. `None` stops recording.
    pub fn set_recording(
        &mut self,
        name: &str,
        length: Option<&str>,
    ) -> Result<Entry, ConfigError> {
        let at = self.find(name)?;
        self.entries[at].record = length.map(keep).transpose().map_err(ConfigError::Refused)?;
        match length {
            Some(length) => document::set(&mut self.tables[at], "record", length),
            None => drop(self.tables[at].remove("record")),
        }
        Ok(self.entries[at].clone())
    }

    /// Makes the copies of one station copies of another name, or of nothing.
    fn redirect_copies(&mut self, original: usize, to: Option<&str>) {
        let original = self.entries[original].name.to_lowercase();
        for (entry, table) in self.entries.iter_mut().zip(&mut self.tables) {
            if entry
                .copy_of
                .as_ref()
                .is_some_and(|name| name.to_lowercase() == original)
            {
                entry.copy_of = to.map(str::to_owned);
                match to {
                    Some(to) => document::set(table, "copy_of", to),
                    None => drop(table.remove("copy_of")),
                }
            }
        }
    }

    fn find(&self, name: &str) -> Result<usize, ConfigError> {
        find_name(self.entries.iter().map(|entry| entry.name.as_str()), name)
    }

    fn claim(&mut self, name: &str) -> Result<(), ConfigError> {
        if name.is_empty() {
            Err(ConfigError::Refused(
                "a station needs a name; give it one".into(),
            ))
        } else if self.folded_names.insert(name.to_lowercase()) {
            Ok(())
        } else {
            Err(ConfigError::Refused(format!(
                "a station is already named {name}; choose another name"
            )))
        }
    }
}

/// The place of the name that the user means, in any letter case.
pub fn find_name<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
) -> Result<usize, ConfigError> {
    let wanted = harmless_name(wanted);
    let folded = wanted.to_lowercase();
    let exact = names.clone().position(|name| name == wanted);
    let found = exact.or_else(|| names.clone().position(|name| name.to_lowercase() == folded));
    found.ok_or_else(|| {
        let next_step = match names
            .clone()
            .find(|name| name.to_lowercase().contains(&folded))
        {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => "`tunewatch stations` lists them".into(),
        };
        ConfigError::Refused(format!("no station is named \"{wanted}\"; {next_step}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::fs;

    const TWO: &str = "# Mornings\n[[station]]\nname = \"Café\" # quiet\nurl = \"http://127.0.0.1:1/a\"\n\n\
                       # Nights\n[[station]]\nname = \"Card\"\ninput = \"default\"\ndead_air_seconds = 0\n";

    fn home_with(bytes: impl AsRef<[u8]>) -> (Home, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        fs::write(home.stations(), bytes).unwrap();
        (home, folder)
    }

    fn load(bytes: impl AsRef<[u8]>) -> Vec<Entry> {
        let (home, _folder) = home_with(bytes);
        Stations::load(&home).unwrap()
    }

    fn stream(name: &str) -> Entry {
        Entry::new(
            name,
            Origin::Stream(Address::parse("http://127.0.0.1:1/new").unwrap()),
        )
    }

    #[test]
    fn edits_keep_comments_and_order() {
        let (home, _folder) = home_with(TWO);
        Stations::edit(&home, |stations| stations.rename("CAFÉ", "Bistro")).unwrap();
        Stations::edit(&home, |stations| stations.add(stream("New"))).unwrap();
        let added = "\n[[station]]\nname = \"New\"\nurl = \"http://127.0.0.1:1/new\"\n";
        assert_eq!(
            fs::read_to_string(home.stations()).unwrap(),
            TWO.replace("Café", "Bistro") + added
        );
    }

    #[test]
    fn a_file_saved_another_way_reads_the_same() {
        let clean = load(TWO);
        let utf16 = format!("\u{feff}{TWO}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            TWO.replace('\n', "\r\n").into_bytes(),
            format!("\u{feff}{TWO}").into_bytes(),
            TWO.replace("station", "Station")
                .replace("name", "NAME")
                .into_bytes(),
            utf16,
        ] {
            assert_eq!(load(bytes), clean);
        }
    }

    #[test]
    fn a_refused_edit_or_a_broken_file_is_left_untouched() {
        for text in [TWO, "[[station]]\nname = \"half"] {
            let (home, _folder) = home_with(text);
            assert!(Stations::edit(&home, |stations| stations.add(stream("card"))).is_err());
            assert_eq!(fs::read_to_string(home.stations()).unwrap(), text);
        }
    }

    #[test]
    fn stations_of_one_name_are_numbered_in_turn() {
        let (home, _folder) = home_with("");
        let add = |stations: &mut Stations| {
            (0..70).try_for_each(|_| stations.add(stream(&stations.free_name("FM"))))
        };
        Stations::edit(&home, add).unwrap();
        let names = Stations::load(&home)
            .unwrap()
            .into_iter()
            .map(|entry| entry.name);
        assert!(
            names
                .skip(1)
                .eq((2..=70).map(|number| format!("FM ({number})")))
        );
    }

    #[test]
    fn a_file_too_large_to_read_is_not_written() {
        let (home, _folder) = home_with(TWO);
        let long = Address::parse(&format!("http://a.test/{}", "a".repeat(8000))).unwrap();
        let refusal = Stations::edit(&home, |stations| {
            (0..1100).try_for_each(|n| {
                stations.add(Entry::new(&n.to_string(), Origin::Stream(long.clone())))
            })
        });
        assert!(refusal.unwrap_err().to_string().contains("8 MB"));
        assert_eq!(fs::read_to_string(home.stations()).unwrap(), TWO);
    }

    #[test]
    fn errors_never_show_a_password() {
        for line in [
            "url = \"ftp://u:secret@h/\"",
            "url = \"http://u:secret@h/",
            "paused = \"http://u:secret@h/\"",
            "paused = \"http://h/?secret\"",
            "url = \"http://h/\"\nheaders = [\"secret\"]",
            "url = \"http://h/\"\nheaders = [[\"Cookie: secret\"]]",
        ] {
            let (home, _folder) = home_with(format!("[[station]]\nname = \"a\"\n{line}\n"));
            let error = Stations::load(&home).unwrap_err().to_string();
            assert!(
                error.contains("line") && !error.contains("secret"),
                "{error}"
            );
        }
    }

    #[test]
    fn names_that_hold_secrets_are_cleaned_in_the_file_and_still_answer() {
        let names = ["http://a:secret@h/", "http://b:secret@h/", "h:1/;k=secret"];
        let table = |name| format!("[[station]]\nname = \"{name}\"\nurl = \"http://h/\"\n");
        let (home, _folder) = home_with(names.map(table).concat());
        let entries = Stations::load(&home).unwrap();
        assert_eq!(entries[1].name, format!("{} (2)", entries[0].name));
        let written = fs::read_to_string(home.stations()).unwrap();
        assert!(!written.contains("secret"), "{written}");
        assert_eq!(Stations::load(&home).unwrap(), entries);
        let removed = Stations::edit(&home, |stations| stations.remove(names[2]));
        assert_eq!(removed.unwrap(), entries[2]);
    }

    #[test]
    fn headers_survive_the_file() {
        let (home, _folder) = home_with("");
        let mut entry = stream("A");
        entry.headers = Headers::parse(["Referer: http://h/", "X-Key: \"é\""]).unwrap();
        Stations::edit(&home, |stations| stations.add(entry.clone())).unwrap();
        assert_eq!(Stations::load(&home).unwrap(), [entry]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_announced_name_survives_the_file(name in "x[\"'\\\\\n#\\[\\]=é日\u{1b} ]{0,12}") {
            let (home, _folder) = home_with("");
            let added = Stations::edit(&home, |stations| {
                for _ in 0..2 {
                    stations.add(stream(&stations.free_name(&name)))?;
                }
                Ok(stations.entries().to_vec())
            });
            prop_assert_eq!(Stations::load(&home).unwrap(), added.unwrap());
        }
    }
}
