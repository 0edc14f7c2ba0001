//! Charsets as Python names them, which is how pyradio's lists have them.

use crate::text::Charset;

/// Names that no change of punctuation turns into a standard label.
const ALIASES: [(&str, &str); 14] = [
    ("big5hkscs", "big5"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp950", "big5"),
    ("eucjis2004", "euc-jp"),
    ("euccn", "gbk"),
    ("iso2022jp", "iso-2022-jp"),
    ("latin9", "iso-8859-15"),
    ("maccyrillic", "x-mac-cyrillic"),
    ("macroman", "macintosh"),
    ("shiftjis", "shift_jis"),
    ("shiftjis2004", "shift_jis"),
    ("uhc", "euc-kr"),
    ("utf8sig", "utf-8"),
];

pub fn named(name: &str) -> Option<Charset> {
    let name = name.trim().to_ascii_lowercase();
    let bare = name.replace(['_', '-', ' '], "");
    let alias = ALIASES.iter().find(|(known, _)| *known == bare);
    let page = bare.strip_prefix("cp").or(bare.strip_prefix("ms"));
    let spellings = [
        alias.map(|(_, label)| (*label).to_owned()),
        page.map(|number| format!("windows-{number}")),
        Some(name.replace('_', "-")),
        Some(bare),
        Some(name),
    ];
    spellings
        .iter()
        .flatten()
        .find_map(|label| label.parse().ok())
}
