//! The platforms that protoc is published for.

use std::{env, fmt};

use serde::Deserialize;

use crate::base::problem::Problem;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq)]
#[serde(try_from = "String")]
pub enum Platform {
    LinuxX86_64,
    LinuxX86,
    LinuxArm64,
    LinuxPpc64le,
    LinuxS390x,
    MacX86_64,
    MacArm64,
    Windows64,
    Windows32,
}

impl Platform {
    pub const ALL: [Self; 9] = [
        Self::LinuxX86_64,
        Self::LinuxX86,
        Self::LinuxArm64,
        Self::LinuxPpc64le,
        Self::LinuxS390x,
        Self::MacX86_64,
        Self::MacArm64,
        Self::Windows64,
        Self::Windows32,
    ];

    pub fn host() -> Result<Self, Problem> {
        let is_ppc64le = env::consts::ARCH == "powerpc64" && cfg!(target_endian = "little");
        Self::from_uname(&format!(
            "{} {}",
            env::consts::OS,
            if is_ppc64le { "ppc64le" } else { env::consts::ARCH }
        ))
    }

    /// Reads the words of `uname` in any order, as systems disagree on it.
    pub fn from_uname(uname: &str) -> Result<Self, Problem> {
        let lowercase = uname.to_lowercase();
        let words: Vec<&str> = lowercase.split([' ', '\t', '\r', '\n', '/']).collect();
        let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
        let is_windows = words
            .iter()
            .any(|word| ["windows", "msys", "mingw", "cygwin"].iter().any(|name| word.starts_with(name)));
        let (is_linux, is_mac) = (has(&["linux"]), has(&["darwin", "macos"]));
        let x86_64 = has(&["x86_64", "amd64", "x64"]);
        let arm64 = has(&["aarch64", "arm64", "arm64e"]);
        let x86 = has(&["x86", "386", "i386", "i486", "i586", "i686"]);
        let choices = [
            (is_linux && x86_64, Self::LinuxX86_64),
            (is_linux && arm64, Self::LinuxArm64),
            (is_linux && x86, Self::LinuxX86),
            (is_linux && has(&["ppc64le", "ppc64el"]), Self::LinuxPpc64le),
            (is_linux && has(&["s390x"]), Self::LinuxS390x),
            (is_mac && arm64, Self::MacArm64),
            (is_mac && x86_64, Self::MacX86_64),
            (is_windows && x86 && !x86_64, Self::Windows32),
            // Windows on Arm runs the x86_64 build.
            (is_windows, Self::Windows64),
        ];
        choices.into_iter().find_map(|(fits, platform)| fits.then_some(platform)).ok_or_else(|| {
            Problem::new(format!("protoc is not published for `{}`", uname.trim())).help(
                "supported: Linux (x86_64, aarch64, i686, ppc64le, s390x), Darwin (x86_64, arm64) and Windows; \
                 elsewhere, set PROTOC to your own build",
            )
        })
    }

    /// The platform's part of the archive's name.
    fn asset(self) -> &'static str {
        match self {
            Self::LinuxX86_64 => "linux-x86_64",
            Self::LinuxX86 => "linux-x86_32",
            Self::LinuxArm64 => "linux-aarch_64",
            Self::LinuxPpc64le => "linux-ppcle_64",
            Self::LinuxS390x => "linux-s390_64",
            Self::MacX86_64 => "osx-x86_64",
            Self::MacArm64 => "osx-aarch_64",
            Self::Windows64 => "win64",
            Self::Windows32 => "win32",
        }
    }
}

impl TryFrom<String> for Platform {
    type Error = String;

    fn try_from(asset: String) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|platform| platform.asset() == asset);
        known.ok_or_else(|| {
            format!("unknown platform `{asset}`, expected one of {}", crate::base::names::quoted(Self::ALL))
        })
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.asset())
    }
}
