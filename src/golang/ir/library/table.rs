//! The functions and methods that something is known of.

use super::facts::Fact::{
    self, Asserts, Boxes, CodesText, Does, Exits, Fails, Is, MergesIntoFirst, NeverFails, NeverMerges,
    Panics, Prints, Shares, TakesFormat, Wraps,
};
use super::facts::{Effect, Role};

/// Packages without their major version, their functions and methods, and what holds for those. A function has
/// the facts of every row that names it.
type Row = (&'static str, &'static str, &'static [Fact]);

/// In the place of a row's names.
pub(super) const ALL: &str = "*";

const PURE: Fact = Does(Effect::None);
const VARIES: Fact = Does(Effect::Varies);
const OUTPUT: Fact = Does(Effect::Output);

const PROTO: &str = "google.golang.org/protobuf/proto github.com/golang/protobuf/proto \
    github.com/gogo/protobuf/proto github.com/cosmos/gogoproto/proto";
const PROTOJSON: &str = "google.golang.org/protobuf/encoding/protojson";
const PROTOTEXT: &str = "google.golang.org/protobuf/encoding/prototext";
const ANY: &str = "google.golang.org/protobuf/types/known/anypb";
const TIMESTAMP: &str = "google.golang.org/protobuf/types/known/timestamppb";
const STATUS: &str = "google.golang.org/grpc/status";
const META: &str = "k8s.io/apimachinery/pkg/apis/meta";
const RESOURCE: &str = "k8s.io/apimachinery/pkg/api/resource";
const UUID: &str = "github.com/google/uuid github.com/gofrs/uuid github.com/satori/go.uuid";
const LOGGERS: &str = "log log/slog go.uber.org/zap github.com/sirupsen/logrus github.com/rs/zerolog \
    github.com/rs/zerolog/log k8s.io/klog github.com/golang/glog github.com/go-logr/logr \
    github.com/hashicorp/go-hclog";

pub(super) const TABLE: &[Row] = &[
    // Go's own.
    ("builtin", "cap len max min", &[PURE]),
    ("builtin", "append", &[VARIES]),
    ("builtin", "print println", &[OUTPUT]),
    ("builtin", "panic", &[OUTPUT, Panics, Exits]),
    ("bytes", "Clone", &[VARIES, Wraps]),
    ("bytes", "Equal", &[VARIES]),
    ("context", "WithValue", &[NeverMerges]),
    ("errors", "Is Join New", &[VARIES]),
    ("maps", "Clone Keys Values", &[VARIES, Shares]),
    (
        "math",
        "Abs Ceil Exp Float32bits Float32frombits Float64bits Float64frombits Floor Inf IsInf IsNaN Log Log10 \
         Log2 Max Min Mod NaN Pow Pow10 Round RoundToEven Sqrt Trunc",
        &[PURE],
    ),
    ("os", "Exit", &[Exits]),
    ("reflect", "DeepEqual", &[VARIES]),
    ("slices", "Clone Concat", &[VARIES, Shares]),
    ("slices", "Contains Equal Index", &[VARIES]),
    ("strconv", "Atoi FormatBool FormatFloat FormatInt FormatUint Itoa Quote", &[PURE]),
    ("strconv time", ALL, &[TakesFormat]),
    (
        "strings",
        "Clone Compare Contains ContainsAny ContainsRune Count Cut CutPrefix CutSuffix EqualFold Fields \
         HasPrefix HasSuffix Index IndexAny IndexByte IndexRune Join LastIndex LastIndexAny LastIndexByte \
         Repeat Replace ReplaceAll Split SplitAfter SplitN Title ToLower ToTitle ToUpper ToValidUTF8 Trim \
         TrimLeft TrimPrefix TrimRight TrimSpace TrimSuffix",
        &[PURE],
    ),
    ("sync", "LoadOrStore Put Store", &[NeverMerges]),
    ("sync/atomic", "CompareAndSwap Store Swap", &[NeverMerges]),
    ("time", "Date Unix UnixMicro UnixMilli", &[PURE]),
    ("time", "Now Since Until", &[VARIES]),
    // Protobuf and its RPCs.
    (PROTO, "Bool Float32 Float64 Int32 Int64 String Uint32 Uint64", &[PURE, Boxes]),
    (PROTO, "Clone CloneOf Equal Marshal Size", &[VARIES]),
    (PROTO, "Merge", &[MergesIntoFirst]),
    (PROTO, "GetExtension HasExtension MessageName Reset Unmarshal", &[NeverMerges]),
    (
        PROTO,
        "MarshalText MarshalTextString CompactText CompactTextString UnmarshalText",
        &[Is(Role::TextFormat)],
    ),
    (PROTO, "Marshal MarshalAppend MarshalTo Unmarshal UnmarshalMerge", &[Is(Role::Wire)]),
    ("google.golang.org/protobuf/encoding/protodelim", "MarshalTo UnmarshalFrom", &[Is(Role::Wire)]),
    (PROTOJSON, ALL, &[Is(Role::ProtoJson), NeverMerges]),
    (
        "github.com/golang/protobuf/jsonpb github.com/gogo/protobuf/jsonpb buf.build/go/protoyaml",
        ALL,
        &[Is(Role::ProtoJson)],
    ),
    (PROTOTEXT, ALL, &[Is(Role::TextFormat), NeverMerges]),
    (ANY, ALL, &[Is(Role::Any)]),
    (ANY, "MessageIs New UnmarshalTo", &[NeverMerges]),
    (
        "github.com/golang/protobuf/ptypes github.com/gogo/protobuf/types github.com/containerd/typeurl \
         google.golang.org/grpc/status connectrpc.com/connect",
        "MarshalAny MarshalAnyToProto UnmarshalAny UnmarshalTo WithDetails NewErrorDetail",
        &[Is(Role::Any)],
    ),
    ("google.golang.org/protobuf/types/known/durationpb", "New", &[PURE, Wraps]),
    (TIMESTAMP, "New", &[PURE, Wraps]),
    (TIMESTAMP, "Now", &[VARIES]),
    ("google.golang.org/protobuf/types/known/fieldmaskpb", "New Append", &[Is(Role::Mask)]),
    ("google.golang.org/grpc", "Invoke RecvMsg Send SendAndClose SendMsg", &[NeverMerges]),
    (STATUS, "Error Errorf New Newf", &[Is(Role::Logging)]),
    (STATUS, "Error Errorf", &[VARIES, Prints]),
    (STATUS, "WithDetails", &[NeverMerges]),
    ("connectrpc.com/connect", "NewRequest NewResponse Send", &[NeverMerges]),
    ("buf.build/go/protovalidate", "Validate", &[NeverMerges]),
    // Kubernetes.
    (META, "NewMicroTime NewTime", &[PURE, Wraps]),
    (META, "Date Unix", &[PURE]),
    (META, "Now NowMicro", &[VARIES]),
    (RESOURCE, "NewMilliQuantity NewQuantity ParseQuantity", &[PURE]),
    (RESOURCE, "MustParse", &[PURE, Panics]),
    ("k8s.io/apimachinery/pkg/util/intstr", "FromInt FromInt32 FromString Parse", &[PURE]),
    ("k8s.io/utils/ptr", "To", &[PURE, Boxes, Shares]),
    ("k8s.io/utils/ptr", "Deref", &[PURE, Shares]),
    // Codecs, and others that find members by name.
    (
        "encoding/json encoding/xml encoding/gob gopkg.in/yaml go.yaml.in/yaml sigs.k8s.io/yaml \
         github.com/ghodss/yaml github.com/goccy/go-yaml github.com/goccy/go-json github.com/json-iterator/go \
         github.com/bytedance/sonic github.com/BurntSushi/toml github.com/pelletier/go-toml \
         github.com/mitchellh/mapstructure github.com/go-viper/mapstructure github.com/vmihailenco/msgpack \
         github.com/hashicorp/go-msgpack/codec github.com/ugorji/go/codec github.com/fxamacker/cbor \
         go.mongodb.org/mongo-driver/bson github.com/jinzhu/copier github.com/ulule/deepcopier \
         github.com/fatih/structs github.com/gorilla/schema github.com/google/go-querystring/query",
        ALL,
        &[Is(Role::StructCodec)],
    ),
    (
        "github.com/gin-gonic/gin github.com/labstack/echo github.com/gofiber/fiber github.com/go-chi/render \
         github.com/spf13/viper",
        "JSON IndentedJSON JSONPretty YAML XML Bind BindJSON ShouldBind ShouldBindJSON ShouldBindQuery \
         BodyParser DecodeJSON Unmarshal UnmarshalExact UnmarshalKey",
        &[Is(Role::StructCodec)],
    ),
    (
        "encoding/json sigs.k8s.io/yaml gopkg.in/yaml k8s.io/apimachinery/pkg/util/json",
        "Decode Encode Marshal Unmarshal",
        &[CodesText],
    ),
    ("encoding/json", "Marshal MarshalIndent", &[VARIES]),
    ("reflect", "ValueOf TypeOf Indirect", &[Is(Role::Reflection)]),
    ("text/template html/template", "Execute ExecuteTemplate", &[Is(Role::Template)]),
    // Parsers that give no error.
    ("encoding/base64 encoding/hex", "EncodeToString", &[NeverFails]),
    ("math/big", "NewFloat NewInt", &[NeverFails]),
    ("net", "ParseIP", &[NeverFails]),
    ("net/netip", "MustParseAddr MustParseAddrPort MustParsePrefix", &[Panics]),
    ("regexp", "MustCompile MustCompilePOSIX", &[Panics]),
    ("text/template html/template github.com/samber/lo", "Must", &[Panics]),
    (UUID, "FromBytesOrNil FromStringOrNil", &[NeverFails]),
    (UUID, "Must MustParse", &[Panics]),
    ("github.com/Masterminds/semver github.com/blang/semver github.com/oklog/ulid", "MustParse", &[Panics]),
    ("github.com/shopspring/decimal", "RequireFromString", &[Panics]),
    // Text for people.
    ("fmt", "Sprint Sprintf", &[Is(Role::Formatting)]),
    ("fmt", "Errorf Print Printf Println", &[Is(Role::Logging)]),
    ("fmt", "Errorf Sprint Sprintf Sprintln", &[VARIES, Prints]),
    ("fmt", "Fprint Fprintf Fprintln Print Printf Println", &[OUTPUT, Prints]),
    (
        "errors testing github.com/pkg/errors github.com/go-kit/log github.com/go-kit/log/level",
        ALL,
        &[Is(Role::Logging)],
    ),
    (LOGGERS, ALL, &[Is(Role::Logging)]),
    (
        LOGGERS,
        "Debug DebugContext Debugf Debugln Debugw Error ErrorContext ErrorS Errorf Errorln Errorw Info \
         InfoContext InfoS Infof Infoln Infow Log Logf Print Printf Println Trace Tracef Warn WarnContext Warnf \
         Warning Warningf Warningln Warnln Warnw",
        &[OUTPUT, Prints],
    ),
    (LOGGERS, "Exit Exitf Fatal Fatalf Fatalln Panic Panicf Panicln", &[OUTPUT, Prints, Exits]),
    (LOGGERS, "Any Interface KObj Msg Msgf Reflect Stringer V With WithField WithValues", &[OUTPUT]),
    // Tests.
    ("testing", "Log Logf", &[OUTPUT, Prints]),
    ("testing", "Error Errorf", &[OUTPUT, Prints, Fails]),
    ("testing", "Fatal Fatalf", &[OUTPUT, Prints, Fails, Exits]),
    ("testing", "Fail FailNow", &[OUTPUT, Fails]),
    ("github.com/stretchr/testify/assert github.com/stretchr/testify/require", ALL, &[Asserts]),
    (
        "github.com/stretchr/testify/assert github.com/stretchr/testify/require",
        "Contains Containsf ElementsMatch Empty Emptyf Equal EqualError EqualValues Equalf Error ErrorContains \
         ErrorIs Errorf Exactly Fail FailNow False Falsef Greater GreaterOrEqual InDelta Len Lenf Less \
         LessOrEqual Nil Nilf NoError NoErrorf NotContains NotEmpty NotEqual NotEqualf NotNil NotNilf NotZero \
         True Truef WithinDuration Zero",
        &[OUTPUT],
    ),
    ("github.com/stretchr/testify/mock", "Called", &[NeverMerges]),
    ("github.com/google/go-cmp/cmp", "Diff Equal", &[NeverMerges]),
    ("github.com/golang/mock/gomock go.uber.org/mock/gomock", "Call", &[NeverMerges]),
];

/// The functions of the codecs above that read a value, and those that fill one.
pub(super) const ENCODERS: &str = "Encode Format IndentedJSON JSON JSONPretty Marshal MarshalAny \
    MarshalAnyToProto MarshalAppend MarshalFrom MarshalIndent MarshalText MarshalTextString MarshalTo \
    MarshalToString XML YAML";
pub(super) const DECODERS: &str = "Bind BindJSON BodyParser Decode DecodeFile DecodeJSON ShouldBind \
    ShouldBindJSON ShouldBindQuery Unmarshal UnmarshalAny UnmarshalExact UnmarshalFrom UnmarshalKey \
    UnmarshalMerge UnmarshalStrict UnmarshalString UnmarshalText UnmarshalTo WeakDecode";
