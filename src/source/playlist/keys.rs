//! What the name of a field or a column says of its content, whichever program chose it.

/// Parts of the names of pictures, sites and other things that stand beside a station.
const BESIDE_PARTS: &str = "albumart artwork avatar banner cover donat facebook favicon homepage \
    htmlurl icon image img instagram licen logo moreinfo photo picture schema site thumb twitter \
    wiki xmlns";
const BESIDE_WORDS: &str = "album annotation api application art artist arturl author base comment \
    country description docs extension generator genre guid home homeurl id identifier info infourl \
    language meta next ownerid page rel self web webpage weburl www";
/// The surest first.
const NAMES: &str = "name stationname title servername displayname text label caption channelname \
    tvgname radioname station channel radio naam nazwa nom nombre nome titel titre название";
const STREAM_PARTS: &str = "stream listen audio enclosure mp3 aac";
const ADDRESS_WORDS: &str = "url urls uri uris href src location file path address stream streams \
    streamurl streamurls streamuri streamuris listenurl";
const ADDRESS_PARTS: &str = "url uri link station";
/// What programs call one entry of a list.
const ENTRY_WORDS: &str = "bookmark channel entrie entry favorite favourite item outline preset \
    radio station track";

/// How surely an address in a field is the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Whatever the key, the value has no scheme, and may be a path or a town.
    NoScheme,
    Unknown,
    Likely,
    Address,
    /// Beside this, "URL" is the station's site.
    Stream,
}

/// A key in lower case, without what parts its words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(String);

impl Key {
    pub fn new(written: &str) -> Self {
        let letters = written.chars().filter(|c| c.is_alphanumeric());
        Self(letters.take(64).flat_map(char::to_lowercase).collect())
    }

    /// `words` has spaces between them.
    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.0)
    }

    pub fn has(&self, parts: &str) -> bool {
        parts.split(' ').any(|part| self.0.contains(part))
    }

    pub fn is_beside(&self) -> bool {
        self.has(BESIDE_PARTS) || self.is(BESIDE_WORDS)
    }

    /// Whether it can mean nothing but an address.
    pub fn is_address(&self) -> bool {
        self.is(ADDRESS_WORDS)
    }

    pub fn is_entry(&self) -> bool {
        let singular = self.0.strip_suffix('s').unwrap_or(&self.0);
        ENTRY_WORDS.split(' ').any(|word| word == singular)
    }

    pub fn is_charset(&self) -> bool {
        self.is("charset encoding")
    }

    pub fn rank(&self) -> Rank {
        if self.has(STREAM_PARTS) {
            Rank::Stream
        } else if self.is_address() {
            Rank::Address
        } else if self.has(ADDRESS_PARTS) {
            Rank::Likely
        } else {
            Rank::Unknown
        }
    }

    /// Its place among the keys that hold a name. Lower is surer.
    pub fn name_place(&self) -> Option<usize> {
        NAMES.split(' ').position(|name| name == self.0)
    }

    /// The HTTP header that it sets, with or without VLC's `http-` in front.
    pub fn header(&self) -> Option<&'static str> {
        match self.0.strip_prefix("http").unwrap_or(&self.0) {
            "referer" | "referrer" => Some("Referer"),
            "useragent" => Some("User-Agent"),
            "origin" if self.0 != "origin" => Some("Origin"),
            "cookie" => Some("Cookie"),
            _ => None,
        }
    }
}

/// Whether an address is that of a picture, whatever its field is called.
pub fn is_picture(address: &str) -> bool {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    let ending = path.rsplit('.').next().unwrap_or_default();
    let endings = ["gif", "ico", "jpeg", "jpg", "png", "svg", "webp"];
    endings
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}
