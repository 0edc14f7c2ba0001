//! The radio-browser.info directory of stations.

use super::http::Client;
use super::{Address, Network, SourceError, limits};
use crate::text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::time::Duration;
use url::form_urlencoded;

const PUBLIC: &str = "https://all.api.radio-browser.info/";
/// With these, a search that finds every server dead still ends within 15 s.
const MIRRORS_TRIED: usize = 2;
const SEARCH_WAIT: Duration = Duration::from_secs(4);
const SIDE_REQUEST_WAIT: Duration = Duration::from_millis(2500);

/// A station in the directory. Its codec and bit rate are only what someone entered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub uuid: String,
    pub name: String,
    pub url: String,
    pub country: Option<String>,
    pub tags: Vec<String>,
    pub codec: Option<String>,
    pub kbps: Option<u32>,
    pub votes: u32,
}

#[derive(Clone, Debug)]
pub struct Directory {
    client: Client,
    entrance: Address,
}

impl Directory {
    /// With no `server`, the public ones are used.
    pub fn new(network: Network, server: Option<Address>) -> Self {
        let entrance = server.unwrap_or_else(|| Address::parse(PUBLIC).expect("a valid address"));
        Self {
            client: Client::uncounted(network, entrance.clone().into()),
            entrance,
        }
    }

    /// Working stations whose name holds `words`, the most listened to first.
    pub async fn search(
        &self,
        words: &str,
        tag: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Found>, SourceError> {
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("name", words.trim())
            .extend_pairs(tag.map(|tag| ("tag", tag.trim().to_lowercase())))
            .append_pair("limit", &limit.to_string())
            .extend_pairs([
                ("hidebroken", "true"),
                ("order", "clickcount"),
                ("reverse", "true"),
            ])
            .finish();
        let path = format!("json/stations/search?{query}");
        let mut failure = SourceError::NoAnswer;
        for server in self.servers().await {
            match self
                .ask::<Vec<serde_json::Value>>(&server, &path, SEARCH_WAIT)
                .await
            {
                Ok(rows) => {
                    let mut seen = HashSet::new();
                    let found = rows.iter().filter_map(Found::read);
                    return Ok(found
                        .filter(|found| seen.insert(found.uuid.clone()))
                        .take(limit)
                        .collect());
                }
                Err(error) => failure = error,
            }
        }
        Err(SourceError::Directory(Box::new(failure)))
    }

    /// Tells the directory that a user chose this station, which is how it ranks them.
    pub async fn count_pick(&self, uuid: &str) {
        let uuid: String = form_urlencoded::byte_serialize(uuid.as_bytes()).collect();
        let path = format!("json/url/{uuid}");
        if let Err(error) = self
            .ask::<serde_json::Value>(&self.entrance, &path, SIDE_REQUEST_WAIT)
            .await
        {
            tracing::debug!("the directory did not count a pick: {error}");
        }
    }

    /// A few of the mirrors that the entrance names, in random order, and then the entrance.
    async fn servers(&self) -> Vec<Address> {
        #[derive(Deserialize)]
        struct Mirror {
            name: String,
        }
        let host = self.entrance.url().host_str().unwrap_or_default();
        let in_our_domain = |mirror: &Address| {
            let name = mirror.url().host_str().unwrap_or_default();
            name == host || host.starts_with("all.") && name.ends_with(&host["all".len()..])
        };
        let named: Vec<Mirror> = self
            .ask(&self.entrance, "json/servers", SIDE_REQUEST_WAIT)
            .await
            .unwrap_or_default();
        let mirrors = named
            .iter()
            .filter_map(|mirror| self.entrance.follow(&format!("//{}/", mirror.name)).ok());
        let mut servers = Vec::from_iter(mirrors.filter(in_our_domain).collect::<HashSet<_>>());
        fastrand::shuffle(&mut servers);
        servers.truncate(MIRRORS_TRIED);
        servers.push(self.entrance.clone());
        servers
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        server: &Address,
        path: &str,
        wait: Duration,
    ) -> Result<T, SourceError> {
        let address = server.follow(&format!(
            "{}/{path}",
            server.url().path().trim_end_matches('/')
        ))?;
        let download = self
            .client
            .download(&address, None, "answer", limits::LIST_BYTES);
        let bytes = tokio::time::timeout(wait, download)
            .await
            .or(Err(SourceError::NoAnswer))??;
        serde_json::from_slice(&bytes).or(Err(SourceError::NotADirectory))
    }
}

impl Found {
    /// Anyone may edit the directory, so each field is optional and is cleaned.
    fn read(row: &serde_json::Value) -> Option<Self> {
        let text =
            |key: &str| Some(text::clean(row[key].as_str()?)).filter(|text| !text.is_empty());
        let number = |key: &str| u32::try_from(row[key].as_u64()?).ok();
        // The address as entered outlives the one that it resolved to.
        let address = ["url", "url_resolved"]
            .iter()
            .find_map(|&key| Address::parse(row[key].as_str()?).ok())?;
        let tags = text("tags").unwrap_or_default();
        Some(Self {
            uuid: text("stationuuid")?,
            name: text("name").unwrap_or_else(|| address.default_name()),
            url: address.with_password().to_owned(),
            country: text("countrycode").or_else(|| text("country")),
            tags: tags
                .split(',')
                .map(str::trim)
                .filter(|tag| !tag.is_empty())
                .map(String::from)
                .collect(),
            codec: text("codec").filter(|codec| codec != "UNKNOWN"),
            kbps: number("bitrate").filter(|&kbps| kbps > 0),
            votes: number("votes").unwrap_or(0),
        })
    }
}
