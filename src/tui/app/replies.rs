//! What the engine sends.

use super::actions::{adds_a_channel, makes_a_summary};
use super::{App, Tone};
use crate::protocol::{
    Event, EventKind, Message, Output, Refusal, Reply, Request, RequestId, Snapshot, SummaryView,
    request,
};
use crate::tui::LISTEN_COMMAND;
use crate::tui::keys::{Action, View};

const NO_SOUND: &str = "No sound";

impl App {
    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Snapshot(snapshot) => self.take_snapshot(*snapshot),
            Message::Event(event) => self.take_event(event),
            Message::Reply(request, reply) => {
                if let Some((command, reply)) =
                    self.link.receive(request, reply.map(|reply| *reply))
                {
                    self.take_reply(request, command, reply);
                }
            }
        }
        self.settle();
    }

    fn take_snapshot(&mut self, snapshot: Snapshot) {
        if let Output::Unavailable(why) = &snapshot.playback.output
            && !self.told_of_no_sound
        {
            self.told_of_no_sound = true;
            // The engine cannot know how this user would have to call `listen`.
            let why = why.replace(LISTEN_COMMAND, &self.circumstances.listen_command);
            self.say(
                Tone::Lasting,
                format!("{NO_SOUND}: {why}. Everything else works."),
            );
        }
        if self.told_of_no_sound && snapshot.playback.output == Output::Device {
            self.told_of_no_sound = false;
            self.notice
                .take_if(|notice| notice.text.starts_with(NO_SOUND));
        }
        self.link.snapshot = snapshot;
        self.link.connected = true;
        self.last_snapshot = self.link.now;
    }

    /// Alerts and problems have their banners; only what would pass unseen is said.
    fn take_event(&mut self, event: Event) {
        let may_speak = self
            .notice
            .as_ref()
            .is_none_or(|notice| notice.tone == Tone::Plain);
        if may_speak && matches!(event.event, EventKind::Follow | EventKind::Recovered) {
            let channel = event.channel.map(|channel| format!("{channel}: "));
            self.say(Tone::Plain, channel.unwrap_or_default() + &event.message);
        }
    }

    fn take_reply(&mut self, request: RequestId, command: Request, reply: Result<Reply, Refusal>) {
        match (command, reply) {
            (_, Ok(Reply::Summary(summary))) => self.take_summary(request, Ok(summary)),
            (_, Err(Refusal::Replaced)) => {}
            (command, reply) if command.is::<request::PlanDiscovery>() => self.take_plan(reply),
            (command, Err(refusal)) if command.is::<request::LikeFolder>() => {
                self.refuse_folder(&refusal)
            }
            (command, Err(refusal)) if makes_a_summary(&command) => {
                self.take_summary(request, Err(refusal.to_string()))
            }
            (command, Err(refusal)) => {
                if adds_a_channel(&command) {
                    self.views.channels.stop_adding();
                }
                if let Some(station) = command.get::<request::AddStation>() {
                    self.refused_address = station.url.clone();
                }
                self.say(Tone::Refusal, refusal.to_string());
            }
            (_, Ok(Reply::Jumped(jumped))) => {
                self.say(Tone::Plain, jumped.note);
                if let Some(channel) = jumped.to {
                    self.views.channels.select_once_playing(channel);
                }
            }
            (command, Ok(Reply::Done(note))) => {
                if let Some(request::AddFound(station)) = command.get() {
                    self.views.directory.mark_added(station.clone());
                }
                if !note.is_empty() {
                    self.say(Tone::Plain, note);
                }
            }
            (_, Ok(Reply::Edited(edited))) => self.say(Tone::Plain, edited.note),
            (_, Ok(_)) => {}
        }
    }

    fn take_summary(&mut self, request: RequestId, outcome: Result<SummaryView, String>) {
        let (tone, news) = match &outcome {
            Ok(_) => (
                Tone::Plain,
                format!(
                    "The summary is ready: press {}",
                    self.look.keys.label(Action::ShowSummary)
                ),
            ),
            Err(refusal) => (Tone::Refusal, refusal.clone()),
        };
        if self.views.summary.finish(request, outcome) && self.view != View::Summary {
            self.say(tone, news);
        }
    }
}
