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
fn a_scalar_s_peer_gets_its_write_and_its_fallback_and_loses_them() {
    let project = widened(
        "int32 size = 1 [deprecated = true]; // Deprecated: use size_v2.\nint64 size_v2 = 2;\n\
         string token = 3 [deprecated = true];\nbytes token_bytes = 4;\n\
         optional int32 limit = 5 [deprecated = true];\noptional int64 limit_v2 = 6;\n\
         repeated float scores = 7 [deprecated = true];\nrepeated double scores_v2 = 8;",
        "func New(size int, token string, limit *int32, scores []float32) *pb.Job {
	return &pb.Job{
		Size:   int32(size),
		Token:  token,
		Limit:  limit,
		Scores: scores,
	}
}

func Read(job *pb.Job) (int64, string, *int32, int) {
	return int64(job.GetSize()), job.Token, job.Limit, len(job.Scores)
}
",
    );
    let both = after(&project, FIX);
    assert_snapshot!(both + &after(&project, &format!("{RETIRE} Job.size Job.token Job.limit Job.scores")));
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
