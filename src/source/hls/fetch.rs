//! Downloads playlists and segments, and tries again when one fails or hangs.

use super::playlist::{Location, Media, Resource, Segment};
use super::variables::{Variables, substitute};
use crate::source::http::Client;
use crate::source::{Address, SourceError, limits, playlist};
use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockModeDecrypt, KeyIvInit};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const KEY_BYTES: usize = 16;
/// A key is 16 bytes. This is room to see that a server sent something else.
const MAX_KEY_BYTES: usize = 1024;
/// A server that is silent for this long is asked again: half of the audio that is held ahead.
/// One that is slow every time gets longer.
const LEAST_PATIENCE: Duration = Duration::from_secs(3);
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// Failing reloads are given up before they would count as a stall, so that their cause is told.
const RELOAD_BUDGET: Duration = Duration::from_secs(8);

pub struct Fetcher {
    client: Client,
    /// The media playlist's.
    address: Address,
    master_variables: Variables,
    header: Option<(Arc<Resource>, Vec<u8>)>,
    key: Option<(Location, [u8; KEY_BYTES])>,
}

impl Fetcher {
    pub fn new(mut client: Client, address: Address, master_variables: Variables) -> Self {
        client.patience = Some(LEAST_PATIENCE);
        Self {
            client,
            address,
            master_variables,
            header: None,
            key: None,
        }
    }

    /// The playlist as it is now, and when the request that brought it was made.
    pub async fn reload(&mut self) -> Result<(Media, Instant), SourceError> {
        let mut attempts = Attempts::new();
        loop {
            let asked = Instant::now();
            let answer = self
                .client
                .read_text(&self.address, "playlist", limits::PLAYLIST_BYTES);
            match answer.await {
                Ok((text, address)) => {
                    let (text, _) = substitute(&text, &address, &self.master_variables)?;
                    self.address = address;
                    return Ok((Media::parse(&text)?, asked));
                }
                // A session that has expired is mended by a new connection, and sooner is better.
                Err(error @ SourceError::Status { code: ..500, .. }) => {
                    attempts.wait_after(error, Duration::ZERO).await?;
                }
                Err(error) => {
                    self.adapt(asked);
                    attempts.wait_after(error, RELOAD_BUDGET).await?;
                }
            }
        }
    }

    /// A segment's header and its bytes, decrypted. It is tried twice, and more within `budget`.
    pub async fn segment(
        &mut self,
        segment: &Segment,
        budget: Duration,
    ) -> Result<(&[u8], Vec<u8>), SourceError> {
        let mut attempts = Attempts::new();
        let bytes = loop {
            let asked = Instant::now();
            let outcome = self.try_segment(segment).await;
            self.adapt(asked);
            match outcome {
                Ok(bytes) => break bytes,
                Err(error) => attempts.wait_after(error, budget).await?,
            }
        };
        let header = self.header.as_ref().filter(|_| segment.header.is_some());
        Ok((header.map_or(&[][..], |(_, bytes)| bytes), bytes))
    }

    fn adapt(&mut self, asked: Instant) {
        self.client.patience = Some((2 * asked.elapsed()).clamp(LEAST_PATIENCE, limits::STALL));
    }

    async fn try_segment(&mut self, segment: &Segment) -> Result<Vec<u8>, SourceError> {
        if let Some(header) = &segment.header
            && self
                .header
                .as_ref()
                .is_none_or(|(known, _)| known != header)
        {
            let bytes = self.download(header, segment.number).await?;
            self.header = Some((Arc::clone(header), bytes));
        }
        self.download(&segment.resource, segment.number).await
    }

    async fn download(&mut self, resource: &Resource, number: u64) -> Result<Vec<u8>, SourceError> {
        let (address, range) = (
            self.address.follow(&resource.location.0)?,
            resource.range.as_ref(),
        );
        let download = self
            .client
            .download(&address, range, "segment", limits::SEGMENT_BYTES);
        let mut bytes = download.await?;
        // Caches send their error pages with the status of a success, too.
        if bytes.starts_with(b"<") && str::from_utf8(&bytes).is_ok_and(playlist::is_web_page) {
            return Err(SourceError::WebPage);
        }
        if let Some(key) = &resource.key {
            let secret = self.secret(&key.location).await?;
            let vector = key.initial_vector.unwrap_or(number.into()).to_be_bytes();
            let decryptor = cbc::Decryptor::<aes::Aes128>::new(&secret.into(), &vector.into());
            let Ok(plain) = decryptor.decrypt_padded::<Pkcs7>(&mut bytes) else {
                // The key may have changed under its old address.
                self.key = None;
                return Err(SourceError::Undecryptable);
            };
            let length = plain.len();
            bytes.truncate(length);
        }
        Ok(bytes)
    }

    async fn secret(&mut self, location: &Location) -> Result<[u8; KEY_BYTES], SourceError> {
        if let Some((_, secret)) = self.key.as_ref().filter(|(known, _)| known == location) {
            return Ok(*secret);
        }
        let address = self.address.follow(&location.0)?;
        let bytes = self
            .client
            .download(&address, None, "key", MAX_KEY_BYTES)
            .await?;
        let secret = bytes.try_into().or(Err(SourceError::Undecryptable))?;
        self.key = Some((location.clone(), secret));
        Ok(secret)
    }
}

/// The tries at one download.
struct Attempts {
    began: Instant,
    failures: u32,
}

impl Attempts {
    fn new() -> Self {
        Self {
            began: Instant::now(),
            failures: 0,
        }
    }

    /// Waits for the next try, or gives the error back. A second try is always made, and further
    /// ones while they start within `budget` of the first.
    async fn wait_after(
        &mut self,
        error: SourceError,
        budget: Duration,
    ) -> Result<(), SourceError> {
        let wait = (FIRST_WAIT * 2u32.pow(self.failures)).max(error.rest());
        let budget = if self.failures == 0 {
            limits::STALL + FIRST_WAIT
        } else {
            budget
        };
        if !error.may_pass() || self.began.elapsed() + wait > budget {
            return Err(error);
        }
        self.failures += 1;
        sleep(wait).await;
        Ok(())
    }
}
