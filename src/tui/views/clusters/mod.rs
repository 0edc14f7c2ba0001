//! Clusters: the list, the selected one's typical songs and stations, and the map.

mod map;

use super::{Effect, Hint, Pane, Subject, or_state};
use crate::model::{ClusterId, ClusterRow, Kind};
use crate::protocol::request;
use crate::tui::keys::Action;
use crate::tui::link::Link;
use crate::tui::widgets::{
    Anchor, Canvas, Column, Cursor, Hit, glyphs, table, take_bottom, take_left,
};
use crate::tui::words;
use ratatui::layout::{Margin, Rect};

/// More songs than this only fill cells that are filled already.
const MAP_SAMPLE: usize = 1500;
const SONGS_PER_CLUSTER: usize = 8;

#[derive(Default)]
pub struct Clusters {
    cursor: Cursor,
    anchor: Anchor<ClusterId>,
    /// Which of the selected cluster's typical songs is picked.
    typical: usize,
}

impl Clusters {
    fn selected<'a>(&self, link: &'a Link) -> Option<&'a ClusterRow> {
        link.fetched::<request::Clusters>()
            .ready()?
            .get(self.cursor.selected())
    }

    fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, clusters: &[ClusterRow]) {
        let layout = [
            Column::fixed("", 4),
            Column::wide("Sound", 1),
            Column::number("Songs", 5),
        ];
        table(
            canvas,
            area,
            layout,
            &mut self.cursor,
            |canvas, index, [id, sound, size]| {
                let cluster = &clusters[index];
                let colour = canvas.theme.cluster(Some(cluster.cluster));
                canvas.text(id, words::cluster(Some(cluster.cluster)), colour.bold());
                canvas.text(sound, &cluster.description, colour);
                canvas.right(size, cluster.size.to_string(), canvas.theme.faint);
            },
        );
    }

    fn draw_typical(&self, canvas: &mut Canvas, area: Rect, cluster: &ClusterRow) {
        let inside = canvas.panel(area, "Most typical", "");
        let scrolled = (self.typical + 1).saturating_sub(inside.height.into());
        for ((index, song), line) in cluster
            .typical
            .iter()
            .enumerate()
            .skip(scrolled)
            .zip(inside.rows())
        {
            canvas.clickable(line, Hit::TypicalSong(index));
            let marker = if index == self.typical {
                glyphs::SELECTED
            } else {
                " "
            };
            let rest = canvas.text(line, marker, canvas.theme.accent);
            let title = words::title(Kind::Music, Some(song.song), song.title.as_deref());
            canvas.item(rest, Kind::Music, Some(cluster.cluster), None, &title);
        }
    }
}

impl Pane for Clusters {
    fn settle(&mut self, link: &mut Link) {
        link.want(request::Clusters(Some(SONGS_PER_CLUSTER)));
        link.want(request::Map(MAP_SAMPLE));
        let clusters = link
            .fetched::<request::Clusters>()
            .ready()
            .map_or(&[][..], Vec::as_slice);
        let before = self.anchor.held().copied();
        self.cursor.set_total(clusters.len());
        self.anchor
            .hold(&mut self.cursor, clusters, 0, |row| row.cluster);
        let count = self
            .selected(link)
            .map_or(0, |cluster| cluster.typical.len());
        if before.as_ref() != self.anchor.held() || self.typical >= count {
            self.typical = 0;
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, link: &Link) {
        let Some(clusters) = or_state(canvas, area, link.fetched::<request::Clusters>()) else {
            return;
        };
        let width = (area.width / 2).clamp(34, 42).max(area.width / 4);
        let mut side = take_left(&mut area, width);
        let points = link
            .fetched::<request::Map>()
            .ready()
            .map_or(&[][..], Vec::as_slice);
        map::draw(
            canvas,
            area,
            points,
            clusters,
            self.anchor.held().copied(),
            &link.snapshot,
        );
        let Some(cluster) = self.selected(link) else {
            let advice = "Songs group themselves once a few have been heard. Keep stations on, or run `tunewatch learn FOLDER`.";
            return canvas.state(
                side.inner(Margin::new(1, 0)),
                "No clusters yet",
                canvas.theme.text,
                advice,
            );
        };
        let (frame, rows) = (canvas.frame_height(), (side.height / 6).clamp(2, 8));
        let stations = take_bottom(&mut side, frame + rows);
        let typical = take_bottom(&mut side, frame + rows + 1);
        self.draw_list(canvas, side, clusters);
        self.draw_typical(canvas, typical, cluster);
        let stations = canvas.panel(stations, "Played most on", "");
        super::songs::draw_stations(canvas, stations, &cluster.channels, Some(cluster.cluster));
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn act(&mut self, action: Action, link: &Link) -> Option<Effect> {
        let cluster = self.selected(link)?;
        let count = cluster.typical.len().max(1);
        match action {
            Action::Narrow => return Some(Effect::SongsOf(cluster.cluster)),
            Action::Earlier => self.typical = (self.typical + count - 1) % count,
            Action::Later => self.typical = (self.typical + 1) % count,
            _ => return None,
        }
        Some(Effect::Done)
    }

    fn hints(&self, link: &Link) -> Vec<Hint> {
        if self.selected(link).is_none() {
            return vec![Action::Cancel.into()];
        }
        vec![
            Hint(Action::Play, "play hook"),
            Hint(Action::Later, "next song"),
            Hint(Action::Narrow, "all its songs"),
            Action::Like.into(),
            Action::Summarize.into(),
        ]
    }

    fn subject(&self, link: &Link) -> Option<Subject> {
        Some(Subject::song(
            self.selected(link)?.typical.get(self.typical)?.song,
        ))
    }

    fn pick(&mut self, hit: Hit, _: &Link) {
        if let Hit::TypicalSong(index) = hit {
            self.typical = index;
        }
    }
}
