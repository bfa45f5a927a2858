//! Which commit `--against` means.

use super::proto;
use crate::support::Project;

const FILE: &str = "api/a.proto";

/// On the branch `topic`, which main has left behind by adding a field. Returns the commit at which they part.
fn behind_main() -> (Project, String) {
    let project = Project::new(&[(FILE, &proto("message M { int32 a = 1; }"))]);
    project.commit();
    let fork = project.git("rev-parse --short=10 HEAD").stdout.trim().to_owned();
    project.git("branch topic").exits(0);
    project.edit(FILE, "= 1;", "= 1; int32 b = 2;");
    project.commit();
    project.git("switch topic").exits(0);
    project.write("NOTES", "");
    project.commit();
    (project, fork)
}

fn clone(project: &Project, options: &str) {
    project.git(&format!("clone {options} 'file://{}' ../clone", project.root.display())).exits(0);
}

#[test]
fn a_branch_means_where_head_left_it_and_a_tag_or_a_commit_means_itself() {
    let (project, fork) = behind_main();
    for command in ["breaking", "diff", "lint", "check"] {
        let said = format!("comparing with {fork}, where HEAD left main");
        project.run(&format!("{command} --against main")).exits(0).says(&said);
    }
    project.git("tag released main").exits(0);
    for itself in ["released", "main^0"] {
        project.run(&format!("breaking --against {itself}")).exits(1).says("`b` was deleted");
    }
}

#[test]
fn what_an_unfinished_merge_brings_is_not_the_change() {
    let (project, _) = behind_main();
    project.git("merge --no-commit main").exits(0);
    project.run("diff --against main").exits(0).says("no change to the contract");
}

#[test]
fn with_no_value_it_is_the_default_branch_of_the_remote() {
    let (project, fork) = behind_main();
    project.run("breaking --against").exits(0).says("where HEAD left main");
    project.git("branch --move main trunk").exits(0);
    project.refuses("breaking --against", "does not say which branch is the default");
    project.git("switch trunk").exits(0);
    clone(&project, "--branch topic");
    project.run("-C ../clone breaking").exits(0).says(&format!("{fork}, where HEAD left origin/trunk"));
}

#[test]
fn a_shallow_clone_that_hides_the_fork_takes_the_tip_and_says_so() {
    let (project, _) = behind_main();
    clone(&project, "--depth 1 --no-single-branch");
    let run = project.run("-C ../clone breaking --against origin/main").exits(1);
    run.says("the tip of origin/main: this shallow clone does not show where HEAD left it");
}
