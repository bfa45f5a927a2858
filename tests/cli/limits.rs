//! Input past a limit, or in a loop, ends cleanly. Runs are capped in memory and in processor time.

use std::os::unix::fs::symlink;

use crate::support::plugin::{HEADER, file};
use crate::support::{Project, Run};

fn capped(project: Project, arguments: &str) -> Run {
    let memory = if cfg!(target_os = "linux") { "-d 1048576" } else { "-c 0" };
    project.env("RAYON_NUM_THREADS", "2").run_limited(&[memory, "-t 30"], arguments)
}

/// A project that is clean unless `go`, the body of a conversion of `m`, is at fault.
fn converting(go: &str) -> Project {
    let imports = "import (\n\"example.com/app/api\"\n\"example.com/app/config\"\n)";
    Project::new(&[
        ("go.mod", "module example.com/app\n"),
        (
            "protowarden.toml",
            "generate = []\n[[drift]]\nstruct = \"example.com/app/config.Options\"\nmessage = \"Options\"\n",
        ),
        (
            "api/a.proto",
            "syntax = \"proto3\";\noption go_package = \"example.com/app/api\";\nmessage Options { int64 low = 1; int64 high = 2; }\n",
        ),
        ("config/options.go", "package config\ntype Options struct { Low, High int64 }\n"),
        (
            "wire/wire.go",
            &format!("package wire\n{imports}\nfunc From(m *api.Options) config.Options {{\n{go}\n}}\n"),
        ),
    ])
}

#[test]
fn a_file_over_the_size_limit_is_not_read() {
    let project = Project::new(&[]);
    std::fs::File::create(project.root.join("huge.proto")).unwrap().set_len(1 << 36).unwrap();
    capped(project, "lint").exits(2).says("huge.proto: it is over the limit of 16 MiB");
}

#[test]
fn proto_nesting_is_read_up_to_its_limit_and_refused_past_it() {
    let nested = |depth| Project::new(&[("a.proto", &("message M {".repeat(depth) + &"}".repeat(depth)))]);
    capped(nested(100), "lint").exits(0);
    capped(nested(200_000), "lint").exits(2).says("nesting is over the limit of 100 levels");
    let option = format!("option (a) = {}", "{ a ".repeat(200_000));
    capped(Project::new(&[("a.proto", &option)]), "lint")
        .exits(2)
        .says("nesting is over the limit of 100 levels");
}

#[test]
fn go_nesting_is_read_up_to_its_limit_and_refused_past_it() {
    let nested = |depth| {
        converting(&format!(
            "_ = {}m{}\nreturn config.Options{{Low: m.GetHigh(), High: m.GetHigh()}}",
            "(".repeat(depth),
            ")".repeat(depth)
        ))
    };
    capped(nested(1900), "drift").exits(1).says("error[drift-crossed]");
    capped(nested(100_000), "drift").exits(2).says("nesting is over the limit of 2000 levels");
}

#[test]
fn a_value_with_countless_paths_raises_no_alarm() {
    let doubling = "if x > 0 { x = x + x }\n".repeat(3000);
    let go = format!("x := m.GetLow()\n{doubling}return config.Options{{Low: x, High: m.GetHigh()}}");
    capped(converting(&go), "drift").exits(0).says("From");
}

#[test]
fn recursive_go_types_end() {
    let project = Project::copy_of("examples/scaler");
    let types = "type Loop []Loop\ntype A = B\ntype B = A\ntype Grow[T any] map[*T]Grow[Grow[T]]\ntype Options struct {\n*Options\nL Loop\nX A\nG Grow[int]\nNext *Options";
    project.edit("config/options.go", "type Options struct {", types);
    project.edit("api/scaler.proto", "bool verbose = 5;", "Options next = 5;");
    capped(project, "drift").exits(1).says("field `G` is missing");
}

#[test]
fn an_import_cycle_is_an_error_for_generate_alone() {
    let cyclic = || {
        let project = Project::with_plugin(Vec::new());
        project.edit("b.proto", "message", "import public \"a.proto\";\nmessage");
        project.edit("a.proto", "import", "import public");
        project
    };
    capped(cyclic(), "generate").exits(2).says("b.proto imports `a.proto`, which leads back to it");
    capped(cyclic(), "lint").exits(0);
}

#[test]
fn a_long_chain_of_imports_compiles() {
    let project = Project::with_plugin(vec![file("a.txt", HEADER)]);
    project.edit("b.proto", "message", "import \"0.proto\";\nmessage");
    (0..1000).for_each(|index| {
        project.write(format!("{index}.proto"), format!("import \"{}.proto\";", index + 1))
    });
    project.write("1000.proto", "");
    capped(project, "generate").exits(0);
}

#[test]
fn symlink_loops_are_not_followed() {
    let project = Project::new(&[("api/a.proto", "message A {}")]);
    symlink("..", project.root.join("api/up")).unwrap();
    symlink("self.proto", project.root.join("self.proto")).unwrap();
    capped(project, "lint").exits(0).says("no findings in 1 .proto file");
}
