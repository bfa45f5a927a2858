//! What is known of the packages outside the checkout, whose code is not read.

/// What evaluating an expression does, from the least to the most.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Effect {
    /// It can be repeated, or left out.
    None,
    /// It can be left out, but may give another value each time.
    Varies,
    /// It prints or fails a test, and changes none of its arguments.
    Output,
    Any,
}

const META: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";
const PROTO: &str = "google.golang.org/protobuf/proto";

/// Packages and their functions. `*` stands for all.
const FUNCTIONS: [(&str, &str, Effect); 30] = [
    ("math", "*", Effect::None),
    ("strconv", "Atoi FormatBool FormatFloat FormatInt FormatUint Itoa Quote", Effect::None),
    ("strings", "*", Effect::None),
    ("time", "Date Unix UnixMicro UnixMilli", Effect::None),
    (PROTO, "Bool Float32 Float64 Int32 Int64 String Uint32 Uint64", Effect::None),
    ("google.golang.org/protobuf/types/known/durationpb", "New", Effect::None),
    ("google.golang.org/protobuf/types/known/timestamppb", "New", Effect::None),
    (META, "Date NewMicroTime NewTime Unix", Effect::None),
    (
        "k8s.io/apimachinery/pkg/api/resource",
        "MustParse NewMilliQuantity NewQuantity ParseQuantity",
        Effect::None,
    ),
    ("k8s.io/apimachinery/pkg/util/intstr", "FromInt FromInt32 FromString Parse", Effect::None),
    ("k8s.io/utils/ptr", "Deref To", Effect::None),
    ("bytes", "Clone Equal", Effect::Varies),
    ("encoding/json", "Marshal MarshalIndent", Effect::Varies),
    ("errors", "Is Join New", Effect::Varies),
    ("fmt", "Errorf Sprint Sprintf Sprintln", Effect::Varies),
    ("maps", "Clone Keys Values", Effect::Varies),
    ("reflect", "DeepEqual", Effect::Varies),
    ("slices", "Clone Concat Contains Equal Index", Effect::Varies),
    ("time", "Now Since Until", Effect::Varies),
    (PROTO, "Clone CloneOf Equal Marshal Size", Effect::Varies),
    ("google.golang.org/grpc/status", "Error Errorf", Effect::Varies),
    ("google.golang.org/protobuf/types/known/timestamppb", "Now", Effect::Varies),
    (META, "Now NowMicro", Effect::Varies),
    ("fmt", "Fprint Fprintf Fprintln Print Printf Println", Effect::Output),
    ("log", "*", Effect::Output),
    ("log/slog", "*", Effect::Output),
    ("testing", "Error Errorf Fatal Fatalf Log Logf", Effect::Output),
    ("github.com/stretchr/testify/assert", "*", Effect::Output),
    ("github.com/stretchr/testify/require", "*", Effect::Output),
    ("k8s.io/klog/v2", "*", Effect::Output),
];

/// The packages of the values that messages hold: times, Kubernetes' objects and the well-known types.
const VALUE_PACKAGES: [&str; 4] =
    ["time", "k8s.io/api", "k8s.io/apimachinery/pkg", "google.golang.org/protobuf/types/known"];

/// The methods of those values that change nothing, and whose result shares nothing with the value.
const READING_METHODS: &str = "After AsDuration AsTime Before Cmp DeepCopy Equal Format GetName GetNamespace GetNanos \
    GetSeconds GetUID Hours In IntValue IsValid IsZero Local Location Marshal Microseconds Milliseconds MilliValue \
    Minutes Nanoseconds Round Seconds Sign Size String Truncate Unix UnixMilli UnixNano UTC Value";

/// Their fields that hold a string, a number or a time.
const PLAIN_FIELDS: &str =
    "Duration GenerateName Generation IntVal Name Namespace Nanos ResourceVersion Seconds StrVal Time UID";

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word || listed == "*")
}

/// Of calling the function, or the method, `name` of `package`.
pub fn effect(package: &str, name: &str) -> Option<Effect> {
    FUNCTIONS.iter().find(|(own, names, _)| *own == package && lists(names, name)).map(|(.., effect)| *effect)
}

pub fn has_values(package: &str) -> bool {
    VALUE_PACKAGES.iter().any(|own| crate::base::paths::below(package, own).is_some())
}

/// `Time.Add` gives a result and changes nothing. `Quantity.Add` is the other way round.
pub fn is_reading_method(name: &str, is_result_used: bool) -> bool {
    lists(READING_METHODS, name) || (is_result_used && lists("Add Sub", name))
}

pub fn is_plain_field(name: &str) -> bool {
    lists(PLAIN_FIELDS, name)
}
