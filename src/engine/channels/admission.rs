//! Changes to the stations file, the same from the command line and from the screen. Each gives a
//! line that tells the user what happened.

use crate::config::{ConfigError, DirectorySettings, Entry, Home, Origin, Stations};
use crate::source::directory::{Directory, Found};
use crate::source::{self, Address, Network};
use crate::text::Charset;
use anyhow::{Context, Result};

/// Enough to know that it decodes, and its bit rate.
const PROBE_SECONDS: f64 = 2.0;
const MOST_RESULTS: usize = 50;
/// For the cost of stations that were not tried.
pub const USUAL_KBPS: f64 = 128.0;

pub struct NewStation {
    pub address: Address,
    /// `None` takes the name that the station announces.
    pub name: Option<String>,
    pub charset: Option<Charset>,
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
        let probe = source::probe(network, &self.address, self.charset, PROBE_SECONDS).await?;
        let name = self.write(home, listed_name.or(probe.name))?;
        let cost = source::daily_cost(probe.kbps);
        Ok(format!(
            "Added {name}: {} at {:.0} kbit/s, which costs {cost} while it is monitored.",
            probe.codec, probe.kbps
        ))
    }

    fn write(self, home: &Home, own_name: Option<String>) -> Result<String> {
        let own_name = own_name
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.address.default_name());
        add(
            home,
            self.name,
            &own_name,
            Origin::Stream(self.address),
            self.charset,
        )
    }
}

/// Blocks while it looks for the device.
pub fn add_input(home: &Home, device: Option<String>, name: Option<String>) -> Result<String> {
    let found = crate::sound::find_input(device.as_deref())?.device;
    let name = add(
        home,
        name,
        "Sound card",
        Origin::Input(device.map(|_| found.id)),
        None,
    )?;
    Ok(format!("Added {name}, which hears {}.", found.description))
}

/// The same source twice is taken for a slip, unless the user gives it a name of its own.
fn add(
    home: &Home,
    name: Option<String>,
    own_name: &str,
    origin: Origin,
    charset: Option<Charset>,
) -> Result<String> {
    Ok(Stations::edit(home, |stations| {
        let twin = stations
            .entries()
            .iter()
            .find(|entry| entry.origin == origin);
        if let (Some(twin), None) = (twin, &name) {
            return Err(ConfigError::Refused(format!(
                "you have that already, as {}; give it another name to add it twice",
                twin.name
            )));
        }
        let entry = Entry {
            charset,
            ..Entry::new(
                &name.unwrap_or_else(|| stations.free_name(own_name)),
                origin,
            )
        };
        let name = entry.name.clone();
        stations.add(entry).map(|()| name)
    })?)
}

pub fn remove(home: &Home, name: &str) -> Result<String> {
    let removed = Stations::edit(home, |stations| stations.remove(name))?;
    Ok(format!("Removed {}. Its history is kept.", removed.name))
}

pub fn set_paused(home: &Home, name: &str, paused: bool) -> Result<String> {
    let name = Stations::edit(home, |stations| stations.set_paused(name, paused))?;
    Ok(format!(
        "{} {name}.",
        if paused { "Paused" } else { "Resumed" }
    ))
}

pub async fn search(
    settings: &DirectorySettings,
    network: Network,
    words: &str,
    tag: Option<&str>,
) -> Result<Vec<Found>> {
    Ok(directory(settings, network)?
        .search(words, tag, MOST_RESULTS)
        .await?)
}

pub async fn add_found(
    home: &Home,
    settings: &DirectorySettings,
    network: Network,
    found: Found,
) -> Result<String> {
    let station = NewStation {
        address: Address::parse(&found.url)?,
        name: None,
        charset: None,
    };
    let added = station.add_as(home, &network, Some(found.name)).await?;
    directory(settings, network)?.count_pick(&found.uuid).await;
    Ok(added)
}

fn directory(settings: &DirectorySettings, network: Network) -> Result<Directory> {
    let server = settings.server.as_deref().map(Address::parse).transpose();
    Ok(Directory::new(
        network,
        server.context("the directory's server in the settings")?,
    ))
}
