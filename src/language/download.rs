//! Fetches one large file of known content. It takes its name only once its checksum is right.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

use super::size::Published;
use crate::formats::checksum::sha256;

/// A request is given up after this, and a new one goes on from there if it had brought anything.
const REQUEST: Duration = Duration::from_secs(120);
const CONNECTION: Duration = Duration::from_secs(20);
const CHUNK: usize = 1 << 20;

/// How far a download has come, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Download {
    /// What has arrived.
    pub done: u64,
    /// The whole.
    pub total: u64,
}

pub(super) fn download(
    url: &str,
    published: &Published,
    path: &Path,
    mut progress: impl FnMut(Download),
) -> io::Result<()> {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum ciphers, which a public file does not need, and builds far faster"
    )]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let settings =
        ureq::Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(CONNECTION));
    let agent = settings
        .timeout_recv_response(Some(REQUEST))
        .timeout_recv_body(Some(REQUEST))
        .build()
        .new_agent();
    let (partial, total) = (path.with_extension("incomplete"), published.bytes);
    let mut file = File::options().create(true).append(true).open(&partial)?;
    while let start = file.metadata()?.len()
        && start < total
    {
        let fetched = fetch(&agent, url, &mut file, total, &mut progress);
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

/// Adds to the file what one request brings.
fn fetch(
    agent: &ureq::Agent,
    url: &str,
    file: &mut File,
    total: u64,
    progress: &mut impl FnMut(Download),
) -> io::Result<()> {
    let mut done = file.metadata()?.len();
    let response = agent
        .get(url)
        .header("Range", format!("bytes={done}-"))
        .call()
        .map_err(ureq::Error::into_io)?;
    let resent = if response.status() == 206 { 0 } else { done };
    if response.body().content_length().is_some_and(|length| length != total - done + resent) {
        return Err(io::Error::other("the server sent something else, perhaps a proxy's page"));
    }
    let mut body = response.into_body().into_reader();
    io::copy(&mut body.by_ref().take(resent), &mut io::sink())?;
    let (mut body, mut chunk) = (body.take(total - done), vec![0; CHUNK]);
    while let count @ 1.. = body.read(&mut chunk)? {
        file.write_all(&chunk[..count])?;
        done += count as u64;
        progress(Download { done, total });
    }
    Ok(())
}
