//! Sends each of a client's requests to the part of the engine that answers it.

use super::Engine;
use super::admission::{self, NewStation};
use super::airing::Subject;
use super::handle::ClientId;
use super::jobs::Ticket;
use super::summaries::Made;
use crate::model::{Kind, Rating};
use crate::playback::Start;
use crate::protocol::{Ask, Command, Message, Query, Reply, Request, Target};
use crate::rewind::{self, Tags};
use crate::source::Address;
use anyhow::{Context, Result, bail};
use std::sync::Arc;

impl Engine {
    pub(super) fn answer(&mut self, id: ClientId, ask: Ask) {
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
            Ask::Request(request, content) => {
                let ticket = Ticket {
                    client: id,
                    request,
                };
                let is_command = matches!(content, Request::Command(_));
                let outcome = match content {
                    Request::Command(command) => self.carry_out(ticket, command),
                    Request::Query(query) => Ok(self.look_up(ticket, query)),
                };
                if let Some(reply) = outcome.transpose() {
                    self.reply(ticket, reply);
                }
                if is_command {
                    self.send_snapshot(id);
                }
            }
        }
    }

    pub(super) fn reply(&mut self, ticket: Ticket, reply: Result<Reply>) {
        let reply = reply.map(Box::new).map_err(|error| format!("{error:#}"));
        self.clients
            .send(ticket.client, Message::Reply(ticket.request, reply));
    }

    /// `None` if a job answers later, here and in `carry_out`.
    fn look_up(&self, ticket: Ticket, query: Query) -> Option<Reply> {
        match query {
            Query::Status => return Some(Reply::Status(self.status())),
            Query::Problems => {
                return Some(Reply::Problems(self.problems.values().cloned().collect()));
            }
            Query::Directory { words, tag } => {
                let (settings, network) = (self.settings.directory.clone(), self.network.clone());
                let search = async move {
                    admission::search(&settings, network, &words, tag.as_deref()).await
                };
                self.later(ticket, search, |_, found| Ok(Reply::Directory(found)));
            }
            stored => self.ask_store(ticket, stored.into()),
        }
        None
    }

    /// The commands that are done at once. The rest go on to `start_job`.
    fn carry_out(&mut self, ticket: Ticket, command: Command) -> Result<Option<Reply>> {
        let player = &self.listening.player;
        let mut message = String::new();
        match command {
            Command::Jump => {
                return Ok(Some(Reply::Jumped(
                    self.jump(self.selection(ticket.client))?,
                )));
            }
            Command::JumpBack => return Ok(Some(Reply::Jumped(self.jump_back()?))),
            Command::GoToWatched => return Ok(Some(Reply::Jumped(self.go_to_watched()?))),
            Command::Play(name) => message = self.play(&name)?,
            Command::PlayTarget(Target::Song(song)) => {
                self.play_hook(ticket, song);
                return Ok(None);
            }
            Command::PlayTarget(target) => {
                let airing = self.subject_for(ticket, &target)?.airing()?;
                self.tune(airing.id, Start::At(airing.segment.start))?;
                self.listening.follow.chose(airing.segment.start);
            }
            Command::StopPlaying if player.status().clip.is_some() => player.stop_clip(),
            Command::StopPlaying => player.stop(),
            Command::TogglePause => player.set_paused(!player.status().paused),
            Command::ToggleMute => player.set_muted(!player.status().muted),
            Command::Volume(step) => {
                player.set_volume(player.status().volume.saturating_add_signed(step).min(100))
            }
            Command::Seek(seek) => self.seek(seek)?,
            Command::Follow(on) => {
                let on = on.unwrap_or(!self.listening.following);
                self.listening.set_following(on);
                message = if on {
                    "Following: talk, spots and disliked songs are left."
                } else {
                    "No longer following."
                }
                .into();
            }
            Command::Rate(target, rating) => {
                message = self.rate(&self.subject_for(ticket, &target)?, rating)?
            }
            Command::PlaySummary(parts) => {
                let made = self.latest_summary(ticket)?;
                self.listening
                    .play_clip(made.view.title.clone(), made.playable(parts));
            }
            Command::RenameChannel { channel, to } => {
                let id = self.roster.named(&channel)?.id;
                let name = self.store.rename_channel(&channel, &to)?;
                message = format!("Renamed to {name}.");
                self.roster.rename(id, name);
            }
            Command::RemoveChannel(name) => {
                return self
                    .stations_changed(admission::remove(&self.home, &name)?)
                    .map(Some);
            }
            Command::SetPaused { channel, paused } => {
                return self
                    .stations_changed(admission::set_paused(&self.home, &channel, paused)?)
                    .map(Some);
            }
            Command::PauseOthers => message = self.pause_others(self.selection(ticket.client))?,
            Command::Reload => self.reload_stations()?,
            slow => return self.start_job(ticket, slow).map(|()| None),
        }
        Ok(Some(Reply::Done(message)))
    }

    /// The commands that a job answers.
    fn start_job(&mut self, ticket: Ticket, command: Command) -> Result<()> {
        let (home, network, store) = (self.home.clone(), self.network.clone(), self.store.clone());
        match command {
            Command::Save(target) => {
                self.save(ticket, self.subject_for(ticket, &target)?.airing()?)?
            }
            Command::Summarize(target) => {
                self.summarize(ticket, self.subject_for(ticket, &target)?)
            }
            Command::Digest { channel, minutes } => self.digest(ticket, &channel, minutes)?,
            Command::SummarizeSong(song, options) => {
                let airing = self.longest_airing(song);
                self.in_background(
                    ticket,
                    move || store.song_audio(song, airing, options),
                    |_, audio| Ok(Reply::SongAudio(audio)),
                );
            }
            Command::SaveSummary => {
                let (made, folder) = (self.latest_summary(ticket)?, self.save_folder());
                let tags = Tags {
                    title: Some(format!("{} (summary)", made.view.title)),
                    channel: made.channel.clone(),
                    aired: None,
                };
                let save = move || Ok(rewind::save(&folder, made.clip.wav(), "wav", &tags)?);
                self.in_background(ticket, save, |_, file| {
                    Ok(Reply::Done(format!("Saved to {}.", file.display())))
                });
            }
            Command::AddStation { url, name } => {
                let station = NewStation {
                    address: Address::parse(&url)?,
                    name,
                    charset: None,
                };
                self.later(
                    ticket,
                    async move { station.add(&home, &network).await },
                    Self::stations_changed,
                );
            }
            Command::AddFound(found) => {
                let settings = self.settings.directory.clone();
                self.later(
                    ticket,
                    async move { admission::add_found(&home, &settings, network, found).await },
                    Self::stations_changed,
                );
            }
            Command::AddInput { device, name } => {
                self.in_background(
                    ticket,
                    move || admission::add_input(&home, device, name),
                    Self::stations_changed,
                );
            }
            stored => self.ask_store(ticket, stored.into()),
        }
        Ok(())
    }

    fn ask_store(&self, ticket: Ticket, request: Request) {
        let store = self.store.clone();
        self.in_background(ticket, move || store.answer(request), |_, reply| Ok(reply));
    }

    fn subject_for(&self, ticket: Ticket, target: &Target) -> Result<Subject> {
        self.subject(target, self.selection(ticket.client))
    }

    fn latest_summary(&self, ticket: Ticket) -> Result<Arc<Made>> {
        let summary = self
            .clients
            .get(ticket.client)
            .and_then(|client| client.summary.clone());
        summary.context("there is no summary yet; summarise a song first")
    }

    fn rate(&mut self, subject: &Subject, rating: Option<Rating>) -> Result<String> {
        let title = subject.title(&self.store.library);
        let song = match (subject.song(), subject) {
            (Some(song), _) => song,
            (None, Subject::Airing(airing)) if airing.segment.kind != Kind::Music => {
                bail!("that is {title}, not a song")
            }
            (None, _) => {
                bail!("too little of this song has been heard; try again in a few seconds")
            }
        };
        self.store.library.rate(song, rating)?;
        Ok(match rating {
            Some(Rating::Liked) => {
                self.keep_liked(song);
                format!("Liked {title}.")
            }
            Some(Rating::Disliked) => {
                self.listening.follow.release();
                format!("Disliked {title}.")
            }
            None => format!("Took back the rating of {title}."),
        })
    }
}
