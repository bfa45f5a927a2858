//! A new copy undoes the other direction, or it is neither written nor proposed.

use insta::assert_snapshot;

use super::named::{CONVERSIONS, added, trips};
use crate::support::Project;

/// The conversions, with more elements in the literal of each.
fn with_copies(sent: &str, received: &str) -> String {
    CONVERSIONS
        .replace("t.To,\n", &format!("t.To,\n{sent}\n"))
        .replace("GetTo(),\n", &format!("GetTo(),\n{received}\n"))
}

fn one_field(member: &str, field: &str, sent: &str, received: &str, code: &str) -> Project {
    trips(
        &format!("\tLeg {member}\n"),
        &format!("  {field} leg = 3;\n"),
        &(with_copies(sent, received) + code),
    )
}

#[test]
fn what_go_s_own_rules_undo_is_written() {
    for (member, field, sent, received) in [
        ("bool", "bool", "!t.Leg", "!m.GetLeg()"),
        ("uint16", "uint32", "uint32(t.Leg)", "uint16(m.GetLeg())"),
        ("time.Time", "int64", "t.Leg.UnixMilli()", "time.UnixMilli(m.GetLeg())"),
        ("time.Duration", "int64", "int64(t.Leg)", "time.Duration(m.GetLeg())"),
        ("time.Duration", "int64", "t.Leg.Milliseconds()", "time.Duration(m.GetLeg()) * time.Millisecond"),
        ("Kind", "enum Sort { NONE = 0; } Sort", "pb.Trip_Sort(t.Leg)", "Kind(m.GetLeg())"),
    ] {
        let [sent, received] = [sent, received].map(|value| format!("\t\tLeg:  {value},\n"));
        let kind = "\ntype Kind int\n";
        assert_eq!(added(&one_field(member, field, sent.trim_end(), "", kind), "Trip.Leg"), received);
        assert_eq!(added(&one_field(member, field, "", received.trim_end(), kind), "Trip.Leg"), sent);
    }
}

#[test]
fn what_nothing_undoes_is_neither_written_nor_proposed() {
    let code = "\ntype Code [4]byte\n\nfunc digest(text string) string { return text[:1] + \"*\" }\n";
    for (member, field, sent, received, reason) in [
        ("int64", "int64", "Leg: t.Leg * 60,", "", "`encode` changes the value"),
        ("int64", "int64", "", "Leg: m.GetLeg() + 1,", "`decode` changes the value"),
        ("string", "string", "", "Leg: digest(m.GetLeg()),", "`decode` changes the value"),
        ("string", "string", "", "Leg: m.GetLeg()[2:],", "`decode` changes the value"),
        ("int64", "int32", "", "Leg: int64(m.GetLeg()),", "`int32` cannot hold every value"),
        ("[]int", "repeated uint32", "", "", "`uint32` cannot hold every value"),
        ("float64", "float", "", "Leg: float64(m.GetLeg()),", "`float32` cannot hold every value"),
        ("Code", "bytes", "Leg: t.Leg[:],", "", "an array needs a check"),
        ("*Code", "optional bytes", "", "", "an array needs a check"),
        ("time.Duration", "int64", "", "", "no other field shows how"),
    ] {
        let project = one_field(member, field, sent, received, code);
        project.refuses("fix Trip.Leg --no-verify", reason);
        project.write(
            "protowarden.toml",
            "generate = []\n[[drift]]\nstruct = \"example.com/app.Trip\"\nmessage = \"Trip\"",
        );
        let help = project.run("fix --no-verify").exits(1).says("add a copy by hand, as").says(reason);
        assert!(!help.stdout.contains("add `Leg:"), "{help}");
    }
}

#[test]
fn a_change_on_the_way_through_a_variable_is_seen() {
    let code = CONVERSIONS
        .replace("\treturn &pb.Trip{", "\tleg := t.Leg\n\tleg *= 60\n\treturn &pb.Trip{\n\t\tLeg: leg,");
    trips("\tLeg int64\n", "  int64 leg = 3;\n", &code)
        .refuses("fix Trip.Leg --no-verify", "changes the value");
}

#[test]
fn a_value_that_arrives_is_not_cut_to_fit() {
    let receiver = &CONVERSIONS[CONVERSIONS.find("\nfunc decode").unwrap()..];
    trips("\tLeg uint8\n", "  uint32 leg = 3;\n", receiver)
        .refuses("fix Trip.Leg --no-verify", "its `uint8` cannot hold");
}

fn sender() -> &'static str {
    &CONVERSIONS[..CONVERSIONS.find("\nfunc decode").unwrap()]
}

#[test]
fn a_sign_is_cast_away_only_where_it_is_cast_back() {
    let project = |code: &str| trips("\tLeg int64\n", "  uint64 leg = 3;\n", code);
    project(sender()).refuses("fix Trip.Leg --no-verify", "the field's `uint64` cannot hold");
    assert_eq!(
        added(&project(CONVERSIONS), "Trip.Leg"),
        "\t\tLeg:  uint64(t.Leg),\n\t\tLeg:  int64(m.GetLeg()),\n"
    );
}

#[test]
fn an_array_of_bytes_that_is_only_sent_is_sliced() {
    let project = trips("\tLeg [4]byte\n", "  bytes leg = 3;\n", sender());
    assert_eq!(added(&project, "Trip.Leg"), "\t\tLeg:  t.Leg[:],\n");
}

#[test]
fn a_hint_names_the_import_that_it_needs() {
    let project = trips("\tLeg time.Time\n", "", sender());
    project.write(
        "protowarden.toml",
        "generate = []\n[[drift]]\nstruct = \"example.com/app.Trip\"\nmessage = \"Trip\"",
    );
    project.run("drift").says(
        "add `Leg: timestamppb.New(t.Leg),` and import `google.golang.org/protobuf/types/known/timestamppb`",
    );
}

const GUARDED: &str = "
func encode(t Trip) *pb.Trip {
	m := &pb.Trip{From: t.From, To: t.To}
	if !t.Start.IsZero() {
		m.Start = t.Start.Unix()
	}
	return m
}

func decode(m *pb.Trip) Trip {
	var start time.Time
	if seconds := m.GetStart(); seconds != 0 {
		start = time.Unix(seconds, 0).UTC()
	}
	return Trip{
		From:  m.GetFrom(),
		To:    m.GetTo(),
		Start: start,
	}
}
";

#[test]
fn a_sibling_shows_the_field_s_type_its_two_functions_and_their_guards() {
    let project = trips("\tStart, End time.Time\n\tDue *time.Time\n", "  int64 start = 3;\n", GUARDED);
    assert_snapshot!(added(&project, "Trip.End Trip.Due"));
}

#[test]
fn of_siblings_with_two_units_the_other_direction_picks_one() {
    let (sent, received) = (
        "Wait: int64(t.Wait / time.Minute),\nStay: int64(t.Stay / time.Hour),",
        "Wait: time.Duration(m.GetWait()) * time.Minute,\nStay: time.Duration(m.GetStay()) * time.Hour,",
    );
    let project = |leg: &str| {
        let fields = "  int64 wait = 3;\n  int64 stay = 4;\n  int64 leg = 5;\n";
        trips("\tWait, Stay, Leg time.Duration\n", fields, &with_copies(&format!("{sent}\n{leg}"), received))
    };
    project("").refuses("fix Trip.Leg --no-verify", "converted in several ways");
    let added = added(&project("Leg: int64(t.Leg / time.Hour),"), "Trip.Leg");
    assert_eq!(added.trim(), "Leg:  time.Duration(m.GetLeg()) * time.Hour,");
}

#[test]
fn a_sibling_s_default_and_its_panic_are_not_copied() {
    let code = "\ntype Zone struct{ name string }\n
func zone(name, otherwise string) Zone { return Zone{name + otherwise} }

func checked(name string) Zone {
	if name == \"\" {
		panic(name)
	}
	return Zone{name}
}

func text(z Zone) string { return z.name }
";
    for received in ["Home: zone(m.GetHome(), \"here\"),", "Home: checked(m.GetHome()),"] {
        let code = with_copies("Home: text(t.Home),", received) + code;
        let project = trips("\tHome, Away Zone\n", "  string home = 3;\n  string away = 4;\n", &code);
        project.refuses("fix Trip.Away --no-verify", "no other field shows how");
    }
}

#[test]
fn what_another_conversion_does_to_the_value_is_done_too() {
    let code = with_copies("Leg: masked(t.Leg),", "Leg: m.GetLeg(),")
        + "\nfunc masked(text string) string { return text[:1] + \"*\" }\n
func brief(t *Trip) *pb.Trip { return &pb.Trip{From: t.From, To: t.To} }\n";
    let project = trips("\tLeg string\n", "  string leg = 3;\n", &code);
    assert!(added(&project, "Trip.Leg").contains("To: t.To, Leg: masked(t.Leg)}"));
}

#[test]
fn a_list_does_not_show_that_a_zero_value_can_be_parsed_back() {
    let code = "
type Zone struct{ name string }

func (z Zone) String() string { return \"zone \" + z.name }

func encode(t Trip) *pb.Trip {
	m := &pb.Trip{From: t.From, To: t.To}
	for _, zone := range t.Zones {
		m.Zones = append(m.Zones, zone.String())
	}
	return m
}

func decode(m *pb.Trip) (Trip, error) {
	t := Trip{From: m.From, To: m.To}
	for _, name := range m.Zones {
		zone, err := parseZone(name)
		if err != nil {
			return Trip{}, err
		}
		t.Zones = append(t.Zones, zone)
	}
	return t, nil
}

func parseZone(text string) (Zone, error) { return Zone{text[5:]}, nil }
";
    let project =
        trips("\tZones []Zone\n\tHome Zone\n\tAway *Zone\n", "  repeated string zones = 3;\n", code);
    project.refuses("fix Trip.Home --no-verify", "no other field shows how");
    assert!(added(&project, "Trip.Away").contains("t.Away.String()"));
}

#[test]
fn the_project_s_own_wrapper_for_a_time_is_used_and_no_other_function() {
    let stamp = "
func stamp(at time.Time) *timestamppb.Timestamp {
	if at.IsZero() {
		return nil
	}
	return timestamppb.New(at)
}
";
    let later = stamp.replace("New(at)", "New(at.Add(time.Hour))");
    for (function, copy) in [(stamp, "stamp(t.Leg),"), (&later, "timestamppb.New(t.Leg),")] {
        let project = trips("\tLeg, End time.Time\n", "", &format!("{}{function}", sender()));
        project.edit(
            "main.go",
            "app/pb\"\n",
            "app/pb\"\n\t\"google.golang.org/protobuf/types/known/timestamppb\"\n",
        );
        assert!(added(&project, "Trip.Leg").contains(copy));
        assert!(added(&project, "Trip.End").contains(&copy.replace("Leg", "End")));
    }
}
