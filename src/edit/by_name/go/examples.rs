//! Go code, and the places in it that go by a name.

use crate::edit::by_name::Reason;
use crate::edit::{subject, uses};
use crate::golang::ir::testing::with_checkout;

const PROTO: &str = "enum Level { LEVEL_UNSPECIFIED = 0; LEVEL_HIGH = 1; }
message Order { string sold_to = 1; Level level = 2; string note = 3 [(gogoproto.jsontag) = \"n\"]; }
message Update { Order order = 1; .google.protobuf.FieldMask mask = 2; }";

const IMPORTS: &str = r#"import ("encoding/json"; "fmt"; "log"; "reflect"; "testing"; "text/template"; "example.com/lib"
    "github.com/jinzhu/copier"; "github.com/stretchr/testify/require"
    "google.golang.org/protobuf/encoding/protojson"; "google.golang.org/protobuf/types/known/fieldmaskpb")"#;

/// `statements` have an order `o`.
fn reasons(subject: &str, statements: &str, declarations: &str) -> Vec<Reason> {
    let code = format!("{IMPORTS}\nfunc f(o *pb.Order) {{ {statements} }}\n{declarations}");
    with_checkout(PROTO, &code, |schema, index, file| {
        let targets = subject::named(schema, subject, &uses::KINDS).unwrap();
        super::find(index, schema, &targets, &[file]).unwrap().iter().map(|found| found.reason).collect()
    })
}

fn of_field(statements: &str) -> Vec<Reason> {
    reasons("sold_to", statements, "")
}

#[test]
fn a_message_is_followed_after_it_has_lost_its_type() {
    for statements in [
        "var v any = o; json.Marshal(v)",
        "json.Marshal(map[string]any{\"order\": o})",
        "all := append([]any{}, o); for _, v := range all { json.Marshal(v) }",
        "var last any; for { json.Marshal(last); last = o }",
        "switch v := any(o).(type) { case fmt.Stringer: json.Marshal(v)\ncase int: }",
    ] {
        assert_eq!(of_field(statements), [Reason::Encoding], "{statements}");
    }
    assert_eq!(of_field("json.Marshal(o.SoldTo); json.Marshal(len([]any{o}))"), []);
}

#[test]
fn a_message_is_followed_into_functions_and_through_interfaces() {
    let store = "type store interface{ Put(key string, value any) }
        type disk struct{}
        func (disk) Put(key string, value any) { json.Marshal(value) }
        type reply struct{ Data any }
        func (r reply) send() { json.Marshal(r) }";
    assert_eq!(reasons("sold_to", "var s store; s.Put(\"\", o)", store), [Reason::Encoding]);
    assert_eq!(reasons("sold_to", "reply{Data: o}.send()", store), [Reason::Encoding]);
    assert_eq!(reasons("sold_to", "var s store; s.Put(o.SoldTo, 1)", store), []);
}

#[test]
fn what_is_written_for_people_does_not_count() {
    assert_eq!(of_field("log.Println(json.Marshal(o))"), []);
    assert_eq!(
        of_field("var t *testing.T; t.Run(\"\", func(*testing.T) { json.Marshal(o) })"),
        [Reason::Encoding]
    );
}

#[test]
fn a_library_that_copies_between_structs_goes_by_the_go_name() {
    let row = "type row struct{ SoldTo string }; type other struct{ Buyer string }";
    assert_eq!(reasons("sold_to", "copier.Copy(&row{}, o)", row), [Reason::Encoding]);
    assert_eq!(reasons("sold_to", "lib.Map(&[]row{}, o)", row), [Reason::Namesake]);
    assert_eq!(reasons("sold_to", "lib.Map(&other{}, o); require.Equal(nil, row{}, o)", row), []);
    assert_eq!(reasons("note", "json.Marshal(o)", ""), []);
    assert_eq!(reasons("note", "copier.Copy(&row{}, o)", row), [Reason::Encoding]);
}

#[test]
fn a_bare_name_counts_where_members_are_looked_up_or_beside_the_message() {
    assert_eq!(of_field("_ = \"sold_to\""), []);
    assert_eq!(of_field("lib.Pick(o, \"sold_to\")"), [Reason::Text]);
    assert_eq!(of_field("lib.Pick(&pb.Order{Note: \"sold_to\"})"), []);
    assert_eq!(
        reasons("sold_to", "log.Print(name); lib.Pick(o, name)", "const name = \"sold_to\""),
        [Reason::Text]
    );
    assert_eq!(of_field("reflect.ValueOf(o).FieldByName(\"SoldTo\")"), [Reason::Text]);
    assert_eq!(of_field("reflect.ValueOf(o).FieldByName(o.Note)"), [Reason::Lookup]);
}

#[test]
fn a_template_in_a_package_s_variable_is_read() {
    let page = |text: &str| format!("var page = template.Must(template.New(\"\").Parse({text}))");
    assert_eq!(reasons("sold_to", "page.Execute(nil, o)", &page("`{{.SoldTo}}`")), [Reason::Text]);
    assert_eq!(reasons("sold_to", "page.Execute(nil, o)", &page("`{{.Note}}`")), []);
    assert_eq!(reasons("sold_to", "page.Execute(nil, o)", &page("lib.Read()")), [Reason::Template]);
}

#[test]
fn the_paths_of_a_mask_are_resolved_and_a_client_s_mask_is_not() {
    let mask = "&fieldmaskpb.FieldMask{Paths: []string{\"sold_to\"}}";
    assert_eq!(of_field(&format!("_ = &pb.Update{{Mask: {mask}}}")), [Reason::Reference]);
    assert_eq!(of_field(&format!("var u pb.Update; u.Mask = {mask}")), [Reason::Reference]);
    assert_eq!(
        of_field("var u pb.Update; paths := u.GetMask().GetPaths(); lib.Filter(o, paths)"),
        [Reason::Lookup]
    );
}

#[test]
fn only_the_options_that_meet_the_message_count() {
    let elsewhere = "var named = protojson.MarshalOptions{UseProtoNames: true}";
    assert_eq!(reasons("sold_to", "named.Marshal(o)", elsewhere), [Reason::ProtoNames]);
    assert_eq!(reasons("sold_to", "own := protojson.MarshalOptions{}; own.Marshal(o)", elsewhere), []);
    assert_eq!(
        of_field("var own protojson.MarshalOptions; own.UseProtoNames = true; own.Marshal(o)"),
        [Reason::ProtoNames]
    );
}

#[test]
fn an_enum_value_goes_by_its_name_where_it_becomes_text() {
    let of_value = |statements: &str| reasons("LEVEL_HIGH", statements, "");
    assert_eq!(of_value("_ = fmt.Sprintf(\"%v\", o.Level)"), [Reason::EnumNames]);
    assert_eq!(of_value("_ = fmt.Sprintf(\"%d\", o.Level)"), []);
    assert_eq!(of_value("_ = pb.Level_LEVEL_UNSPECIFIED.String(); _ = len(pb.Level_name)"), []);
    assert_eq!(of_value("for _, name := range pb.Level_name { lib.Use(name) }"), [Reason::EnumNames]);
    assert_eq!(of_value("_ = pb.Level_value[\"LEVEL_HIGH\"]"), [Reason::Reference]);
}
