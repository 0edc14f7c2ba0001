//! A command's way to the library: through the running engine, or else as its one writer.

use super::output;
use crate::config::{Home, HomeLock, Settings};
use crate::engine::Store;
use crate::files;
use crate::protocol::{Command, Query, Reply, Request};
use crate::remote::{Client, ClientError};
use anyhow::{Result, bail};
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

enum Link {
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
    link: Option<Link>,
}

impl Session {
    pub fn new(home: &Home) -> Self {
        Self {
            home: home.clone(),
            link: None,
        }
    }

    pub fn call(&mut self, request: impl Into<Request>) -> Result<Reply> {
        let link = match &mut self.link {
            Some(link) => link,
            None => self.link.insert(match Writer::find(&self.home)? {
                Writer::Engine(client) => Link::Engine(client),
                Writer::Us(lock) => Link::Direct {
                    store: Store::open(&self.home, &Settings::load(&self.home)?)?,
                    _lock: lock,
                },
            }),
        };
        match link {
            Link::Engine(client) => Ok(client.call(request)?),
            Link::Direct { store, .. } => store.answer(request.into()),
        }
    }

    pub fn files(&mut self, request: files::Request) -> Result<files::Answer> {
        match self.call(Command::Files(request))? {
            Reply::Files(answer) => Ok(answer),
            _ => unexpected_reply(),
        }
    }

    /// Fails if what the command changed could not be saved.
    pub fn close(self) -> Result<()> {
        match &self.link {
            Some(Link::Direct { store, .. }) => Ok(store.library.flush()?),
            _ => Ok(()),
        }
    }
}

pub fn unexpected_reply<T>() -> Result<T> {
    bail!("the engine gave an unexpected reply; run `tunewatch stop`, then start it again")
}

/// The line of a plain reply.
pub fn message_of(reply: Reply) -> Result<String> {
    match reply {
        Reply::Done(message) => Ok(message),
        _ => unexpected_reply(),
    }
}

/// What the engine cannot do just now, a line each.
pub fn problems_of(engine: &mut Client) -> Result<Vec<String>> {
    match engine.call(Query::Problems)? {
        Reply::Problems(problems) => Ok(problems),
        _ => unexpected_reply(),
    }
}
