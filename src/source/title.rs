//! What stations put where a title belongs, made into "Artist - Title".

use crate::text;

/// Whole titles with which advert servers mark their breaks.
const ADVERT_TITLES: [&str; 6] = [
    "advert",
    "advertisement",
    "commercial break",
    "ad break",
    "adbreak",
    "spot block",
];
/// AdsWizz's marker, which some encoders send as the title.
const ADVERT_PREFIX: &str = "adwtag";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Title {
    /// One clean line. It is empty when the station cleared its title.
    pub text: String,
    /// The station marked what is on as an advert.
    pub advert: bool,
}

impl Title {
    pub fn announced(raw: &str) -> Self {
        let raw = html_escape::decode_html_entities(raw);
        let text = match (
            field(&raw, "text"),
            field(&raw, "title"),
            field(&raw, "artist"),
        ) {
            (Some((before, song)), ..) => text::song_title(Some(trim_dash(before)), Some(song)),
            (None, None, None) => Some(text::clean(&raw)),
            (None, song, artist) => {
                text::song_title(artist.map(|found| found.1), song.map(|found| found.1))
            }
        };
        let text = trim_dash(&text.unwrap_or_default()).to_owned();
        let lower = text.to_lowercase();
        let advert = raw.replace('\\', "").contains("song_spot=\"T\"")
            || lower.starts_with(ADVERT_PREFIX)
            || lower.split(" - ").all(|part| ADVERT_TITLES.contains(&part));
        Self { text, advert }
    }
}

/// Drops the separator that is left when an artist or a title is missing.
fn trim_dash(text: &str) -> &str {
    let text = text.trim();
    let text = text
        .strip_prefix("- ")
        .or(text.strip_suffix(" -"))
        .unwrap_or(text);
    if text == "-" { "" } else { text }
}

/// What comes before `key="value"`, and the value. Quotes inside it are seldom escaped, so it ends
/// at a quote that precedes another key or the end.
fn field<'a>(raw: &'a str, key: &str) -> Option<(&'a str, &'a str)> {
    let opening = format!("{key}=\"");
    let starts_word = |at: usize| !raw[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let (start, _) = raw
        .match_indices(&opening)
        .find(|&(at, _)| starts_word(at))?;
    let rest = &raw[start + opening.len()..];
    let end = rest.match_indices('"').map(|(at, _)| at).find(|&at| {
        let after = rest[at + 1..].trim_start_matches([' ', ',', ';']);
        after.is_empty()
            || after
                .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_')
                .starts_with('=')
    });
    Some((&raw[..start], &rest[..end.unwrap_or(rest.len())]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_come_out_as_artist_and_song() {
        for (raw, clean) in [
            ("&#1050;ino - Rock &amp; Roll", "Кino - Rock & Roll"),
            ("R&B & Soul - Caf&#233;\x1b[2J", "R&B & Soul - Café"),
            (
                r#"Band - text="The "Big" One" song_spot="M" length="00:03:10""#,
                r#"Band - The "Big" One"#,
            ),
            (
                r#"title="Song, Too",artist="Band",url="song_spot=\"M\"""#,
                "Band - Song, Too",
            ),
            (r#"Band - Subtitle="x""#, r#"Band - Subtitle="x""#),
            (" - Song", "Song"),
            (" - ", ""),
        ] {
            assert_eq!(
                Title::announced(raw),
                Title {
                    text: clean.into(),
                    advert: false
                }
            );
        }
    }

    #[test]
    fn adverts_are_marked() {
        for raw in [
            r#" - text="Shop" song_spot="T""#,
            "ADWTAG_30000",
            "Advertisement",
        ] {
            assert!(Title::announced(raw).advert, "{raw}");
        }
        assert!(!Title::announced("Band - Advertisement").advert);
    }
}
