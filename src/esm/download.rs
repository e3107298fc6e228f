//! Fetches one large file of known content. It takes its name only once its checksum is right.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::size::Published;
use crate::formats::checksum::sha256;
use crate::runtime::{self, Advance};

/// A request is given up after this, and a new one goes on from there if it had brought anything.
const REQUEST: Duration = Duration::from_secs(120);
const CONNECTION: Duration = Duration::from_secs(20);
/// A busy server is asked again after each of these, unless it names a wait of its own.
const WAITS_IN_SECONDS: [u64; 5] = [1, 2, 4, 8, 8];
const LONGEST_WAIT_IN_SECONDS: u64 = 60;
const CHUNK: usize = 1 << 20;

/// The first of some variables of the environment that has a value.
pub(super) fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

/// As for curl and Python, the proxy of a scheme comes before `ALL_PROXY`. ureq has it the other way.
fn proxy(url: &str) -> Result<Option<Proxy>, ureq::Error> {
    let [secure, plain, any] = ["https_proxy", "http_proxy", "all_proxy"]
        .map(|name| variable(&[name, &name.to_uppercase()]));
    let Some(address) =
        (if url.starts_with("https") { secure.or(any).or(plain) } else { plain.or(any) })
    else {
        return Ok(None);
    };
    let given = Proxy::new(&address)?;
    let mut proxy = Proxy::builder(given.protocol()).host(given.host()).port(given.port());
    if let Some(name) = given.username() {
        proxy = proxy.username(name).password(given.password().unwrap_or_default());
    }
    let exceptions = variable(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
    exceptions.split(',').fold(proxy, |proxy, host| proxy.no_proxy(host.trim())).build().map(Some)
}

fn agent(url: &str) -> Result<Agent, ureq::Error> {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum ciphers, which a public file does not need, and builds far faster"
    )]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let settings = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy(url)?)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .http_status_as_error(false)
        .timeout_connect(Some(CONNECTION))
        .timeout_recv_response(Some(REQUEST))
        .timeout_recv_body(Some(REQUEST));
    Ok(settings.build().new_agent())
}

pub(super) fn download(
    url: &str,
    token: Option<&str>,
    published: &Published,
    path: &Path,
) -> io::Result<()> {
    let agent = agent(url).map_err(ureq::Error::into_io)?;
    let (partial, total) = (path.with_extension("incomplete"), published.bytes);
    let mut file = File::options().create(true).append(true).open(&partial)?;
    log::info!("downloading {}, {} MB", published.name, total / 1_000_000);
    let progress =
        runtime::progress("bytes", Some(total.saturating_sub(file.metadata()?.len()) as usize));
    while let start = file.metadata()?.len()
        && start < total
    {
        let response = request(&agent, url, token, start).map_err(ureq::Error::into_io)?;
        let fetched = append(response, &mut file, total, &progress);
        if file.metadata()?.len() <= start {
            return Err(fetched.err().unwrap_or(io::Error::other("the file is cut short")));
        }
    }
    if sha256(File::open(&partial)?)? != published.sha256 {
        fs::remove_file(&partial)?;
        return Err(io::Error::other("what arrived has the wrong checksum, and was deleted"));
    }
    file.sync_all()?;
    fs::rename(partial, path)
}

/// Asks for the bytes from `start` on, and again while the server is busy.
fn request(
    agent: &Agent,
    url: &str,
    token: Option<&str>,
    start: u64,
) -> Result<Response<Body>, ureq::Error> {
    let mut waits = WAITS_IN_SECONDS.into_iter();
    loop {
        let mut request = agent.get(url).header("Range", format!("bytes={start}-"));
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = request.call()?;
        match (response.status().as_u16(), waits.next()) {
            (200..300, _) => return Ok(response),
            (status @ (408 | 429 | 500..600), Some(usual)) => {
                let named = response
                    .headers()
                    .get("Retry-After")
                    .and_then(|value| value.to_str().ok()?.parse().ok());
                let seconds = named.unwrap_or(usual).min(LONGEST_WAIT_IN_SECONDS);
                log::info!("the server answers {status}; trying again in {seconds} s");
                std::thread::sleep(Duration::from_secs(seconds));
            }
            (status, _) => return Err(ureq::Error::StatusCode(status)),
        }
    }
}

/// Adds to the file what one response brings.
fn append(
    response: Response<Body>,
    file: &mut File,
    total: u64,
    progress: &Advance,
) -> io::Result<()> {
    let done = file.metadata()?.len();
    let resent = if response.status() == 206 { 0 } else { done };
    if response.body().content_length().is_some_and(|length| length != total - done + resent) {
        return Err(io::Error::other("the server sent something else, perhaps a proxy's page"));
    }
    let mut body = response.into_body().into_reader();
    io::copy(&mut body.by_ref().take(resent), &mut io::sink())?;
    let (mut body, mut chunk) = (body.take(total - done), vec![0; CHUNK]);
    while let count @ 1.. = body.read(&mut chunk)? {
        file.write_all(&chunk[..count])?;
        progress(count);
    }
    Ok(())
}
