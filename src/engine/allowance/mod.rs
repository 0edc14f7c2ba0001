//! Decides which stations run and which rest, when not all can.
//!
//! Two things can be short: the day's data, if the user has set a budget, and the number of files
//! that the process may open. A resting station is disconnected like a paused one and raises no
//! alert, but the stations file does not change, and it returns by itself.

mod account;
mod budget;
mod descriptors;
mod prospect;
#[cfg(test)]
mod simulation;

use super::channels::{Channel, Channels};
use super::memory::Memory;
use crate::analysis::likeness::Sound;
use crate::config::DataSettings;
use crate::library::Library;
use crate::protocol::{ChannelId, ChannelState, DataUse};
use account::Account;
use budget::{Claim, Need, USUAL_BYTES_PER_SECOND};
use descriptors::Descriptors;
use jiff::ZonedDateTime;
use prospect::Prospect;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Stations are heard, and the choice is made anew, this often. It is also made when the user moves.
const REVIEW_EVERY: Duration = Duration::from_secs(60);
const COUNT_DESCRIPTORS_EVERY: Duration = Duration::from_secs(2);
/// A longer time between rounds was a suspend.
const LONGEST_ROUND_SECONDS: f64 = 5.0;
const SAVING_DATA: &str = "to keep to the data budget";
const NO_DESCRIPTORS: &str = "too many files are open";
const SPENT: &str = "today's data budget is spent, so every station rests until midnight; `megabytes_a_day` in the settings is the limit";

/// What the user is doing.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    /// The playing channel, and the one that follow mode will return to.
    pub played: [Option<ChannelId>; 2],
    /// What a jump would try to match.
    pub sound: Option<Sound>,
    /// Something plays, or a screen is open.
    pub is_attended: bool,
}

/// What is known of a station from when it ran.
#[derive(Default)]
struct Record {
    prospect: Prospect<Sound>,
    bytes_per_second: Option<f64>,
}

/// All that calls for a new choice at once when it changes.
type Grounds = ([Option<ChannelId>; 2], bool, bool, usize);

pub(super) struct Allowance {
    /// `None` without a budget.
    account: Option<Account>,
    descriptors: Descriptors,
    library: Library,
    records: HashMap<ChannelId, Record>,
    /// Those of the last choice. `None` asks for a new one.
    grounds: Option<Grounds>,
    lacking_descriptors: usize,
    last_round: Instant,
    last_review: Instant,
    last_count: Instant,
}

impl Allowance {
    pub fn new(settings: &DataSettings, library: &Library, memory: &Memory) -> Self {
        let limit = settings.megabytes_a_day;
        Self {
            account: limit.map(|limit| {
                let mut account = Account::new(u64::from(limit.get()) * 1_000_000, memory);
                account.count(0, 0.0, &ZonedDateTime::now());
                account
            }),
            descriptors: Descriptors::new(),
            library: library.clone(),
            records: HashMap::new(),
            grounds: None,
            lacking_descriptors: 0,
            last_round: Instant::now(),
            last_review: Instant::now(),
            last_count: Instant::now(),
        }
    }

    pub fn data_use(&self) -> Option<DataUse> {
        self.account.as_ref().map(Account::data_use)
    }

    pub fn budget_trouble(&self) -> Option<String> {
        self.is_spent().then(|| SPENT.to_owned())
    }

    pub fn descriptor_trouble(&self) -> Option<String> {
        let resting = self.lacking_descriptors;
        (resting > 0).then(|| self.descriptors.trouble(resting))
    }

    /// The list of channels has changed, so the next round chooses anew.
    pub fn reconsider(&mut self) {
        self.grounds = None;
    }

    pub fn round(&mut self, channels: &mut Channels, demand: &Demand, now: Instant) {
        let seconds = (now - std::mem::replace(&mut self.last_round, now)).as_secs_f64();
        if let Some(account) = &mut self.account {
            let attended = f64::from(demand.is_attended) * seconds.min(LONGEST_ROUND_SECONDS);
            account.count(channels.bytes(), attended, &ZonedDateTime::now());
        }
        if now - self.last_count >= COUNT_DESCRIPTORS_EVERY {
            self.last_count = now;
            let running = channels.iter().filter(|channel| channel.is_active());
            self.descriptors.check(running.count());
        }
        if self.account.is_some() && now - self.last_review >= REVIEW_EVERY {
            self.last_review = now;
            self.review(channels);
        }
        let most = self.descriptors.most_stations();
        let grounds = Some((demand.played, demand.is_attended, self.is_spent(), most));
        if std::mem::replace(&mut self.grounds, grounds) != grounds {
            let resting = self.choose(channels, demand);
            channels.rest_only(&resting);
        }
    }

    pub fn finish(&mut self, channels: &Channels) {
        if let Some(account) = &mut self.account {
            account.close(channels.bytes());
        }
    }

    fn is_spent(&self) -> bool {
        self.account.as_ref().is_some_and(Account::is_spent)
    }

    fn review(&mut self, channels: &Channels) {
        let mut before = std::mem::take(&mut self.records);
        for channel in channels.iter().filter(|channel| !channel.entry.paused) {
            let mut record = before.remove(&channel.id).unwrap_or_default();
            if channel.is_active() {
                let sound = channel.heard().and_then(|heard| heard.report.sound);
                record.prospect.heard(sound);
            }
            if channel.bits_per_second() > 0 {
                record.bytes_per_second = Some(channel.bits_per_second() as f64 / 8.0);
            }
            self.records.insert(channel.id, record);
        }
        self.reconsider();
    }

    /// The stations that must rest, each with the reason.
    fn choose(&mut self, channels: &Channels, demand: &Demand) -> HashMap<ChannelId, &'static str> {
        let stations: Vec<_> = channels
            .iter()
            .filter(|channel| channel.entry.is_stream() && channel.state != ChannelState::Paused)
            .map(|channel| (channel.id, self.claim(channel, demand)))
            .collect();
        let claims: Vec<_> = stations.iter().map(|(_, claim)| *claim).collect();
        let granted = match &self.account {
            Some(account) => {
                let day = account.day(demand.is_attended, &ZonedDateTime::now());
                budget::grant(&claims, day)
            }
            None => vec![true; claims.len()],
        };
        let (mut resting, mut running) = (HashMap::new(), Vec::new());
        for ((id, claim), is_granted) in stations.into_iter().zip(granted) {
            if is_granted {
                running.push((id, claim.need));
            } else {
                resting.insert(id, SAVING_DATA);
            }
        }
        // Beyond that, the order of the stations file decides, so that the choice stands still.
        running.sort_by_key(|(_, need)| (*need != Need::Played, *need != Need::Watched));
        let beyond = running.iter().skip(self.descriptors.most_stations());
        self.lacking_descriptors = beyond.len();
        resting.extend(beyond.map(|(id, _)| (*id, NO_DESCRIPTORS)));
        resting
    }

    fn claim(&self, channel: &Channel, demand: &Demand) -> Claim {
        let unknown = Record::default();
        let record = self.records.get(&channel.id).unwrap_or(&unknown);
        let merit = |sound: &Sound| {
            let likeness = demand
                .sound
                .map(|like| self.library.sounds.likeness(&like, sound));
            likeness.unwrap_or(0.5) + self.library.sounds.lean(sound)
        };
        let need = if demand.played.contains(&Some(channel.id)) {
            Need::Played
        } else if channel.is_watched() {
            Need::Watched
        } else {
            Need::Prospect(record.prospect.promise(channel.is_active(), merit))
        };
        Claim {
            need,
            bytes_per_second: record.bytes_per_second.unwrap_or(USUAL_BYTES_PER_SECOND),
        }
    }
}
