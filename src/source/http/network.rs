//! What all requests of one process share.

use super::failure;
use crate::source::{Address, SourceError};
use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use std::collections::HashMap;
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

    pub(super) fn add(&self, bytes: usize) {
        self.0.fetch_add(bytes as u64, Ordering::Relaxed);
    }
}

/// The process's way out: one TLS setup, the proxy variables, and a queue for each server.
#[derive(Clone, Debug)]
pub struct Network {
    client: reqwest::Client,
    /// Whether this machine trusts any certificate at all.
    has_roots: bool,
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
        let usual = builder().build();
        let has_roots = usual.is_ok();
        let client = (usual.or_else(|_| builder().tls_certs_only([]).build()))
            .map_err(|error| SourceError::Setup(failure::root_cause(error)))?;
        Ok(Self {
            client,
            has_roots,
            next_turns: Arc::default(),
            last_request: Arc::new(Mutex::new(Instant::now())),
        })
    }

    pub fn since_last_request(&self) -> Duration {
        self.last_request.lock().elapsed()
    }

    /// One request, with no redirect followed.
    pub(super) async fn send(
        &self,
        address: &Address,
        headers: HeaderMap,
    ) -> Result<reqwest::Response, SourceError> {
        *self.last_request.lock() = Instant::now();
        let request = self.client.get(address.url().clone()).headers(headers);
        let answer = request.send().await;
        answer.map_err(|error| failure::explain(error, address, self.has_roots))
    }

    /// Waits until this server may be sent another new listener.
    pub(in crate::source) async fn wait_turn(&self, address: &Address) {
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
