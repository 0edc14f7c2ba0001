//! Addresses of streams, which keep their secrets to themselves.

use super::secrets::{self, mask};
use super::{SourceError, limits};
use crate::text;
use std::fmt;
use url::Url;

/// What players register for themselves; the server behind each speaks HTTP.
const HTTP_ALIASES: [&str; 4] = ["icy", "icyx", "shout", "itpc"];
/// A name without a scheme that ends like this is a file, not a host.
const FILE_ENDINGS: [&str; 14] = [
    "aac", "asx", "csv", "flac", "m3u", "m3u8", "m4a", "mp3", "oga", "ogg", "opus", "pls", "wav",
    "xspf",
];
/// A query's value is surely a secret if its key holds one of these, or if it is this long.
const TELLING_KEYS: [&str; 7] = ["auth", "key", "pass", "pwd", "secret", "sig", "token"];
const TOKEN_CHARS: usize = 20;
/// A shorter secret would be found in names by chance.
const SHORTEST_SOUGHT_SECRET: usize = 4;

/// An HTTP or HTTPS address. It cannot be serialised, and printing it in any way masks its user
/// part, its path parameters and its query. Only [`Self::with_password`] gives them out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address(Url);

impl Address {
    /// Reads what a user pasted.
    pub fn parse(pasted: &str) -> Result<Self, SourceError> {
        let pasted = unquote(pasted);
        let bad = || SourceError::BadAddress(text::clean(&mask(pasted)));
        let complete = if pasted.contains("://") {
            pasted.to_owned()
        } else if is_path(pasted) {
            return Err(SourceError::LocalFile);
        } else if pasted
            .split('/')
            .next()
            .is_some_and(|host| host.contains(['.', ':']) && !host.ends_with(':'))
        {
            format!("http://{pasted}")
        } else {
            return Err(bad());
        };
        Self::checked(Url::parse(&complete).map_err(|_| bad())?)
    }

    fn checked(mut url: Url) -> Result<Self, SourceError> {
        if url.as_str().len() > limits::ADDRESS_BYTES {
            return Err(SourceError::TooLarge {
                what: "address",
                limit: limits::ADDRESS_BYTES,
            });
        }
        url.set_fragment(None);
        match url.scheme() {
            "http" | "https" => Ok(Self(url)),
            "file" => Err(SourceError::LocalFile),
            // A drive letter.
            scheme if scheme.len() == 1 => Err(SourceError::LocalFile),
            scheme if HTTP_ALIASES.contains(&scheme) => {
                Self::parse(&format!("http{}", &url.as_str()[scheme.len()..]))
            }
            scheme => Err(SourceError::Scheme(text::clean(scheme))),
        }
    }

    /// Where a redirect or a playlist from here leads. The password goes along only to the same
    /// server, and never from HTTPS to HTTP.
    pub fn follow(&self, reference: &str) -> Result<Self, SourceError> {
        let joined = (self.0.join(unquote(reference)))
            .map_err(|_| SourceError::BadAddress(text::clean(&mask(reference))))?;
        let mut next = Self::checked(joined).map_err(|error| match error {
            SourceError::LocalFile => SourceError::RemoteNamesLocalFile,
            other => other,
        })?;
        if self.trusts(&next) && next.0.username().is_empty() && next.0.password().is_none() {
            set_login(&mut next.0, self.0.username(), self.0.password());
        }
        Ok(next)
    }

    /// Whether what is meant for this server may go to `other`. That is the one rule for
    /// passwords, headers and cookies.
    pub(super) fn trusts(&self, other: &Self) -> bool {
        let (this, other) = (&self.0, &other.0);
        let upgraded = other.scheme() == "https" && this.port().or(other.port()).is_none();
        other.origin() == this.origin() || upgraded && other.host() == this.host()
    }

    /// The whole address, for the stations file and for an export that asks for it.
    pub fn with_password(&self) -> &str {
        self.0.as_str()
    }

    /// The address without any part that may be secret.
    pub fn without_password(&self) -> String {
        secrets::strip(self.0.as_str())
    }

    /// A name for a station that announces none.
    pub fn default_name(&self) -> String {
        let place = secrets::strip(&format!("{}{}", self.server(), self.0.path()));
        text::clean(place.trim_end_matches(['/', ';']))
    }

    /// The name that a list or a server offers for this station, without secrets. One that is
    /// blank, or repeats this address's password or token, gives way to the default.
    pub fn name_from(&self, offered: &str) -> String {
        let name = secrets::public_name(offered);
        let tokens = self.0.query_pairs().filter(|(key, value)| {
            let key = key.to_lowercase();
            value.len() >= TOKEN_CHARS || TELLING_KEYS.iter().any(|word| key.contains(word))
        });
        let password = self.0.password().unwrap_or(self.0.username());
        let password = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
        let mut known = tokens.map(|(_, value)| value).chain([password]);
        if name.is_empty()
            || known.any(|secret| secret.len() >= SHORTEST_SOUGHT_SECRET && name.contains(&*secret))
        {
            return self.default_name();
        }
        name
    }

    /// The host, with its port unless that is the usual one.
    pub(super) fn server(&self) -> &str {
        &self.0[url::Position::BeforeHost..url::Position::AfterPort]
    }

    pub(super) fn url(&self) -> &Url {
        &self.0
    }
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '<', '>'])
}

fn set_login(url: &mut Url, user: &str, password: Option<&str>) {
    (url.set_username(user)
        .and_then(|()| url.set_password(password)))
    .expect("an HTTP address has a host");
}

fn is_path(text: &str) -> bool {
    let first = text
        .split('/')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let ending = first.rsplit_once('.').map(|(_, ending)| ending);
    text.starts_with(['/', '.', '~'])
        || first.starts_with("file:")
        || first.contains('\\')
        || ending.is_some_and(|ending| FILE_ENDINGS.contains(&ending))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&mask(self.0.as_str()))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        Address::parse(text).unwrap()
    }

    #[test]
    fn pasted_addresses_are_completed() {
        for pasted in [
            " <http://Radio.test:8000/a> ",
            "radio.test:8000/a",
            "icy://radio.test:8000/a#x",
        ] {
            assert_eq!(address(pasted).with_password(), "http://radio.test:8000/a");
        }
        for local in ["song.mp3", "/a/b", "file:///a", "C:\\a", "../a"] {
            assert_eq!(
                Address::parse(local),
                Err(SourceError::LocalFile),
                "{local}"
            );
        }
        assert_eq!(
            Address::parse("rtsp://radio.test/a"),
            Err(SourceError::Scheme("rtsp".into()))
        );
        let mistyped = "http:/radio.test/a";
        assert_eq!(
            Address::parse(mistyped),
            Err(SourceError::BadAddress(mistyped.into()))
        );
    }

    #[test]
    fn passwords_are_masked_even_in_broken_addresses() {
        for text in [
            "http://u:secret@h.test/a@b",
            "http://u:sec/secret@h.test",
            "http://u:a?secret@h.test",
            "http://secret@h.test",
            "u:secret@h.test:x",
            "http://h.test/a?user=u&Password=secret",
        ] {
            let shown = format!("{} {:?}", mask(text), Address::parse(text));
            assert!(!shown.contains("secret"), "{shown}");
        }
    }

    #[test]
    fn a_name_never_repeats_a_secret() {
        let station = address("http://u:p%C3%A4ss@h.test/a;k=1?station=Jazz&auth=abcd");
        for offered in ["", "Radio päss", "Mount abcd"] {
            assert_eq!(station.name_from(offered), "h.test/a");
        }
        assert_eq!(station.name_from(" Jazz FM"), "Jazz FM");
        assert_eq!(
            station.name_from(station.with_password()),
            "http://h.test/a"
        );
    }

    #[test]
    fn a_password_stays_with_its_server() {
        let keeps = |from: &str, to| {
            address(from)
                .follow(to)
                .unwrap()
                .with_password()
                .contains("u:p@")
        };
        for to in ["/b", "http://h.test/b", "https://h.test/b"] {
            assert!(keeps("http://u:p@h.test/a", to), "{to}");
        }
        for to in ["//other.test/b", "http://h.test:81/b", "https://other.test"] {
            assert!(!keeps("http://u:p@h.test/a", to), "{to}");
        }
        assert!(!keeps("https://u:p@h.test/a", "http://h.test/a"));
    }
}
