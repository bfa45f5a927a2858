//! Installs a package of PyPI, from wheels alone, as building a source archive would run its code.

use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Toolchain;
use super::package::{Launcher, Package};
use crate::base::digest::Digest;
use crate::base::problem::Problem;
use crate::base::{limits, process};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// A wheel fits one kind of interpreter, and its scripts name the very one that installed them.
struct Interpreter {
    /// Not that of a version manager's shim, which would pick another in another folder.
    path: Utf8PathBuf,
    version: String,
}

impl Interpreter {
    fn find(package: &Package) -> Result<Self> {
        let mut command = Command::new(package.needs(PYTHON)?);
        command.args(["-I", "-c", "import sys; print(sys.executable); print(sys.version)"]);
        let answer = process::run(&mut command, Vec::new(), limits::PLUGIN_TIME).map_err(|failure| {
            Problem::new(format!("{package} needs `{PYTHON}`, which {failure}"))
                .help("install Python 3 with pip")
        })?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        let (path, version) = answer.split_once('\n').unwrap_or((&answer, ""));
        Ok(Self { path: path.trim_end().into(), version: version.to_owned() })
    }
}

impl Toolchain {
    pub fn python_program(&self, package: &Package, program: &str) -> Result<Launcher> {
        let folder = self.wheel(package, &Interpreter::find(package)?)?;
        let script = which::which_in(program, Some(folder.join("bin")), &folder).ok();
        let script = script.and_then(|path| Utf8PathBuf::try_from(path).ok());
        Ok(importing(&script.with_context(|| format!("{package} has no program `{program}`"))?, &folder))
    }

    /// The protoc in grpcio-tools.
    pub fn python_protoc(&self, package: &Package) -> Result<Launcher> {
        let python = Interpreter::find(package)?;
        Ok(importing(&python.path, &self.wheel(package, &python)?).arg("-m").arg("grpc_tools.protoc"))
    }

    fn wheel(&self, package: &Package, python: &Interpreter) -> Result<Utf8PathBuf> {
        let interpreter = Digest::of_parts([python.path.as_str(), &python.version]);
        self.install_package(package, Digest::of_parts([package.identity(), interpreter]), |folder| {
            let mut command = Command::new(&python.path);
            command.args(["-m", "pip", "install", "--only-binary=:all:", "--no-compile", "--no-input"]);
            command.args([
                "--no-user",
                "--quiet",
                "--disable-pip-version-check",
                "--target",
                folder.as_str(),
            ]);
            command.arg(package.at_its_version(&package.name)).args(&package.with);
            // Nothing goes into the interpreter's own folders, which that setting is there to protect.
            command.env("PIP_REQUIRE_VIRTUALENV", "false");
            Ok(command)
        })
    }
}

/// Bytecode would change the entry of the cache, and a warning is about the tool and not the schema.
fn importing(program: &Utf8Path, folder: &Utf8Path) -> Launcher {
    Launcher::of(program)
        .env("PYTHONPATH", folder.as_str())
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env("PYTHONWARNINGS", "ignore")
}
