//! Fits colours to what the terminal can show.

use ratatui::style::Color;

/// How many colours a terminal has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColourDepth {
    None,
    Sixteen,
    Indexed,
    True,
}

/// The steps of each axis of the 256-colour palette's cube.
const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

impl ColourDepth {
    /// Reads `NO_COLOR`, `COLORTERM` and `TERM` through `variable`.
    pub fn detect(variable: impl Fn(&str) -> String) -> Self {
        let term = variable("TERM");
        if !variable("NO_COLOR").is_empty() || term == "dumb" || term.starts_with("vt") {
            Self::None
        } else if matches!(&*variable("COLORTERM"), "truecolor" | "24bit")
            || term.ends_with("direct")
        {
            Self::True
        } else if term.contains("256") || term.starts_with("xterm-") || term == "alacritty" {
            Self::Indexed
        } else {
            Self::Sixteen
        }
    }

    pub fn fit(self, colour: Color) -> Color {
        match (self, colour) {
            (Self::None, _) => Color::Reset,
            (Self::Indexed, Color::Rgb(r, g, b)) => Color::Indexed(nearest_index([r, g, b])),
            (Self::Sixteen, Color::Rgb(r, g, b)) => named([r, g, b]),
            (Self::Sixteen, Color::Indexed(index @ 16..)) => named(rgb_of(index)),
            _ => colour,
        }
    }
}

fn rgb_of(index: u8) -> [u8; 3] {
    match index.checked_sub(232) {
        Some(grey) => [8 + 10 * grey; 3],
        None => [36, 6, 1].map(|step| CUBE[usize::from((index - 16) / step % 6)]),
    }
}

/// Leaves out the first 16, which every terminal defines in its own way.
fn nearest_index(rgb: [u8; 3]) -> u8 {
    let distance = |&index: &u8| -> u32 {
        let pairs = rgb_of(index).into_iter().zip(rgb);
        pairs.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    (16..=255).min_by_key(distance).unwrap_or(16)
}

/// Goes by hue: by distance, every pastel would turn grey.
fn named([r, g, b]: [u8; 3]) -> Color {
    let (high, low) = (r.max(g).max(b), r.min(g).min(b));
    if high - low < 48 {
        return match high {
            0..=79 => Color::Black,
            80..=139 => Color::DarkGray,
            140..=219 => Color::Gray,
            _ => Color::White,
        };
    }
    let strong = |part: u8| part - low > (high - low) / 3;
    let (dark, light) = match (strong(r), strong(g), strong(b)) {
        (true, true, _) => (Color::Yellow, Color::LightYellow),
        (true, _, true) => (Color::Magenta, Color::LightMagenta),
        (true, _, _) => (Color::Red, Color::LightRed),
        (_, true, true) if g > high.midpoint(low) + (high - low) / 4 => {
            (Color::Cyan, Color::LightCyan)
        }
        (_, true, false) => (Color::Green, Color::LightGreen),
        _ => (Color::Blue, Color::LightBlue),
    };
    if high > 208 { light } else { dark }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth_with(variables: &[(&str, &str)]) -> ColourDepth {
        ColourDepth::detect(|name| {
            let found = variables.iter().find(|(key, _)| *key == name);
            found.map_or(String::new(), |(_, value)| value.to_string())
        })
    }

    #[test]
    fn the_environment_tells_the_depth_and_no_color_wins() {
        let rich = [("TERM", "tmux-256color"), ("COLORTERM", "truecolor")];
        assert_eq!(depth_with(&rich), ColourDepth::True);
        assert_eq!(depth_with(&rich[..1]), ColourDepth::Indexed);
        assert_eq!(depth_with(&[("TERM", "linux")]), ColourDepth::Sixteen);
        assert_eq!(depth_with(&[rich[1], ("NO_COLOR", "1")]), ColourDepth::None);
    }

    #[test]
    fn every_palette_colour_is_its_own_nearest() {
        for index in 16..=255 {
            assert_eq!(nearest_index(rgb_of(index)), index);
        }
    }

    #[test]
    fn pastels_keep_their_hue_in_sixteen_colours() {
        assert_eq!(named([0x7e, 0xd9, 0x93]), Color::LightGreen);
        assert_eq!(named([0xff, 0x7b, 0x84]), Color::LightRed);
        assert_eq!(named([0x5f, 0xb3, 0xf9]), Color::LightBlue);
        assert_eq!(named([0x4f, 0xd6, 0xcf]), Color::LightCyan);
    }
}
