//! The engine's end of the socket: a task for each client, which only ever holds up that client.

use super::{GREETING, by_short_path};
use crate::config::HomeLock;
use crate::engine::Handle;
use crate::protocol::Ask;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::OwnedReadHalf;
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinHandle;

/// Far above any request of the command line or the screen.
const MOST_LINE_BYTES: u64 = 64 << 20;

/// Accepts clients until it is dropped.
pub struct Server {
    socket: PathBuf,
    accepting: JoinHandle<()>,
}

impl Server {
    /// Holding the lock proves that a socket already there was left by a dead engine.
    pub fn start(socket: &Path, _lock: &HomeLock, engine: Handle) -> io::Result<Self> {
        let _ = fs::remove_file(socket);
        let listener = by_short_path(socket, |path| UnixListener::bind(path))?;
        fs::set_permissions(socket, Permissions::from_mode(0o600))?;
        Ok(Self {
            socket: socket.to_owned(),
            accepting: tokio::spawn(accept(listener, engine)),
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.accepting.abort();
        let _ = fs::remove_file(&self.socket);
    }
}

async fn accept(listener: UnixListener, engine: Handle) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(converse(stream, engine.clone()))),
            Err(error) => {
                tracing::warn!("cannot accept a client: {error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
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
