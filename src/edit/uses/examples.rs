//! Go code, and the uses that are found in it.

use super::sought::Sought;
use super::{Certainty, KINDS, Use, mentions};
use crate::edit::subject;
use crate::golang::ir::testing::{GENERATED, with_checkout};

const PROTO: &str = "enum Level { LEVEL_UNSPECIFIED = 0; LEVEL_HIGH = 1; }
message Order { string owner = 1; Order parent = 2; oneof payment { string card = 3; } }
message Pet { string owner = 1; }
service Shop { rpc Place(Order) returns (Order); }";

/// Each as its kind and its Go name, with a `?` unless it is resolved.
fn uses_of(subject: &str, code: &str) -> Vec<String> {
    with_checkout(PROTO, code, |schema, index, file| {
        let targets = subject::named(schema, subject, &KINDS).unwrap();
        let sought = Sought::in_packages(schema, &targets, &|_| vec![GENERATED.to_owned()]).unwrap();
        let uses: Vec<Use> = mentions::in_file(index.program, file, &sought);
        let shown = |found: &Use| {
            let doubt = if found.certainty == Certainty::Resolved { "" } else { "?" };
            format!("{} {}{doubt}", found.kind, file.syntax.text(&found.location.span))
        };
        uses.iter().map(shown).collect()
    })
}

#[test]
fn a_field_is_written_where_it_or_a_part_of_it_is_stored_to() {
    let uses = |statement: &str| uses_of("parent", &format!("func f(o *pb.Order) {{ {statement} }}"));
    assert_eq!(uses("o.Parent = o.GetParent()"), ["write Parent", "read GetParent"]);
    assert_eq!(uses("o.GetParent().Owner += o.Parent.Owner"), ["write GetParent", "read Parent"]);
    assert_eq!(uses("fill(&o.Parent)"), ["write Parent"]);
    assert_eq!(uses("o.ClearParent()"), ["write ClearParent"]);
    assert_eq!(uses("_ = []*pb.Order{{Parent: o}}"), ["write Parent"]);
    assert_eq!(uses("_ = (*pb.Order).GetParent"), ["read GetParent"]);
}

#[test]
fn a_namesake_is_no_use_unless_its_type_is_unknown() {
    let uses = |code: &str| uses_of("Order.owner", code);
    assert!(uses("var _ = pb.Pet{Owner: \"\"}.Owner").is_empty());
    assert!(uses("var _ = []struct{ Owner string }{{Owner: \"\"}}[0].Owner").is_empty());
    assert_eq!(uses("import \"other\"; var _ = other.Load().Owner"), ["read Owner?"]);
    assert_eq!(uses("type owned interface{ GetOwner() string }"), ["read GetOwner?"]);
}

#[test]
fn an_enum_value_is_read_where_something_is_compared_with_it() {
    let uses = |statement: &str| uses_of("LEVEL_HIGH", &format!("func f(l pb.Level) {{ {statement} }}"));
    assert_eq!(uses("l = pb.Level_LEVEL_HIGH"), ["write Level_LEVEL_HIGH"]);
    for statement in ["_ = l < pb.@", "switch l { case pb.@: }", "_ = map[pb.Level]int{pb.@: 1}"] {
        assert_eq!(
            uses(&statement.replace('@', "Level_LEVEL_HIGH")),
            ["read Level_LEVEL_HIGH"],
            "{statement}"
        );
    }
    assert_eq!(uses("var _ [pb.Level_LEVEL_HIGH + 1]string").len(), 1);
}

#[test]
fn a_type_is_found_wherever_it_is_written() {
    let code = "type own struct{ *pb.Order; next func(pb.Order) }
        func f(o own, v any) { _, _ = o.Order, v.(*pb.Order); pb := struct{ Order int }{}; _ = pb.Order }";
    assert_eq!(uses_of("shop.Order", code), ["type Order"; 4]);
}

#[test]
fn a_method_stands_for_an_rpc_only_if_it_takes_the_request() {
    let code = "type server struct{}
        func (server) Place(ctx any, order *pb.Order) {}
        type board struct{}
        func (board) Place(x, y int) {}
        func f(client pb.ShopClient) { client.Place(nil, nil); board{}.Place(1, 2) }";
    assert_eq!(uses_of("Place", code), ["implement Place", "call Place"]);
}
