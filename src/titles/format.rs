//! The user's own word on how a station writes its titles.

use super::name::Name;
use crate::text;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A pattern such as `{title} / {artist} / {*}`. `{*}` stands for text that is ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TitleFormat {
    lead: String,
    /// Each field, and the text that follows it.
    fields: Vec<(Field, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Artist,
    Title,
    Ignored,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the title format {0}; write it like \"{{title}} - {{artist}}\", with {{*}} for text to ignore"
)]
pub struct BadTitleFormat(String);

impl TitleFormat {
    /// The name in a line, if the line has this format.
    pub(super) fn read(&self, line: &str) -> Option<Name> {
        // This keeps every character in its place, so that offsets hold for `line` too.
        let lower = line.to_ascii_lowercase();
        let mut at = lower
            .starts_with(&self.lead.to_ascii_lowercase())
            .then_some(self.lead.len())?;
        let (mut artist, mut title) = (None, "");
        for (place, (field, after)) in self.fields.iter().enumerate() {
            let (rest, after) = (&lower[at..], after.to_ascii_lowercase());
            let length = match &self.fields[place + 1..] {
                [] => rest.strip_suffix(&after)?.len(),
                // A title is likelier than an artist to hold the separator itself.
                [(Field::Artist, _)] if *field == Field::Title => rest.rfind(&after)?,
                _ => rest.find(&after)?,
            };
            let value = line[at..at + length].trim();
            match field {
                Field::Artist => artist = Some(value).filter(|value| !value.is_empty()),
                Field::Title => title = value,
                Field::Ignored => {}
            }
            at += length + after.len();
        }
        (!title.is_empty()).then(|| Name::new(artist, title))
    }
}

impl FromStr for TitleFormat {
    type Err = BadTitleFormat;

    fn from_str(pattern: &str) -> Result<Self, Self::Err> {
        let refuse = |why: &str| Err(BadTitleFormat(why.to_owned()));
        let pattern = text::clean(pattern);
        let mut pieces = pattern.split('{');
        let lead = pieces.next().unwrap_or_default().to_owned();
        let mut fields: Vec<(Field, String)> = Vec::new();
        for piece in pieces {
            let Some((name, after)) = piece.split_once('}') else {
                return refuse("has a { with no }");
            };
            let field = match name.to_lowercase().as_str() {
                "artist" => Field::Artist,
                "title" => Field::Title,
                "*" => Field::Ignored,
                _ => return refuse(&format!("has the unknown field {{{name}}}")),
            };
            if field != Field::Ignored && fields.iter().any(|known| known.0 == field) {
                return refuse(&format!("has {{{name}}} twice"));
            }
            if fields.last().is_some_and(|last| last.1.is_empty()) {
                return refuse("has two fields with nothing between them");
            }
            fields.push((field, after.to_owned()));
        }
        if fields.iter().all(|known| known.0 != Field::Title) {
            return refuse("has no {title}");
        }
        Ok(Self { lead, fields })
    }
}

impl fmt::Display for TitleFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lead)?;
        self.fields
            .iter()
            .try_for_each(|(field, after)| match field {
                Field::Artist => write!(f, "{{artist}}{after}"),
                Field::Title => write!(f, "{{title}}{after}"),
                Field::Ignored => write!(f, "{{*}}{after}"),
            })
    }
}

impl TryFrom<String> for TitleFormat {
    type Error = BadTitleFormat;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        pattern.parse()
    }
}

impl From<TitleFormat> for String {
    fn from(format: TitleFormat) -> Self {
        format.to_string()
    }
}
