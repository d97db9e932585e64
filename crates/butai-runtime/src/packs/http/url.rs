//! The URL of a folder of packs.

use std::net::IpAddr;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use ureq::http::Uri;

use crate::packs::root;
use crate::{Error, Result};

/// What people type in a path, and a request may not hold.
const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

pub(super) struct Url {
    /// The scheme, host and port, without credentials.
    pub origin: String,
    /// Ends with a slash.
    pub path: String,
    pub is_loopback: bool,
    base: String,
    /// With its `?`. It goes with every request, since it may be a token.
    query: String,
}

impl Url {
    pub fn parse(typed: &str) -> Result<Self> {
        let invalid = || {
            Error::invalid("the location is no HTTP or HTTPS URL")
                .with_hint("write it as in `https://example.com/packs`, or name a folder")
        };
        let uri: Uri = utf8_percent_encode(typed.trim(), UNSENDABLE).to_string().parse().map_err(|_| invalid())?;
        let scheme = uri.scheme_str().map(str::to_ascii_lowercase).filter(|it| it == "http" || it == "https");
        let (scheme, authority) = scheme.zip(uri.authority().filter(|it| !it.host().is_empty())).ok_or_else(invalid)?;
        let path = uri.path().strip_suffix(root::FILE).filter(|path| path.ends_with('/')).unwrap_or(uri.path());
        let path = format!("{}/", path.trim_end_matches('/'));
        let host = authority.host().trim_matches(['[', ']']);
        Ok(Self {
            origin: format!("{scheme}://{}", authority.as_str().rsplit('@').next().unwrap_or_default()),
            is_loopback: host.eq_ignore_ascii_case("localhost")
                || host.parse().is_ok_and(|it: IpAddr| it.is_loopback()),
            base: format!("{scheme}://{authority}{path}"),
            query: uri.query().map_or(String::new(), |query| format!("?{query}")),
            path,
        })
    }

    /// What to request for a file.
    pub fn of(&self, file: &str) -> String {
        [&self.base, file, &self.query].concat()
    }

    /// The same without secrets.
    pub fn shown(&self, file: &str) -> String {
        [&self.origin, &self.path, file].concat()
    }
}
