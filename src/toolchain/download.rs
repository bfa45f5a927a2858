//! Fetches one file over HTTP, with retries. Proxies come from the usual variables.

use std::io::Read;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow};
use reqwest::StatusCode;
use reqwest::blocking::Client;

use super::Progress;
use crate::base::{limits, secrets};

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

enum Failure {
    /// Another attempt may succeed.
    Passing(Error),
    Final(Error),
}

/// `stall` bounds each wait for the server.
pub fn download(url: &str, stall: Duration, progress: &dyn Progress) -> Result<Vec<u8>> {
    // Fails only if an earlier download has done the same.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; what we fetch is public, and pinned"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = concat!("protowarden/", env!("CARGO_PKG_VERSION"));
    let builder = || Client::builder().user_agent(agent).connect_timeout(stall).timeout(stall);
    let client = match builder().build() {
        // A slim image has no certificates, and an http mirror needs none.
        Err(_) if url.starts_with("http://") => builder().tls_certs_only([]).build()?,
        built => built?,
    };
    let mut attempt = 1;
    loop {
        let outcome = fetch(&client, url, progress);
        progress.transfer_ended();
        match outcome {
            Ok(body) => return Ok(body),
            Err(Failure::Passing(error)) if attempt < ATTEMPTS => {
                progress.step(&format!("{error}; trying again"))
            }
            Err(Failure::Passing(error) | Failure::Final(error)) => return Err(error),
        }
        thread::sleep(FIRST_PAUSE * attempt * attempt);
        attempt += 1;
    }
}

fn fetch(client: &Client, url: &str, progress: &dyn Progress) -> Result<Vec<u8>, Failure> {
    let mut response = client.get(url).send().map_err(|error| match error.is_builder() {
        true => Failure::Final(anyhow!("it is not a valid address")),
        false => Failure::Passing(anyhow!(secrets::hidden(&Error::from(error).root_cause().to_string()))),
    })?;
    let status = response.status();
    if !status.is_success() {
        let is_passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        let error = anyhow!("the server answered {status}");
        return Err(if is_passing { Failure::Passing(error) } else { Failure::Final(error) });
    }

    let (total, started) = (response.content_length(), Instant::now());
    let (mut body, mut chunk) = (Vec::new(), vec![0; 64 * 1024]);
    loop {
        if total.unwrap_or(0).max(body.len() as u64) > limits::DOWNLOAD_BYTES {
            return Err(Failure::Final(anyhow!(
                "it is over the limit of {} MiB",
                limits::DOWNLOAD_BYTES / limits::MIB
            )));
        }
        if started.elapsed() > limits::TOOL_TIME {
            return Err(Failure::Final(anyhow!(
                "it took over the limit of {} s",
                limits::TOOL_TIME.as_secs()
            )));
        }
        progress.transferred(body.len() as u64, total);
        match response.read(&mut chunk) {
            Ok(0) => return Ok(body),
            Ok(count) => body.extend(&chunk[..count]),
            Err(error) => {
                let cause = Error::from(error).root_cause().to_string();
                return Err(Failure::Passing(anyhow!(
                    "the transfer broke off after {} bytes: {cause}",
                    body.len()
                )));
            }
        }
    }
}
