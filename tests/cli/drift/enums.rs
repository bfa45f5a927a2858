//! Enums that a `switch` or a table converts.

use super::{NONE, pair, with_wire};
use crate::support::Project;

const SWITCHES: &str = "func out(l cfg.Level) apiv1.Options_Level {
	switch l {
	case cfg.Low:
		return apiv1.Options_LOW
	case cfg.High:
		return apiv1.Options_HIGH
	}
	return apiv1.Options_NONE
}
var in = map[apiv1.Options_Level]cfg.Level{apiv1.Options_LOW: cfg.Low, apiv1.Options_HIGH: cfg.High}
func to(o cfg.Options) *apiv1.Options { return &apiv1.Options{Level: out(o.Level)} }
func from(m *apiv1.Options) cfg.Options { return cfg.Options{Level: in[m.Level]} }";

fn levels() -> Project {
    let go = "type Level int\nconst (\n\tUnset Level = iota\n\tLow\n\tHigh\n\tcount\n\tUsual = Low\n)\ntype Options struct{ Level Level }";
    let proto = "message Options { enum Level { NONE = 0; LOW = 1; HIGH = 2; OLD = 9 [deprecated = true]; } Level level = 1; }";
    with_wire(pair(go, proto), SWITCHES)
}

#[test]
fn a_value_with_no_case_is_a_warning() {
    let project = levels();
    assert_eq!(project.findings("drift"), NONE);
    project.edit("config/options.go", "\tHigh\n", "\tHigh\n\tUrgent\n");
    project.edit("api/app.proto", "HIGH = 2;", "HIGH = 2; URGENT = 3;");
    assert_eq!(project.findings("lint"), ["drift-enum Level.Urgent", "drift-enum app.Options.Level.URGENT"]);
    project.run("drift").exits(0).says("it becomes `NONE`");
    project.write(
        "protowarden.toml",
        project.read("protowarden.toml") + "ignore = { Urgent = \"local\", URGENT = \"later\" }\n",
    );
    assert_eq!(project.findings("lint"), NONE);
}

#[test]
fn the_default_or_a_cast_may_stand_for_a_case() {
    for fallback in ["apiv1.Options_URGENT", "apiv1.Options_Level(l)"] {
        let project = levels();
        project.edit("config/options.go", "\tHigh\n", "\tHigh\n\tTop\n");
        project.edit("api/app.proto", "HIGH = 2;", "HIGH = 2; URGENT = 3;");
        project.edit("wire/wire.go", "cfg.High}", "cfg.High, apiv1.Options_URGENT: cfg.Top}");
        assert_eq!(project.findings("drift"), ["drift-enum Level.Top"]);
        project.edit("wire/wire.go", "apiv1.Options_NONE", fallback);
        assert_eq!(project.findings("drift"), NONE, "{fallback}");
    }
}

#[test]
fn a_value_must_come_back_as_itself() {
    let project = levels();
    project.edit("wire/wire.go", "HIGH: cfg.High", "HIGH: cfg.Low");
    assert_eq!(project.findings("drift"), ["drift-enum Level.High"]);
    project.run("drift").says("`High` comes back as `Low`").says("`High` is sent as this");
}

#[test]
fn a_table_of_one_value_lacks_the_others() {
    let project = levels();
    project.edit("wire/wire.go", ", apiv1.Options_HIGH: cfg.High}", "}");
    assert_eq!(project.findings("drift"), ["drift-enum app.Options.Level.HIGH"]);
}

#[test]
fn a_cast_needs_the_numbers_of_the_schema() {
    let casts =
        "func to(o cfg.Options) *apiv1.Options { return &apiv1.Options{Level: apiv1.Options_Level(o.Level)} }
func from(m *apiv1.Options) cfg.Options { return cfg.Options{Level: cfg.Level(m.Level)} }";
    let project = with_wire(levels(), casts);
    assert_eq!(project.findings("drift"), NONE);
    project.edit("config/options.go", "Unset Level = iota\n\tLow", "Low Level = iota");
    assert_eq!(project.findings("drift"), ["drift-enum Level.High", "drift-enum Level.Low"]);
    project.run("drift").says("a cast makes `LOW` of `High`");
    project.edit("config/options.go", "= iota", "= iota + 1");
    assert_eq!(project.findings("drift"), NONE);
}
