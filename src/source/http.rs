//! HTTP as radio servers speak it, SHOUTcast 1's dialect included.

use super::{Address, Endpoint, SourceError, icy, limits};
use crate::text;
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION, RANGE};
use std::collections::HashMap;
use std::error::Error;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use tokio::time::Instant;

/// Icecast lets only five connections wait. At this pace 500 stations of one host take 5 s.
const TURN: Duration = Duration::from_millis(10);

/// Counts the bytes received. Clones share one count.
#[derive(Clone, Debug, Default)]
pub struct Traffic(Arc<AtomicU64>);

impl Traffic {
    pub fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// The process's way out: one TLS setup, the proxy variables, and a queue for each server.
#[derive(Clone, Debug)]
pub struct Network {
    client: reqwest::Client,
    next_turns: Arc<Mutex<HashMap<String, Instant>>>,
    last_request: Arc<Mutex<Instant>>,
}

impl Network {
    pub fn new() -> Result<Self, SourceError> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring builds with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = || {
            reqwest::Client::builder()
                .user_agent(concat!("tunewatch/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .http09_responses()
                .http1_title_case_headers()
                .http1_ignore_invalid_headers_in_responses(true)
                .http1_allow_spaces_after_header_name_in_responses(true)
                .http1_allow_obsolete_multiline_headers_in_responses(true)
        };
        // A machine with no certificates can still play every http:// station.
        let client = (builder()
            .build()
            .or_else(|_| builder().tls_certs_only([]).build()))
        .map_err(|error| SourceError::Setup(root_cause(error)))?;
        Ok(Self {
            client,
            next_turns: Arc::default(),
            last_request: Arc::new(Mutex::new(Instant::now())),
        })
    }

    pub fn since_last_request(&self) -> Duration {
        self.last_request.lock().elapsed()
    }

    /// Waits until this server may be sent another new listener.
    pub(super) async fn wait_turn(&self, address: &Address) {
        let turn = {
            let now = Instant::now();
            let mut next_turns = self.next_turns.lock();
            next_turns.retain(|_, next| *next > now);
            let next = next_turns.entry(address.server().to_owned()).or_insert(now);
            std::mem::replace(next, *next + TURN)
        };
        tokio::time::sleep_until(turn).await;
    }
}

/// Makes requests, and counts what they bring.
#[derive(Clone, Debug)]
pub(super) struct Client {
    pub network: Network,
    pub traffic: Traffic,
    pub endpoint: Arc<Endpoint>,
}

impl Client {
    pub fn uncounted(network: Network, endpoint: Endpoint) -> Self {
        Self {
            network,
            traffic: Traffic::default(),
            endpoint: Arc::new(endpoint),
        }
    }

    /// Asks for a stream, with titles between its bytes.
    pub async fn listen(&self, address: &Address) -> Result<Response, SourceError> {
        self.request(address, Some(("Icy-MetaData", "1"))).await
    }

    pub async fn get(&self, address: &Address) -> Result<Response, SourceError> {
        self.request(address, None).await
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
        let wanted =
            range.map(|range| format!("bytes={}-{}", range.start, range.end.saturating_sub(1)));
        let mut response = self
            .request(address, wanted.as_deref().map(|w| (RANGE.as_str(), w)))
            .await?;
        let mut bytes = response.read_to_end(what, limit).await?;
        if let Some(range) = range.filter(|_| response.status != PARTIAL_CONTENT) {
            let within = |at: u64| at.min(bytes.len() as u64) as usize;
            bytes = bytes[within(range.start)..within(range.end)].to_vec();
        }
        Ok(bytes)
    }

    /// Follows redirects by itself, since SHOUTcast 1's are not HTTP.
    async fn request(
        &self,
        address: &Address,
        header: Option<(&str, &str)>,
    ) -> Result<Response, SourceError> {
        let mut address = address.clone();
        for _ in 0..=limits::REDIRECTS {
            *self.network.last_request.lock() = Instant::now();
            let mut request = self.network.client.get(address.url().clone());
            request = request.headers(self.endpoint.headers_for(&address));
            if let Some((name, value)) = header {
                request = request.header(name, value);
            }
            let body = request
                .send()
                .await
                .map_err(|error| explain(error, &address))?;
            let response = Response::new(address, body, self.traffic.clone()).await?;
            match (response.status, response.headers.get(LOCATION)) {
                (200..300, _) => return Ok(response),
                (300..400, Some(location)) => {
                    address = response
                        .address
                        .follow(&String::from_utf8_lossy(location.as_bytes()))?;
                }
                (code, _) => {
                    return Err(SourceError::Status {
                        code,
                        reason: response.reason,
                    });
                }
            }
        }
        Err(SourceError::Redirects)
    }
}

pub(super) struct Response {
    /// Where the redirects ended.
    pub address: Address,
    pub headers: HeaderMap,
    pub shoutcast: bool,
    status: u16,
    reason: String,
    body: reqwest::Response,
    /// Read from the body, and not yet given out.
    ahead: Vec<u8>,
    /// While a chunk lives, hyper cannot reuse its buffer. So it lets go of the large one that a
    /// burst made it grow, which it would otherwise keep for the life of the connection.
    last_chunk: Bytes,
    traffic: Traffic,
}

impl Response {
    async fn new(
        address: Address,
        mut body: reqwest::Response,
        traffic: Traffic,
    ) -> Result<Self, SourceError> {
        let mut response = Self {
            address,
            headers: std::mem::take(body.headers_mut()),
            shoutcast: false,
            status: body.status().as_u16(),
            reason: body
                .status()
                .canonical_reason()
                .unwrap_or_default()
                .to_owned(),
            body,
            ahead: Vec::new(),
            last_chunk: Bytes::new(),
            traffic,
        };
        if response.body.version() == reqwest::Version::HTTP_09 {
            response.read_shoutcast_head().await?;
        }
        let sizes = response
            .headers
            .iter()
            .map(|(name, value)| name.as_str().len() + value.len());
        if sizes.sum::<usize>() > limits::HEADER_BYTES {
            return Err(HEADER_TOO_LARGE);
        }
        Ok(response)
    }

    /// An answer that is not HTTP arrives whole as the body.
    async fn read_shoutcast_head(&mut self) -> Result<(), SourceError> {
        if !self
            .peek(|bytes| bytes.len() >= 4)
            .await?
            .starts_with(b"ICY ")
        {
            return Ok(());
        }
        let complete =
            |bytes: &[u8]| bytes.len() > limits::HEADER_BYTES || icy::Head::length(bytes).is_some();
        let bytes = self.peek(complete).await?;
        let length = icy::Head::length(bytes).unwrap_or(bytes.len());
        if length > limits::HEADER_BYTES {
            return Err(HEADER_TOO_LARGE);
        }
        let head = icy::Head::parse(&bytes[..length]);
        (self.status, self.reason, self.headers) = (head.status, head.reason, head.headers);
        self.shoutcast = true;
        self.ahead.drain(..length);
        Ok(())
    }

    /// A header's value as one clean line, unless it is missing or blank.
    pub fn header(&self, name: &str, charset: Option<text::Charset>) -> Option<String> {
        let value = text::decode(self.headers.get(name)?.as_bytes(), charset);
        Some(text::clean(&html_escape::decode_html_entities(&value)))
            .filter(|value| !value.is_empty())
    }

    pub fn content_type(&self) -> Option<String> {
        self.header(CONTENT_TYPE.as_str(), None)
    }

    /// The start of the body, read until it is `enough` or ends. It will be given out again.
    pub async fn peek(&mut self, enough: impl Fn(&[u8]) -> bool) -> Result<&[u8], SourceError> {
        while !enough(&self.ahead)
            && let Some(chunk) = self.receive().await?
        {
            self.ahead.extend_from_slice(&chunk);
        }
        Ok(&self.ahead)
    }

    pub async fn chunk(&mut self) -> Result<Option<Bytes>, SourceError> {
        if self.ahead.is_empty() {
            self.receive().await
        } else {
            Ok(Some(std::mem::take(&mut self.ahead).into()))
        }
    }

    pub async fn read_to_end(
        &mut self,
        what: &'static str,
        limit: usize,
    ) -> Result<Vec<u8>, SourceError> {
        let stated = self
            .body
            .content_length()
            .is_some_and(|length| length > limit as u64);
        if stated || self.peek(|bytes| bytes.len() > limit).await?.len() > limit {
            return Err(SourceError::TooLarge { what, limit });
        }
        Ok(std::mem::take(&mut self.ahead))
    }

    async fn receive(&mut self) -> Result<Option<Bytes>, SourceError> {
        let chunk = self
            .body
            .chunk()
            .await
            .map_err(|error| SourceError::Broken(root_cause(error)))?;
        self.last_chunk = chunk.clone().unwrap_or_default();
        self.traffic
            .0
            .fetch_add(self.last_chunk.len() as u64, Ordering::Relaxed);
        Ok(chunk)
    }
}

const HEADER_TOO_LARGE: SourceError = SourceError::TooLarge {
    what: "header",
    limit: limits::HEADER_BYTES,
};

fn explain(error: reqwest::Error, address: &Address) -> SourceError {
    let host = address.server().to_owned();
    let (unknown, connecting) = (error.is_dns(), error.is_connect());
    let cause = root_cause(error);
    if unknown {
        SourceError::UnknownHost(host)
    } else if let Some(cause) = cause.strip_prefix("invalid peer certificate: ") {
        SourceError::Certificate {
            host,
            cause: cause.to_owned(),
        }
    } else if connecting {
        SourceError::Unreachable { host, cause }
    } else if cause.contains("too large") {
        HEADER_TOO_LARGE
    } else {
        SourceError::Broken(cause)
    }
}

/// The innermost error says what happened. The outer ones would show the address.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let cause = causes.last().unwrap_or(&error).to_string();
    text::clean(cause.split(" (os error").next().unwrap_or_default())
}
