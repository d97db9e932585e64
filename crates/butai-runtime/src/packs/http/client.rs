//! Requests, with time-outs and retries.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::url::Url;
use crate::packs::PackOptions;
use crate::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) enum Failure {
    Status(u16),
    TimedOut,
    Network(String),
    /// Trying again would not help.
    Refused(String),
    /// The bytes arrived and are the wrong ones.
    Damaged,
}

pub(super) struct Client {
    agent: Agent,
    timeout: Duration,
    retries: u32,
    /// When a request last failed in spite of all retries, and whether it timed out. A success clears it.
    outage: Mutex<Option<(Instant, bool)>>,
}

impl Client {
    pub fn new(url: &Url, options: &PackOptions) -> Result<Self> {
        #[allow(deprecated, reason = "the alternative takes minutes to build; a game can install it as the default")]
        let own = || Arc::new(rustls::crypto::ring::default_provider());
        let crypto = rustls::crypto::CryptoProvider::get_default().cloned().unwrap_or_else(own);
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto);
        if let Some(pem) = &options.certificates {
            tls = tls.root_certs(certificates(pem)?);
        }
        // Sockets take no time-out of zero, and clocks no endless one.
        let timeout = options.timeout.clamp(Duration::from_millis(1), Duration::from_secs(86_400));
        let mut config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(url.origin.starts_with("https"))
            .user_agent(concat!("butai/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections_per_host(8)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout));
        if url.is_loopback {
            // A proxy's loopback is not this machine's.
            config = config.proxy(None);
        }
        Ok(Self { agent: config.build().new_agent(), timeout, retries: options.retries, outage: Mutex::default() })
    }

    /// The body, and whether it is only the range that was asked for. A request without a range is for a file
    /// that changes.
    pub fn get(&self, url: &str, range: Option<Range<u64>>) -> Result<(impl Read + use<>, bool), Failure> {
        let request = self.agent.get(url).header("Accept-Encoding", "identity");
        let request = match &range {
            Some(range) => request.header("Range", format!("bytes={}-{}", range.start, range.end.saturating_sub(1))),
            None => request.header("Cache-Control", "no-cache"),
        };
        let response = request.call()?;
        let is_range = response.status() == 206;
        Ok((response.into_body().into_reader(), is_range))
    }

    /// Makes `attempt` until it succeeds or the retries are used up.
    ///
    /// A game may have thousands of loads waiting. So during an outage each gets one attempt, and none if the
    /// last has just timed out.
    pub fn persist<T>(&self, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T, Failure> {
        let mut retries = match *self.outage() {
            Some((since, true)) if since.elapsed() < self.timeout => return Err(Failure::TimedOut),
            Some(_) => 0,
            None => self.retries,
        };
        let mut pause = FIRST_PAUSE;
        loop {
            match attempt() {
                Err(failure) if failure.may_pass() && retries > 0 => {
                    thread::sleep(pause);
                    (retries, pause) = (retries - 1, LONGEST_PAUSE.min(pause * 2));
                }
                outcome => {
                    let failure = outcome.as_ref().err().filter(|it| it.may_pass() && !matches!(it, Failure::Damaged));
                    *self.outage() = failure.map(|failure| (Instant::now(), matches!(failure, Failure::TimedOut)));
                    return outcome;
                }
            }
        }
    }

    fn outage(&self) -> MutexGuard<'_, Option<(Instant, bool)>> {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn certificates(pem: &[u8]) -> Result<RootCerts> {
    let items = ureq::tls::parse_pem(pem).collect::<Result<Vec<_>, _>>().unwrap_or_default();
    let certificate = |item| if let PemItem::Certificate(certificate) = item { Some(certificate) } else { None };
    match &items.into_iter().filter_map(certificate).collect::<Vec<_>>()[..] {
        [] => Err(Error::invalid("`certificates` holds no certificate").with_hint("give the content of a PEM file")),
        found => Ok(RootCerts::new_with_certs(found)),
    }
}

impl Failure {
    fn may_pass(&self) -> bool {
        match self {
            Self::Status(status) => matches!(status, 408 | 429 | 500..),
            Self::Refused(_) => false,
            Self::TimedOut | Self::Network(_) | Self::Damaged => true,
        }
    }

    pub fn hint(&self) -> &'static str {
        match self {
            Self::Status(404 | 410) | Self::Damaged => "upload the packs before the catalog, and keep the old ones",
            Self::Status(401 | 403) => "check that the server lets these files be read",
            Self::Refused(_) => "check the URL, and the server's certificate",
            _ => "check the connection and the server, and try again",
        }
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{BadUri, Io, RequireHttpsOnly, Rustls, StatusCode, Timeout, Tls, TooManyRedirects};
        match error {
            // The pack ends before the range begins.
            StatusCode(416) => Self::Damaged,
            StatusCode(status) => Self::Status(status),
            Timeout(_) => Self::TimedOut,
            Io(error) if error.kind() == io::ErrorKind::TimedOut => Self::TimedOut,
            Io(error) if error.get_ref().is_some_and(|it| it.is::<rustls::Error>()) => Self::Refused(error.to_string()),
            Io(error) => Self::Network(error.to_string()),
            // These would print the URL, with any secret in it.
            RequireHttpsOnly(_) => Self::Refused("the server redirects from HTTPS to HTTP".into()),
            BadUri(_) => Self::Refused("the URL, or one that it redirects to, is malformed".into()),
            Rustls(_) | Tls(_) | TooManyRedirects => Self::Refused(error.to_string()),
            _ => Self::Network(error.to_string()),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "the server answers with status {status}"),
            Self::TimedOut => f.write_str("the server does not answer in time"),
            Self::Network(cause) | Self::Refused(cause) => write!(f, "the download failed: {cause}"),
            Self::Damaged => f.write_str("the server's file is cut short or altered"),
        }
    }
}
