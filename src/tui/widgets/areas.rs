//! Cutting pieces off an area. A piece is never larger than what is left.

use ratatui::layout::Rect;

/// One row of `area`; empty if it has no such row.
pub fn row(mut area: Rect, index: u16) -> Rect {
    take_top(&mut area, index);
    take_top(&mut area, 1)
}

/// Cuts up to `height` rows off `area`.
pub fn take_top(area: &mut Rect, height: u16) -> Rect {
    let taken = Rect {
        height: height.min(area.height),
        ..*area
    };
    area.y += taken.height;
    area.height -= taken.height;
    taken
}

pub fn take_bottom(area: &mut Rect, height: u16) -> Rect {
    let kept = take_top(area, area.height.saturating_sub(height));
    std::mem::replace(area, kept)
}

pub fn take_left(area: &mut Rect, width: u16) -> Rect {
    let taken = Rect {
        width: width.min(area.width),
        ..*area
    };
    area.x += taken.width;
    area.width -= taken.width;
    taken
}

pub fn take_right(area: &mut Rect, width: u16) -> Rect {
    let kept = take_left(area, area.width.saturating_sub(width));
    std::mem::replace(area, kept)
}
