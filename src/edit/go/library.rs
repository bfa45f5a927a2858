//! What is known of the packages outside the checkout, whose code is not read.

use crate::base::names::lists;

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
pub const PROTO: &str = "google.golang.org/protobuf/proto";

const PROTOJSON: &str = "google.golang.org/protobuf/encoding/protojson";
const PROTOTEXT: &str = "google.golang.org/protobuf/encoding/prototext";

const MATH: &str = "Abs Ceil Exp Float32bits Float32frombits Float64bits Float64frombits Floor Inf IsInf IsNaN Log Log10 \
    Log2 Max Min Mod NaN Pow Pow10 Round RoundToEven Sqrt Trunc";
const STRINGS: &str = "Clone Compare Contains ContainsAny ContainsRune Count Cut CutPrefix CutSuffix EqualFold Fields \
    HasPrefix HasSuffix Index IndexAny IndexByte IndexRune Join LastIndex LastIndexAny LastIndexByte Repeat Replace \
    ReplaceAll Split SplitAfter SplitN Title ToLower ToTitle ToUpper ToValidUTF8 Trim TrimLeft TrimPrefix TrimRight \
    TrimSpace TrimSuffix";
const ASSERTIONS: &str = "Contains Containsf ElementsMatch Empty Emptyf Equal EqualError EqualValues Equalf Error \
    ErrorContains ErrorIs Errorf Exactly Fail FailNow False Falsef Greater GreaterOrEqual InDelta Len Lenf Less \
    LessOrEqual Nil Nilf NoError NoErrorf NotContains NotEmpty NotEqual NotEqualf NotNil NotNilf NotZero True Truef \
    WithinDuration Zero";
/// These take values of any type, and only print them.
const PRINTING: &str = "Debug DebugContext Debugf Debugln Debugw Error ErrorContext ErrorS Errorf Errorln Errorw Exit Exitf \
    Fatal Fatalf Fatalln Fprint Fprintf Fprintln Info InfoContext InfoS Infof Infoln Infow Log Logf Panic Panicf Panicln \
    Print Printf Println Sprint Sprintf Sprintln Trace Tracef Warn WarnContext Warnf Warning Warningf Warningln Warnln Warnw";
/// What else a logger is given values by.
const LOGGING: &str = "Any Interface KObj Msg Msgf Reflect Stringer V With WithField WithValues";
const LOGGERS: [&str; 11] = [
    "log",
    "log/slog",
    "github.com/go-logr/logr",
    "github.com/golang/glog",
    "github.com/hashicorp/go-hclog",
    "github.com/rs/zerolog",
    "github.com/rs/zerolog/log",
    "github.com/sirupsen/logrus",
    "go.uber.org/zap",
    "k8s.io/klog",
    "k8s.io/klog/v2",
];

/// Packages and their functions. One that is not here may do anything.
const FUNCTIONS: &[(&str, &str, Effect)] = &[
    ("math", MATH, Effect::None),
    ("strconv", "Atoi FormatBool FormatFloat FormatInt FormatUint Itoa Quote", Effect::None),
    ("strings", STRINGS, Effect::None),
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
    ("testing", "Error Errorf Fatal Fatalf Log Logf", Effect::Output),
    ("github.com/stretchr/testify/assert", ASSERTIONS, Effect::Output),
    ("github.com/stretchr/testify/require", ASSERTIONS, Effect::Output),
];

/// Other functions that are given a message, and only read it or else empty it first.
const NOT_MERGING: &[(&str, &str)] = &[
    (PROTO, "GetExtension HasExtension MarshalAppend MessageName Reset Unmarshal"),
    (PROTOJSON, "Format Marshal MarshalAppend Unmarshal"),
    (PROTOTEXT, "Format Marshal MarshalAppend Unmarshal"),
    ("github.com/gogo/protobuf/proto", "Clone Equal Marshal Size Unmarshal"),
    ("github.com/golang/protobuf/proto", "Clone Equal Marshal Size Unmarshal"),
    ("google.golang.org/protobuf/types/known/anypb", "MarshalFrom MessageIs New UnmarshalTo"),
    ("google.golang.org/grpc", "Invoke RecvMsg Send SendAndClose SendMsg"),
    ("google.golang.org/grpc/status", "WithDetails"),
    ("connectrpc.com/connect", "NewRequest NewResponse Send"),
    ("buf.build/go/protovalidate", "Validate"),
    ("github.com/google/go-cmp/cmp", "Diff Equal"),
    ("github.com/golang/mock/gomock", "Call"),
    ("go.uber.org/mock/gomock", "Call"),
    ("github.com/stretchr/testify/mock", "Called"),
    ("context", "WithValue"),
    ("encoding/json", "Encode"),
    ("sync", "LoadOrStore Put Store"),
    ("sync/atomic", "CompareAndSwap Store Swap"),
];

const TEXT_CODECS: [&str; 5] = [
    "encoding/json",
    "sigs.k8s.io/yaml",
    "gopkg.in/yaml.v2",
    "gopkg.in/yaml.v3",
    "k8s.io/apimachinery/pkg/util/json",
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

/// Of calling the function, or the method, `name` of `package`.
pub fn effect(package: &str, name: &str) -> Option<Effect> {
    if LOGGERS.contains(&package) && (lists(PRINTING, name) || lists(LOGGING, name)) {
        return Some(Effect::Output);
    }
    FUNCTIONS.iter().find(|(own, names, _)| *own == package && lists(names, name)).map(|(.., effect)| *effect)
}

/// Whether it takes values of any type and makes text of them.
pub fn formats(package: &str, name: &str) -> bool {
    lists(PRINTING, name) && effect(package, name).is_some() && !package.starts_with("github.com/stretchr/")
}

/// Whether it may write into the message that is its argument `index`, and keep some of what that held.
pub fn may_merge(package: &str, name: &str, index: usize) -> bool {
    let is_source = (package, name, index) == (PROTO, "Merge", 1);
    let is_listed = NOT_MERGING.iter().any(|(own, names)| *own == package && lists(names, name));
    !is_source && !is_listed && effect(package, name).is_none()
}

pub fn is_text_codec(package: &str, name: &str) -> bool {
    TEXT_CODECS.contains(&package) && lists("Decode Encode Marshal Unmarshal", name)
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
