//! Themes: a palette from a TOML file, turned into styles that the terminal can show.

mod depth;
mod files;

pub use depth::ColourDepth;

use crate::model::{ClusterId, Kind};
use anyhow::Result;
use ratatui::style::{Color, Style};
use serde::Deserialize;
use std::path::Path;

/// The shades that the heat ramp is sampled at; more are not told apart.
const HEAT_STEPS: usize = 24;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Colour(Color);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| {
            format!("{text:?} is not a colour such as \"#5fb3f9\", \"light-blue\" or \"reset\"")
        })
    }
}

/// A theme as its file has it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Palette {
    background: Colour,
    text: Colour,
    faint: Colour,
    border: Colour,
    selection: Colour,
    accent: Colour,
    good: Colour,
    warning: Colour,
    error: Colour,
    music: Colour,
    talk: Colour,
    spot: Colour,
    clusters: Vec<Colour>,
    heat: Vec<Colour>,
}

#[derive(Clone, Debug)]
pub struct Theme {
    pub name: String,
    /// Text on the background: every cell starts as this.
    pub base: Style,
    pub text: Style,
    pub faint: Style,
    pub border: Style,
    pub accent: Style,
    pub good: Style,
    pub warning: Style,
    pub error: Style,
    /// The selected row's background, if the terminal can set it apart.
    pub selection: Option<Color>,
    /// From unlike to alike. Empty if the terminal has too few colours for a ramp.
    pub heat: Vec<Color>,
    music: Style,
    talk: Style,
    spot: Style,
    clusters: Vec<Style>,
}

impl Theme {
    /// Every theme, the user's from `folder` included.
    pub fn all(folder: &Path, depth: ColourDepth) -> Result<Vec<Self>> {
        let themes = files::load(folder)?.into_iter();
        Ok(themes
            .map(|(name, palette)| Self::new(name, &palette, depth))
            .collect())
    }

    fn new(name: String, palette: &Palette, depth: ColourDepth) -> Self {
        let background = depth.fit(palette.background.0);
        let ink = |colour: Colour| match depth.fit(colour.0) {
            // With few colours, a quiet one can round to the background and vanish.
            same if same == background && same != Color::Reset => Style::new().fg(Color::DarkGray),
            fitted => Style::new().fg(fitted),
        };
        let selection = depth.fit(palette.selection.0);
        Self {
            name,
            base: ink(palette.text).bg(background),
            text: ink(palette.text),
            faint: ink(palette.faint),
            border: ink(palette.border),
            accent: ink(palette.accent),
            good: ink(palette.good),
            warning: ink(palette.warning),
            error: ink(palette.error).bold(),
            selection: (selection != background).then_some(selection),
            heat: ramp(&palette.heat, depth),
            music: ink(palette.music),
            talk: ink(palette.talk),
            spot: ink(palette.spot),
            clusters: palette.clusters.iter().map(|&colour| ink(colour)).collect(),
        }
    }

    /// A song's colour is its cluster's, everywhere.
    pub fn cluster(&self, cluster: Option<ClusterId>) -> Style {
        let place = cluster.and_then(|id| (id.0 as usize).checked_rem(self.clusters.len()));
        place.map_or(self.music, |place| self.clusters[place])
    }

    pub fn kind(&self, kind: Kind, cluster: Option<ClusterId>) -> Style {
        match kind {
            Kind::Music => self.cluster(cluster),
            Kind::Talk => self.talk,
            Kind::Spot => self.spot,
            Kind::Silence | Kind::Gap => self.faint,
        }
    }
}

fn ramp(stops: &[Colour], depth: ColourDepth) -> Vec<Color> {
    let rgb = |stop: &Colour| match stop.0 {
        Color::Rgb(r, g, b) => Some([r, g, b].map(f32::from)),
        _ => None,
    };
    let stops: Vec<[f32; 3]> = stops.iter().filter_map(rgb).collect();
    if depth < ColourDepth::Indexed || stops.len() < 2 {
        return Vec::new();
    }
    let shade = |step: usize| {
        let place = (step * (stops.len() - 1)) as f32 / (HEAT_STEPS - 1) as f32;
        let (from, to) = (stops[place.floor() as usize], stops[place.ceil() as usize]);
        let [r, g, b] = [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * place.fract()) as u8);
        depth.fit(Color::Rgb(r, g, b))
    };
    (0..HEAT_STEPS).map(shade).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_ink_vanishes_into_the_background_at_any_depth() {
        let no_files = tempfile::tempdir().unwrap();
        for depth in [
            ColourDepth::Sixteen,
            ColourDepth::Indexed,
            ColourDepth::True,
        ] {
            for theme in Theme::all(no_files.path(), depth).unwrap() {
                let named = [
                    theme.text,
                    theme.faint,
                    theme.border,
                    theme.accent,
                    theme.talk,
                ];
                for ink in named.iter().chain(&theme.clusters) {
                    let own = ink.fg == Some(Color::Reset);
                    assert!(
                        own || ink.fg != theme.base.bg,
                        "{} at {depth:?}",
                        theme.name
                    );
                }
            }
        }
    }
}
