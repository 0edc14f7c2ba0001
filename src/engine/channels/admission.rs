//! Changes to the stations file, the same from the command line and from the screen. Each gives a
//! line that tells the user what happened.

use crate::config::{ConfigError, DirectorySettings, Entry, Home, Origin, Settings, Stations};
use crate::discover::Candidate;
use crate::recorder::Archive;
use crate::source::directory::{Directory, Found, MOST_LISTED, Search};
use crate::source::{self, Address, Endpoint, Headers, Network};
use crate::text::Charset;
use crate::titles::TitleFormat;
use anyhow::{Context, Result};

/// Enough to know that it decodes, and its bit rate.
const PROBE_SECONDS: f64 = 2.0;
/// For the cost of stations that were not tried.
pub const USUAL_KBPS: f64 = 128.0;

pub struct NewStation {
    pub address: Address,
    /// `None` takes the name that the station announces.
    pub name: Option<String>,
    pub charset: Option<Charset>,
    pub title_format: Option<TitleFormat>,
    pub headers: Headers,
    /// The channel whose programme it should carry.
    pub copy_of: Option<String>,
}

impl NewStation {
    pub async fn add(self, home: &Home, network: &Network) -> Result<String> {
        self.add_as(home, network, None).await
    }

    pub fn add_unchecked(self, home: &Home) -> Result<String> {
        let name = self.write(home, None)?;
        Ok(format!(
            "Added {name} without trying it. At {USUAL_KBPS} kbit/s it would cost {}.",
            source::daily_cost(USUAL_KBPS)
        ))
    }

    async fn add_as(
        self,
        home: &Home,
        network: &Network,
        listed_name: Option<String>,
    ) -> Result<String> {
        let endpoint = Endpoint {
            address: self.address.clone(),
            headers: self.headers.clone(),
        };
        let probe = source::probe(network, endpoint, self.charset, PROBE_SECONDS).await?;
        let name = self.write(home, listed_name.or(probe.name))?;
        let cost = source::daily_cost(probe.kbps);
        Ok(format!(
            "Added {name}: {} at {:.0} kbit/s, which costs {cost} while it is monitored.",
            probe.codec, probe.kbps
        ))
    }

    fn write(self, home: &Home, own_name: Option<String>) -> Result<String> {
        let own_name = self.address.name_from(&own_name.unwrap_or_default());
        let entry = Entry {
            charset: self.charset,
            title_format: self.title_format,
            headers: self.headers,
            copy_of: self.copy_of,
            ..Entry::new(&own_name, Origin::Stream(self.address))
        };
        add(home, self.name, entry)
    }
}

/// Blocks while it looks for the device.
pub fn add_input(home: &Home, device: Option<String>, name: Option<String>) -> Result<String> {
    let found = crate::sound::find_input(device.as_deref())?.device;
    let entry = Entry::new("Sound card", Origin::Input(device.map(|_| found.id)));
    let name = add(home, name, entry)?;
    Ok(format!("Added {name}, which hears {}.", found.description))
}

/// The same source twice is taken for a slip, unless the user gives it a name of its own.
fn add(home: &Home, name: Option<String>, mut entry: Entry) -> Result<String> {
    Ok(Stations::edit(home, |stations| {
        let twin = stations
            .entries()
            .iter()
            .find(|known| known.origin == entry.origin);
        if let (Some(twin), None) = (twin, &name) {
            return Err(ConfigError::Refused(format!(
                "you have that already, as {}; give it another name to add it twice",
                twin.name
            )));
        }
        entry.name = match name {
            Some(name) => source::secrets::public_name(&name),
            None => stations.free_name(&entry.name),
        };
        let name = entry.name.clone();
        stations.add(entry).map(|()| name)
    })?)
}

pub fn remove(home: &Home, name: &str) -> Result<String> {
    let removed = Stations::edit(home, |stations| stations.remove(name))?;
    Ok(format!("Removed {}. Its history is kept.", removed.name))
}

/// Its recordings follow. Gives the old name and the new, as the file spells them.
pub fn rename(home: &Home, name: &str, to: &str) -> Result<(String, String)> {
    let archive = Archive::at(Settings::load(home)?.recorder.folder(home));
    Ok(Stations::edit(home, |stations| {
        let (old, new) = stations.rename(name, to)?;
        // Before the engine can see the new name, and make another folder for it.
        archive.rename(&old, &new).map_err(|error| {
            let folder = archive.root().display();
            ConfigError::Refused(format!("cannot rename its recordings in {folder}: {error}"))
        })?;
        Ok((old, new))
    })?)
}

pub fn set_paused(home: &Home, name: &str, paused: bool) -> Result<String> {
    let name = Stations::edit(home, |stations| stations.set_paused(name, paused))?;
    Ok(format!(
        "{} {name}.",
        if paused { "Paused" } else { "Resumed" }
    ))
}

/// For the screen. `tag` may be several, with commas between.
pub async fn search(
    settings: &DirectorySettings,
    network: Network,
    words: &str,
    tag: Option<&str>,
) -> Result<Vec<Found>> {
    let search = Search {
        words: words.to_owned(),
        tags: Vec::from_iter(tag.map(str::to_owned)),
        country: None,
    };
    let directory = directory(settings, network)?;
    Ok(directory.search(&search, 0, MOST_LISTED).await?.found)
}

pub async fn add_found(home: &Home, network: &Network, found: Found) -> Result<String> {
    let station = NewStation {
        address: Address::parse(&found.url)?,
        name: None,
        charset: None,
        title_format: None,
        headers: Headers::default(),
        copy_of: None,
    };
    station.add_as(home, network, Some(found.name)).await
}

/// The directory's stations with the most listeners, for `discover`.
pub async fn candidates(
    settings: &DirectorySettings,
    network: Network,
    tags: Vec<String>,
    country: Option<String>,
    most: usize,
) -> Result<Vec<Candidate>> {
    let search = Search {
        tags,
        country,
        ..Search::default()
    };
    let found = directory(settings, network)?
        .search(&search, 0, most)
        .await?
        .found;
    anyhow::ensure!(
        !found.is_empty(),
        "the directory has no such station; try another tag or country"
    );
    Ok(found.into_iter().filter_map(Candidate::found).collect())
}

pub fn entry_of(candidate: Candidate) -> Entry {
    Entry {
        charset: candidate.charset,
        headers: candidate.endpoint.headers,
        ..Entry::new(&candidate.name, Origin::Stream(candidate.endpoint.address))
    }
}

/// It was heard already, so it is not tried again.
pub fn add_discovered(home: &Home, mut entry: Entry) -> Result<String> {
    let name = Stations::edit(home, |stations| {
        let mut entries = stations.entries().iter();
        if let Some(twin) = entries.find(|own| own.origin == entry.origin) {
            let refusal = format!("you have that already, as {}", twin.name);
            return Err(ConfigError::Refused(refusal));
        }
        entry.name = stations.free_name(&entry.name);
        let name = entry.name.clone();
        stations.add(entry).map(|()| name)
    })?;
    Ok(format!(
        "Added {name}, which is downloaded all the time until you pause it."
    ))
}

/// The directory that the settings name.
pub fn directory(settings: &DirectorySettings, network: Network) -> Result<Directory> {
    let server = settings.server.as_deref().map(Address::parse).transpose();
    Ok(Directory::new(
        network,
        server.context("the directory's server in the settings")?,
    ))
}
