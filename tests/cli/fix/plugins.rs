//! The Go names and types that cures expect, against what the real plugins write.

use crate::support::Project;

/// Most of these clash with a generated method, or with a variable of the new code.
const OPTIONS: &str = "Name string\nAge int32\nBuild string\nReset bool\nDescriptor string\n\
                       ExtensionMap string\nSize int\nItem []int\nKey map[string]int\nIpv4addr string";

const ROUND_TRIP: &str = "package main

import (
	\"reflect\"

	\"example.com/app/wire\"
)

func main() {
	filled := wire.Pen{Name: \"a\", Age: 1, Build: \"b\", Reset: true, Descriptor: \"c\",
		ExtensionMap: \"d\", Size: 3, Item: []int{4}, Key: map[string]int{\"e\": 5}, Ipv4addr: \"f\"}
	for _, pen := range []wire.Pen{filled, {}} {
		if !reflect.DeepEqual(wire.From(wire.To(pen)), pen) {
			panic(\"another value came back\")
		}
	}
	wire.From(nil)
}
";

fn crosses(syntax: &str, plugin: &str, to: &str, more_options: &str) {
    let label = if syntax.contains("proto2") { "optional " } else { "" };
    let config = format!(
        "[[generate]]\nfiles = [\"pb/pen.proto\"]\nplugins = [{plugin}]\n[[drift]]\nstruct = \"example.com/app/wire.Pen\"\nmessage = \"Pen\"\n"
    );
    let schema = format!(
        "{syntax};\noption go_package = \"example.com/app/pb\";\nmessage Pen {{\n{label}string name = 1;\n{label}int32 age = 2;\n}}\n"
    );
    let code = format!(
        "package wire\n\nimport \"example.com/app/pb\"\n\ntype Pen struct {{\n{OPTIONS}\n{more_options}\n}}\n\nfunc To(p Pen) *pb.Pen {{\n{to}\n}}\n\n\
         func From(m *pb.Pen) Pen {{ return Pen{{Name: m.GetName(), Age: m.GetAge()}} }}\n"
    );
    let go_mod = "module example.com/app\ngo 1.24\nrequire google.golang.org/protobuf v1.36.10\nrequire github.com/gogo/protobuf v1.3.2\n";
    let project = Project::new(&[
        ("go.mod", go_mod),
        ("protowarden.toml", &config),
        ("pb/pen.proto", &schema),
        ("wire/pen.go", &code),
        ("main.go", ROUND_TRIP),
    ])
    .with_real_tools();
    project.run("generate").exits(0);
    project.program("gofmt", "-w wire").exits(0);
    // Without Go's check, which would withhold a wrong name.
    project.run("fix --no-verify").exits(0);
    project.program("go", "run -mod=mod -trimpath .").exits(0);
    assert_eq!(project.program("gofmt", "-l wire").stdout, "");
}

fn standard(api: &str) -> String {
    format!("{{ name = \"go\", options = [\"paths=source_relative\", \"default_api_level={api}\"] }}")
}

const LITERAL: &str = "return &pb.Pen{\nName: p.Name,\nAge: p.Age,\n}";
const POINTERS: &str = "return &pb.Pen{\nName: &p.Name,\nAge: &p.Age,\n}";
const SETTERS: &str = "m := &pb.Pen{}\nm.SetName(p.Name)\nm.SetAge(p.Age)\nreturn m";
const BUILDER: &str = "return pb.Pen_builder{\nName: &p.Name,\nAge: &p.Age,\n}.Build()";

#[test]
#[ignore = "needs Go and protoc"]
fn each_api_of_protoc_gen_go_builds_and_keeps_nil() {
    crosses("syntax = \"proto3\"", &standard("API_OPEN"), LITERAL, "Value *int\nGetName bool");
    crosses("syntax = \"proto2\"", &standard("API_OPEN"), POINTERS, "Value *int32");
    crosses("edition = \"2023\"", &standard("API_HYBRID"), BUILDER, "Value *int");
    for to in [SETTERS, BUILDER] {
        crosses("edition = \"2023\"", &standard("API_OPAQUE"), to, "Value *int\nGetName bool\nSetAge int32");
    }
}

#[test]
#[ignore = "needs Go and protoc"]
fn gogo_builds_with_and_without_pointers() {
    let gogo = |name: &str| {
        format!(
            "{{ package = \"github.com/gogo/protobuf/protoc-gen-{name}\", version = \"v1.3.2\", options = [\"paths=source_relative\"] }}"
        )
    };
    crosses("syntax = \"proto2\"", &gogo("gogofaster"), LITERAL, "");
    crosses("syntax = \"proto2\"", &gogo("gogofast"), POINTERS, "Value *int");
}
