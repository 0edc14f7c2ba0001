//! Channels: a row for each, and the selected one's votes and timeline.

mod hints;
mod rows;
mod timeline;
mod votes;
mod welcome;

use super::{Effect, Hint, Pane, Question, Subject, nothing_matches};
use crate::model::Ticks;
use crate::protocol::{
    self, ChannelDetail, ChannelId, ChannelOrder, ChannelRow, ChannelState, Request, Snapshot,
    Target, TimelineEntry, request,
};
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{Anchor, Canvas, Cursor, Hit, take_top};
use crate::tui::words;
use ratatui::layout::Rect;

/// Rows fetched beyond each end of the screen, so that scrolling need not wait for them.
const SPARE_ROWS: usize = 5;
/// Before the first frame the height is unknown, and this covers a tall screen.
const FIRST_ROWS: usize = 100;
/// "What did I miss?" looks back as far as the rewind buffer can.
const CATCH_UP_MINUTES: u32 = 30;

#[derive(Default)]
pub struct Channels {
    cursor: Cursor,
    anchor: Anchor<ChannelId>,
    filter: String,
    order: ChannelOrder,
    /// A place on a channel's timeline. It stays in its segment when the cuts move a little.
    pick: Option<(ChannelId, Ticks)>,
    playing: Option<ChannelId>,
    /// Where a jump has gone, until a snapshot shows it.
    jumped_to: Option<String>,
    /// How many channels there were when the user asked for one more, until it shows.
    adding_to: Option<usize>,
}

impl Channels {
    /// What the snapshots must hold for this view.
    pub fn watched(&self) -> protocol::View {
        let first = self.cursor.visible().start.saturating_sub(SPARE_ROWS);
        protocol::View {
            filter: self.filter.clone(),
            order: self.order,
            first,
            count: if self.anchor.held().is_none() {
                FIRST_ROWS
            } else {
                self.cursor.visible().len() + 2 * SPARE_ROWS
            },
            selected: self.anchor.held().copied(),
            ..protocol::View::default()
        }
    }

    pub fn select_once_playing(&mut self, channel: String) {
        self.jumped_to = Some(channel);
    }

    pub fn select_once_added(&mut self, snapshot: &Snapshot) {
        self.filter.clear();
        self.adding_to = Some(snapshot.totals.channels);
    }

    pub fn stop_adding(&mut self) {
        self.adding_to = None;
    }

    /// Each hook of the selected channel since the picked segment, or of all that is buffered.
    pub fn catch_up(&self, snapshot: &Snapshot) -> Option<Request> {
        let since_pick = self
            .picked(snapshot)
            .map(|(detail, entry)| ((detail.now - entry.start).seconds() / 60.0).ceil() as u32);
        Some(
            request::Digest {
                channel: self.row(snapshot)?.name.clone(),
                minutes: since_pick.unwrap_or(CATCH_UP_MINUTES).max(1),
            }
            .into(),
        )
    }

    fn row<'a>(&self, snapshot: &'a Snapshot) -> Option<&'a ChannelRow> {
        let detail = snapshot.selected.iter().map(|detail| &detail.row);
        snapshot
            .channels
            .iter()
            .chain(detail)
            .find(|row| Some(&row.id) == self.anchor.held())
    }

    fn picked<'a>(&self, snapshot: &'a Snapshot) -> Option<(&'a ChannelDetail, &'a TimelineEntry)> {
        let detail = snapshot.selected.as_ref()?;
        Some((detail, &detail.timeline[self.picked_place(detail)?]))
    }

    fn picked_place(&self, detail: &ChannelDetail) -> Option<usize> {
        let (_, at) = self.pick.filter(|(channel, _)| *channel == detail.row.id)?;
        detail.timeline.iter().rposition(|entry| entry.start <= at)
    }

    fn move_pick(&mut self, earlier: bool, detail: &ChannelDetail) {
        let place = match (self.picked_place(detail), earlier) {
            (Some(place), true) => place.saturating_sub(1),
            (Some(place), false) => place + 1,
            (None, _) => detail.timeline.len().saturating_sub(1),
        };
        self.pick = detail
            .timeline
            .get(place)
            .map(|entry| (detail.row.id, timeline::middle(entry)));
    }

    fn next_order(&mut self) -> Effect {
        self.order = match self.order {
            ChannelOrder::Added => ChannelOrder::Name,
            ChannelOrder::Name => ChannelOrder::Likeness,
            ChannelOrder::Likeness => ChannelOrder::Fit,
            ChannelOrder::Fit => ChannelOrder::State,
            ChannelOrder::State => ChannelOrder::Added,
        };
        Effect::Done
    }

    /// How the list differs from all channels as they were added, if it does.
    fn heading(&self, snapshot: &Snapshot) -> Option<String> {
        let order = match self.order {
            ChannelOrder::Added if self.filter.is_empty() => return None,
            ChannelOrder::Added => "",
            ChannelOrder::Name => ", by name",
            ChannelOrder::Likeness => ", most like your song first",
            ChannelOrder::Fit => ", best fit to your taste first",
            ChannelOrder::State => ", trouble first",
        };
        let (listed, all) = (
            snapshot.order.len(),
            words::count(snapshot.totals.channels, "channel"),
        );
        Some(match &*self.filter {
            "" => format!(" {all}{order}"),
            filter => format!(" {listed} of {all} match \"{filter}\"{order}"),
        })
    }

    fn act_on(&self, action: Action, row: &ChannelRow, picked: bool) -> Option<Effect> {
        let channel = row.name.clone();
        Some(match action {
            Action::Play if !picked => Effect::Send(request::Play(channel).into()),
            Action::Summarize if !picked => {
                Effect::Send(request::Summarize(Target::Channel(channel)).into())
            }
            Action::Rename => Effect::Prompt(Question::ChannelName(channel.clone()), channel),
            Action::PauseStation => Effect::Send(
                request::SetPaused {
                    channel,
                    paused: row.state != ChannelState::Paused,
                }
                .into(),
            ),
            Action::Remove => Effect::Confirm(
                format!("Remove {channel}? Its history stays."),
                request::RemoveChannel(channel).into(),
            ),
            Action::Narrow => Effect::HistoryOf(channel),
            _ => return None,
        })
    }

    /// The selection goes along with a jump, and with follow mode if it was on the playing row.
    fn follow_playback(&mut self, snapshot: &Snapshot) {
        let Some(playhead) = &snapshot.playback.playhead else {
            self.playing = None;
            return;
        };
        let before = self.playing.replace(playhead.channel);
        let left_behind =
            before.is_some_and(|id| id != playhead.channel && Some(&id) == self.anchor.held());
        let jumped = self
            .jumped_to
            .take_if(|name| *name == playhead.name)
            .is_some();
        if (left_behind || jumped)
            && let Some(place) = snapshot.order.iter().position(|&id| id == playhead.channel)
        {
            self.cursor.select(place);
        }
    }
}

impl Pane for Channels {
    fn settle(&mut self, link: &mut Link) {
        let snapshot = &link.snapshot;
        self.cursor.set_total(snapshot.order.len());
        self.follow_playback(snapshot);
        let grown = |before: &mut usize| snapshot.totals.channels > *before;
        if self.adding_to.take_if(grown).is_some() {
            let newest = (0..).zip(&snapshot.order).max_by_key(|&(_, id)| id);
            self.cursor.select(newest.map_or(0, |(place, _)| place));
        }
        self.anchor
            .hold(&mut self.cursor, &snapshot.order, 0, |&id| id);
        self.pick
            .take_if(|(channel, _)| Some(&*channel) != self.anchor.held());
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let snapshot = &link.snapshot;
        if snapshot.totals.channels == 0 {
            return welcome::draw(canvas, area);
        }
        if let Some(line) = self.heading(snapshot) {
            canvas.text(take_top(&mut area, 1), line, canvas.theme.accent);
        }
        if snapshot.order.is_empty() {
            return nothing_matches(canvas, area);
        }
        let least_bars = (area.height / 6).clamp(2, votes::MOST_BARS);
        let list_room = |frame| {
            area.height
                .saturating_sub(2 * frame + timeline::HEIGHT + least_bars)
        };
        // Seeing one's stations counts for more than frames.
        canvas.framed &= snapshot.totals.channels < list_room(canvas.frame_height()).into();
        let frame = canvas.frame_height();
        let timeline_height = frame + timeline::HEIGHT;
        let most_list_height = list_room(frame).max(3);
        let list = take_top(
            &mut area,
            (snapshot.order.len() + 1).min(most_list_height.into()) as u16,
        );
        rows::draw(canvas, list, snapshot, &mut self.cursor);
        if let Some(detail) = &snapshot.selected {
            // The weakest bars give way to the timeline's list.
            let spare = area.height.saturating_sub(timeline_height);
            let votes_height =
                spare.min(frame + (spare / 2).clamp(votes::FEW_BARS, votes::MOST_BARS));
            votes::draw(canvas, take_top(&mut area, votes_height), detail);
            let playhead = snapshot
                .playback
                .playhead
                .as_ref()
                .filter(|playhead| playhead.channel == detail.row.id);
            timeline::draw(
                canvas,
                area,
                detail,
                self.picked_place(detail),
                playhead.map(|playhead| playhead.at),
            );
        }
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        let snapshot = &link.snapshot;
        Some(match action {
            Action::Play if link.connected && snapshot.totals.channels == 0 => Effect::StartDemo,
            Action::AddStation => Effect::Prompt(Question::StationAddress, String::new()),
            Action::AddInput => Effect::Send(
                request::AddInput {
                    device: None,
                    name: None,
                }
                .into(),
            ),
            Action::Filter => Effect::Prompt(Question::Filter, self.filter.clone()),
            Action::PauseOthers => Effect::Send(request::PauseOthers.into()),
            Action::Sort => self.next_order(),
            Action::Earlier | Action::Later => {
                self.move_pick(action == Action::Earlier, snapshot.selected.as_ref()?);
                Effect::Done
            }
            Action::Cancel => {
                if self.pick.take().is_none() {
                    self.filter.clear();
                }
                Effect::Done
            }
            _ => return self.act_on(action, self.row(snapshot)?, self.picked(snapshot).is_some()),
        })
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        let snapshot = &link.snapshot;
        hints::for_row(
            snapshot,
            self.row(snapshot),
            self.picked(snapshot).is_some(),
        )
    }

    fn subject(&self, link: &Link) -> Option<Subject> {
        let (detail, entry) = self.picked(&link.snapshot)?;
        let target = Target::Segment {
            channel: detail.row.name.clone(),
            at: timeline::middle(entry),
        };
        Some(Subject {
            target,
            song: entry.song,
        })
    }

    fn filter(&mut self) -> Option<&mut String> {
        Some(&mut self.filter)
    }

    fn pick(&mut self, hit: Hit, link: &Link) {
        if let (Hit::Segment(at), Some(detail)) = (hit, &link.snapshot.selected) {
            self.pick = Some((detail.row.id, at));
        }
    }
}
