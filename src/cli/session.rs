//! A command's way to the library.
//!
//! A running engine answers everything. With none, a request that only reads opens the library
//! with no lock, and any other [borrows](Borrowed) it. Neither keeps an engine from starting.

use super::borrowed::Borrowed;
use super::output;
use crate::config::{Home, HomeLock, Settings};
use crate::engine::Store;
use crate::library;
use crate::protocol::request::Stored;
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
        Self::wait(home, || !home.lock_is_asked_for())
    }

    /// For an engine that is about to start, to which commands give way.
    pub fn find_first(home: &Home) -> Result<Self> {
        // Without the file that says so, it can still wait its turn.
        let _asking = home.ask_for_lock();
        Self::wait(home, || true)
    }

    fn wait(home: &Home, may_lock: impl Fn() -> bool) -> Result<Self> {
        let mut remark_at = Some(Instant::now() + QUIET_WAIT);
        loop {
            if let Some(client) = running_engine(home)? {
                return Ok(Self::Engine(client));
            }
            if may_lock()
                && let Some(lock) = home.try_lock()?
            {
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
    Reading(Store),
    Writing(Borrowed),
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

    /// What it changed is on disk when it returns.
    pub fn call<R: Call + Clone>(&mut self, request: R) -> Result<R::Answer> {
        let Request::Stored(stored) = request.clone().into() else {
            let mut engine = running_engine(&self.home)?.ok_or(Refusal::NeedsEngine)?;
            return Ok(engine.call(request)?);
        };
        let reply = loop {
            match self.route_for(&stored)? {
                Route::Engine(client) => return Ok(client.call(request)?),
                Route::Reading(store) => {
                    let reply = store.answer(stored)?;
                    store.library.disk.loaded_whole()?;
                    break reply;
                }
                Route::Writing(borrowed) => match borrowed.answer(stored.clone())? {
                    Some(reply) => break reply,
                    None => self.route = None,
                },
            }
        };
        Ok(R::Answer::from_reply(reply).ok_or(Refusal::Bug)?)
    }

    fn route_for(&mut self, request: &Stored) -> Result<&mut Route> {
        let (home, only_reads) = (&self.home, Store::only_reads(request));
        if !only_reads && matches!(self.route, Some(Route::Reading(_))) {
            self.route = None;
        }
        let route = match self.route.take() {
            Some(route) => route,
            None if only_reads => match running_engine(home)? {
                Some(client) => Route::Engine(client),
                None => Route::Reading(open_to_read(home)?),
            },
            None => match Writer::find(home)? {
                Writer::Engine(client) => Route::Engine(client),
                Writer::Us(lock) => Route::Writing(Borrowed::open(home, lock)?),
            },
        };
        Ok(self.route.insert(route))
    }
}

/// An upgrade, or the end of what a crash left open, is saved first if the library is free and
/// the disk allows. If not, the library is read all the same.
fn open_to_read(home: &Home) -> Result<Store> {
    let settings = Settings::load(home)?;
    if !library::is_outdated(&home.library()) {
        let store = Store::open_to_read(home, &settings)?;
        if store.library.flush().is_ok() {
            return Ok(store);
        }
    }
    if let Ok(Some(_lock)) = home.try_lock() {
        drop(Store::open(home, &settings));
    }
    Store::open_to_read(home, &settings)
}
