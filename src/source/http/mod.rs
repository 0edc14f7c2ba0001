//! HTTP as radio servers speak it, SHOUTcast 1's dialect included.
//!
//! A [`Client`] asks on behalf of one station. It follows redirects by itself, so that at each step
//! it decides which of the station's headers and cookies may go along.

mod cookies;
mod failure;
mod inflate;
mod network;
mod response;

pub use network::{Network, Traffic};
pub(super) use response::Response;

use super::{Address, Endpoint, SourceError, limits};
use crate::text;
use cookies::Jar;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT_ENCODING, HeaderName, HeaderValue, LOCATION, RANGE};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Makes one station's requests, and counts what they bring. Clones share their cookies.
#[derive(Clone)]
pub(super) struct Client {
    pub network: Network,
    pub traffic: Traffic,
    pub endpoint: Arc<Endpoint>,
    /// How long a server may be silent before its answer and within it. `None` leaves that to the
    /// caller.
    pub patience: Option<Duration>,
    cookies: Arc<Mutex<Jar>>,
}

impl Client {
    pub fn new(network: Network, endpoint: Endpoint, traffic: Traffic) -> Self {
        Self {
            network,
            traffic,
            endpoint: Arc::new(endpoint),
            patience: None,
            cookies: Arc::default(),
        }
    }

    /// For a new connection, which must not present an expired session.
    pub fn with_no_cookies(self) -> Self {
        Self {
            cookies: Arc::default(),
            ..self
        }
    }

    /// Asks for a stream, with titles between its bytes.
    pub async fn listen(&self, address: &Address) -> Result<Response, SourceError> {
        let titles = HeaderName::from_static("icy-metadata");
        self.request(address, Some((titles, 1.into()))).await
    }

    /// Downloads a text, which the server may compress. Also gives where the redirects ended.
    pub async fn read_text(
        &self,
        address: &Address,
        what: &'static str,
        limit: usize,
    ) -> Result<(String, Address), SourceError> {
        let gzip = (ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        let mut response = self.request(address, Some(gzip)).await?;
        let bytes = response.read_to_end(what, limit).await?;
        Ok((text::decode(&bytes, None), response.address))
    }

    /// Downloads a whole resource, or a range of it.
    pub async fn download(
        &self,
        address: &Address,
        range: Option<&Range<u64>>,
        what: &'static str,
        limit: usize,
    ) -> Result<Vec<u8>, SourceError> {
        const PARTIAL_CONTENT: u16 = 206;
        let wanted = range.and_then(|range| {
            let bytes = format!("bytes={}-{}", range.start, range.end.saturating_sub(1));
            Some((RANGE, bytes.try_into().ok()?))
        });
        let mut response = self.request(address, wanted).await?;
        let mut bytes = response.read_to_end(what, limit).await?;
        if let Some(range) = range.filter(|_| response.status != PARTIAL_CONTENT) {
            let within = |at: u64| at.min(bytes.len() as u64) as usize;
            bytes = bytes[within(range.start)..within(range.end)].to_vec();
        }
        Ok(bytes)
    }

    async fn request(
        &self,
        address: &Address,
        header: Option<(HeaderName, HeaderValue)>,
    ) -> Result<Response, SourceError> {
        let mut address = address.clone();
        for _ in 0..=limits::REDIRECTS {
            let mut headers = self.endpoint.headers_for(&address);
            if let Some((name, value)) = &header {
                headers.insert(name, value.clone());
            }
            self.cookies.lock().add_to(&mut headers, &address);
            let answer = async {
                let body = self.network.send(&address, headers).await?;
                Response::new(address, body, self.traffic.clone(), self.patience).await
            };
            let mut response = within(self.patience, answer).await??;
            (self.cookies.lock()).keep(&response.headers, &response.address);
            match (response.status, response.headers.get(LOCATION)) {
                (200..300, _) => {
                    response.start_inflating().await?;
                    return Ok(response);
                }
                (300..400, Some(location)) => {
                    let location = String::from_utf8_lossy(location.as_bytes());
                    address = response.address.follow(&location)?;
                }
                _ => return Err(failure::refusal(&response)),
            }
        }
        Err(SourceError::Redirects)
    }
}

async fn within<T>(
    patience: Option<Duration>,
    work: impl Future<Output = T>,
) -> Result<T, SourceError> {
    match patience {
        Some(patience) => {
            (tokio::time::timeout(patience, work).await).or(Err(SourceError::NoAnswer))
        }
        None => Ok(work.await),
    }
}

/// Reads a header's date. Cookies may have dashes between the day, the month and the year.
fn date(text: &str) -> Option<jiff::Timestamp> {
    let parser = jiff::fmt::rfc2822::DateTimeParser::new().relaxed_weekday(true);
    parser.parse_timestamp(text.trim().replace('-', " ")).ok()
}
