//! The built-in themes, and the user's files that patch them.

use super::Palette;
use anyhow::{Context, Result, anyhow};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};
use toml_edit::DocumentMut;

const BUILT_IN: [(&str, &str); 5] = [
    ("dark", include_str!("../../../themes/dark.toml")),
    ("light", include_str!("../../../themes/light.toml")),
    (
        "high-contrast",
        include_str!("../../../themes/high-contrast.toml"),
    ),
    (
        "colour-blind",
        include_str!("../../../themes/colour-blind.toml"),
    ),
    ("terminal", include_str!("../../../themes/terminal.toml")),
];

/// The built-in themes, then the user's. A file with a built-in theme's name takes its place.
pub fn load(folder: &Path) -> Result<Vec<(String, Palette)>> {
    let mut files = files_in(folder)?;
    let mut names: Vec<String> = BUILT_IN.iter().map(|(name, _)| name.to_string()).collect();
    names.extend(
        files
            .keys()
            .filter(|name| built_in(name).is_none())
            .cloned(),
    );
    let palette = |name: String| {
        let palette = match files.remove(&name) {
            Some(path) => read(&name, &path).map_err(|cause| {
                anyhow!("{}: {cause:#}. Mend or remove that theme", path.display())
            }),
            None => patched(&name, ""),
        };
        Ok((name, palette?))
    };
    names.into_iter().map(palette).collect()
}

fn built_in(name: &str) -> Option<&'static str> {
    let found = BUILT_IN
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, text)| *text)
}

fn files_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
        entries => entries.with_context(|| format!("cannot list {}", folder.display()))?,
    };
    let named = |entry: fs::DirEntry| {
        let file_name = entry.file_name().to_str()?.to_lowercase();
        let name = file_name.strip_suffix(".toml")?;
        // Editors keep their lock files and backups under a leading dot.
        (!name.starts_with('.')).then(|| (name.to_owned(), entry.path()))
    };
    Ok(entries.flatten().filter_map(named).collect())
}

fn read(name: &str, path: &Path) -> Result<Palette> {
    patched(name, &crate::text::decode(&fs::read(path)?, None))
}

/// Lays `patch` over its `base`: by default the built-in theme of that name, else the first.
fn patched(name: &str, patch: &str) -> Result<Palette> {
    let mut patch: DocumentMut =
        patch
            .to_lowercase()
            .parse()
            .map_err(|error: toml_edit::TomlError| {
                let before = error.span().and_then(|span| patch.get(..span.start));
                let line = before.unwrap_or_default().split('\n').count();
                anyhow!("line {line}: {}", error.message())
            })?;
    let base = match patch.remove("base") {
        Some(base) => base.as_str().and_then(built_in).with_context(|| {
            format!(
                "`base` must be one of {}",
                BUILT_IN.map(|(name, _)| name).join(", ")
            )
        })?,
        None => built_in(name).unwrap_or(BUILT_IN[0].1),
    };
    let mut theme: DocumentMut = base.parse()?;
    theme.extend(patch.iter().map(|(key, item)| (key, item.clone())));
    toml_edit::de::from_document(theme).map_err(|error| anyhow!("{}", error.message()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use ratatui::style::Color;

    fn load_with(file_name: &str, bytes: &[u8]) -> Result<Vec<(String, Palette)>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(file_name), bytes)?;
        load(folder.path())
    }

    #[test]
    fn a_file_changes_only_what_it_names() {
        let themes = load_with(
            "Mine.TOML",
            b"\xEF\xBB\xBFbase = 'Light'\r\n\r\nAccent = 'red'\r\n",
        )
        .unwrap();
        let (name, mine) = &themes[5];
        assert_eq!(name, "mine");
        assert_eq!(mine.accent.0, Color::Red);
        assert_eq!(mine.background.0, themes[1].1.background.0);
    }

    #[test]
    fn a_file_with_a_built_in_name_patches_that_theme() {
        let themes = load_with("light.toml", b"background = 'reset'").unwrap();
        assert_eq!(themes.len(), BUILT_IN.len());
        assert_eq!(themes[1].1.background.0, Color::Reset);
    }

    #[test]
    fn a_broken_theme_gets_one_line_with_the_file_and_the_cause() {
        for (text, cause) in [
            ("accent = 'reddish'", "reddish"),
            ("acent = 'red'", "acent"),
            ("base = 'sepia'", "high-contrast"),
            ("\naccent = red", "line 2"),
        ] {
            let error = load_with("mine.toml", text.as_bytes())
                .unwrap_err()
                .to_string();
            assert!(
                error.contains("mine.toml") && error.contains(cause),
                "{error}"
            );
            assert_eq!(error.lines().count(), 1, "{error}");
        }
    }
}
