//! The user's settings for the screen, checked and ready to use.

use super::keys::Keymap;
use super::theme::{ColourDepth, Theme};
use crate::config::{Home, ScreenSettings};
use anyhow::{Context, Result, anyhow};

pub struct Look {
    pub keys: Keymap,
    pub ascii: bool,
    pub low_bandwidth: bool,
    themes: Vec<Theme>,
    /// A place in `themes`.
    current: usize,
}

impl Look {
    /// `variable` reads the environment, which tells what the terminal can do.
    pub fn new(
        home: &Home,
        settings: &ScreenSettings,
        variable: impl Fn(&str) -> String,
    ) -> Result<Self> {
        let file = home.settings();
        let keys = Keymap::new(&settings.keys)
            .map_err(|cause| anyhow!("{}, [keys]: {cause}", file.display()))?;
        let mut depth = ColourDepth::detect(&variable);
        if settings.low_bandwidth {
            // A true colour takes twice the bytes of an indexed one.
            depth = depth.min(ColourDepth::Indexed);
        }
        let ascii = settings.ascii || !speaks_utf8(&variable);
        let mut themes = Theme::all(&home.themes(), depth)?;
        if ascii {
            // The heat ramp needs half blocks.
            themes.iter_mut().for_each(|theme| theme.heat.clear());
        }
        let current = themes
            .iter()
            .position(|theme| theme.name.eq_ignore_ascii_case(&settings.theme))
            .with_context(|| {
                let names: Vec<&str> = themes.iter().map(|theme| &*theme.name).collect();
                format!(
                    "{}: there is no theme {:?}. Use one of {}",
                    file.display(),
                    settings.theme,
                    names.join(", ")
                )
            })?;
        Ok(Self {
            keys,
            ascii,
            low_bandwidth: settings.low_bandwidth,
            themes,
            current,
        })
    }

    pub fn theme(&self) -> &Theme {
        &self.themes[self.current]
    }

    pub fn next_theme(&mut self) {
        self.current = (self.current + 1) % self.themes.len();
    }
}

/// Only a locale that names another charset counts as no: containers and SSH sessions often have
/// no locale at all, in front of a terminal that speaks UTF-8.
fn speaks_utf8(variable: impl Fn(&str) -> String) -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .map(variable)
        .into_iter()
        .find(|locale| !locale.is_empty());
    let locale = locale.unwrap_or_default().to_lowercase();
    locale
        .split_once('.')
        .is_none_or(|(_, charset)| charset.starts_with("utf"))
}
