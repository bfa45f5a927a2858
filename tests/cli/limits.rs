//! Input past a limit, or in a loop, ends cleanly. Runs are capped in memory and in processor time.

use std::os::unix::fs::symlink;

use crate::support::plugin::{HEADER, file};
use crate::support::{Project, Run};

fn capped(project: Project, arguments: &str) -> Run {
    let memory = if cfg!(target_os = "linux") { "-d 1048576" } else { "-c 0" };
    project.env("RAYON_NUM_THREADS", "2").run_limited(&[memory, "-t 30"], arguments)
}

fn example_with(go: &str) -> Project {
    let project = Project::copy_of("examples/scaler");
    project.write(
        "wire/more.go",
        format!("package wire\nimport \"example.com/scaler/api\"\nfunc f(m *api.Options) {{\n{go}\n}}\n"),
    );
    project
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
    let nested = |depth| example_with(&format!("_ = {}m{}", "(".repeat(depth), ")".repeat(depth)));
    capped(nested(1900), "drift").exits(1);
    capped(nested(100_000), "drift").exits(2).says("nesting is over the limit of 2000 levels");
}

#[test]
fn a_value_with_countless_paths_is_given_up_on() {
    let doubling = "if x > 0 { x = x + x }\n".repeat(3000);
    capped(
        example_with(&format!("x := m.GetCpuThreshold()\n{doubling}_ = &api.Options{{CpuThreshold: x}}")),
        "drift",
    )
    .exits(1);
}

#[test]
fn recursive_go_types_end() {
    let project = Project::copy_of("examples/scaler");
    let types = "type Loop []Loop\ntype A = B\ntype B = A\ntype Grow[T any] map[*T]Grow[Grow[T]]\ntype Options struct {\n*Options\nL Loop\nX A\nG Grow[int]\nNext *Options";
    project.edit("config/options.go", "type Options struct {", types);
    project.edit("api/scaler.proto", "bool verbose = 5;", "Options next = 5;");
    capped(project, "drift").exits(1).says("option `G` has no field");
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
