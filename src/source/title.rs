//! What a station put where a title belongs.

use crate::titles::{self, Habits, Reading};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Title {
    /// One clean line. It is empty when the station cleared its title.
    pub text: String,
    /// The station marked what is on as an advert.
    pub advert: bool,
}

impl Title {
    pub fn announced(raw: &str) -> Self {
        let titles::Unpacked { text, advert } = titles::unpack(raw);
        let advert = advert || Habits::default().read(&text) == Reading::Advert;
        Self { text, advert }
    }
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
