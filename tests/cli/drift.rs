mod discovered;
mod enums;
pub mod foreign;
mod gate;
mod rebuilt;
mod records;
mod rewrites;
mod styles;
mod witnesses;

use insta::assert_snapshot;

use crate::support::Project;

const CONFIG: &str = "[[drift]]\nstruct = \"example.com/app/config.Options\"\nmessage = \"app.Options\"\n";
const NONE: [&str; 0] = [];

fn pair(go: &str, proto: &str) -> Project {
    let header = "syntax = \"proto3\";\npackage app;\nimport \"google/protobuf/duration.proto\";\noption go_package = \"example.com/app/api;apiv1\";\n";
    Project::new(&[
        ("protowarden.toml", CONFIG),
        ("go.mod", "module example.com/app\n"),
        ("config/options.go", &format!("package config\n\nimport \"time\"\n\n{go}\n")),
        ("api/app.proto", &format!("{header}{proto}\n")),
    ])
}

fn with_wire(project: Project, code: &str) -> Project {
    let imports = "import (\n\t\"time\"\n\t\"example.com/app/api\"\n\tcfg \"example.com/app/config\"\n)\n";
    project.write("wire/wire.go", format!("package wire\n\n{imports}\n{code}\n"));
    project
}

/// The findings, without the remark that a pair has no conversion.
fn faults(project: &Project) -> Vec<String> {
    project
        .findings("drift")
        .into_iter()
        .filter(|finding| !finding.starts_with("drift-unconverted"))
        .collect()
}

/// The findings for `code` about a pair with three options.
fn converting(code: &str) -> Vec<String> {
    let project = pair(
        "type Options struct {\n\tLow, High int64\n\tWaitTime time.Duration\n}",
        "message Options { int64 low = 1; int64 high = 2; google.protobuf.Duration wait_duration = 3; }\n\
         message Reply { Options options = 1; }\nservice S { rpc Fetch(Reply) returns (Reply); }",
    );
    faults(&with_wire(project, code))
        .iter()
        .map(|finding| finding.replace("drift-", "").replace("Options.", ""))
        .collect()
}

#[test]
fn the_example_shows_a_table_and_each_fault() {
    assert_snapshot!(Project::copy_of("examples/scaler").env("PATH", "").run("drift"));
}

#[test]
fn structs_are_read_as_go_reads_them() {
    let project = pair(
        "import u \"example.com/app/units\"\n\n\
         type Options = Generic[u.Count]\n\n\
         type Generic[T any] struct {\n\tA, B T `json:\"a\"`\n\t*base\n\tu.Shared\n\thidden int\n\tLimits []Limit\n\tByName map[string]*Limit\n}\n\n\
         type (\n\tbase struct{ A string; Promoted bool }\n\tLimit struct{ Max int64; Lost bool }\n)\n\n\
         var _ = new(2 * time.Minute)\nvar _ = new([]int)\n\nfunc (base) Map[T any](value T) T { return value }",
        "message Options { int64 a = 1; int32 b = 2; bool promoted = 3; repeated Limit limits = 4; map<string, Limit> by_name = 5; }\n\
         message Limit { int64 max = 1; bool extra = 2; }",
    );
    project.write("units/units.go", "package units\ntype Count int64\ntype Shared struct{ Zone string }\n");
    project.write("units/a_windows.go", "package units\ntype Shared struct{ Drive string }\n");
    project.write("units/a.go", "//go:build ignore\n\npackage main\ntype Shared struct{ Draft string }\n");
    let expected = [
        "drift-type-mismatch Generic.B",
        "drift-orphan-field app.Limit.extra",
        "drift-missing-field Limit.Lost",
        "drift-missing-field Generic.Zone",
    ];
    assert_eq!(faults(&project), expected);
}

#[test]
fn go_types_fit_the_proto_types_that_can_hold_them() {
    let duration = "google.protobuf.Duration";
    let fitting = [
        ("int32", "sint64"),
        ("int", "int32"),
        ("uint32", "int64"),
        ("float32", "double"),
        ("*bool", "optional bool"),
        ("[]byte", "bytes"),
        ("time.Duration", duration),
        ("time.Duration", "k8s.io.apimachinery.pkg.apis.meta.v1.Duration"),
        ("*time.Time", "google.protobuf.Timestamp"),
        ("Mode", "E"),
        ("*int64", "google.protobuf.Int64Value"),
        ("map[string][]byte", "map<string, bytes>"),
        ("[3]string", "repeated string"),
    ];
    let narrowing = [
        ("int64", "int32"),
        ("uint64", "int64"),
        ("int32", "uint32"),
        ("float64", "float"),
        ("float64", "int64"),
        ("time.Duration", "int32"),
        ("time.Time", duration),
        ("string", "E"),
        ("[]string", "string"),
        ("string", "repeated string"),
        ("map[int64]bool", "map<int32, bool>"),
        ("[]int64", "repeated int32"),
        ("func()", "bytes"),
        ("int64", "google.protobuf.Int32Value"),
    ];
    let all = || narrowing.iter().chain(&fitting).enumerate();
    let go: String = all().map(|(index, (go, _))| format!("\tF{index} {go}\n")).collect();
    let proto: String =
        all().map(|(index, (_, proto))| format!("{proto} f{index} = {};\n", index + 1)).collect();
    let project = pair(
        &format!("type Mode string\ntype Options struct {{\n{go}}}"),
        &format!("enum E {{ Z = 0; }} message Options {{\n{proto}}}"),
    );
    let expected: Vec<_> =
        (0..narrowing.len()).map(|index| format!("drift-type-mismatch Options.F{index}")).collect();
    assert_eq!(faults(&project), expected);
}

#[test]
fn left_out_options_are_found_in_every_form_of_conversion() {
    let forms = [
        "func f(o cfg.Options) any { return &apiv1.Options{Low: o.Low, WaitDuration: durationpb.New(o.WaitTime)} }",
        "func f(m *apiv1.Options) any { return cfg.Options{Low: int64(m.Low), WaitTime: m.GetWaitDuration().AsDuration()} }",
        "func f(o *cfg.Options) any { m := new(apiv1.Options); m.Low = o.Low; if o.WaitTime != 0 { m.WaitDuration = durationpb.New(o.WaitTime) }; return m }",
        "func f(m *apiv1.Options) (o cfg.Options) { o.Low, o.WaitTime = m.GetLow(), m.WaitDuration.AsDuration(); return }",
        "func f(o *cfg.Options, m *apiv1.Options) { o.Low = m.Low; o.WaitTime = m.WaitDuration.AsDuration() }",
        "func f(all []cfg.Options) (r []*apiv1.Options) { for _, o := range all { r = []*apiv1.Options{{Low: o.Low, WaitDuration: wrap(o.WaitTime)}} }; return }",
        "func f(client apiv1.SClient) any { r, _ := client.Fetch(ctx, nil); return cfg.Options{Low: r.Options.Low, WaitTime: r.Options.WaitDuration.AsDuration()} }",
        "func f() any { o, _ := group.Load(); return apiv1.Options_builder{Low: o.Low, WaitDuration: wrap(o.WaitTime)}.Build() }",
        "func f(o cfg.Options) any { r := &apiv1.Reply{Options: &apiv1.Options{Low: o.Low}}; r.Options.SetWaitDuration(wrap(o.WaitTime)); return r }",
        "func f(m *apiv1.Options) any { o := &cfg.Options{Low: m.Low}; fill(o, m); return o }\nfunc fill(o *cfg.Options, m *apiv1.Options) { o.WaitTime = m.WaitDuration.AsDuration() }",
        "type local = cfg.Options\nfunc f(m *apiv1.Options) any { o := &local{Low: m.Low, WaitTime: m.WaitDuration.AsDuration()}; log.Printf(\"%v %v\", m, o); return o }",
    ];
    for code in forms {
        assert_eq!(converting(code), ["unassigned High"], "{code}");
    }
}

#[test]
fn crossed_options_are_followed_through_locals_and_wrappers() {
    let to_go = |before: &str, high: &str| {
        format!(
            "func f(m *apiv1.Options) any {{\n{before}\nreturn cfg.Options{{Low: m.Low, WaitTime: m.WaitDuration.AsDuration(), High: {high}}} }}"
        )
    };
    let forms = [
        to_go("", "m.GetLow()"),
        to_go("x := m.High; x = m.Low", "x"),
        to_go("var x int64\nif d := m.GetLow(); d != 0 { x = d } else { x = m.GetHigh() }", "x"),
        to_go("var x int64\nif m.High != 0 { x = m.Low }", "int64(x)"),
        to_go("x := box{Value: m.Low}", "clamp(x.Value)"),
        "func f(o cfg.Options) any { m := apiv1.Options{Low: o.Low, WaitDuration: wrap(o.WaitTime)}; m.High = o.Low; return &m }".to_owned(),
    ];
    for code in forms {
        assert_eq!(converting(&code), ["crossed High"], "{code}");
    }
}

#[test]
fn what_is_right_or_cannot_be_traced_is_silent() {
    let whole = |before: &str, high: &str| {
        format!(
            "func f(m *apiv1.Options) any {{\n{before}\nreturn cfg.Options{{Low: m.Low, WaitTime: m.WaitDuration.AsDuration(), High: {high}}} }}"
        )
    };
    let forms = [
        "var empty, defaults = cfg.Options{}, cfg.Options{Low: 1}".to_owned(),
        "func f(o cfg.Options) any { return cfg.Options{Low: o.High} }".to_owned(),
        "func f() any { o := load(); return cfg.Options{Low: o.Low, High: o.High} }".to_owned(),
        "func f(m *apiv1.Options) any { return &apiv1.Options{Low: m.High} }".to_owned(),
        "func f(x cfg.Thing) any { return &apiv1.Options{Low: x.High, High: x.Low} }".to_owned(),
        "func f(o cfg.Options, m *apiv1.Options) any { o.Low = m.Low; return o }".to_owned(),
        "func f(m *apiv1.Options) any { o := &cfg.Options{Low: m.Low}; elsewhere.Fill(o, m); return o }".to_owned(),
        "func f(m *apiv1.Options) any { o := cfg.Options{Low: m.Low, High: m.High}; parse(m.WaitDuration, &o.WaitTime); return o }".to_owned(),
        "func f(m *apiv1.Options) any { var o cfg.Options; d := m.Low; o.Low = d; d = m.High; o.High = d; o.WaitTime = waitFor(m.Low); return o }".to_owned(),
        "func f(o cfg.Options) any { return &apiv1.Options{Low: o.Low, HIGH: o.High, WaitDuration: wrap(o.WaitTime)} }".to_owned(),
        whole("", "max(m.Low, m.High)"),
        whole("x := m.High\nif x == 0 { x = m.Low }", "x"),
        whole("x := m.High\n{ x := m.Low; use(x) }", "x"),
        whole("row := store.Find(m.Low)", "row.Top"),
        whole("var x int64\nswitch m.Low { case 1: x = 7 }", "x"),
        whole("tops := map[int64]int64{1: 7}", "tops[m.Low]"),
    ];
    for code in forms {
        assert_eq!(converting(&code), NONE, "{code}");
    }
}

#[test]
fn embedded_and_nested_structs_are_followed_into_conversions() {
    let project = pair(
        "type Base struct{ A, B bool }\ntype Limit struct{ Min, Max int64 }\ntype Options struct {\n\tBase\n\tLimit Limit\n}",
        "message Options { bool a = 1; bool b = 2; Limit limit = 3; }\nmessage Limit { int64 min = 1; int64 max = 2; }",
    );
    let code = "func f(m *apiv1.Options) any { return cfg.Options{Base: cfg.Base{A: m.A}, Limit: cfg.Limit{Min: m.Limit.Max, Max: m.GetLimit().GetMax()}} }\n\
                func g(m *apiv1.Options) (o cfg.Options) { o.Base.A = m.A; o.B = m.B; o.Limit.Min = m.Limit.Min; return }\n\
                func h(o cfg.Options) any { return &apiv1.Options{A: o.Base.B, B: o.B, Limit: convert(o.Limit)} }";
    let expected = [
        "drift-unassigned Options.B",
        "drift-crossed Limit.Min",
        "drift-unassigned Limit.Max",
        "drift-crossed Options.A",
    ];
    assert_eq!(with_wire(project, code).findings("drift"), expected);
}

#[test]
fn fields_are_known_by_the_names_that_go_gives_them() {
    let project = pair(
        "type Meta struct{ ID string }\ntype Options struct {\n\tUsername, UserName string\n\tHeader Meta\n}",
        "message Options { string user_name = 1; string username = 2; Meta header = 3 [(gogoproto.embed) = true]; }\n\
         message Meta { string id = 1; }",
    );
    let code = "func f(o cfg.Options) any { return &apiv1.Options{UserName: o.UserName, Username: o.Username, Meta: &apiv1.Meta{Id: o.Header.ID}} }";
    let project = with_wire(project, code);
    assert_eq!(project.findings("drift"), NONE);
    project.edit("wire/wire.go", "Username: o.Username, ", "");
    assert_eq!(project.findings("drift"), ["drift-unassigned Options.Username"]);
}

#[test]
fn a_peer_stands_for_its_deprecated_field_and_must_be_set() {
    let project = pair(
        "type Options struct{ Wait time.Duration }",
        "message Options {\n// Deprecated: use pause.\nk8s.io.apimachinery.pkg.apis.meta.v1.Duration wait = 1 [deprecated = true];\ngoogle.protobuf.Duration pause = 2;\n}",
    );
    let project = with_wire(
        project,
        "func f(o cfg.Options) any { return &apiv1.Options{Wait: &metav1.Duration{Duration: o.Wait}} }",
    );
    project.run("drift").exits(1).says("add `Pause: durationpb.New(o.Wait),`");
    project.edit("wire/wire.go", "{Wait:", "{Pause: durationpb.New(o.Wait), Wait:");
    assert_eq!(project.findings("drift"), NONE);
}

#[test]
fn a_receiver_must_read_the_peer_once_senders_fill_only_that() {
    let project = pair(
        "type Options struct{ Size int64 }",
        "message Options {\n// Deprecated: use big.\nint32 size = 1 [deprecated = true];\nint64 big = 2;\n}",
    );
    let code = "func f(o cfg.Options) any { return &apiv1.Options{Big: o.Size} }\n\
                func g(m *apiv1.Options) any { return cfg.Options{Size: int64(m.Size)} }";
    let project = with_wire(project, code);
    assert_eq!(project.findings("drift Options"), ["drift-unassigned Options.Size"]);
    project.edit("wire/wire.go", "{Big:", "{Size: int32(o.Size), Big:");
    assert_eq!(project.findings("drift Options"), NONE);
}

#[test]
fn a_long_helper_hides_no_loss_in_a_configured_pair() {
    let code = format!(
        "type flat struct{{ low int64; wait time.Duration }}\n\
         func flatten(o cfg.Options) flat {{ {} return flat{{low: o.Low, wait: o.WaitTime}} }}\n\
         func f(o cfg.Options) any {{ v := flatten(o); return &apiv1.Options{{Low: v.low, WaitDuration: wrap(v.wait)}} }}",
        "println(1)\n".repeat(200)
    );
    assert_eq!(converting(&code), ["unassigned High"]);
}

#[test]
fn rename_ignore_and_allow_comments_settle_the_rest() {
    let project = pair(
        "type Options struct {\n\tSize int64\n\tLocal bool\n\t// protowarden:allow drift-missing-field: never sent\n\tDebug bool\n\tInner struct{ Lost bool }\n}",
        "message Options { int64 node_count = 1; bool legacy = 2; Inner inner = 3; message Inner {} }",
    );
    let settings = "rename = { Size = \"node_count\" }\nignore = { Local = \"why\", legacy = \"why\", \"Inner.Lost\" = \"why\", Gone = \"why\" }";
    project.write("protowarden.toml", [CONFIG, settings].concat());
    assert_eq!(faults(&project), ["unused-allow drift-missing-field"]);
    project.edit("protowarden.toml", "node_count", "node_cuont");
    project.refuses("drift", "did you mean `node_count`?");
    project.edit("protowarden.toml", "Size = \"node_cuont", "Sise = \"node_count");
    project.refuses("drift", "has no field `Sise` to rename");
}

#[test]
fn conversions_limits_the_files_that_are_read() {
    let project = Project::copy_of("examples/scaler");
    project.write("protowarden.toml", project.read("protowarden.toml") + "conversions = [\"config\"]\n");
    assert!(project.findings("drift").iter().all(|finding| !finding.contains("crossed")));
    project.edit("protowarden.toml", "[\"config\"]", "[\"nowhere/*.go\"]");
    project.refuses("drift", "`nowhere/*.go` matches no Go file");
}

#[test]
fn a_struct_or_message_that_is_not_found_gets_the_nearest_names() {
    for (from, to, text) in [
        ("config.Options", "config.Optoins", "the nearest are `Options`"),
        ("\"scaler.Options", "\"scaler.Option", "the nearest are `scaler.Options`"),
    ] {
        let project = Project::copy_of("examples/scaler");
        project.edit("protowarden.toml", from, to);
        project.refuses("drift", text);
    }
}

#[test]
fn a_syntax_error_counts_only_in_a_file_that_matters() {
    let project = Project::copy_of("examples/scaler");
    project.write("wire/unrelated.go", "package wire\nfunc (");
    project.write(
        "wire/options_test.go",
        "package wire\nimport \"example.com/scaler/api\"\nvar _ = api.Options{",
    );
    project.run("drift").exits(1);
    project.edit("wire/options.go", "GpuThreshold: options", "GpuThreshold: : options");
    project.refuses("drift", "--> wire/options.go:13:");
    project.edit("config/options.go", "DryRun       bool", "DryRun       bool]");
    project.refuses("drift", "--> config/options.go:11:");
}

#[test]
fn the_struct_is_found_in_another_module_by_gos_rules() {
    let require = "module example.com/app\nrequire example.com/lib v1.0.0\n";
    let setups = [
        ("go.mod", format!("{require}replace example.com/lib => ../lib\n"), "../lib"),
        ("go.work", "use .\nuse ../lib\n".to_owned(), "../lib"),
        ("go.mod", require.to_owned(), "vendor/example.com/lib"),
        ("go.mod", require.to_owned(), "../modules/example.com/lib@v1.0.0"),
    ];
    for (file, text, folder) in setups {
        let project = pair("", "message Options {}").env("PATH", "");
        let modules = project.outside("modules");
        project.edit("protowarden.toml", "app/config", "lib/config");
        project.write(file, text);
        project.write(format!("{folder}/go.mod"), "module example.com/lib\n");
        project.write(format!("{folder}/config/a.go"), "package config\ntype Options struct{ Far bool }\n");
        assert_eq!(
            faults(&project.env("GOMODCACHE", modules)),
            ["drift-missing-field Options.Far"],
            "{folder}"
        );
    }
}

#[test]
fn go_downloads_a_module_outside_the_checkout_and_a_dash_stays_an_argument() {
    let project = pair("", "message Options {}");
    let (tools, modules, log) =
        (project.outside("tools"), project.outside("modules"), project.outside("log"));
    project.edit("protowarden.toml", "example.com/app/config", "-x.example/lib");
    project.write("go.mod", "module example.com/app\nrequire -x.example/lib v1.0.0\n");
    let unpack = "lib=\"$GOMODCACHE/-x.example/lib@v1.0.0\"; mkdir -p \"$lib\"; printf 'package lib\\ntype Options struct{}' >\"$lib/a.go\"";
    project.script(
        tools.join("go"),
        &format!("echo \"$* in $(head -1 go.mod)\" >'{}'; {unpack}", log.display()),
    );
    let project = project.env("PATH", tools).env("GOMODCACHE", modules);
    project.refuses("drift --offline", "--offline forbids the download");
    assert!(!log.exists());
    project.run("drift").exits(0);
    assert_eq!(
        project.read(log),
        "mod download -- -x.example/lib@v1.0.0 in module protowarden.invalid/build\n"
    );
}

#[test]
fn in_a_configured_pair_it_does_not_matter_how_many_fields_are_left_out() {
    let go = "type Options struct{ A, B, C, D, E, F string }";
    let proto = "message Options { string a = 1; string b = 2; string c = 3; string d = 4; string e = 5; string f = 6; }";
    let whole = "func to(o cfg.Options) *apiv1.Options { return &apiv1.Options{A: o.A, B: o.B, C: o.C, D: o.D, E: o.E, F: o.F} }";
    let sending = |elements: &str| {
        let code = format!(
            "{whole}\nfunc send(o cfg.Options, out chan *apiv1.Options) {{ out <- &apiv1.Options{{{elements}}} }}"
        );
        with_wire(pair(go, proto), &code)
            .findings("drift")
            .iter()
            .filter(|it| it.starts_with("drift-unassigned"))
            .count()
    };
    assert_eq!(
        [sending("A: o.A"), sending("A: o.A, B: o.B"), sending("A: o.A, B: o.B, C: o.C, D: o.D")],
        [0, 4, 2]
    );
}
