//! Finds the stations that sound like some music, by listening to each for about half a minute.
//!
//! A [`Survey`] takes candidates from the directory or a list. Those that were heard lately are
//! known at once from [`memory`]. The others get a [`visit`] each, many at a time, on a thread of
//! the survey's own, and the [`ear`] picks the songs out of what they send. The user's likes
//! come in only when a [`Report`] is made, so they never decide what is asked of any server.

mod ear;
mod memory;
mod profile;
mod rounds;
mod visit;

use crate::analysis::likeness;
use crate::library::space::{Likes, Taste};
use crate::source::directory::Found;
use crate::source::lists::Listed;
use crate::source::{Address, Endpoint, Network, Traffic};
use crate::text::Charset;
use jiff::Timestamp;
use memory::Memory;
use parking_lot::Mutex;
use profile::{Profile, State};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};
use tokio::sync::oneshot;

/// Three rounds of visits, which take about two minutes.
pub const USUAL_STATIONS: usize = 3 * rounds::AT_ONCE;
pub const MOST_STATIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub name: String,
    pub endpoint: Endpoint,
    pub charset: Option<Charset>,
    /// Its entry, if it is from the directory.
    pub found: Option<Found>,
}

impl Candidate {
    pub fn listed(station: Listed) -> Self {
        Self {
            name: station.name,
            endpoint: Endpoint {
                address: station.address,
                headers: station.headers,
            },
            charset: station.charset,
            found: None,
        }
    }

    pub fn found(station: Found) -> Option<Self> {
        Some(Self {
            name: station.name.clone(),
            endpoint: Address::parse(&station.url).ok()?.into(),
            charset: None,
            found: Some(station),
        })
    }

    pub fn address(&self) -> &Address {
        &self.endpoint.address
    }
}

/// What a survey will download, before it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// To be visited.
    pub stations: usize,
    pub remembered: usize,
    pub seconds: u32,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stations, .. } = self;
        let plural = if *stations == 1 { "" } else { "s" };
        write!(f, "Listening to {stations} station{plural} takes ")?;
        match (self.seconds + 30) / 60 {
            0 | 1 => write!(f, "about a minute")?,
            minutes => write!(f, "about {minutes} minutes")?,
        }
        write!(f, " and at most {stations} MB")
    }
}

/// A station that plays music, and how well that fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub name: String,
    /// With its secrets hidden.
    pub url: String,
    /// From 0 to 1. `None` while nothing is known of the user's taste.
    pub score: Option<f32>,
    /// Plain words, such as "fast, bright, dense".
    pub sound: String,
    pub kbps: u32,
    /// Of music, over all visits.
    pub seconds_heard: u32,
    pub country: Option<String>,
    pub tags: Vec<String>,
    /// Its place among the candidates, for [`Survey::candidate`].
    pub number: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Best first.
    pub ranked: Vec<Ranked>,
    pub without_music: usize,
    pub unreachable: usize,
    /// Visits that are under way or still to come.
    pub waiting: usize,
    pub bytes: u64,
}

/// Dropping it closes its connections.
pub struct Survey {
    stations: Arc<[Station]>,
    /// Until the visits start.
    memory: Option<Memory>,
    running: Option<oneshot::Sender<()>>,
    bytes_taken: u64,
}

struct Station {
    candidate: Candidate,
    host: String,
    traffic: Traffic,
    known: Mutex<Known>,
}

struct Known {
    profile: Profile,
    is_due: bool,
}

impl Survey {
    /// Connects to nothing. Visits are remembered in `folder`, and `again` makes every station due, however lately it was heard.
    pub fn plan(
        candidates: impl IntoIterator<Item = Candidate>,
        folder: &Path,
        again: bool,
    ) -> Self {
        let (memory, now, mut seen) = (Memory::open(folder), Timestamp::now(), HashSet::new());
        let distinct = (candidates.into_iter()).filter(|one| seen.insert(one.address().clone()));
        let stations = distinct.take(MOST_STATIONS).map(|candidate| {
            let profile = Profile(memory.recall(candidate.address()));
            let is_due = again || profile.is_due(now);
            Station {
                host: host_of(candidate.address()),
                candidate,
                traffic: Traffic::default(),
                known: Mutex::new(Known { profile, is_due }),
            }
        });
        Self {
            stations: stations.collect(),
            memory: Some(memory),
            running: None,
            bytes_taken: 0,
        }
    }

    pub fn cost(&self) -> Cost {
        let due = rounds::due(&self.stations);
        Cost {
            stations: due.len(),
            remembered: self.stations.len() - due.len(),
            seconds: rounds::seconds(&self.stations, &due),
        }
    }

    /// Starts the visits and returns at once. A second call does nothing. They run on a runtime of
    /// their own, so `network` should be no one else's.
    pub fn start(&mut self, network: Network) -> io::Result<()> {
        let Some(memory) = self.memory.take() else {
            return Ok(());
        };
        let (running, cancelled) = oneshot::channel();
        rounds::spawn(Arc::clone(&self.stations), memory, network, cancelled)?;
        self.running = Some(running);
        Ok(())
    }

    /// Ends the visits, and keeps the results so far.
    pub fn cancel(&mut self) {
        self.running = None;
    }

    pub fn is_listening(&self) -> bool {
        (self.running.as_ref()).is_some_and(|running| !running.is_closed())
    }

    /// With the name that the station announced, if its list gave it none.
    pub fn candidate(&self, number: usize) -> Option<Candidate> {
        let station = self.stations.get(number)?;
        Some(Candidate {
            name: station.name(&station.known.lock().profile),
            ..station.candidate.clone()
        })
    }

    pub fn bytes(&self) -> u64 {
        self.stations.iter().map(|one| one.traffic.bytes()).sum()
    }

    /// The bytes since the last call, for whoever keeps an account.
    pub fn take_new_bytes(&mut self) -> u64 {
        let bytes = self.bytes();
        bytes - std::mem::replace(&mut self.bytes_taken, bytes)
    }

    /// How many visits are under way or still to come.
    pub fn waiting(&self) -> usize {
        rounds::due(&self.stations).len()
    }

    pub fn report(&self, likes: &Likes) -> Report {
        let profiles: Vec<Profile> = (self.stations.iter())
            .map(|station| station.known.lock().profile.clone())
            .collect();
        let songs = profiles.iter().flat_map(Profile::samples);
        let taste = Taste::among(songs.map(|sample| &sample.sound), likes);
        let mut report = Report {
            waiting: self.waiting(),
            bytes: self.bytes(),
            ..Report::default()
        };
        for (number, (station, profile)) in self.stations.iter().zip(&profiles).enumerate() {
            match profile.state() {
                State::Music => (report.ranked).push(station.ranked(number, profile, &taste)),
                State::NoMusic => report.without_music += 1,
                State::Unreachable => report.unreachable += 1,
                State::Unheard => {}
            }
        }
        let score = |station: &Ranked| station.score.unwrap_or(0.0);
        report.ranked.sort_by(|a, b| score(b).total_cmp(&score(a)));
        report
    }
}

/// Without the port, since providers give each station a port of its own.
fn host_of(address: &Address) -> String {
    let url = url::Url::parse(&address.without_password()).ok();
    let host = url.as_ref().and_then(url::Url::host_str);
    host.unwrap_or_default().to_owned()
}

impl Station {
    fn name(&self, profile: &Profile) -> String {
        let (name, address) = (&self.candidate.name, self.candidate.address());
        match profile.latest().and_then(|visit| visit.name.clone()) {
            Some(announced) if *name == address.default_name() => announced,
            _ => name.clone(),
        }
    }

    fn ranked(&self, number: usize, profile: &Profile, taste: &Taste) -> Ranked {
        let found = self.candidate.found.as_ref();
        Ranked {
            name: self.name(profile),
            url: self.candidate.address().to_string(),
            score: profile.score(taste),
            sound: likeness::in_words(profile.samples().map(|sample| &sample.sound)),
            kbps: (profile.latest()).map_or(0, |visit| visit.kbps.round() as u32),
            seconds_heard: profile.samples().map(|sample| sample.seconds as u32).sum(),
            country: found.and_then(|found| found.country.clone()),
            tags: found.map(|found| found.tags.clone()).unwrap_or_default(),
            number,
        }
    }
}
