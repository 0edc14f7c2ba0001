//! A file's packets, one at a time.
//!
//! A file is first read as a station's stream would be. What that refuses, or finds no audio in, is
//! offered to symphonia.

use super::Cause;
use crate::codec::{ContainerFile, Demuxer, Format, Item, Packet};
use std::collections::VecDeque;
use std::io::{self, Read, Seek};
use std::sync::Arc;
use symphonia::core::io::MediaSource;

const READ_BYTES: usize = 32 * 1024;
/// More than the largest cover picture. Past it, a file with no audio so far is refused.
const MAX_BYTES_BEFORE_AUDIO: u64 = 64 << 20;

/// Gives the same bytes each time that it is called.
pub type Open<'a> = &'a dyn Fn() -> io::Result<Box<dyn MediaSource>>;

pub fn rewound(open: Open) -> Result<Box<dyn MediaSource>, Cause> {
    let mut source = open().map_err(Cause::Io)?;
    source.rewind().map_err(Cause::Io)?;
    Ok(source)
}

enum Container {
    Stream(Box<dyn MediaSource>, Box<Demuxer>),
    File(Box<ContainerFile>),
    Ended,
}

pub struct Packets {
    /// From the container's own tags.
    pub title: Option<String>,
    container: Container,
    ready: VecDeque<(Arc<Format>, Packet)>,
    format: Option<Arc<Format>>,
    bytes_read: u64,
}

impl Packets {
    /// Fails unless the file holds at least one packet.
    pub fn open(open: Open) -> Result<Self, Cause> {
        let as_stream = Self::of(Container::Stream(rewound(open)?, Box::default()));
        let Err(refusal @ (Cause::Codec(_) | Cause::NoAudio)) = as_stream else {
            return as_stream;
        };
        match ContainerFile::open(rewound(open)?)? {
            Some(file) => {
                let title = file.title().map(str::to_owned);
                Ok(Self {
                    title,
                    ..Self::of(Container::File(Box::new(file)))?
                })
            }
            None => Err(refusal),
        }
    }

    fn of(container: Container) -> Result<Self, Cause> {
        let mut packets = Self {
            title: None,
            container,
            ready: VecDeque::new(),
            format: None,
            bytes_read: 0,
        };
        packets.peek()?.ok_or(Cause::NoAudio)?;
        Ok(packets)
    }

    pub fn pop(&mut self) {
        self.ready.pop_front();
    }

    /// The next packet, which stays until it is popped. Each run has its own `Arc`.
    pub fn peek(&mut self) -> Result<Option<&(Arc<Format>, Packet)>, Cause> {
        while self.ready.is_empty() && !matches!(self.container, Container::Ended) {
            for item in self.read()? {
                match (item, &self.format) {
                    (Item::Format(format), _) => self.format = Some(format),
                    (Item::Packets(packets), Some(format)) => {
                        self.ready
                            .extend(packets.into_iter().map(|p| (Arc::clone(format), p)));
                    }
                    _ => {}
                }
            }
            if self.format.is_none() && self.bytes_read > MAX_BYTES_BEFORE_AUDIO {
                return Err(Cause::NoAudio);
            }
        }
        Ok(self.ready.front())
    }

    fn read(&mut self) -> Result<Vec<Item>, Cause> {
        let mut items = Vec::new();
        let more = match &mut self.container {
            Container::Stream(source, demuxer) => {
                let mut bytes = [0; READ_BYTES];
                let count = source.read(&mut bytes).map_err(Cause::Io)?;
                self.bytes_read += count as u64;
                match count {
                    0 => demuxer.finish(&mut items)?,
                    _ => demuxer.push(&bytes[..count], &mut items)?,
                }
                count > 0
            }
            Container::File(file) => file.read(&mut items)?,
            Container::Ended => false,
        };
        if !more {
            self.container = Container::Ended;
        }
        Ok(items)
    }
}
