//! Pairs of near twins: one that is shown to be safe and is edited, and one that is not and stays a finding.

use insta::assert_snapshot;

use super::peers::{after, project};
use crate::support::Project;

const FIX: &str = "fix --no-verify";
const RETIRE: &str = "retire --go --no-verify";

#[track_caller]
fn is_edited(code: &str) {
    let project = project(code);
    project.run(FIX).exits(0);
    assert_eq!(project.findings("lint"), [""; 0], "{}", project.run("lint"));
}

#[track_caller]
fn is_left(code: &str, reason: &str) {
    let project = project(code);
    assert_eq!(after(&project, FIX), code);
    project.run("lint").says(reason);
}

#[test]
fn a_read_is_edited_only_if_nothing_changes_the_value_through_it() {
    let reader = |body: &str| {
        format!(
            "func Use(job *pb.Job) error {{\n\t{body}\n\treturn nil\n}}\n\ntype box struct{{ pod *corev1.Pod }}\n\n\
             func show(pod *corev1.Pod) {{ fmt.Println(pod.Name, pod.Labels) }}\n\n\
             func label(pods ...*corev1.Pod) {{ pods[0].Labels[\"a\"] = \"b\" }}\n\n\
             func same(pod *corev1.Pod) *corev1.Pod {{ return pod }}\n"
        )
    };
    for body in ["show(job.Pod)", "show(same(job.Pod))", "b := box{job.Pod.DeepCopy()}; b.pod.Name = \"\""] {
        is_edited(&reader(body));
    }
    for body in [
        "label(job.Pod)",
        "same(job.Pod).Name = \"\"",
        "b := box{pod: job.Pod}; b.pod.Name = \"\"",
        "for _, pod := range []*corev1.Pod{job.Pod} { pod.SetName(\"\") }",
        "metav1.SetMetaDataLabel(&job.GetPod().ObjectMeta, \"a\", \"b\")",
    ] {
        is_left(&reader(body), "the change would go to a decoded copy");
    }
}

#[test]
fn a_handler_may_change_its_request_if_it_does_not_look_again() {
    for (parameter, last, is_edited) in [("ctx", "nil", true), ("_", "nil", true), ("_", "job", false)] {
        let project = project(&format!(
            "type server struct{{ admit func(*corev1.Pod) }}\n\n\
             func (s server) Put({parameter} context.Context, job *pb.Job) (*pb.Job, error) {{\n\
             \ts.admit(job.Pod)\n\treturn {last}, nil\n}}\n"
        ));
        project.edit("app.go", "(\n", "(\n\t\"context\"\n");
        project.edit(
            "pb/job.proto",
            "message Job",
            "service Queue { rpc Put(Job) returns (Job); }\nmessage Job",
        );
        assert_eq!(after(&project, FIX).contains("GetPodBytes()"), is_edited, "{parameter}, {last}");
    }
}

#[test]
fn a_write_is_edited_only_if_the_value_stays_until_the_message_is_sent() {
    let writer = |steps: &str| {
        format!(
            "func New(pod *corev1.Pod) (*pb.Job, error) {{\n\treturn &pb.Job{{Pod: pod}}, nil\n}}\n\n\
             type box struct{{ pod *corev1.Pod }}\n\nvar last *corev1.Pod\n\n\
             func (b *box) hold(pod *corev1.Pod) {{ b.pod = pod }}\n\n\
             func named(pod *corev1.Pod) *corev1.Pod {{ pod.Name = \"b\"; return pod }}\n\n\
             func Use(pod *corev1.Pod, b *box, pipe chan *corev1.Pod) {{\n\t{steps}\n}}\n"
        )
    };
    is_edited(&writer("pod.Name = \"a\"; New(pod)"));
    is_edited(&writer("named(pod); New(pod)"));
    for steps in [
        "alias := named(pod); New(pod); alias.Name = \"a\"",
        "last = pod; New(pod); last.Name = \"a\"",
        "b.hold(pod); New(pod); b.pod.Name = \"a\"",
        "pipe <- pod; New(pod); (<-pipe).Name = \"a\"",
        "New(pod); pod.Name = \"a\"",
        "alias := pod; New(pod); alias.Name = \"a\"",
        "for range 2 { pod.Name += \"a\"; New(pod) }",
        "defer func() { pod.Name = \"a\" }(); New(pod)",
        "again: pod.Name += \"a\"; New(pod); goto again",
        "New(named(pod)); b.hold(pod)",
    ] {
        is_left(&writer(steps), "may change the value after it is put in the message");
    }
}

#[test]
fn a_write_that_may_be_to_the_old_field_keeps_the_peer_unset() {
    let writer = "func New() *pb.Job {\n\treturn &pb.Job{Wait: &metav1.Duration{}}\n}\n\n";
    for other in [
        "func Set() { cache.Load().Wait = nil }\n",
        "func Set(it interface{ SetWait(any) }) { it.SetWait(nil) }\n",
    ] {
        is_left(&format!("{writer}{other}"), "may change the old field alone");
    }
}

#[test]
fn nothing_moves_in_front_of_a_guard_or_a_call() {
    let holder =
        "type holder struct{ job *pb.Job }\n\nfunc (h *holder) GetJob() *pb.Job { return h.job }\n\n";
    is_edited("func Use(job *pb.Job, on bool) bool {\n\treturn on && job.GetWait() != nil\n}\n");
    is_left(
        &format!("{holder}func Use(h *holder) bool {{\n\treturn h != nil && h.job.GetWait() != nil\n}}\n"),
        "does not always evaluate it",
    );
    is_left(
        &format!("{holder}func Use(h *holder) bool {{\n\treturn h.GetJob().GetWait() != nil\n}}\n"),
        "would run twice",
    );
    is_left(
        "func New(tick func() time.Duration) any {\n\treturn []any{tick(), &pb.Job{Wait: &metav1.Duration{Duration: tick()}}}\n}\n",
        "it would move in front of a call",
    );
}

#[test]
fn reads_share_a_variable_only_while_the_message_cannot_change() {
    let project = project(
        "func Twice(job *pb.Job, advance func()) time.Duration {
	a := job.GetWait().Duration
	fmt.Println(job.GetWait().Duration)
	advance()
	return a + job.GetWait().Duration
}

func Clamp(job *pb.Job) {
	if job.GetWait().Duration > time.Minute {
		job.Wait = &metav1.Duration{Duration: time.Minute}
	}
}
",
    );
    assert_snapshot!(after(&project, FIX));
}

#[test]
fn retiring_keeps_calls_and_comments_and_lists_what_it_cannot_show() {
    let project = project(
        "func Renewed(renew func() *metav1.Duration, d time.Duration) *pb.Job {
	job := &pb.Job{}
	// Above this threshold the lease is dropped.
	job.Wait = renew()
	job.WaitDuration = convert(d)
	return job
}

func Commented(d time.Duration) []*pb.Job {
	return []*pb.Job{
		{
			Wait:         &metav1.Duration{Duration: d}, // below the lease
			WaitDuration: convert(d),
		},
		{Wait: &metav1.Duration{Duration: d},
			WaitDuration: convert(d)},
	}
}

func Sometimes(d time.Duration, isNew bool) *pb.Job {
	job := &pb.Job{}
	job.Wait = &metav1.Duration{Duration: d}
	if isNew {
		job.WaitDuration = convert(d)
	}
	return job
}

func NoFallback(job *pb.Job) time.Duration {
	if job.WaitDuration != nil {
		fmt.Println(\"a new client\")
	}
	return job.GetWait().Duration
}

type waiting interface{ GetWait() *metav1.Duration }
",
    );
    project.run("lint --fix").exits(0);
    project.refuses(RETIRE, "type waiting interface");
    let run = project.run(&format!("{RETIRE} --force")).exits(1);
    assert_snapshot!(run.stdout + &project.read("app.go"));
}

fn widened(fields: &str, code: &str) -> Project {
    let schema = format!(
        "syntax = \"proto3\";\noption go_package = \"example.com/app/pb\";\nmessage Job {{\n{fields}\n}}\n"
    );
    Project::new(&[
        ("go.mod", "module example.com/app\n"),
        ("protowarden.toml", "generate = []"),
        ("pb/job.proto", &schema),
        ("app.go", &format!("package app\n\nimport (\n\t\"example.com/app/pb\"\n)\n\n{code}")),
    ])
}

#[test]
fn a_write_is_retired_only_if_every_path_sets_the_peer() {
    let is_retired = |steps: &str| {
        let code =
            format!("func Fill(job *pb.Job, n int32, on bool) error {{\n\t{steps}\n\treturn nil\n}}\n");
        let project = widened(SIZE, &code);
        project.run(&format!("{RETIRE} --force Job.size"));
        !project.read("app.go").contains("job.Size =")
    };
    assert!(is_retired("job.Size = n\n\tif n != 0 {\n\t\tjob.SizeV2 = int64(n)\n\t}"));
    assert!(is_retired("job.Size = n\n\tif on {\n\t\tjob.SizeV2 = 1\n\t} else {\n\t\tjob.SizeV2 = 2\n\t}"));
    assert!(is_retired("job.Size = n\n\tfor on {\n\t\tbreak\n\t}\n\tjob.SizeV2 = int64(n)"));
    assert!(!is_retired("job.Size = n\n\tif n > 0 {\n\t\tjob.SizeV2 = int64(n)\n\t}"));
    assert!(!is_retired("job.Size = n\n\tif on {\n\t\treturn nil\n\t}\n\tjob.SizeV2 = int64(n)"));
}

const SIZE: &str = "int32 size = 1 [deprecated = true];\nint64 size_v2 = 2;";

#[test]
fn a_scalar_s_peer_gets_its_write_and_its_fallback_and_loses_them() {
    let project = widened(
        "int32 size = 1 [deprecated = true]; // Deprecated: use size_v2.\nint64 size_v2 = 2;\n\
         string token = 3 [deprecated = true];\nbytes token_bytes = 4;\n\
         optional int32 limit = 5 [deprecated = true];\noptional int64 limit_v2 = 6;\n\
         repeated float scores = 7 [deprecated = true];\nrepeated double scores_v2 = 8;",
        "const most = 100

func New(size int, token string, limit *int32, scores []float32) *pb.Job {
	return &pb.Job{
		Size:   int32(size),
		Token:  token,
		Limit:  limit,
		Scores: scores,
	}
}

func Read(job *pb.Job) (int64, string) {
	return int64(job.GetSize()), job.Token
}

func Valid(job *pb.Job) bool {
	return job.GetSize() > 0 && job.GetSize() <= most
}
",
    );
    let both = after(&project, FIX);
    assert_snapshot!(both + &after(&project, &format!("{RETIRE} Job.size Job.token Job.limit Job.scores")));
}

#[test]
fn a_read_that_would_cut_the_peer_stays_and_so_does_what_depends_on_it() {
    let others = "func Wide(job *pb.Job) int64 { return int64(job.GetSize()) }\n\n\
                  func Pass(job *pb.Job) *pb.Job { return &pb.Job{Size: job.Size} }\n";
    for read in [
        "return job.GetSize()",
        "return int(job.Size)",
        "return job.Size+1 < 5",
        "job.Size = job.Size / 2; return nil",
    ] {
        let code = format!("func Narrow(job *pb.Job) any {{ {read} }}\n\n{others}");
        let project = widened(SIZE, &code);
        assert_eq!(after(&project, FIX), code);
        project.run("lint").says("which would cut the peer's");
    }
    let allowed = "// protowarden:allow peer-unread: for old clients\nfunc Narrow(job *pb.Job) any { return job.Size }\n";
    assert_eq!(after(&widened(SIZE, &format!("{allowed}\n{others}")), FIX).matches("SizeV2").count(), 3);
}

#[test]
fn an_unsigned_peer_is_not_given_to_a_signed_type() {
    let fields = "uint32 size = 1 [deprecated = true];\nuint64 size_v2 = 2;";
    for (ty, is_edited) in [("int64", false), ("uint64", true), ("float64", true)] {
        let code = format!("func Valid(job *pb.Job) bool {{\n\treturn {ty}(job.GetSize()) < 100\n}}\n");
        assert_eq!(after(&widened(fields, &code), FIX).contains("SizeV2"), is_edited, "{ty}");
    }
}

#[test]
fn a_check_that_stays_keeps_the_code_behind_it_from_the_peer() {
    is_left(
        "func Valid(job *pb.Job) bool { return job.GetPod().GetName() != \"root\" }\n\n\
         func Run(job *pb.Job) error {\n\tfmt.Println(job.GetPod().GetName())\n\treturn nil\n}\n",
        "app.go:13 still reads the old field",
    );
}

#[test]
fn an_address_a_decoding_and_a_merge_are_writes() {
    let project = |steps: &str| {
        let code = format!(
            "func Defaults() *pb.Job {{ return &pb.Job{{Size: 3}} }}\n\n\
             type config struct{{ Job *pb.Job }}\n\ntype codec interface{{ Read(into any) }}\n\n\
             func load(into any) {{\n\tvar (\n\t\ta = into\n\t\tb = a\n\t)\n\tjson.Unmarshal(nil, b)\n}}\n\n\
             func show(value any) {{ fmt.Println(value, proto.Size(nil)) }}\n\n\
             func Use(job *pb.Job, c codec) {{\n\t{steps}\n}}\n"
        );
        let project = widened(SIZE, &code);
        project.edit(
            "app.go",
            "(\n",
            "(\n\t\"encoding/json\"\n\t\"fmt\"\n\n\t\"google.golang.org/protobuf/proto\"\n\n",
        );
        project
    };
    for steps in [
        "fmt.Sscan(\"1\", &(job.Size))",
        "json.Unmarshal(nil, job)",
        "json.NewDecoder(nil).Decode(&config{Job: job})",
        "var into any = job; json.Unmarshal(nil, into)",
        "load(job)",
        "c.Read(job)",
        "proto.Merge(job, &pb.Job{})",
        "proto.UnmarshalOptions{Merge: true}.Unmarshal(nil, job)",
        "job.ProtoReflect().Clear(nil)",
        "fresh := &pb.Job{}; for range 2 { load(fresh) }",
        "// protowarden:allow peer-unset: meant\n\tjob.Size = 1",
    ] {
        let project = project(steps);
        assert!(!after(&project, FIX).contains("SizeV2"), "{steps}");
        project.run("lint").says("may change the old field alone");
    }
    for steps in [
        "var fresh pb.Job; load(&fresh)",
        "proto.Merge(&pb.Job{}, job)",
        "proto.Unmarshal(nil, job)",
        "proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(nil, job)",
        "json.NewEncoder(nil).Encode(job)",
        "show(job)",
    ] {
        assert!(after(&project(steps), FIX).contains("SizeV2: 3"), "{steps}");
    }
}

#[test]
fn only_a_function_that_is_known_by_name_is_called_twice() {
    for (call, count) in
        [("strings.Index(text, \" \")", 2), ("strings.IndexFunc(text, gap)", 1), ("text2.Len()", 1)]
    {
        let code = format!(
            "func New(text string, text2 *strings.Reader, gap func(rune) bool) *pb.Job {{\n\treturn &pb.Job{{Size: int32({call})}}\n}}\n"
        );
        let project = widened(SIZE, &code);
        project.edit("app.go", "(\n", "(\n\t\"strings\"\n\n");
        let edited = after(&project, FIX);
        assert!(edited.contains("SizeV2") && edited.matches(call).count() == count, "{edited}");
    }
}

#[test]
fn the_words_of_a_comment_decide_nothing() {
    let retired = |words: &str| {
        let code = format!(
            "func New() *pb.Job {{\n\tjob := &pb.Job{{}}\n\t// {words}\n\tjob.Size = 7 // {words}\n\treturn job\n}}\n"
        );
        let project = widened(&format!("{SIZE} // {words}"), &code);
        project.run(FIX).exits(0);
        project.run(&format!("{RETIRE} Job.size")).exits(0);
        project.read("app.go").replace(words, "WORDS")
    };
    assert_eq!(retired("Not for old, deprecated JSON jobs."), retired("Never zero."));
    assert_eq!(retired("Never zero.").matches("WORDS").count(), 2);
}

#[test]
fn a_peer_that_code_decodes_in_another_way_is_not_filled() {
    let project = project(
        "func New(pod *corev1.Pod) (*pb.Job, error) { return &pb.Job{Pod: pod}, nil }\n\n\
         func Read(job *pb.Job, pod *corev1.Pod) error { return json.Unmarshal(job.PodBytes, pod) }\n",
    );
    project.edit("app.go", "(\n", "(\n\t\"encoding/json\"\n");
    assert!(!after(&project, FIX).contains("PodBytes:"));
    project.run("lint").says("may give the peer another encoding");
}

#[test]
fn a_notice_alone_does_not_make_another_value_a_cast() {
    for (old, peer) in [
        ("int32 wait_seconds", "int64 wait_millis"),
        ("string name", "string title"),
        ("int64 size", "int32 small"),
    ] {
        let (name, successor) = (old.split(' ').nth(1).unwrap(), peer.split(' ').nth(1).unwrap());
        let getter: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let code = format!("func Read(job *pb.Job) any {{\n\treturn job.Get{getter}()\n}}\n");
        let fields = format!("// Deprecated: use {successor}.\n{old} = 1 [deprecated = true];\n{peer} = 2;");
        assert_eq!(after(&widened(&fields, &code), FIX), code);
    }
}
