//! The steps of a search for stations: a folder of likes, where to look, and the cost.

use super::{App, Overlay, Tone};
use crate::protocol::{Refusal, Reply, request};
use crate::tui::keys::View;
use crate::tui::views::{Discover, Question};
use std::path::Path;

impl App {
    pub(super) fn discover(&mut self) {
        if self.view != View::Discover && Discover::has_results(&self.link) {
            self.show(View::Discover);
        } else if self.link.snapshot.totals.songs == 0 {
            let then_discover = true;
            self.ask(Question::LikedFolder { then_discover }, "");
        } else {
            self.ask(Question::DiscoverWhere, "");
        }
    }

    pub(super) fn like_folder(&mut self, typed: &str, then_discover: bool) {
        // A file manager drops a path into a terminal in quotes.
        let typed = Path::new(typed.trim_matches(['\'', '"']));
        let folder = match (typed.strip_prefix("~"), std::env::home_dir()) {
            (Ok(within), Some(home)) => Ok(home.join(within)),
            _ => std::path::absolute(typed),
        };
        // Only an empty answer has no absolute path.
        if let Ok(folder) = folder {
            self.say(Tone::Plain, "Reading your music…");
            self.send(request::LikeFolder(folder.into()).into());
        }
        if then_discover {
            self.ask(Question::DiscoverWhere, "");
        }
    }

    /// The next question would hide the reason.
    pub(super) fn refuse_folder(&mut self, refusal: &Refusal) {
        self.overlay
            .take_if(|overlay| matches!(overlay, Overlay::Prompt(_)));
        self.say(Tone::Refusal, refusal.to_string());
    }

    pub(super) fn plan_discovery(&mut self, typed: &str) {
        let plan = self.views.discover.plan(typed);
        self.send(plan.into());
        self.show(View::Discover);
    }

    /// Nothing is downloaded until the user has seen the cost.
    pub(super) fn take_plan(&mut self, reply: Result<Reply, Refusal>) {
        self.views.discover.is_planning = false;
        match reply {
            Ok(Reply::Done(cost)) if !cost.is_empty() && self.view == View::Discover => {
                self.overlay = Some(Overlay::Confirm(cost, request::StartDiscovery.into()));
            }
            Ok(_) => {}
            Err(refusal) => self.say(Tone::Refusal, refusal.to_string()),
        }
    }
}
