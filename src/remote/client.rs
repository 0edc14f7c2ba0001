//! The client's end of the socket. It blocks, and needs no async runtime.

use super::{GREETING, by_short_path};
use crate::protocol::{Answer, Ask, Call, Message, Refusal, Request, RequestId, Snapshot, View};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

/// Covers an engine that has bound its socket and is still opening a large library.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_GREETING_BYTES: u64 = 200;

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("no engine is running; start one with `tunewatch serve --detach`, or run `tunewatch`")]
    NoEngine,
    #[error(
        "the running engine is {0} and this is {ours}; run `tunewatch stop`, then start it again",
        ours = GREETING.trim()
    )]
    OtherVersion(String),
    #[error("the engine does not answer; `tunewatch stop` ends it")]
    Silent,
    #[error("the engine has stopped")]
    Closed,
    #[error("{0}")]
    Refused(Refusal),
    #[error("cannot talk to the engine: {0}")]
    Io(io::Error),
}

impl From<io::Error> for ClientError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Self::NoEngine,
            ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => Self::Closed,
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Self::Silent,
            _ => Self::Io(error),
        }
    }
}

/// A connection to the engine.
pub struct Client {
    sender: Sender,
    receiver: Receiver,
}

impl Client {
    pub fn connect(socket: &Path) -> Result<Self, ClientError> {
        Self::connect_within(socket, GREETING_TIMEOUT)
    }

    /// One snapshot, from an engine that may be stuck.
    pub fn snapshot_within(
        socket: &Path,
        view: View,
        limit: Duration,
    ) -> Result<Snapshot, ClientError> {
        let mut client = Self::connect_within(socket, limit)?;
        client.sender.stream.set_read_timeout(Some(limit))?;
        client.sender.watch(view)?;
        loop {
            if let Message::Snapshot(snapshot) = client.receiver.receive()? {
                return Ok(*snapshot);
            }
        }
    }

    fn connect_within(socket: &Path, limit: Duration) -> Result<Self, ClientError> {
        let mut stream = by_short_path(socket, |path| UnixStream::connect(path))?;
        stream.set_read_timeout(Some(limit))?;
        stream.write_all(GREETING.as_bytes())?;
        let mut reader = BufReader::new(stream.try_clone()?);
        let mut greeting = String::new();
        if reader
            .by_ref()
            .take(MOST_GREETING_BYTES)
            .read_line(&mut greeting)?
            == 0
        {
            return Err(ClientError::Closed);
        }
        if greeting != GREETING {
            return Err(ClientError::OtherVersion(greeting.trim().to_owned()));
        }
        stream.set_read_timeout(None)?;
        Ok(Self {
            sender: Sender {
                stream,
                last: RequestId::default(),
            },
            receiver: Receiver { reader },
        })
    }

    /// Sends a request and waits for its reply.
    pub fn call<R: Call>(&mut self, request: R) -> Result<R::Answer, ClientError> {
        let id = self.sender.send(request)?;
        loop {
            if let Message::Reply(answered, reply) = self.receiver.receive()?
                && answered == id
            {
                let answer = R::Answer::from_reply(*reply.map_err(ClientError::Refused)?);
                return answer.ok_or_else(|| ClientError::OtherVersion("another build".into()));
            }
        }
    }

    /// The same as a last word, for an engine that may be stuck.
    pub fn call_within<R: Call>(
        mut self,
        request: R,
        limit: Duration,
    ) -> Result<R::Answer, ClientError> {
        self.sender.stream.set_read_timeout(Some(limit))?;
        self.call(request)
    }

    /// What is playing, as an endless WAV file.
    pub fn listen(mut self) -> Result<impl Read, ClientError> {
        self.sender.write(&Ask::Listen)?;
        Ok(self.receiver.reader)
    }

    /// For a client that waits for messages on one thread and sends from another.
    pub fn split(self) -> (Sender, Receiver) {
        (self.sender, self.receiver)
    }
}

pub struct Sender {
    stream: UnixStream,
    last: RequestId,
}

impl Sender {
    pub fn send(&mut self, request: impl Into<Request>) -> Result<RequestId, ClientError> {
        self.last.0 += 1;
        self.write(&Ask::Request(self.last, request.into()))?;
        Ok(self.last)
    }

    /// Starts snapshots and events, or changes what the snapshots hold.
    pub fn watch(&mut self, view: View) -> Result<(), ClientError> {
        self.write(&Ask::Watch(view))
    }

    pub fn follow_events(&mut self) -> Result<(), ClientError> {
        self.write(&Ask::Events)
    }

    pub fn write(&mut self, ask: &Ask) -> Result<(), ClientError> {
        let mut line = serde_json::to_vec(ask).map_err(io::Error::from)?;
        line.push(b'\n');
        Ok(self.stream.write_all(&line)?)
    }
}

pub struct Receiver {
    reader: BufReader<UnixStream>,
}

impl Receiver {
    /// Waits for the next message.
    pub fn receive(&mut self) -> Result<Message, ClientError> {
        let mut line = String::new();
        self.reader.read_line(&mut line)?;
        if !line.ends_with('\n') {
            return Err(ClientError::Closed);
        }
        Ok(serde_json::from_str(&line).map_err(io::Error::from)?)
    }
}
