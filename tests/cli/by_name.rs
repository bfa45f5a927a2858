//! What goes by a name, which no compiler checks: it is renamed too, or it stops the edit.

use insta::assert_snapshot;

use crate::support::Project;

const SCHEMA: &str = r#"syntax = "proto3";
package mail;
option go_package = "example.com/app/pb";
import "google/protobuf/field_mask.proto";
enum Speed {
  SPEED_UNSPECIFIED = 0;
  SPEED_FAST = 1;
}
message Letter {
  string sent_by = 1;
  Speed speed = 2;
  oneof stamp {
    int32 cents = 3;
  }
}
message Bag { repeated Letter letters = 1; }
message Parcel { string sent_by = 1; }
message Update { Letter letter = 1; google.protobuf.FieldMask mask = 2; }
service Post {
  rpc Amend(Update) returns (Letter);
}
"#;

const IMPORTS: &str = r#"package app

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"reflect"
	"text/template"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"example.com/app/pb"
)

"#;

fn project(code: &str) -> Project {
    Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", "generate = []\n"),
        ("pb/mail.proto", SCHEMA),
        ("app.go", &format!("{IMPORTS}{code}\n")),
    ])
}

/// The lines that a rename adds.
fn added(project: &Project, arguments: &str) -> String {
    let run = project.run(&format!("rename --no-verify --diff {arguments}")).exits(0);
    run.stdout.lines().filter(|line| line.starts_with('+')).map(|line| format!("{line}\n")).collect()
}

const FIELD: &str = "Letter.sent_by sender";
const VALUE: &str = "SPEED_FAST SPEED_EXPRESS";

/// A rename, code that goes by the old name, the reason given, and like code that does not.
const CASES: [[&str; 4]; 13] = [
    [
        FIELD,
        "func f(b *pb.Bag) { json.Marshal(b) }",
        "this encoding spells the name out",
        "func f(p *pb.Parcel) { json.Marshal(p) }",
    ],
    [
        FIELD,
        "func f(l *pb.Letter) { save(l) }\nfunc save(v any) { json.NewEncoder(os.Stdout).Encode(v) }",
        "this encoding spells the name out",
        "func f(l *pb.Letter) { save(l.SentBy) }\nfunc save(v any) { json.NewEncoder(os.Stdout).Encode(v) }",
    ],
    [
        FIELD,
        "type page struct{ Letter *pb.Letter }\nfunc f(p page) { json.Marshal(p) }",
        "this encoding spells the name out",
        "type page struct{ letter *pb.Letter }\nfunc f(p page) { json.Marshal(p) }",
    ],
    [
        FIELD,
        "func f(l *pb.Letter) { protojson.MarshalOptions{UseProtoNames: true}.Marshal(l) }",
        "JSON then has the schema's names",
        "func f(l *pb.Letter) { protojson.Marshal(l) }",
    ],
    [
        FIELD,
        "func f(l *pb.Letter) { protojson.Unmarshal([]byte(`{\"sent_by\": \"a\"}`), l) }",
        "a string spells the name",
        "func f(l *pb.Letter) { protojson.Unmarshal([]byte(`{\"sentBy\": \"a\"}`), l) }",
    ],
    [
        FIELD,
        "func f(l *pb.Letter) { reflect.ValueOf(l).Elem().FieldByName(\"SentBy\") }",
        "a string spells the name",
        "func f(l *pb.Letter) { log.Println(\"SentBy\", l.SentBy) }",
    ],
    [
        FIELD,
        "func f(l *pb.Letter, n protoreflect.Name) { l.ProtoReflect().Descriptor().Fields().ByName(n) }",
        "the name is only known when this runs",
        "func f(l *pb.Letter) { l.ProtoReflect().Descriptor().Fields().ByName(\"speed\") }",
    ],
    [
        FIELD,
        "func f(l *pb.Letter) { template.Must(template.New(\"\").Parse(\"{{.SentBy}}\")).Execute(os.Stdout, l) }",
        "a string spells the name",
        "func f(l *pb.Letter) { template.Must(template.New(\"\").Parse(\"{{.Speed}}\")).Execute(os.Stdout, l) }",
    ],
    [
        FIELD,
        "func f(m proto.Message) { _, _ = m.(interface{ GetSentBy() string }) }",
        "only while it has this method",
        "func f(m proto.Message) { _, _ = m.(interface{ GetSentBy() string; Weigh() }) }",
    ],
    [
        FIELD,
        "type signed interface{ GetSentBy() string }",
        "only while it has this method",
        "type archive interface{ GetSentBy(id int) (string, error) }",
    ],
    [
        VALUE,
        "func f(name string) pb.Speed { return pb.Speed(pb.Speed_value[name]) }",
        "the names of the enum's values",
        "func f(n int32) bool { _, ok := pb.Speed_name[n]; return ok }",
    ],
    [
        VALUE,
        "func f(l *pb.Letter) string { return l.Speed.String() }",
        "the names of the enum's values",
        "func f(l *pb.Letter) error { return fmt.Errorf(\"too slow: %s\", l.Speed.String()) }",
    ],
    [
        "Letter Note",
        "func f(l *pb.Letter) { anypb.New(l) }",
        "an `Any` holds the message's name",
        "func f(b *pb.Bag) { anypb.New(b) }",
    ],
];

#[test]
fn code_that_goes_by_the_old_name_stops_a_rename_and_like_code_does_not() {
    for [arguments, unsafe_code, reason, safe_code] in CASES {
        let rename = format!("rename --no-verify {arguments}");
        project(unsafe_code).refuses(&rename, reason).says("app.go:");
        project(safe_code).run(&rename).exits(0);
    }
}

#[test]
fn uses_lists_the_same_places_and_force_overrules_them() {
    let project = project("func f(b *pb.Bag) { json.Marshal(b) }");
    let uses = project.run("uses Letter.sent_by --format json").exits(0).json()["uses"].clone();
    assert_eq!((&uses[0]["certainty"], &uses[0]["line"]), (&"by-name".into(), &22.into()));
    project.run(&format!("rename --no-verify --force {FIELD}")).exits(0).says("app.go:22");
    assert!(project.read("pb/mail.proto").contains("string sender = 1"));
}

#[test]
fn an_interceptor_is_given_the_messages_of_every_rpc() {
    let project = project(
        "func audit(_ context.Context, request any, _ *grpc.UnaryServerInfo) { json.Marshal(request) }",
    );
    project.refuses(&format!("rename --no-verify {FIELD}"), "this encoding spells the name out");
    project.run("rename --no-verify Parcel.sent_by sender").exits(0);
}

#[test]
fn strings_that_are_resolved_get_the_new_name() {
    let project = project(
        "func f(l *pb.Letter, p *pb.Parcel) {
	fieldmaskpb.New(l, \"speed\", \"sent_by\")
	fieldmaskpb.New(p, \"sent_by\")
}

var fast = pb.Speed_value[\"SPEED_FAST\"]

var public = map[string]bool{\"/mail.Post/Amend\": true}",
    );
    let renames = [FIELD, VALUE, "--force Post.Amend Correct"];
    assert_snapshot!(renames.map(|arguments| added(&project, arguments)).join("\n"));
}

#[test]
fn validation_rules_get_the_new_name() {
    let project = project("");
    project.edit("pb/mail.proto", "enum Speed", "import \"buf/validate/validate.proto\";\nenum Speed");
    project.edit(
        "pb/mail.proto",
        "message Letter {\n",
        "message Letter {
  option (buf.validate.message).cel = { id: \"sent_by\", expression: \"this.sent_by != ''\" };
  option (buf.validate.message).oneof = { fields: [\"sent_by\", \"speed\"] };\n",
    );
    assert_snapshot!(added(&project, FIELD));
}

#[test]
fn an_rpc_and_a_service_are_renamed_only_on_the_user_s_word_and_a_oneof_freely() {
    let project = project(
        "type server struct{ pb.UnimplementedPostServer }

func (server) Amend(_ context.Context, u *pb.Update) (*pb.Letter, error) {
	_, _ = u.Letter.GetStamp().(*pb.Letter_Cents)
	return &pb.Letter{Stamp: nil}, nil
}

func call(connection *grpc.ClientConn) {
	var client pb.PostClient = pb.NewPostClient(connection)
	client.Amend(nil, nil)
}",
    );
    project.refuses("rename --no-verify Post.Amend Correct", "it breaks old programs");
    project.refuses("rename --no-verify Post Courier", "it breaks old programs");
    let renames = ["--force Post.Amend Correct", "--force Post Courier", "Letter.stamp postage"];
    assert_snapshot!(renames.map(|arguments| added(&project, arguments)).join("\n"));
}

#[test]
fn an_output_that_cannot_be_regenerated_is_named_and_the_run_fails() {
    let project = project("");
    project.write("pb/mail.pb.go", "// Code generated by protoc-gen-go. DO NOT EDIT.\npackage pb\n");
    project.run(&format!("rename --no-verify {FIELD}")).exits(1).says("pb/mail.pb.go cannot be regenerated");
}

#[test]
fn a_merged_output_is_named_if_it_has_a_message_of_the_edited_file() {
    let document = |name: &str| format!("{{\"swagger\": \"2.0\", \"definitions\": {{\"{name}\": {{}}}}}}\n");
    let project = project("");
    project.write("doc/all.swagger.json", document("mailLetter"));
    project.write("doc/other.swagger.json", document("shopOrder"));
    let run = project.run("rename --no-verify Letter Note").exits(1).says("doc/all.swagger.json cannot be");
    assert!(!run.stderr.contains("other.swagger"), "{run}");
}
