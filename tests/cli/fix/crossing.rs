//! The Go that `fix` and `retire --go` write, built and run.

use crate::support::Project;

/// Builds the project as it stands into a program called `release`.
fn build(project: &Project, release: &str) -> String {
    assert_eq!(project.program("gofmt", "-l .").exits(0).stdout, "");
    let program = project.outside(release).display().to_string();
    project.program("go", &format!("build -mod=mod -trimpath -o '{program}' .")).exits(0);
    program
}

#[test]
#[ignore = "needs Go"]
fn each_release_understands_the_one_before_and_the_one_after() {
    let project = Project::copy_of("tests/fixtures/migration").with_real_tools().env("TZ", "UTC");
    project.run("generate").exits(0);
    let old = build(&project, "old");
    project.run("fix --deny k8s-rest-type,peer-unset,peer-unread").exits(0);
    let both = build(&project, "both");
    assert!(!project.run("retire --go").exits(0).stdout.contains("still used"));
    let new = build(&project, "new");

    let received = |sender: &str, receiver: &str| {
        project.program(sender, "send ../job.bin").exits(0);
        project.program(receiver, "receive ../job.bin").stdout
    };
    let sent = received(&old, &old);
    for value in
        ["worker", "storage", "gpu", "first", "2Gi", "https", "00:16:40", "00:33:20", "3600000000000"]
    {
        assert!(sent.contains(value), "{value} is not in {sent}");
    }
    for (sender, receiver) in
        [(&old, &both), (&both, &old), (&both, &both), (&both, &new), (&new, &both), (&new, &new)]
    {
        assert_eq!(received(sender, receiver), sent, "from {sender} to {receiver}");
    }
    // The middle release is what makes this work.
    assert_ne!(received(&old, &new), sent);
}
