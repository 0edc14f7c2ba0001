//! A command's way to the library: through the running engine, or else as its one writer.

use super::output;
use crate::config::{Home, HomeLock, Settings};
use crate::engine::Store;
use crate::protocol::{Answer, Call, Refusal, Request};
use crate::remote::{Client, ClientError};
use anyhow::Result;
use std::time::{Duration, Instant};

/// Between tries for the home's lock.
pub const LOCK_POLL: Duration = Duration::from_millis(20);
/// A longer wait for it is explained.
const QUIET_WAIT: Duration = Duration::from_secs(2);

/// Who may write the library now.
pub enum Writer {
    Engine(Client),
    Us(HomeLock),
}

impl Writer {
    /// Waits while another command, or an engine that is starting or stopping, holds the lock.
    pub fn find(home: &Home) -> Result<Self> {
        let mut remark_at = Some(Instant::now() + QUIET_WAIT);
        loop {
            if let Some(client) = running_engine(home)? {
                return Ok(Self::Engine(client));
            }
            if let Some(lock) = home.try_lock()? {
                return Ok(Self::Us(lock));
            }
            if remark_at.take_if(|at| *at <= Instant::now()).is_some() {
                output::remark("waiting for another tunewatch command to finish with the library");
            }
            std::thread::sleep(LOCK_POLL);
        }
    }
}

pub fn running_engine(home: &Home) -> Result<Option<Client>, ClientError> {
    match Client::connect(&home.socket()) {
        Ok(client) => Ok(Some(client)),
        Err(ClientError::NoEngine | ClientError::Closed) => Ok(None),
        Err(error) => Err(error),
    }
}

enum Route {
    Engine(Client),
    /// The store closes before the lock is released.
    Direct {
        store: Store,
        _lock: HomeLock,
    },
}

/// Opens nothing until the first request.
pub struct Session {
    home: Home,
    route: Option<Route>,
}

impl Session {
    pub fn new(home: &Home) -> Self {
        Self {
            home: home.clone(),
            route: None,
        }
    }

    pub fn call<R: Call>(&mut self, request: R) -> Result<R::Answer> {
        let route = match &mut self.route {
            Some(route) => route,
            None => self.route.insert(match Writer::find(&self.home)? {
                Writer::Engine(client) => Route::Engine(client),
                Writer::Us(lock) => Route::Direct {
                    store: Store::open(&self.home, &Settings::load(&self.home)?)?,
                    _lock: lock,
                },
            }),
        };
        match route {
            Route::Engine(client) => Ok(client.call(request)?),
            Route::Direct { store, .. } => match request.into() {
                Request::Stored(request) => {
                    Ok(R::Answer::from_reply(store.answer(request)?).ok_or(Refusal::Bug)?)
                }
                Request::Live(_) => Err(Refusal::NeedsEngine.into()),
            },
        }
    }

    /// Fails if what the command changed could not be saved.
    pub fn close(self) -> Result<()> {
        match &self.route {
            Some(Route::Direct { store, .. }) => Ok(store.library.flush()?),
            _ => Ok(()),
        }
    }
}
