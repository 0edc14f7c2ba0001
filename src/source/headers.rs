//! The headers that a station wants with its requests.

use super::{Address, limits, secrets};
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;
use std::fmt;

/// These say what the player is and where it came from, and open no account. Every other header is
/// treated as a password.
const HARMLESS: [HeaderName; 6] = [
    header::ACCEPT,
    header::ACCEPT_LANGUAGE,
    header::ORIGIN,
    header::RANGE,
    header::REFERER,
    header::USER_AGENT,
];
/// These describe the connection itself, so a wrong one would break it.
const RESERVED: [HeaderName; 4] = [
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

/// A station's own headers, each name once. It cannot be displayed or serialised, and `Debug`
/// shows only the names.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Written")]
pub struct Headers(Vec<(HeaderName, String)>);

/// It never quotes the header, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadHeader {
    #[error("a header must be one line of the form `Name: value`")]
    Form,
    #[error("the header {0} belongs to the connection and cannot be set")]
    Reserved(HeaderName),
    #[error("a station's headers are larger than the limit of {} kB", limits::OWN_HEADER_BYTES >> 10)]
    TooLarge,
}

impl Headers {
    /// Reads lines of the form `Name: value`.
    pub fn parse(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, BadHeader> {
        let mut headers = Self::default();
        for line in lines {
            let (name, value) = line.as_ref().split_once(':').ok_or(BadHeader::Form)?;
            headers.set(name, value)?;
        }
        Ok(headers)
    }

    /// Replaces an earlier header of that name, except that cookies add up.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), BadHeader> {
        let name = HeaderName::try_from(name.trim()).or(Err(BadHeader::Form))?;
        let mut value = value.trim().to_owned();
        if value.contains(char::is_control) {
            return Err(BadHeader::Form);
        }
        if RESERVED.contains(&name) {
            return Err(BadHeader::Reserved(name));
        }
        let sizes = self.0.iter().map(|(n, v)| n.as_str().len() + v.len());
        if sizes.sum::<usize>() + name.as_str().len() + value.len() > limits::OWN_HEADER_BYTES {
            return Err(BadHeader::TooLarge);
        }
        if let Some(at) = self.0.iter().position(|(known, _)| *known == name) {
            let (_, earlier) = self.0.remove(at);
            if name == header::COOKIE {
                value = format!("{earlier}; {value}");
            }
        }
        self.0.push((name, value));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that anyone may see: for an export, and for servers other than the station's own.
    pub fn without_secrets(&self) -> Self {
        let harmless = self.0.iter().filter(|(name, _)| HARMLESS.contains(name));
        let public = harmless.map(|(name, value)| match *name {
            header::REFERER => (name.clone(), secrets::strip(value)),
            _ => (name.clone(), value.clone()),
        });
        Self(public.collect())
    }

    /// Each name, in lower case, with its whole value. For the stations file and for exports only.
    pub fn with_secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.0.iter()).map(|(name, value)| (name.as_str(), value.as_str()))
    }

    fn to_map(&self) -> HeaderMap {
        let pairs = self.0.iter().filter_map(|(name, value)| {
            let mut value = HeaderValue::from_bytes(value.as_bytes()).ok()?;
            value.set_sensitive(true);
            Some((name.clone(), value))
        });
        pairs.collect()
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|(name, _)| name);
        f.debug_list().entries(names).finish()
    }
}

/// Untagged, so that a mistake's message does not quote the value.
#[derive(Deserialize)]
#[serde(untagged, expecting = "headers must be a list like [\"Name: value\"]")]
enum Written {
    One(String),
    Many(Vec<String>),
}

impl TryFrom<Written> for Headers {
    type Error = BadHeader;

    fn try_from(written: Written) -> Result<Self, BadHeader> {
        match written {
            Written::One(line) => Self::parse([line]),
            Written::Many(lines) => Self::parse(lines),
        }
    }
}

/// Where a station is, and what to send when asking for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub address: Address,
    pub headers: Headers,
}

impl Endpoint {
    /// The headers that may go to an address to which this one has led.
    pub(super) fn headers_for(&self, address: &Address) -> HeaderMap {
        if self.address.trusts(address) {
            self.headers.to_map()
        } else {
            self.headers.without_secrets().to_map()
        }
    }
}

impl From<Address> for Endpoint {
    fn from(address: Address) -> Self {
        Self {
            address,
            headers: Headers::default(),
        }
    }
}

impl From<&Address> for Endpoint {
    fn from(address: &Address) -> Self {
        address.clone().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_cannot_smuggle_another_or_show_its_value() {
        for line in [
            "SECRET",
            "A b: SECRET",
            "A: SECRET\r\nB: c",
            "Upgrade: SECRET",
        ] {
            let error = Headers::parse([line]).unwrap_err();
            assert!(!format!("{error} {error:?}").contains("SECRET"), "{line}");
        }
        let headers = Headers::parse(["Cookie: a=SECRET", "cookie:b=2"]).unwrap();
        assert_eq!(format!("{headers:?}"), "[\"cookie\"]");
        assert!(headers.with_secrets().eq([("cookie", "a=SECRET; b=2")]));
    }

    #[test]
    fn another_server_gets_only_what_is_harmless() {
        let endpoint = Endpoint {
            address: Address::parse("https://h.test/a").unwrap(),
            headers: Headers::parse(["X-Key: 1", "Referer: http://h.test/p?key=1"]).unwrap(),
        };
        let sent = |to| endpoint.headers_for(&Address::parse(to).unwrap());
        assert_eq!(sent("https://h.test/b").len(), 2);
        for other in ["http://h.test/a", "https://h.test:8/a", "https://g.test"] {
            assert!(sent(other).values().eq(["http://h.test/p"]), "{other}");
        }
    }
}
