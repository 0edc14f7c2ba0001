//! A server's answer, in HTTP or in SHOUTcast 1's dialect, read piece by piece.

use super::failure::{self, HEADER_TOO_LARGE};
use super::inflate::Inflater;
use super::{Traffic, within};
use crate::source::{Address, SourceError, icy, limits, secrets};
use crate::text;
use bytes::Bytes;
use hyper::ext::ReasonPhrase;
use reqwest::header::{
    CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, TRANSFER_ENCODING,
};
use std::time::Duration;

pub struct Response {
    /// Where the redirects ended.
    pub address: Address,
    pub headers: HeaderMap,
    pub shoutcast: bool,
    pub(super) status: u16,
    pub(super) reason: String,
    body: reqwest::Response,
    inflater: Option<Box<Inflater>>,
    /// How long the next bytes may take.
    patience: Option<Duration>,
    /// Read from the body, and not yet given out.
    ahead: Vec<u8>,
    /// While a chunk lives, hyper cannot reuse its buffer. So it lets go of the large one that a
    /// burst made it grow, which it would otherwise keep for the life of the connection.
    last_chunk: Bytes,
    traffic: Traffic,
}

impl Response {
    pub(super) async fn new(
        address: Address,
        mut body: reqwest::Response,
        traffic: Traffic,
        patience: Option<Duration>,
    ) -> Result<Self, SourceError> {
        let reason = match body.extensions().get::<ReasonPhrase>() {
            Some(own) => secrets::public_name(&text::decode(own.as_bytes(), None)),
            None => body.status().canonical_reason().unwrap_or_default().into(),
        };
        let mut response = Self {
            address,
            headers: std::mem::take(body.headers_mut()),
            shoutcast: false,
            status: body.status().as_u16(),
            reason,
            body,
            inflater: None,
            patience,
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

    /// From here on the body is given out inflated, if it is compressed.
    pub(super) async fn start_inflating(&mut self) -> Result<(), SourceError> {
        let Some(label) = self.header(CONTENT_ENCODING.as_str(), None) else {
            return Ok(());
        };
        let start = self.peek(|bytes| bytes.len() >= 3).await?;
        if let Some(mut inflater) = Inflater::for_body(&label, start)? {
            inflater.feed(std::mem::take(&mut self.ahead).into());
            self.inflater = Some(Box::new(inflater));
        }
        Ok(())
    }

    /// A header's value as one clean line, unless it is missing or blank.
    pub fn header(&self, name: &str, charset: Option<text::Charset>) -> Option<String> {
        let value = text::decode(self.headers.get(name)?.as_bytes(), charset);
        let value = html_escape::decode_html_entities(&value);
        // A server may echo the address that it was asked for.
        Some(secrets::public_name(&value)).filter(|value| !value.is_empty())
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
        loop {
            if let Some(inflater) = &mut self.inflater
                && let Some(piece) = inflater.next()?
            {
                // A little input can keep the inflater busy for long.
                tokio::task::coop::consume_budget().await;
                return Ok(Some(piece));
            }
            match (self.receive_raw().await?, &mut self.inflater) {
                (Some(chunk), Some(inflater)) => inflater.feed(chunk),
                (chunk, _) => return Ok(chunk),
            }
        }
    }

    async fn receive_raw(&mut self) -> Result<Option<Bytes>, SourceError> {
        let chunk = match within(self.patience, self.body.chunk()).await? {
            Ok(chunk) => chunk,
            // Icecast ends TLS without saying so. Only a stated length can show that to be a cut.
            Err(error) if failure::is_early_end(&error) && self.ends_by_closing() => None,
            Err(error) => return Err(SourceError::Broken(failure::root_cause(error))),
        };
        self.last_chunk = chunk.clone().unwrap_or_default();
        self.traffic.add(self.last_chunk.len());
        Ok(chunk)
    }

    fn ends_by_closing(&self) -> bool {
        !self.headers.contains_key(CONTENT_LENGTH) && !self.headers.contains_key(TRANSFER_ENCODING)
    }
}
