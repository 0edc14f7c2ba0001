//! The engine's end of the socket: a task for each client, which only ever holds up that client.
//!
//! If the socket or its folder is deleted, the server makes them again, so that the engine can
//! always be found and stopped.

use super::{GREETING, by_short_path};
use crate::config::{ConfigError, HomeLock};
use crate::engine::Handle;
use crate::protocol::Ask;
use parking_lot::Mutex;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::OwnedReadHalf;
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinHandle;

/// Far above any request of the command line or the screen.
const MOST_LINE_BYTES: u64 = 64 << 20;
/// Between looks at the socket and the lock.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// Accepts clients until it is dropped.
pub struct Server {
    door: Arc<Door>,
    accepting: JoinHandle<()>,
}

struct Door {
    socket: PathBuf,
    lock: Arc<Mutex<HomeLock>>,
    /// Held through a repair, so that none follows the closing.
    is_open: Mutex<bool>,
}

impl Server {
    /// Holding the lock proves that a socket already there was left by a dead engine.
    pub fn start(socket: &Path, lock: Arc<Mutex<HomeLock>>, engine: Handle) -> io::Result<Self> {
        let door = Arc::new(Door {
            socket: socket.to_owned(),
            lock,
            is_open: Mutex::new(true),
        });
        let listener = door.bind()?;
        Ok(Self {
            accepting: tokio::spawn(accept(listener, door.clone(), engine)),
            door,
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.accepting.abort();
        if std::mem::take(&mut *self.door.is_open.lock()) {
            let _ = fs::remove_file(&self.door.socket);
        }
    }
}

/// What a look at the door found.
enum Check {
    Unchanged,
    Rebound(UnixListener),
    /// The home was deleted, and another process has made it anew.
    Lost,
}

impl Door {
    fn bind(&self) -> io::Result<UnixListener> {
        let _ = fs::remove_file(&self.socket);
        let listener = by_short_path(&self.socket, |path| UnixListener::bind(path))?;
        fs::set_permissions(&self.socket, Permissions::from_mode(0o600))?;
        Ok(listener)
    }

    /// Waits for the disk. A repair that fails is tried again at the next look.
    fn check(&self) -> Check {
        let mut is_open = self.is_open.lock();
        if !*is_open {
            return Check::Unchanged;
        }
        if let Err(error @ ConfigError::Refused(_)) = self.lock.lock().renew() {
            tracing::error!("{error}");
            *is_open = false;
            return Check::Lost;
        }
        if !self.socket.exists()
            && let Ok(listener) = self.bind()
        {
            tracing::warn!("{} was deleted, and is back", self.socket.display());
            return Check::Rebound(listener);
        }
        Check::Unchanged
    }
}

async fn accept(mut listener: UnixListener, door: Arc<Door>, engine: Handle) {
    let next_check = || {
        let door = door.clone();
        Box::pin(async {
            tokio::time::sleep(CHECK_EVERY).await;
            tokio::task::spawn_blocking(move || door.check()).await
        })
    };
    let mut check = next_check();
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(tokio::spawn(converse(stream, engine.clone()))),
                Err(error) => {
                    tracing::warn!("cannot accept a client: {error}");
                    tokio::time::sleep(CHECK_EVERY).await;
                }
            },
            found = &mut check => {
                match found {
                    Ok(Check::Rebound(new)) => listener = new,
                    Ok(Check::Lost) => return engine.stop().await,
                    Ok(Check::Unchanged) | Err(_) => {}
                }
                check = next_check();
            }
        }
    }
}

/// Nothing is read while a write waits, so a client that stops reading cannot pile up replies.
async fn converse(stream: UnixStream, engine: Handle) -> io::Result<()> {
    let (reader, mut writer) = stream.into_split();
    let mut lines = Lines {
        reader: BufReader::new(reader),
        partial: Vec::new(),
    };
    writer.write_all(GREETING.as_bytes()).await?;
    if lines.next().await? != GREETING.as_bytes() {
        return Ok(());
    }
    let mut connection = engine.connect().await;
    loop {
        tokio::select! {
            biased;
            message = connection.receive() => {
                let Some(message) = message else { return Ok(()) };
                let mut line = serde_json::to_vec(&message)?;
                line.push(b'\n');
                writer.write_all(&line).await?;
            }
            line = lines.next() => match serde_json::from_slice(&line?)? {
                Ask::Listen => break,
                ask => connection.ask(ask).await,
            },
        }
    }
    let Some(mut tap) = connection.listen().await else {
        return Ok(());
    };
    while let Some(audio) = tap.next().await {
        writer.write_all(&audio).await?;
    }
    Ok(())
}

struct Lines {
    reader: BufReader<OwnedReadHalf>,
    /// Survives a cancelled `next`.
    partial: Vec<u8>,
}

impl Lines {
    /// The end of the stream is an error, as is a line past the limit.
    async fn next(&mut self) -> io::Result<Vec<u8>> {
        let room = MOST_LINE_BYTES - self.partial.len() as u64;
        (&mut self.reader)
            .take(room)
            .read_until(b'\n', &mut self.partial)
            .await?;
        if self.partial.ends_with(b"\n") {
            Ok(std::mem::take(&mut self.partial))
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
}
