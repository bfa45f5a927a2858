use crate::support::Project;
use crate::support::server::{Answer, Server, archive, protoc_archive};

fn refused(archive: &[u8], answer: Answer, text: &str) -> Server {
    let server = Server::start(vec![answer]);
    let project = Project::pinning(archive, &server);
    project.refuses("protoc install", text);
    project.refuses("protoc path", "is not installed");
    assert!(!project.outside("escaped").exists());
    server
}

#[test]
fn uname_words_come_in_any_order() {
    let project = Project::new(&[]);
    let cases = [
        ("Darwin arm64", "osx-aarch_64"),
        ("arm64 Darwin", "osx-aarch_64"),
        ("x86_64 GNU/Linux", "linux-x86_64"),
        ("Linux aarch64", "linux-aarch_64"),
        ("i686 Linux", "linux-x86_32"),
        ("Linux ppc64le", "linux-ppcle_64"),
        ("s390x GNU/Linux", "linux-s390_64"),
        ("MINGW64_NT-10.0 x86_64", "win64"),
        ("Windows x86", "win32"),
    ];
    for (uname, asset) in cases {
        let url = project.run(&format!("protoc url --uname '{uname}'")).exits(0).stdout;
        assert_eq!(url, format!("http://127.0.0.1:9/v33.0/protoc-33.0-{asset}.zip\n"));
    }
    project.refuses("protoc url --uname 'Linux riscv64'", "supported: Linux (x86_64");
}

#[test]
fn a_good_archive_is_installed_once_after_passing_failures() {
    let server =
        Server::start(vec![Answer::Status(503), Answer::CutOff(100), Answer::Whole(protoc_archive())]);
    let project = Project::pinning(&protoc_archive(), &server);
    let path = project.run("protoc install").exits(0).stdout;
    assert_eq!(project.program(path.trim(), "").stdout, "libprotoc 33.0\n");
    assert_eq!(project.run("protoc install --offline").exits(0).stdout, path);
    assert_eq!(project.run("protoc path").exits(0).stdout, path);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_404_is_not_retried() {
    assert_eq!(refused(b"", Answer::Status(404), "404 Not Found").requests().len(), 1);
}

#[test]
fn a_cut_off_download_is_refused() {
    assert_eq!(refused(b"", Answer::CutOff(100), "broke off after 2 bytes").requests().len(), 3);
}

#[test]
fn another_archive_than_the_pinned_one_is_refused() {
    refused(b"something else", Answer::Whole(protoc_archive()), "is not the pinned archive");
}

#[test]
fn an_entry_that_leaves_the_folder_is_refused() {
    let escaping = archive(&[("bin/protoc", b""), ("../../../escaped", b"x")]);
    refused(&escaping, Answer::Whole(escaping.clone()), "leads outside the folder");
}

#[test]
fn a_download_over_the_limit_is_refused_before_it_is_read() {
    refused(b"", Answer::CutOff(1 << 40), "over the limit of 64 MiB");
}

#[test]
fn an_archive_that_unpacks_to_over_the_limit_is_refused() {
    let mut large = archive(&[("bin/protoc", b"x")]);
    let directory = large.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    large[directory + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    refused(&large, Answer::Whole(large.clone()), "over the limit of 256 MiB");
}

#[test]
fn offline_opens_no_connection() {
    let server = Server::start(vec![Answer::Whole(protoc_archive())]);
    Project::pinning(&protoc_archive(), &server)
        .refuses("protoc install --offline", "--offline forbids the download");
    assert_eq!(server.requests(), [""; 0]);
}

#[test]
fn a_version_without_a_checksum_is_refused_with_the_line_to_add() {
    let project = Project::new(&[("protowarden.toml", "[protoc]\nversion = \"29.3\"\n")]);
    project.refuses("protoc install", "no checksum is known for protoc 29.3").says("sha256.");
}

#[test]
fn the_proxy_variables_are_followed() {
    let proxy = Server::start(vec![Answer::Whole(protoc_archive())]);
    let project =
        Project::pinning(&protoc_archive(), &proxy).env("PROTOWARDEN_PROTOC_MIRROR", "http://127.0.0.1:9");
    let project =
        ["http_proxy", "HTTP_PROXY"].iter().fold(project, |project, name| project.env(name, &proxy.url));
    project.env("NO_PROXY", "").env("no_proxy", "").run("protoc install").exits(0);
    assert!(proxy.requests()[0].starts_with("GET http://127.0.0.1:9/v33.0/"));
}

#[test]
fn a_local_protoc_is_checked_against_the_pin() {
    let project = Project::new(&[]).env("PROTOC", "./protoc");
    project.script("protoc", "echo libprotoc 29.3");
    project.refuses("protoc path", "is version 29.3, not the pinned 33.0");
}
