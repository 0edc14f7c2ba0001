//! Passes each request to the part that answers it. No decision is made here.
//!
//! A request that the loop can answer from memory goes through `caller.now`. One that needs the
//! disk or the network gets a ticket from `caller.ticket`, and a job answers on that later.

use super::Engine;
use super::channels::Subject;
use super::handle::ClientId;
use super::jobs::{Caller, Ticket};
use super::keeping::SummaryDesk;
use crate::protocol::request::{self as req, Live, Stored};
use crate::protocol::{Ask, ChannelId, Request, Target};
use crate::recorder;

impl Engine {
    pub(super) fn take_ask(&mut self, id: ClientId, ask: Ask) {
        let Some(client) = self.clients.get_mut(id) else {
            return;
        };
        match ask {
            Ask::Events => client.wants_events = true,
            Ask::Listen => client.listens = true,
            Ask::Watch(view) => {
                (client.view, client.wants_events) = (Some(view), true);
                self.send_snapshot(id);
            }
            Ask::Request(request_id, Request::Stored(request)) => {
                let caller = client.caller(request_id);
                self.route_stored(request, caller);
            }
            Ask::Request(request_id, Request::Live(request)) => {
                let (caller, desk) = (client.caller(request_id), client.summaries.clone());
                let view = client.view.clone();
                let selected = view.and_then(|view| self.overview().selection(&view));
                self.route_live(request, caller, selected, &desk);
                self.send_snapshot(id);
            }
        }
    }

    /// The store answers these, but a running engine has something to add to a few.
    fn route_stored(&mut self, request: Stored, caller: Caller) {
        let store = self.store.clone();
        match request {
            Stored::RenameChannel(it) => self.stations.rename(caller.ticket(&it), it),
            Stored::SummarizeSong(it) => {
                let (ticket, airing) = (caller.ticket(&it), self.channels.longest_airing(it.song));
                ticket.work(move || store.audio.song_audio(it.song, airing, it.options));
            }
            request => caller.work(move || store.answer(request)),
        }
    }

    /// `selected` is the row that the client has selected, and `desk` holds its summaries.
    fn route_live(
        &mut self,
        request: Live,
        caller: Caller,
        selected: Option<ChannelId>,
        desk: &SummaryDesk,
    ) {
        let (channels, stations, events) = (&mut self.channels, &self.stations, &mut self.events);
        let (listening, keeping) = (&mut self.listening, &self.keeping);
        match request {
            Live::Status(it) => caller.now(it, |_| Ok(self.overview().status())),
            Live::Problems(it) => caller.now(it, |_| Ok(self.problems.lines())),
            Live::Totals(it) => caller.now(it, |_| Ok(self.overview().totals())),
            Live::WhatPlays(it) => caller.now(it, |_| Ok(self.overview().now_playing())),

            Live::Play(it) => self.play(caller.ticket(&it), &it.0),
            Live::PlayOn(it) => match listening.station_to_start(channels) {
                Some(name) => self.play(caller.ticket(&it), &name),
                None => caller.now(it, |_| listening.tuner.set_paused(false)),
            },
            Live::Pause(it) => caller.now(it, |_| listening.tuner.set_paused(true)),
            Live::PlayTarget(it) => match it.0 {
                Target::Song(song) => keeping.find_hook(caller.ticket(&it), song, channels),
                _ => match listening.tuner.subject(&it.0, selected, channels) {
                    Ok(Subject::Recorded(recorded)) => {
                        keeping.find_recording(caller.ticket(&it), *recorded)
                    }
                    subject => caller.now(it, |_| {
                        listening.play_from(&subject?.airing()?, channels, events)
                    }),
                },
            },
            Live::StopPlaying(it) => caller.now(it, |_| Ok(listening.tuner.stop())),
            Live::TogglePause(it) => caller.now(it, |_| Ok(listening.tuner.toggle_pause())),
            Live::ToggleMute(it) => caller.now(it, |_| Ok(listening.tuner.toggle_mute())),
            Live::Volume(it) => caller.now(it, |it| Ok(listening.tuner.change_volume(it.0))),
            Live::SetVolume(it) => caller.now(it, |it| Ok(listening.tuner.set_volume(it.0))),
            Live::Seek(it) => caller.now(it, |it| listening.seek(it.0, channels)),
            Live::Jump(it) => caller.now(it, |_| listening.jump(selected, channels, events)),
            Live::JumpBack(it) => caller.now(it, |_| listening.jump_back(channels, events)),
            Live::GoToWatched(it) => caller.now(it, |_| {
                listening.go_to(self.monitoring.latest_watched()?, channels, events)
            }),
            Live::Follow(it) => caller.now(it, |it| Ok(listening.set_following(it.0))),
            Live::Rate(it) => {
                let subject = listening.tuner.subject(&it.target, selected, channels);
                let rated = subject.and_then(|subject| listening.rate(&subject, it.rating));
                keeping.keep_rating(caller.ticket(&it), rated, channels);
            }

            Live::Save(it) => {
                let subject = listening.tuner.subject(&it.0, selected, channels);
                keeping.saves.save(caller.ticket(&it), subject, channels);
            }
            Live::Summarize(it) => {
                let subject = listening.tuner.subject(&it.0, selected, channels);
                keeping.summarize(caller.ticket(&it), subject, desk);
            }
            Live::Digest(it) => keeping.digest(caller.ticket(&it), &it, channels, desk),
            Live::PlaySummary(it) => caller.now(it, |req::PlaySummary(parts)| {
                let made = desk.latest()?;
                let title = made.view.title.clone();
                listening.tuner.play_clip(title, made.playable(parts));
                Ok(String::new())
            }),
            Live::SaveSummary(it) => keeping.saves.save_summary(caller.ticket(&it), desk),
            Live::CutClip(it) => {
                let (ticket, sources) = (caller.ticket(&it), channels.sources(&it.channel));
                ticket.work(move || Ok(recorder::write_clip(&sources, &it.period, &it.path)?));
            }

            Live::Directory(it) => stations.search(caller.ticket(&it), it),
            Live::AddStation(it) => stations.add_station(caller.ticket(&it), it),
            Live::AddFound(it) => stations.add_found(caller.ticket(&it), it.0),
            Live::AddInput(it) => stations.add_input(caller.ticket(&it), it),
            Live::PlanDiscovery(it) => self.discovery.plan(caller.ticket(&it), it),
            Live::StartDiscovery(it) => self
                .discovery
                .start(caller.ticket(&it), self.allowance.budget_trouble()),
            Live::CancelDiscovery(it) => caller.now(it, |_| Ok(self.discovery.cancel())),
            Live::Discovery(it) => {
                let tuner = &listening.tuner;
                let song = tuner.sound_to_match(tuner.current(selected, channels).as_ref());
                let song = if it.by_song { song } else { None };
                self.discovery.report(caller.ticket(&it), song, channels);
            }
            Live::TryDiscovered(it) => caller.now(it, |it| {
                let name = self.discovery.put_on_trial(it.0, channels)?;
                listening.play(&name, self.clients.listeners(), channels, events)
            }),
            Live::AddDiscovered(it) => self.discovery.add(caller.ticket(&it), it.0, channels),
            Live::RemoveChannel(it) => stations.remove(caller.ticket(&it), it.0),
            Live::SetPaused(it) => stations.set_paused(caller.ticket(&it), it),
            Live::PauseOthers(it) => {
                let playing = listening.tuner.playing(channels);
                let keep = playing.or_else(|| channels.get(selected?));
                stations.pause_others(caller.ticket(&it), keep.map(|kept| kept.name().to_owned()));
            }
            Live::Reload(it) => stations.reload(caller.ticket(&it)),
        }
    }

    /// Playing a channel also connects it, if the budget allows.
    fn play(&mut self, ticket: Ticket<String>, name: &str) {
        if let Some(spent) = self.allowance.budget_trouble() {
            return ticket.answer(Err(anyhow::anyhow!(spent)));
        }
        let (resumed, listeners) = (self.channels.resume(name), self.clients.listeners());
        let note = self
            .listening
            .play(name, listeners, &self.channels, &mut self.events);
        match resumed {
            Some(name) => self.stations.record_resumed(ticket, name, note),
            None => ticket.answer(note),
        }
    }
}
