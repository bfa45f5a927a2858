//! A real editor, set up as docs/editors.md says.

use std::path::Path;

use super::shop;
use crate::support::BINARY;

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_a_diagnostic_takes_its_fix_and_jumps_from_go() {
    let project = shop();
    let (_, from_lua) = include_str!("../../../docs/editors.md").split_once("```lua\n").unwrap();
    let (setup, script) = (project.outside("init.lua"), project.outside("script.lua"));
    project.write(&setup, from_lua.split_once("```").unwrap().0);
    project.write(&script, include_str!("neovim.lua"));

    let mut neovim = project.command("nvim");
    neovim.env(
        "PATH",
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap()),
    );
    neovim.envs(
        ["CONFIG", "DATA", "STATE", "CACHE"].map(|it| (format!("XDG_{it}_HOME"), project.outside("home"))),
    );
    let output = neovim
        .args(["--headless", "-n", "-u"])
        .arg(setup)
        .arg("-l")
        .arg(script)
        .output()
        .expect("install nvim");
    let seen: &str = "drift-unassigned: this change removes the copy of `Owner` from `decode`: it becomes zero here\n\
                      Owner: message.GetOwner(),\njob.proto: owner\nstring owner = 2;\n";
    assert_eq!(project.finished(output).exits(0).stdout, seen);
}
