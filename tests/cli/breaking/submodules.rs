//! What the update of a submodule does to the contract.

use super::proto;
use crate::support::Project;

/// A project whose own schema holds a type of the submodule `deps`, and the repository of that.
fn with_submodule() -> (Project, Project) {
    let contracts = Project::new(&[
        ("item.proto", &proto("import 'price.proto'; message Item { Price price = 1; }")),
        ("price.proto", &proto("message Price { int64 cents = 1; }")),
        ("unused.proto", &proto("message Unused { int64 size = 1; }")),
    ]);
    contracts.commit();
    let project =
        Project::new(&[("a.proto", &proto("import 'item.proto'; message Cart { Item item = 1; }"))]);
    project
        .git(&format!(
            "-c protocol.file.allow=always submodule add 'file://{}' deps",
            contracts.root.display()
        ))
        .exits(0);
    project.commit();
    (project, contracts)
}

#[test]
fn an_update_is_judged_by_the_files_that_the_project_uses() {
    let (project, contracts) = with_submodule();
    contracts.edit("unused.proto", "int64", "string");
    contracts.commit();
    project.git("-C deps pull").exits(0);
    project.run("check --against HEAD").exits(0);

    contracts.git("mv price.proto money.proto").exits(0);
    contracts.edit("item.proto", "price.proto", "money.proto");
    contracts.edit("money.proto", "int64", "string");
    contracts.commit();
    project.git("-C deps pull").exits(0);
    project.commit();
    assert_eq!(project.findings("check --against HEAD~1"), ["field-wire-compatible-type p.Price.cents"]);
    project.run("diff --against HEAD~1").exits(0).says("int64 → string");
}

#[test]
fn a_file_that_is_no_longer_used_is_not_deleted() {
    let (project, _contracts) = with_submodule();
    project.write("a.proto", proto("message Cart { reserved 1; }"));
    project.run("diff --against HEAD").exits(0).says("1 change");
}

#[test]
fn a_submodule_that_lacks_its_old_commit_is_no_pass() {
    let (project, contracts) = with_submodule();
    let old = contracts.git("rev-parse HEAD").stdout;
    contracts.commit();
    std::fs::remove_dir_all(project.root.join("deps")).unwrap();
    project.git(&format!("clone --depth 1 'file://{}' deps", contracts.root.display())).exits(0);
    let fetch = format!("-C deps fetch origin {}", old.trim());
    project.refuses("breaking --against HEAD", &format!("run `git {fetch}`"));
    project.git(&fetch).exits(0);
    project.run("breaking --against HEAD").exits(0);
}
