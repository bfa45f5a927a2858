//! A download server on loopback that follows a script.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::Project;

#[derive(Clone)]
pub enum Answer {
    Whole(Vec<u8>),
    Status(u16),
    /// Promises this many bytes, sends a few and hangs up.
    CutOff(u64),
    /// Sends the headers and then nothing.
    Stall,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// The last answer is repeated.
    pub fn start(answers: Vec<Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        thread::spawn(move || {
            for (index, mut stream) in listener.incoming().flatten().enumerate() {
                let head: Vec<String> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                requests.lock().unwrap().extend(head.into_iter().take(1));
                let answer = &answers[index.min(answers.len() - 1)];
                let (status, length, body) = match answer {
                    Answer::Whole(body) => (200, body.len() as u64, body.as_slice()),
                    Answer::Status(status) => (*status, 0, &[][..]),
                    Answer::CutOff(length) => (200, *length, &b"PK"[..]),
                    Answer::Stall => (200, 100, &[][..]),
                };
                let head =
                    format!("HTTP/1.1 {status} X\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
                let _ = stream.write_all(&[head.as_bytes(), body].concat());
                if matches!(answer, Answer::Stall) {
                    thread::spawn(move || stream.read(&mut [0]));
                }
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

pub fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

pub fn protoc_archive() -> Vec<u8> {
    archive(&[
        ("bin/protoc", b"#!/bin/sh\necho libprotoc 33.0\n"),
        ("include/google/protobuf/any.proto", b""),
    ])
}

impl Project {
    /// Pins `archive` as this platform's protoc, and downloads from `server`.
    pub fn pinning(archive: &[u8], server: &Server) -> Self {
        let project = Self::new(&[]).env("PROTOWARDEN_PROTOC_MIRROR", &server.url);
        let url = project.run("protoc url").exits(0).stdout;
        let platform = url.trim().trim_end_matches(".zip").split_once("protoc-33.0-").unwrap().1;
        project.write(
            "protowarden.toml",
            format!("[protoc]\ntimeout = 1\nsha256.{platform} = \"{}\"\n", sha256(archive)),
        );
        project
    }
}
