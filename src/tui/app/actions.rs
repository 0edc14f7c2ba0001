//! What each action does, where the view gives it no meaning of its own.

use super::{App, BeforeFrame, Overlay, Tone};
use crate::model::Rating;
use crate::protocol::{Request, Seek, Target, request};
use crate::tui::Exit;
use crate::tui::keys::{Action, View};
use crate::tui::views::{Effect, Question};

const SEEK_SECONDS: f64 = 10.0;
const VOLUME_STEP_PERCENT: i8 = 5;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let pane = self.views.pane(self.view);
        if pane.cursor().step(action) {
            return;
        }
        if let Some(effect) = pane.act(action, &self.link) {
            self.carry_out(effect);
        } else if let Some(command) = self.command_for(action) {
            self.send(command);
        } else {
            self.act_on_screen(action);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Done => {}
            Effect::Send(command) => self.send(command),
            Effect::Confirm(question, command) => {
                self.overlay = Some(Overlay::Confirm(question, command))
            }
            Effect::Prompt(question, start) => self.ask(question, &start),
            Effect::Say(text) => self.say(Tone::Plain, text),
            Effect::SongsOf(cluster) => {
                self.views.songs.show_cluster(cluster);
                self.show(View::Songs);
            }
            Effect::HistoryOf(channel) => {
                self.views.history.show_channel(channel);
                self.show(View::History);
            }
            Effect::StartDemo => self.exit = Some(Exit::Demo),
        }
    }

    fn command_for(&mut self, action: Action) -> Option<Request> {
        let subject = self.views.pane(self.view).subject(&self.link);
        let rating = match &subject {
            Some(subject) => subject
                .song
                .and_then(|song| self.link.song(song)?.row.rating),
            None => self
                .link
                .snapshot
                .current
                .as_ref()
                .and_then(|song| song.rating),
        };
        let selected = subject.map(|subject| subject.target);
        let rate = |target: Option<Target>, wanted| {
            request::Rate {
                target: target.unwrap_or(Target::Current),
                rating: (rating != Some(wanted)).then_some(wanted),
            }
            .into()
        };
        Some(match action {
            Action::Play => request::PlayTarget(selected?).into(),
            Action::Summarize => request::Summarize(selected?).into(),
            Action::CatchUp => self.views.channels.catch_up(&self.link.snapshot)?,
            Action::Save => request::Save(selected.unwrap_or(Target::Current)).into(),
            Action::Like => rate(selected, Rating::Liked),
            Action::Dislike => rate(selected, Rating::Disliked),
            Action::Undo => request::Undo.into(),
            Action::Jump => request::Jump.into(),
            Action::JumpBack => request::JumpBack.into(),
            Action::GoToWatched => request::GoToWatched.into(),
            Action::Follow => request::Follow(None).into(),
            Action::Pause => request::TogglePause.into(),
            Action::Stop => request::StopPlaying.into(),
            Action::SeekBack => request::Seek(Seek::By(-SEEK_SECONDS)).into(),
            Action::SeekForward => request::Seek(Seek::By(SEEK_SECONDS)).into(),
            Action::PreviousSong => request::Seek(Seek::PreviousSong).into(),
            Action::NextSong => request::Seek(Seek::NextSong).into(),
            Action::Live => request::Seek(Seek::Live).into(),
            Action::VolumeDown => request::Volume(-VOLUME_STEP_PERCENT).into(),
            Action::VolumeUp => request::Volume(VOLUME_STEP_PERCENT).into(),
            Action::Mute => request::ToggleMute.into(),
            _ => return None,
        })
    }

    fn act_on_screen(&mut self, action: Action) {
        let tabs = View::TABS;
        if let Some(&(view, _)) = tabs.iter().find(|(_, shown_by)| *shown_by == action) {
            return self.show(view);
        }
        let tab = tabs
            .iter()
            .position(|(view, _)| *view == self.view)
            .unwrap_or(0);
        match action {
            Action::NextView => self.show(tabs[(tab + 1) % tabs.len()].0),
            Action::PreviousView => self.show(tabs[(tab + tabs.len() - 1) % tabs.len()].0),
            Action::Cancel if self.view == View::Summary => self.show(self.previous_view),
            Action::Cancel => self.show(View::Channels),
            Action::FindStations => self.ask(Question::DirectoryWords, ""),
            Action::Discover => self.discover(),
            Action::LikeFolder => self.ask(
                Question::LikedFolder {
                    then_discover: false,
                },
                "",
            ),
            Action::Help => self.overlay = Some(Overlay::Help(Default::default())),
            Action::Redraw => self.before_frame = Some(BeforeFrame::Wipe),
            Action::Suspend => self.before_frame = Some(BeforeFrame::Suspend),
            Action::Theme => {
                self.look.next_theme();
                self.say(Tone::Plain, format!("Theme: {}", self.look.theme().name));
            }
            Action::LeaveRunning if self.circumstances.demo => {
                self.say(
                    Tone::Plain,
                    "The demo ends with its screen; only your own stations can be left running",
                );
            }
            Action::LeaveRunning if self.circumstances.owns_engine => {
                self.exit = Some(Exit::LeaveRunning)
            }
            Action::LeaveRunning | Action::Quit => self.exit = Some(Exit::Quit),
            _ => self.say(Tone::Plain, "Nothing is selected for that"),
        }
    }

    pub(super) fn show(&mut self, view: View) {
        if view != self.view {
            self.previous_view = std::mem::replace(&mut self.view, view);
        }
    }

    pub(super) fn send(&mut self, command: Request) {
        let request = self.link.command(command.clone());
        self.views.summary.notice(&command);
        if adds_a_channel(&command) {
            self.views.channels.select_once_added(&self.link.snapshot);
        }
        if makes_a_summary(&command) {
            self.views.summary.start(request);
            self.show(View::Summary);
        } else if command.is::<request::AddStation>() || command.is::<request::AddFound>() {
            self.say(
                Tone::Lasting,
                "Checking that it plays, which can take 15 s…",
            );
        }
    }
}

pub(super) fn makes_a_summary(command: &Request) -> bool {
    command.is::<request::Summarize>() || command.is::<request::Digest>()
}

pub(super) fn adds_a_channel(command: &Request) -> bool {
    command.is::<request::AddStation>()
        || command.is::<request::AddFound>()
        || command.is::<request::AddInput>()
}
