//! The radio-browser.info directory of stations. It learns what is searched for, and nothing else:
//! which station the user then adds is not reported.
//!
//! The server matches a name against one phrase only. So it is asked for the most telling word, and
//! its pages are sifted here for the others.

mod found;
mod servers;

pub use found::Found;

use super::{Address, Network, SourceError};
use crate::text::Words;
use serde::{Deserialize, Serialize};
use servers::Servers;
use std::collections::HashSet;
use url::form_urlencoded;

/// Rows in one request: about 600 kB, before compression.
const MOST_ROWS_AT_ONCE: usize = 500;
/// Rows that one search looks through.
pub const MOST_ROWS: usize = 10_000;
/// Results that the screen lists.
pub const MOST_LISTED: usize = 200;
/// So many names hold one of these that any other word narrows a search more.
const COMMON_WORDS: [&str; 6] = ["fm", "hits", "live", "music", "radio", "the"];

/// What a station must match. Whatever is empty matches all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    /// Each occurs in its name, in any order.
    pub words: String,
    /// It has every one of these, whole.
    pub tags: Vec<String>,
    /// A two-letter code, or part of the country's English name.
    pub country: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub found: Vec<Found>,
    /// Further stations match, or may.
    pub more: bool,
}

#[derive(Clone)]
pub struct Directory {
    servers: Servers,
}

impl Directory {
    /// The servers are tried in turn. With none, the public ones are used.
    pub fn new(network: Network, servers: impl IntoIterator<Item = Address>) -> Self {
        Self {
            servers: Servers::new(network, servers.into_iter().collect()),
        }
    }

    /// Up to `limit` working stations after the first `skip`, the most listened to first.
    pub async fn search(
        &self,
        search: &Search,
        skip: usize,
        limit: usize,
    ) -> Result<Page, SourceError> {
        let mut words: Vec<_> = search.words.split_whitespace().collect();
        words.sort_by_key(|word| {
            (
                !COMMON_WORDS.contains(&&*word.to_lowercase()),
                word.chars().count(),
            )
        });
        let query = search.query(words.pop());
        let other_words = Words::new(&words.join(" "));
        let wanted = skip.saturating_add(limit);
        // Some rows are unusable, and one more than is wanted shows that there are more.
        let at_once = match other_words.is_empty() {
            true => wanted.saturating_add(20).min(MOST_ROWS_AT_ONCE),
            false => MOST_ROWS_AT_ONCE,
        };
        let (mut servers, mut seen, mut page) =
            (self.servers.clone(), HashSet::new(), Page::default());
        for offset in (0..MOST_ROWS).step_by(at_once) {
            let path = format!("json/stations/search?{query}&offset={offset}&limit={at_once}");
            let rows = servers.ask(&path).await;
            let rows = rows.map_err(|error| SourceError::Directory(Box::new(error)))?;
            let known = seen.len();
            let unseen = rows
                .iter()
                .filter(|row| seen.insert(row["stationuuid"].to_string()));
            let found = unseen.filter_map(Found::read);
            page.found
                .extend(found.filter(|found| other_words.are_in([&*found.name])));
            page.more = rows.len() >= at_once && seen.len() > known;
            if !page.more || page.found.len() > wanted {
                break;
            }
        }
        page.more |= page.found.len() > wanted;
        page.found.truncate(wanted);
        page.found.drain(..skip.min(page.found.len()));
        Ok(page)
    }
}

impl Search {
    fn query(&self, word: Option<&str>) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(word.map(|word| ("name", word)));
        let tags = self.tags.iter().flat_map(|tags| tags.split(','));
        let tags = tags.map(|tag| tag.trim().to_lowercase());
        let tags: Vec<_> = tags.filter(|tag| !tag.is_empty()).collect();
        if let [first, others @ ..] = &tags[..] {
            query.extend_pairs([("tag", &**first), ("tagExact", "true")]);
            if !others.is_empty() {
                query.append_pair("tagList", &others.join(","));
            }
        }
        if let Some(country) = self.country.as_deref().map(str::trim) {
            match country.len() {
                2 => query.append_pair("countrycode", &country.to_uppercase()),
                _ => query.append_pair("country", country),
            };
        }
        query.extend_pairs([
            ("hidebroken", "true"),
            ("order", "clickcount"),
            ("reverse", "true"),
        ]);
        query.finish()
    }
}
