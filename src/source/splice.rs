//! Joins the events of successive connections into one stream.

use super::repeats::{Repeats, Verdict, fingerprint};
use super::{StationEvent, StreamInfo, Title};
use crate::codec::{Format, Packet};
use std::collections::VecDeque;
use std::sync::Arc;

/// All else is held back until there is new audio to go with it, so a connection that only repeats
/// itself shows nothing.
#[derive(Default)]
pub struct Splice {
    pub events: VecDeque<StationEvent>,
    repeats: Repeats,
    /// The fingerprint of the newest packet, and of the one with which a server last ended.
    newest: Option<u32>,
    ending: Option<u32>,
    /// Set until the connection has brought new audio.
    info: Option<StreamInfo>,
    /// The connection's current format and title.
    format: Option<Arc<Format>>,
    title: Option<Title>,
    /// What the listener knows. There is no format at the start and after a gap.
    told_format: Option<Arc<Format>>,
    told_title: Option<Title>,
}

impl Splice {
    pub fn reconnected(&mut self, info: StreamInfo) {
        self.info = Some(info);
        self.title = None;
        self.repeats.reconnected();
    }

    /// What ends twice in the same place is a recording, and all of it is to be heard again. One so
    /// short that it brought nothing new stays unheard: it may be a dead station's last burst.
    pub fn ended(&mut self) {
        let same_place = std::mem::replace(&mut self.ending, self.newest) == self.newest;
        if same_place && self.info.is_none() {
            self.repeats = Repeats::default();
        }
    }

    pub fn gap(&mut self) {
        if self.told_format.take().is_some() {
            self.told_title = None;
            self.events.push_back(StationEvent::Gap);
        }
    }

    pub fn accept(&mut self, event: StationEvent) {
        match event {
            // Until a connection brings new audio, a like format is the old run again.
            StationEvent::Format(format)
                if self.info.is_some() && self.told_format.as_ref() == Some(&format) =>
            {
                self.format.clone_from(&self.told_format);
            }
            StationEvent::Format(format) => self.format = Some(format),
            StationEvent::Title(title) => self.title = Some(title),
            StationEvent::Packets(packets) => self.accept_packets(packets),
            _ => self.gap(),
        }
    }

    fn accept_packets(&mut self, mut packets: Vec<Packet>) {
        let Some(format) = &self.format else { return };
        self.newest = packets.last().map(|packet| fingerprint(&packet.bytes));
        let mut jumps = false;
        packets.retain_mut(|packet| {
            let verdict = self.repeats.judge(packet, format);
            jumps |= verdict == Verdict::Jumps;
            verdict != Verdict::Repeated
        });
        if packets.is_empty() {
            return;
        }
        if jumps {
            self.gap();
        }
        self.events
            .extend(self.info.take().map(StationEvent::Connected));
        if self.format.as_ref().map(Arc::as_ptr) != self.told_format.as_ref().map(Arc::as_ptr) {
            self.told_format.clone_from(&self.format);
            self.events
                .extend(self.format.clone().map(StationEvent::Format));
        }
        if self.title.is_some() && self.title != self.told_title {
            self.told_title.clone_from(&self.title);
            self.events
                .extend(self.title.clone().map(StationEvent::Title));
        }
        self.events.push_back(StationEvent::Packets(packets));
    }
}
