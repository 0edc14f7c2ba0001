//! The alerts that are judged by audio time, on the channel's worker, and their words.

use crate::engine::channels::Channel;
use crate::meter::{Fault, SoundFault};
use crate::protocol::Alert;

/// The latest fault of each kind, whether or not it is over.
pub fn faults(channel: &Channel) -> Vec<(Alert, Fault)> {
    let mut faults = Vec::new();
    if let Some(feed) = &channel.feed {
        let watch = feed.instruments.sound.lock();
        faults.extend(watch.faults().map(|(kind, fault)| (alert_of(kind), fault)));
    }
    let mismatch = channel.relay.as_ref().and_then(|relay| relay.mismatch);
    faults.extend(mismatch.map(|fault| (Alert::Mismatch, fault)));
    faults
}

fn alert_of(fault: SoundFault) -> Alert {
    match fault {
        SoundFault::DeadAir => Alert::DeadAir,
        SoundFault::OneSide => Alert::OneSide,
        SoundFault::Phase => Alert::Phase,
        SoundFault::Clipping => Alert::Clipping,
        SoundFault::LowLevel => Alert::LowLevel,
    }
}

/// What is wrong.
pub fn message(alert: Alert, fault: Fault, channel: &Channel) -> String {
    let watch = channel
        .feed
        .as_ref()
        .map(|feed| feed.instruments.sound.lock());
    match alert {
        Alert::OneSide if watch.as_ref().is_some_and(|watch| watch.leans_right()) => {
            "the left side is dead".into()
        }
        Alert::OneSide => "the right side is dead".into(),
        Alert::Phase => "left and right are in antiphase, and cancel in mono".into(),
        Alert::Clipping => "the sound is clipped".into(),
        Alert::LowLevel => match watch.and_then(|watch| watch.levels().peak_db) {
            Some(peak) => format!("the level is low, with peaks at {peak:.0} dBFS"),
            None => "the level is low".into(),
        },
        Alert::Mismatch => {
            let original = channel
                .relay
                .as_ref()
                .map_or("its original", |relay| &relay.original);
            format!("it carries something other than {original}")
        }
        _ => format!("silent for {:.0} s", fault.seconds()),
    }
}
