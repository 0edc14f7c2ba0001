//! Gets an answer from whichever of the directory's servers gives one first.
//!
//! The first server is asked alone. Whenever the newest request fails or has had its head start,
//! another begins: for the list of mirrors, then to each other server. Slow requests stay open.

use crate::source::http::Client;
use crate::source::{Address, Network, SourceError, Traffic, limits};
use serde_json::Value;
use std::collections::VecDeque;
use std::time::Duration;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};

/// The first name leads to any mirror. The others serve when it does not.
const PUBLIC: [&str; 4] = [
    "https://all.api.radio-browser.info/",
    "https://de1.api.radio-browser.info/",
    "https://de2.api.radio-browser.info/",
    "https://fi1.api.radio-browser.info/",
];
const HEAD_START: Duration = Duration::from_secs(2);
/// For one answer, over all servers.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
const MOST_SERVERS: usize = 8;

#[derive(Clone)]
pub struct Servers {
    network: Network,
    /// The one that answered last comes first.
    known: Vec<Address>,
}

enum Question {
    Rows(Address),
    Mirrors(Address),
}

impl Servers {
    pub fn new(network: Network, mut known: Vec<Address>) -> Self {
        if known.is_empty() {
            known.extend(
                PUBLIC
                    .iter()
                    .filter_map(|server| Address::parse(server).ok()),
            );
        }
        Self { network, known }
    }

    /// The rows at this path. If no server gives them, the first failure says why.
    pub async fn ask(&mut self, path: &str) -> Result<Vec<Value>, SourceError> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let mut unasked: VecDeque<_> = self.known.iter().cloned().map(Question::Rows).collect();
        unasked.insert(1, Question::Mirrors(self.known[0].clone()));
        let (mut open, mut failure) = (JoinSet::new(), None);
        while Instant::now() < deadline {
            if let Some(question) = unasked.pop_front() {
                open.spawn(question.put(self.network.clone(), path.to_owned()));
            }
            let until = match unasked.is_empty() {
                true => deadline,
                false => deadline.min(Instant::now() + HEAD_START),
            };
            match timeout_at(until, open.join_next()).await {
                Ok(Some(Ok((Question::Rows(server), Ok(rows))))) => {
                    self.known.sort_by_key(|known| *known != server);
                    return Ok(rows);
                }
                Ok(Some(Ok((Question::Rows(_), Err(error))))) => drop(failure.get_or_insert(error)),
                Ok(Some(Ok((Question::Mirrors(server), Ok(rows))))) => {
                    for mirror in mirrors(&server, &rows) {
                        if !self.known.contains(&mirror) && self.known.len() < MOST_SERVERS {
                            self.known.push(mirror.clone());
                            unasked.push_back(Question::Rows(mirror));
                        }
                    }
                }
                Ok(None) => break,
                Ok(Some(_)) | Err(_) => {}
            }
        }
        Err(failure.unwrap_or(SourceError::NoAnswer))
    }
}

impl Question {
    async fn put(self, network: Network, path: String) -> (Self, Result<Vec<Value>, SourceError>) {
        let answer = match &self {
            Self::Rows(server) => download(network, server, &path).await,
            Self::Mirrors(server) => download(network, server, "json/servers").await,
        };
        (self, answer)
    }
}

async fn download(
    network: Network,
    server: &Address,
    path: &str,
) -> Result<Vec<Value>, SourceError> {
    let folder = server.url().path().trim_end_matches('/');
    let address = server.follow(&format!("{folder}/{path}"))?;
    let client = Client::new(network, server.into(), Traffic::default());
    let (text, _) = client
        .read_text(&address, "answer", limits::LIST_BYTES)
        .await?;
    serde_json::from_str(&text).or(Err(SourceError::NotADirectory))
}

/// The mirrors that a server names within its own domain, in random order. A private server names
/// the public ones, and a search that was meant for it must not go there.
fn mirrors(server: &Address, rows: &[Value]) -> Vec<Address> {
    let host = server.url().host_str().unwrap_or_default();
    let is_in_domain = |mirror: &Address| {
        let name = mirror.url().host_str().unwrap_or_default();
        name == host || host.starts_with("all.") && name.ends_with(&host["all".len()..])
    };
    let named = rows
        .iter()
        .filter_map(|row| server.follow(&format!("//{}/", row["name"].as_str()?)).ok());
    let mut mirrors: Vec<_> = named.filter(is_in_domain).collect();
    fastrand::shuffle(&mut mirrors);
    mirrors
}
