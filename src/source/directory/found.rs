//! One row of the directory.

use crate::source::Address;
use crate::text;
use serde::{Deserialize, Serialize};

/// A station in the directory. Its codec and bit rate are only what someone entered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub uuid: String,
    pub name: String,
    /// Whole, since the directory publishes it.
    pub url: String,
    pub country: Option<String>,
    pub tags: Vec<String>,
    pub codec: Option<String>,
    pub kbps: Option<u32>,
    pub votes: u32,
}

impl Found {
    /// Anyone may edit the directory, so each field is optional and is cleaned.
    pub(super) fn read(row: &serde_json::Value) -> Option<Self> {
        let text =
            |key: &str| Some(text::clean(row[key].as_str()?)).filter(|text| !text.is_empty());
        let number = |key: &str| u32::try_from(row[key].as_u64()?).ok();
        // The directory's own check passes over a bad certificate, and only notes it.
        if number("ssl_error") == Some(1) {
            return None;
        }
        // The address as entered outlives the one that it resolved to.
        let address = ["url", "url_resolved"]
            .iter()
            .find_map(|&key| Address::parse(row[key].as_str()?).ok())?;
        let tags = text("tags").unwrap_or_default();
        Some(Self {
            uuid: text("stationuuid")?,
            name: address.name_from(&text("name").unwrap_or_default()),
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
