//! The pinned protoc: where it is published, how it is checked, and where it is installed.

use std::collections::HashMap;
use std::env;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::{Platform, Release, Toolchain, archive, download};
use crate::base::digest::Digest;
use crate::base::problem::Problem;
use crate::base::{limits, process, secrets};

const RELEASES: &str = "https://github.com/protocolbuffers/protobuf/releases/download";

/// The `[protoc]` table of the configuration.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProtocPin {
    pub version: Option<Release>,
    sha256: HashMap<Platform, Digest>,
    mirror: Option<String>,
    /// Seconds of silence after which a download is given up.
    timeout: Option<u32>,
}

impl ProtocPin {
    pub fn release(&self) -> Release {
        self.version.clone().unwrap_or_default()
    }

    /// The archive's address, without the mirror's user, password and query.
    pub fn url(&self, platform: Platform) -> String {
        self.archive_below(&secrets::public_address(&self.base()), platform)
    }

    /// For a message, which may end up in a public log.
    fn shown_url(&self, platform: Platform) -> String {
        let base: String = self.base();
        self.archive_below(&if base == RELEASES { base } else { secrets::without_path(&base) }, platform)
    }

    fn base(&self) -> String {
        variable("PROTOWARDEN_PROTOC_MIRROR").or_else(|| self.mirror.clone()).unwrap_or(RELEASES.to_owned())
    }

    fn archive_below(&self, base: &str, platform: Platform) -> String {
        let (base, release) = (base.trim_end_matches('/'), self.release());
        format!("{base}/v{release}/protoc-{}-{platform}.zip", release.in_archive_name())
    }

    fn checksum(&self, platform: Platform) -> Result<Digest, Problem> {
        let release = self.release();
        let published = || {
            Digest::try_from(default_checksum(platform).to_owned())
                .ok()
                .filter(|_| release == Release::default())
        };
        self.sha256.get(&platform).copied().or_else(published).ok_or_else(|| {
            Problem::new(format!("no checksum is known for protoc {release} on {platform}")).help(format!(
                "add this line under `[protoc]` in protowarden.toml:\nsha256.{platform} = \"<the SHA-256 of {}>\"",
                self.shown_url(platform)
            ))
        })
    }

    fn cache_entry(&self, platform: Platform) -> Result<String> {
        Ok(format!("compilers/{}-{platform}-{}", self.release(), self.checksum(platform)?.short()))
    }
}

impl Toolchain {
    /// The protoc that a run would use, if it needs no download.
    pub fn protoc_at_hand(&self, pin: &ProtocPin) -> Result<Option<Utf8PathBuf>> {
        match variable("PROTOC") {
            Some(program) => local_protoc(&program, &pin.release()).map(Some),
            None => Ok(self
                .cache
                .installed(&pin.cache_entry(Platform::host()?)?)
                .map(|folder| program_in(&folder))),
        }
    }

    pub fn protoc(&self, pin: &ProtocPin) -> Result<Utf8PathBuf> {
        self.protoc_at_hand(pin)?.map_or_else(|| self.install_protoc(pin), Ok)
    }

    pub fn install_protoc(&self, pin: &ProtocPin) -> Result<Utf8PathBuf> {
        let platform = Platform::host()?;
        let folder = self.cache.install(&pin.cache_entry(platform)?, |folder| {
            let url = pin.shown_url(platform);
            let unpacked = archive::unpack(&self.verified_archive(pin, platform)?, folder).and_then(|()| {
                ensure!(program_in(folder).is_file(), "it holds no bin/protoc");
                Ok(())
            });
            unpacked.context(
                Problem::new(format!("cannot unpack {url}"))
                    .help("check the mirror and the `sha256` that pins this archive"),
            )
        })?;
        Ok(program_in(&folder))
    }

    fn verified_archive(&self, pin: &ProtocPin, platform: Platform) -> Result<Vec<u8>> {
        let (release, url, expected) = (pin.release(), pin.shown_url(platform), pin.checksum(platform)?);
        let local = format!("set PROTOC to a local protoc {release}");
        if self.offline {
            let message = format!("protoc {release} is not installed, and --offline forbids the download");
            bail!(
                Problem::new(message)
                    .help(format!("run `protowarden protoc install` while online, or {local}"))
            );
        }
        self.progress.step(&format!("downloading protoc {release} for {platform}"));
        let stall = pin.timeout.map_or(limits::STALL_TIME, |seconds| Duration::from_secs(seconds.into()));
        let other_ways = format!("check the network and PROTOWARDEN_PROTOC_MIRROR, or {local}");
        let archive = download::download(&pin.archive_below(&pin.base(), platform), stall, &*self.progress)
            .with_context(|| Problem::new(format!("cannot download {url}")).help(&other_ways))?;
        let actual = Digest::of(&archive);
        if actual != expected {
            let message = format!(
                "{url} is not the pinned archive\nexpected SHA-256 {expected}\nreceived SHA-256 {actual}"
            );
            bail!(Problem::new(message).help(format!("nothing was unpacked; {other_ways}")));
        }
        Ok(archive)
    }
}

fn local_protoc(program: &str, release: &Release) -> Result<Utf8PathBuf> {
    let problem = |what: String| {
        Problem::new(format!("PROTOC names `{program}`, which {what}"))
            .help(format!("point PROTOC at protoc {release}, or unset it to use the pinned download"))
    };
    let found = which::which(program).map_err(|_| problem("is not a program".to_owned()))?;
    let path = Utf8PathBuf::try_from(std::path::absolute(found)?)?;
    let said = process::run(Command::new(&path).arg("--version"), Vec::new(), limits::PLUGIN_TIME)
        .map_err(|failure| problem(failure.to_string()))?;
    let said = String::from_utf8_lossy(&said.stdout);
    let version = said.trim().trim_start_matches("libprotoc ");
    if Release::try_from(version.to_owned()).as_ref() != Ok(release) {
        bail!(problem(format!("is version {version}, not the pinned {release}")));
    }
    Ok(path)
}

fn program_in(folder: &Utf8Path) -> Utf8PathBuf {
    folder.join("bin").join(format!("protoc{}", env::consts::EXE_SUFFIX))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The published SHA-256 of the default release's archive.
fn default_checksum(platform: Platform) -> &'static str {
    match platform {
        Platform::LinuxX86_64 => "d99c011b799e9e412064244f0be417e5d76c9b6ace13a2ac735330fa7d57ad8f",
        Platform::LinuxX86 => "49edaf078e48d4f45b17be31076ac7dbf64474cd7f1ee3b2cac0938bf0f778f3",
        Platform::LinuxArm64 => "4b96bc91f8b54d829b8c3ca2207ff1ceb774843321e4fa5a68502faece584272",
        Platform::LinuxPpc64le => "4eb7682900d01e4848fe9b30b9beeffaf9ed2a8d7e8d310c50ed521dbb33411c",
        Platform::LinuxS390x => "96ee21d761e93bbfa7095ed14e769446c8d9790fecfbd7d6962e858350e0da95",
        Platform::MacX86_64 => "e4e50a703147a92d1a5a2d3a34c9e41717f67ade67d4be72b9a466eb8f22fe87",
        Platform::MacArm64 => "3cf55dd47118bd2efda9cd26b74f8bbbfcf5beb1bf606bc56ad4c001b543f6d3",
        Platform::Windows64 => "3742cd49c8b6bd78b6760540367eb0ff62fa70a1032e15dafe131bfaf296986a",
        Platform::Windows32 => "3941cc8aeb0e8f59f2143b65f594088f726bb857550dabae5d0dee3bf1392dd1",
    }
}
