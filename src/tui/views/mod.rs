//! The views. Each keeps its own selection, draws from the [`Link`], and answers an action with
//! an [`Effect`] for the app to carry out.

mod alerts;
mod channels;
mod clusters;
mod directory;
mod discover;
mod history;
mod reports;
mod songs;
mod summary;

pub use discover::Discover;

use super::keys::{Action, View};
use super::link::{Fetched, Link};
use super::widgets::{Canvas, Cursor, Hit};
use crate::model::{ClusterId, Page, SongId};
use crate::protocol::{Request, Target};
use ratatui::layout::Rect;

pub enum Effect {
    /// The view dealt with the action itself.
    Done,
    Send(Request),
    /// Sends the command if the user says yes.
    Confirm(String, Request),
    /// Asks for a line of text, which starts as given.
    Prompt(Question, String),
    Say(String),
    SongsOf(ClusterId),
    HistoryOf(String),
    StartDemo,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    StationAddress,
    ChannelName(String),
    SongTitle(SongId),
    DirectoryWords,
    DiscoverWhere,
    /// It may be the first step of a search for stations.
    LikedFolder {
        then_discover: bool,
    },
    /// Narrows the view's list as the user types.
    Filter,
}

/// What play, save, summary and the ratings act on.
pub struct Subject {
    pub target: Target,
    pub song: Option<SongId>,
}

impl Subject {
    fn song(song: SongId) -> Self {
        Self {
            target: Target::Song(song),
            song: Some(song),
        }
    }
}

/// An action for the hint bar, and its word there.
pub struct Hint(pub Action, pub &'static str);

impl From<Action> for Hint {
    fn from(action: Action) -> Self {
        Self(action, action.entry().hint)
    }
}

pub trait Pane {
    /// Follows the latest data, and asks for what is missing.
    fn settle(&mut self, link: &mut Link);

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, link: &Link);

    fn cursor(&mut self) -> &mut Cursor;

    /// `None` leaves the action its common meaning.
    fn act(&mut self, action: Action, link: &Link) -> Option<Effect>;

    /// The most useful first.
    fn hints(&self, link: &Link) -> Vec<Hint>;

    /// `None` means the current song.
    fn subject(&self, _link: &Link) -> Option<Subject> {
        None
    }

    /// The words that narrow the list, if the view has any.
    fn filter(&mut self) -> Option<&mut String> {
        None
    }

    /// A click on something other than a row.
    fn pick(&mut self, _hit: Hit, _link: &Link) {}
}

#[derive(Default)]
pub struct Views {
    pub channels: channels::Channels,
    pub clusters: clusters::Clusters,
    pub songs: songs::Songs,
    pub history: history::History,
    pub summary: summary::Summary,
    pub alerts: alerts::Alerts,
    pub reports: reports::Reports,
    pub directory: directory::Directory,
    pub discover: Discover,
}

impl Views {
    pub fn pane(&mut self, view: View) -> &mut dyn Pane {
        match view {
            View::Channels => &mut self.channels,
            View::Clusters => &mut self.clusters,
            View::Songs => &mut self.songs,
            View::History => &mut self.history,
            View::Summary => &mut self.summary,
            View::Alerts => &mut self.alerts,
            View::Reports => &mut self.reports,
            View::Directory => &mut self.directory,
            View::Discover => &mut self.discover,
        }
    }
}

/// The row at a place in the whole list, if the page holds it.
fn row_at<T>(page: &Page<T>, index: usize) -> Option<&T> {
    page.rows.get(index.checked_sub(page.offset)?)
}

/// The answer, or else its waiting or failed state drawn in `area`.
fn or_state<'a, T>(canvas: &mut Canvas, area: Rect, fetched: Fetched<'a, T>) -> Option<&'a T> {
    match fetched {
        Fetched::Ready(answer) => return Some(answer),
        Fetched::Waiting => canvas.state(area, "Asking the engine…", canvas.theme.faint, ""),
        Fetched::Failed(refusal) => {
            let advice =
                "This is tried again every few seconds; `tunewatch doctor` checks the library.";
            canvas.state(area, refusal, canvas.theme.error, advice);
        }
    }
    None
}

fn nothing_matches(canvas: &mut Canvas, area: Rect) {
    let advice = format!(
        "Press {} to see everything again.",
        canvas.key(Action::Cancel)
    );
    canvas.state(area, "Nothing matches", canvas.theme.text, &advice);
}

/// A panel's title, with what narrows its list.
fn narrowed_title(title: String, part: Option<String>, filter: &str) -> String {
    let filter = (!filter.is_empty()).then(|| format!("matching \"{filter}\""));
    let parts: Vec<String> = [Some(title), part, filter].into_iter().flatten().collect();
    parts.join(" ")
}
