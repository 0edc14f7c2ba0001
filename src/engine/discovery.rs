//! The screen's search for new stations: one [`Survey`] at a time, and a station on trial.
//!
//! A station on trial is a channel that is not in the stations file. It lasts for as long as it
//! is played, so trying many stations leaves nothing streaming.

use super::Store;
use super::channels::{Channels, admission};
use super::jobs::Ticket;
use super::listening::Listening;
use crate::analysis::likeness::Sound;
use crate::config::{DirectorySettings, Home, Origin};
use crate::discover::{Candidate, Survey, USUAL_STATIONS};
use crate::library::Library;
use crate::library::space::Likes;
use crate::protocol::{Discovered, request};
use crate::source::Network;
use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use std::sync::Arc;

pub(super) struct Discovery {
    survey: Arc<Mutex<Option<Survey>>>,
    library: Library,
    home: Home,
    directory: DirectorySettings,
    network: Network,
}

impl Discovery {
    pub fn new(
        home: &Home,
        directory: &DirectorySettings,
        store: &Store,
        network: Network,
    ) -> Self {
        Self {
            survey: Arc::default(),
            library: store.library.clone(),
            home: home.clone(),
            directory: directory.clone(),
            network,
        }
    }

    /// Answers with the cost, or with nothing if every station is remembered.
    pub fn plan(&self, ticket: Ticket<String>, request: request::PlanDiscovery) {
        let (current, home) = (self.survey.clone(), self.home.clone());
        let (directory, network) = (self.directory.clone(), self.network.clone());
        let runtime = tokio::runtime::Handle::current();
        ticket.work(move || {
            let (tags, country) = (request.tags, request.country);
            let candidates =
                admission::candidates(&directory, network, tags, country, USUAL_STATIONS);
            let survey = Survey::plan(runtime.block_on(candidates)?, home.data(), false);
            let cost = survey.cost();
            *current.lock() = Some(survey);
            Ok(match cost.stations {
                0 => String::new(),
                _ => format!("{cost}."),
            })
        });
    }

    /// `spent` says so if the data budget is.
    pub fn start(&self, ticket: Ticket<String>, spent: Option<String>) {
        if let Some(spent) = spent {
            return ticket.answer(Err(anyhow!(spent)));
        }
        let current = self.survey.clone();
        ticket.work(move || {
            let network = Network::new()?;
            current.lock().as_mut().context(NO_SURVEY)?.start(network)?;
            Ok(String::new())
        });
    }

    pub fn cancel(&self) -> String {
        self.survey.lock().iter_mut().for_each(Survey::cancel);
        "Stopped listening. What was heard is remembered.".into()
    }

    /// `song` is the current song's sound, if the stations are to be ranked by that.
    pub fn report(&self, ticket: Ticket<Discovered>, song: Option<Sound>, channels: &Channels) {
        let (current, library) = (self.survey.clone(), self.library.clone());
        let trial = channels.trial().map(|entry| entry.origin.clone());
        let own: Vec<Origin> = (channels.iter())
            .map(|channel| channel.entry.origin.clone())
            .collect();
        ticket.work(move || {
            let likes =
                song.map_or_else(|| library.sounds.likes(), |sound| Likes::only(vec![sound]));
            let mut view = Discovered {
                by_song: song.is_some(),
                likes: likes.liked.len(),
                ..Discovered::default()
            };
            let current = current.lock();
            let Some(survey) = &*current else {
                return Ok(view);
            };
            let report = survey.report(&likes);
            for number in report.ranked.iter().map(|station| station.number) {
                let origin =
                    (survey.candidate(number)).map(|one| Origin::Stream(one.endpoint.address));
                if origin == trial {
                    view.on_trial = Some(number);
                } else if origin.is_some_and(|origin| own.contains(&origin)) {
                    view.added.push(number);
                }
            }
            (view.is_listening, view.report) = (survey.is_listening(), Some(report));
            Ok(view)
        });
    }

    /// Connects to a station, unless it is a channel already, and gives the channel's name.
    pub fn put_on_trial(&self, number: usize, channels: &mut Channels) -> Result<String> {
        let mut entry = admission::entry_of(self.candidate(number)?);
        if let Some(own) = channels.iter().find(|own| own.entry.origin == entry.origin) {
            let name = own.name().to_owned();
            ensure!(
                !own.entry.paused,
                "you have that as {name}, which is paused"
            );
            channels.resume(&name);
            return Ok(name);
        }
        channels.set_trial(None);
        let taken = |name: &str| {
            channels
                .iter()
                .any(|own| own.name().eq_ignore_ascii_case(name))
        };
        while taken(&entry.name) {
            entry.name += " (new)";
        }
        let name = entry.name.clone();
        channels.set_trial(Some(entry));
        channels.resume(&name);
        Ok(name)
    }

    /// A station on trial keeps its name, and so its channel, which plays on.
    pub fn add(&self, ticket: Ticket<String>, number: usize, channels: &Channels) {
        let (candidate, home) = (self.candidate(number), self.home.clone());
        let trial = channels.trial().cloned();
        ticket.work(move || {
            let mut entry = admission::entry_of(candidate?);
            entry = trial
                .filter(|trial| trial.origin == entry.origin)
                .unwrap_or(entry);
            admission::add_discovered(&home, entry)
        });
    }

    /// Counts the survey's data, and ends a trial once something else, or nothing, is played.
    pub fn round(&self, channels: &mut Channels, listening: &Listening) {
        if let Some(Some(survey)) = self.survey.try_lock().as_deref_mut() {
            channels.count_other_bytes(survey.take_new_bytes());
        }
        let playing = listening
            .tuner
            .playing(channels)
            .map(|channel| &channel.entry);
        if channels.trial().is_some() && channels.trial() != playing {
            channels.set_trial(None);
        }
    }

    fn candidate(&self, number: usize) -> Result<Candidate> {
        let survey = self.survey.lock();
        let candidate = survey.as_ref().and_then(|survey| survey.candidate(number));
        candidate.context(NO_SURVEY)
    }
}

const NO_SURVEY: &str = "that search for stations is over; start another";
