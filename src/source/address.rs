//! Addresses of streams, and the passwords in them.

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
/// Query parameters that hold a password.
const SECRET_KEYS: [&str; 5] = ["pass", "passwd", "password", "pwd", "listen_key"];

/// An HTTP or HTTPS address. Printing it masks its password.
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
        let Self(mut next) = Self::checked(joined).map_err(|error| match error {
            SourceError::LocalFile => SourceError::RemoteNamesLocalFile,
            other => other,
        })?;
        let upgraded = next.scheme() == "https" && self.0.port().or(next.port()).is_none();
        let same_server =
            next.origin() == self.0.origin() || upgraded && next.host() == self.0.host();
        if same_server && next.username().is_empty() && next.password().is_none() {
            set_login(&mut next, self.0.username(), self.0.password());
        }
        Ok(Self(next))
    }

    /// The whole address, for the settings file only.
    pub fn with_password(&self) -> &str {
        self.0.as_str()
    }

    pub fn without_password(&self) -> String {
        let mut url = self.0.clone();
        set_login(&mut url, "", None);
        if let Some(query) = self.0.query() {
            let open = query.split('&').filter(|pair| secret_key(pair).is_none());
            let open: Vec<_> = open.collect();
            url.set_query((!open.is_empty()).then(|| open.join("&")).as_deref());
        }
        url.into()
    }

    /// A name for a station that announces none.
    pub fn default_name(&self) -> String {
        let path = self.0.path().trim_end_matches(['/', ';']);
        text::clean(&format!("{}{path}", self.server()))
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

/// Hides the password in an address, even in one that is not valid.
pub fn mask(address: &str) -> String {
    let (base, query) = match address.rsplit_once('?') {
        Some((base, query)) if !query.contains('@') || Url::parse(address).is_ok() => {
            (base, Some(query))
        }
        _ => (address, None),
    };
    let mut masked = mask_login(base);
    for (index, pair) in query.iter().flat_map(|query| query.split('&')).enumerate() {
        masked.push(if index == 0 { '?' } else { '&' });
        match secret_key(pair) {
            Some(key) => masked.extend([key, "=***"]),
            None => masked.push_str(pair),
        }
    }
    masked
}

/// The key of a query's `key=value`, if the value is a password.
fn secret_key(pair: &str) -> Option<&str> {
    let (key, _) = pair.split_once('=')?;
    let is_key = |secret: &&str| key.eq_ignore_ascii_case(secret);
    SECRET_KEYS.iter().any(is_key).then_some(key)
}

fn mask_login(address: &str) -> String {
    let start = address.find("://").map_or(0, |at| at + 3);
    // An unescaped slash in a password makes the address invalid, and must not end the search.
    let valid = Url::parse(address).is_ok_and(|url| url.has_host());
    let end = address[start..]
        .find('/')
        .filter(|_| valid)
        .map_or(address.len(), |at| start + at);
    let Some((login, _)) = address[start..end].rsplit_once('@') else {
        return address.to_owned();
    };
    // A user name alone is a token.
    let shown = login.find(':').map_or(0, |colon| colon + 1);
    format!(
        "{}***{}",
        &address[..start + shown],
        &address[start + login.len()..]
    )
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
        assert_eq!(
            mask("http://u:p@h.test/a@b?c=d"),
            "http://u:***@h.test/a@b?c=d"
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
