//! Ways to write a conversion. In each, `«right¦wrong»` marks the one difference between two versions.

use super::{NONE, faults, pair, with_wire};

const STRUCT: &str = "type Level int\nconst ( Quiet Level = iota; Loud )\ntype Span struct{ From, To int64 }\n\
                      type Options struct { Low, High int64; Level Level; Spans []Span; Wait time.Duration }";
const MESSAGE: &str = "enum Level { QUIET = 0; LOUD = 1; }\nmessage Span { int64 from = 1; int64 to = 2; }\n\
                       message Options { int64 low = 1; int64 high = 2; Level level = 3; repeated Span spans = 4; int64 wait = 5; }\n\
                       message Request { string id = 1; Options options = 2; }\n\
                       service S { rpc Watch(Request) returns (stream Options); }";
/// The copies that a case is not about.
const REST_TO_GO: &str =
    "Level: cfg.Level(m.Level), Spans: other.Spans(m.Spans), Wait: time.Duration(m.Wait)";
const REST_TO_PROTO: &str = "Level: apiv1.Level(o.Level), Spans: other.Spans(o.Spans), Wait: int64(o.Wait)";

/// The right version has no finding, and the wrong one has just `expected`.
#[track_caller]
fn differs(code: &str, expected: &str) {
    let code = code.replace("REST_TO_GO", REST_TO_GO).replace("REST_TO_PROTO", REST_TO_PROTO);
    let (before, rest) = code.split_once('«').unwrap();
    let (right, rest) = rest.split_once('¦').unwrap();
    let (wrong, after) = rest.split_once('»').unwrap();
    let findings = |part: &str| faults(&with_wire(pair(STRUCT, MESSAGE), &[before, part, after].concat()));
    assert_eq!(findings(right), NONE);
    assert_eq!(findings(wrong), [expected]);
}

#[test]
fn a_constructor_is_followed_at_any_depth() {
    let chain: String = (0..200)
        .map(|level| {
            format!("func new{level}(a, b int64) *cfg.Options {{ return new{}(a, b) }}\n", level + 1)
        })
        .collect();
    let code = "func new200(a, b int64) *cfg.Options { return &cfg.Options{Low: a, High: b} }\n\
                func f(m *apiv1.Options) any { o := new0(m.Low, m.«High¦Low»)\n\
                o.Level, o.Spans, o.Wait = cfg.Level(m.Level), other.Spans(m.Spans), time.Duration(m.Wait); return o }";
    differs(&(chain + code), "drift-crossed Options.High");
}

#[test]
fn a_helper_that_is_called_twice_at_each_level_is_summed_up_once() {
    let helper = |level: usize| {
        let next = level + 1;
        format!(
            "func fill{level}(m *apiv1.Options, o cfg.Options) {{ fill{next}(m, o); fill{next}(m, o) }}\n"
        )
    };
    let code = "func fill60(m *apiv1.Options, o cfg.Options) { m.Low = o.Low; «m.High = o.High¦» }\n\
                func f(o cfg.Options) any { m := &apiv1.Options{REST_TO_PROTO}; fill0(m, o); return m }";
    differs(&((0..60).map(helper).collect::<String>() + code), "drift-unassigned Options.High");
}

#[test]
fn a_builder_is_followed_through_its_methods() {
    differs(
        "type builder struct{ o cfg.Options }\n\
         func (b *builder) low(v int64) *builder { b.o.Low = v; return b }\n\
         func (b *builder) high(v int64) *builder { b.o.High = v; return b }\n\
         func (b *builder) rest(l cfg.Level, s []cfg.Span, w time.Duration) *builder { b.o.Level, b.o.Spans, b.o.Wait = l, s, w; return b }\n\
         func f(m *apiv1.Options) cfg.Options {\n\
         return new(builder).low(m.Low)«.high(m.High)¦».rest(cfg.Level(m.Level), other.Spans(m.Spans), time.Duration(m.Wait)).o }",
        "drift-unassigned Options.High",
    );
}

#[test]
fn closures_are_followed_as_options_and_as_local_helpers() {
    differs(
        "func low(v int64) func(*cfg.Options) { return func(o *cfg.Options) { o.Low = v } }\n\
         func high(v int64) func(*cfg.Options) { return func(o *cfg.Options) { o.High = v } }\n\
         func apply(o *cfg.Options, all ...func(*cfg.Options)) *cfg.Options { for _, set := range all { set(o) }; return o }\n\
         func f(m *apiv1.Options) any { return apply(&cfg.Options{REST_TO_GO}, low(m.Low), «high(m.High)¦») }",
        "drift-unassigned Options.High",
    );
    differs(
        "func f(o cfg.Options) any { floor := func(v int64) int64 { return max(v, 0) }\n\
         return &apiv1.Options{Low: floor(o.Low), High: floor(o.«High¦Low»), REST_TO_PROTO} }",
        "drift-crossed Options.High",
    );
}

#[test]
fn a_generic_function_is_followed_into_the_elements() {
    differs(
        "func each[A, B any](in []A, to func(A) B) (out []B) { for i := range in { out = append(out, to(in[i])) }; return }\n\
         func span(s cfg.Span) *apiv1.Span { return &apiv1.Span{From: s.From, «To: s.To¦»} }\n\
         func f(o cfg.Options) any {\n\
         return &apiv1.Options{Low: o.Low, High: o.High, Level: apiv1.Level(o.Level), Wait: int64(o.Wait), Spans: each(o.Spans, span)} }",
        "drift-unassigned Span.To",
    );
}

#[test]
fn a_stream_of_a_client_has_the_type_that_the_schema_gives_it() {
    differs(
        "func f(c apiv1.SClient) any { s, _ := c.Watch(nil, nil); m, _ := s.Recv()\n\
         return cfg.Options{Low: m.Low, «High: m.High,¦» REST_TO_GO} }",
        "drift-unassigned Options.High",
    );
}

#[test]
fn an_enum_is_copied_by_a_switch_on_it() {
    differs(
        "func level(l cfg.Level) apiv1.Level { switch l { case cfg.Loud: return apiv1.Level_LOUD }; return apiv1.Level_QUIET }\n\
         func f(o cfg.Options) any {\n\
         return &apiv1.Options{Low: o.Low, High: o.High, Spans: other.Spans(o.Spans), Wait: int64(o.Wait), Level: level(«o.Level¦cfg.Loud»)} }",
        "drift-unassigned Options.Level",
    );
}

#[test]
fn a_constant_a_default_a_clamp_and_an_overwritten_value_are_no_copies() {
    for wrong in [
        "o.High = 10",
        "if m.High == 0 { o.High = 10 }",
        "if o.High < o.Low { o.High = o.Low }",
        "o.High = m.High; o.High = 0",
    ] {
        differs(
            &format!(
                "func f(m *apiv1.Options) any {{ o := cfg.Options{{Low: m.Low, REST_TO_GO}}; «o.High = m.High¦{wrong}»; return o }}"
            ),
            "drift-unassigned Options.High",
        );
    }
}

#[test]
fn a_list_that_is_made_and_never_filled_is_no_copy() {
    differs(
        "func f(m *apiv1.Options) any {\n\
         o := cfg.Options{Low: m.Low, High: m.High, Level: cfg.Level(m.Level), Wait: time.Duration(m.Wait), Spans: make([]cfg.Span, len(m.Spans))}\n\
         «for i, s := range m.Spans { o.Spans[i] = cfg.Span{s.From, s.To} }¦»; return o }",
        "drift-unassigned Options.Spans",
    );
}

#[test]
fn both_directions_must_scale_a_duration_alike() {
    differs(
        "func f(o cfg.Options) any {\n\
         return &apiv1.Options{Low: o.Low, High: o.High, Level: apiv1.Level(o.Level), Spans: other.Spans(o.Spans), Wait: o.Wait.Milliseconds()} }\n\
         func g(m *apiv1.Options) any {\n\
         return cfg.Options{Low: m.Low, High: m.High, Level: cfg.Level(m.Level), Spans: other.Spans(m.Spans), Wait: time.Duration(m.Wait) * time.«Millisecond¦Second»} }",
        "drift-type-mismatch Options.Wait",
    );
}

#[test]
fn a_caller_may_finish_what_a_helper_began() {
    differs(
        "func base(o cfg.Options) *apiv1.Options { return &apiv1.Options{Low: o.Low, REST_TO_PROTO} }\n\
         func f(o cfg.Options) any { m := base(o); m.High = o.High; return m }\n\
         func g(o cfg.Options) any { m := base(o); «m.High = o.High;¦» return m }",
        "drift-unassigned Options.High",
    );
}

#[test]
fn a_value_that_is_returned_early_beside_an_error_is_no_conversion() {
    differs(
        "func f(m *apiv1.Options) (cfg.Options, error) {\n\
         if err := check(m); err != nil { return cfg.Options{Low: m.Low}, err }\n\
         return cfg.Options{Low: m.Low, «High: m.High,¦» REST_TO_GO}, nil }",
        "drift-unassigned Options.High",
    );
}

#[test]
fn a_table_of_pointers_fills_what_they_point_to() {
    differs(
        "func f(m *apiv1.Options) any { o := cfg.Options{REST_TO_GO}\n\
         for _, row := range []struct{ to *int64; from int64 }{{&o.Low, m.Low}, «{&o.High, m.High}¦»} { *row.to = row.from }\n\
         return o }",
        "drift-unassigned Options.High",
    );
}
