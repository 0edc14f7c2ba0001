//! Sounds as the points that likeness and taste compare: a vector and a style, side by side.

use super::direction::{Origin, PRIOR_SONGS, unit};
use crate::analysis::kernels::add_scaled;
use crate::analysis::likeness::{DIMENSIONS, STYLES, Sound, Style};

pub(super) const SIZE: usize = DIMENSIONS + STYLES;
/// Of unit length. Its product with another is a weighted mean of two cosines.
pub(super) type Point = [f32; SIZE];

/// The style's share of a cosine. More finds a song's genre no better, and its album worse.
const STYLE_SHARE: f32 = 0.41;

/// A sound with its style, which is too slow to work out for every song of every search.
#[derive(Clone, Copy, Debug)]
pub(super) struct Styled {
    pub sound: Sound,
    style: Style,
}

impl From<&Sound> for Styled {
    fn from(sound: &Sound) -> Self {
        Self {
            sound: *sound,
            style: sound.style(),
        }
    }
}

/// The mean of the music among which sounds are compared. Points are directions from it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Middle {
    origin: Origin,
    style: [f32; STYLES],
}

impl Middle {
    pub fn of(music: &[&Styled]) -> Self {
        let sounds: Vec<&Sound> = music.iter().map(|styled| &styled.sound).collect();
        let (mut style, share) = ([0.0; STYLES], 1.0 / (music.len() as f32 + PRIOR_SONGS));
        for styled in music {
            add_scaled(&mut style, &styled.style.map(f32::from), share);
        }
        Self {
            origin: Origin::of(&sounds),
            style,
        }
    }

    #[inline(always)]
    pub fn point(&self, styled: &Styled) -> Point {
        let mut style = styled.style.map(f32::from);
        add_scaled(&mut style, &self.style, -1.0);
        let mut point = [0.0; SIZE];
        let (own_part, style_part) = point.split_at_mut(DIMENSIONS);
        let own = self.origin.towards(&styled.sound);
        add_scaled(own_part, &own, (1.0 - STYLE_SHARE).sqrt());
        add_scaled(style_part, &unit(style), STYLE_SHARE.sqrt());
        point
    }
}
