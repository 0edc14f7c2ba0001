//! The library in two dimensions, with the live channels' trails, as in the timbre paper's
//! Figures 1 and 2.

use crate::model::{ClusterId, ClusterRow, MapPlace, MapPoint};
use crate::protocol::{Snapshot, Trail};
use crate::tui::widgets::{Canvas, Hit};
use crate::tui::words;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::{Widget, canvas as plot};
use unicode_width::UnicodeWidthStr;

/// Beyond this many, trails hide the map. The other channels show only where they are.
const MOST_TRAILS: usize = 12;
/// The zoom moves in steps this large, so the map holds still while the trails wander.
const ZOOM_STEP: f32 = 0.25;
const WIDEST_LABEL: u16 = 18;

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    points: &[MapPoint],
    clusters: &[ClusterRow],
    selected: Option<ClusterId>,
    snapshot: &Snapshot,
) {
    let area = canvas.panel(area, "Map", "● chosen  · others  ◉ live");
    if area.is_empty() {
        return;
    }
    let theme = canvas.theme;
    if points.is_empty() && snapshot.trails.is_empty() {
        return canvas.state(
            area,
            "Nothing to map yet",
            theme.text,
            "Each song appears here once it has been heard.",
        );
    }
    let live = snapshot
        .trails
        .iter()
        .flat_map(|trail| trail.places.iter().copied());
    let window = Window::around(area, points.iter().map(|point| point.place).chain(live));
    let playing = snapshot
        .playback
        .playhead
        .as_ref()
        .map(|playhead| playhead.channel);
    let mut trails: Vec<&Trail> = snapshot.trails.iter().collect();
    trails.sort_by_key(|trail| Some(trail.channel) != playing);
    for trail in trails.iter().take(MOST_TRAILS).rev() {
        draw_trail(canvas, window, trail);
    }
    let (chosen, others): (Vec<_>, Vec<_>) = points
        .iter()
        .partition(|point| selected.is_some() && point.cluster == selected);
    for (group, symbol) in [(others, "·"), (chosen, "●")] {
        for point in group {
            let cell = window.cell_of(point.place);
            canvas.fill(cell, symbol, theme.cluster(point.cluster));
            if let Some(index) = clusters
                .iter()
                .position(|row| Some(row.cluster) == point.cluster)
            {
                canvas.clickable(cell, Hit::Row(index));
            }
        }
    }
    let heads = || {
        trails
            .iter()
            .filter_map(|trail| Some((trail, window.cell_of(*trail.places.last()?))))
    };
    let mut labels = Labels {
        area,
        taken: heads().map(|(_, cell)| cell).collect(),
    };
    for (trail, cell) in heads() {
        canvas.fill(cell, "◉", theme.cluster(trail.cluster).bold());
        let style = if Some(trail.channel) == playing {
            theme.accent.bold()
        } else {
            theme.text
        };
        labels.place(canvas, cell, &trail.name, style);
    }
    for cluster in clusters.iter().map(|row| Some(row.cluster)) {
        if let Some(centre) = centre_of(points, cluster) {
            labels.place(
                canvas,
                window.cell_of(centre),
                &words::cluster(cluster),
                theme.cluster(cluster).bold(),
            );
        }
    }
}

/// The part of the map that is on screen.
#[derive(Clone, Copy)]
struct Window {
    area: Rect,
    /// The lowest and the highest place on each axis.
    bounds: [[f32; 2]; 2],
}

impl Window {
    /// Zooms in on `places`, since one kind of music fills only a corner of the map.
    fn around(area: Rect, places: impl Iterator<Item = MapPlace> + Clone) -> Self {
        let bounds = [0, 1].map(|axis| {
            let steps = places
                .clone()
                .map(|place| (place[axis] / ZOOM_STEP).floor());
            let (low, high) = (steps.clone().reduce(f32::min), steps.reduce(f32::max));
            [low.unwrap_or_default(), high.unwrap_or_default() + 1.0].map(|step| step * ZOOM_STEP)
        });
        Self { area, bounds }
    }

    fn cell_of(self, [x, y]: MapPlace) -> Rect {
        let (area, [[left, right], [bottom, top]]) = (self.area, self.bounds);
        let along = |share: f32, length: u16| ((share * f32::from(length)) as u16).min(length - 1);
        let column = along((x - left) / (right - left), area.width);
        let row = along((top - y) / (top - bottom), area.height);
        Rect::new(area.x + column, area.y + row, 1, 1)
    }
}

fn centre_of(points: &[MapPoint], cluster: Option<ClusterId>) -> Option<MapPlace> {
    let members = || points.iter().filter(|point| point.cluster == cluster);
    let count = members().count() as f32;
    (count > 0.0)
        .then(|| [0, 1].map(|axis| members().map(|point| point.place[axis]).sum::<f32>() / count))
}

/// In Braille dots, which are four times finer than the cells.
fn draw_trail(canvas: &mut Canvas, window: Window, trail: &Trail) {
    let (area, [across, up]) = (window.area, window.bounds.map(|axis| axis.map(f64::from)));
    let mut dots = Buffer::empty(area);
    let paint = |context: &mut plot::Context| {
        for step in trail.places.windows(2) {
            let [from, to] = [step[0], step[1]].map(|place| place.map(f64::from));
            context.draw(&plot::Line::new(
                from[0],
                from[1],
                to[0],
                to[1],
                Default::default(),
            ));
        }
    };
    plot::Canvas::default()
        .x_bounds(across)
        .y_bounds(up)
        .paint(paint)
        .render(area, &mut dots);
    let style = canvas.theme.cluster(trail.cluster);
    for position in area
        .positions()
        .filter(|&position| dots[position].symbol() != " ")
    {
        canvas.buffer[position]
            .set_symbol(dots[position].symbol())
            .set_style(style);
    }
}

/// Puts each label beside its point, on whichever side is free, or leaves it out.
struct Labels {
    area: Rect,
    taken: Vec<Rect>,
}

impl Labels {
    fn place(&mut self, canvas: &mut Canvas, point: Rect, text: &str, style: Style) {
        let width = text.width().min(WIDEST_LABEL.into()) as u16;
        let columns = [point.x + 2, point.x.saturating_sub(width + 1)];
        let rows = [point.y, point.y + 1, point.y.saturating_sub(1)];
        let mut places = rows
            .into_iter()
            .flat_map(|y| columns.map(|x| Rect::new(x, y, width, 1)));
        let free = |place: &Rect| {
            let padded = Rect::new(place.x.saturating_sub(1), place.y, width + 2, 1);
            self.area.intersection(*place) == *place
                && !self.taken.iter().any(|taken| taken.intersects(padded))
        };
        if let Some(place) = places.find(free) {
            canvas.clear(place);
            canvas.text(place, text, style);
            self.taken.push(place);
        }
    }
}
