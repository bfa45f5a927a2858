//! What the functions outside the checkout do, by their exact names. One that is not here may do anything.

use crate::base::names::lists;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Role {
    /// Encodes or decodes by the names and tags of Go's fields.
    StructCodec,
    /// Spells fields by their JSON names unless it is told otherwise, and enum values by their own.
    ProtoJson,
    TextFormat,
    /// Encodes or decodes a message in protobuf's own format.
    Wire,
    /// Gives a value through which members are found by name.
    Reflection,
    Template,
    Any,
    /// Makes a field mask of its first argument's paths.
    Mask,
    /// Makes a string, in which an enum is its value's name.
    Formatting,
    /// Writes for people, who can read a new name as well as the old one.
    Logging,
}

/// A role, packages without their major version, and the functions and methods that have it. None means all.
const TABLE: &[(Role, &str, &str)] = &[
    (
        Role::StructCodec,
        "encoding/json encoding/xml encoding/gob gopkg.in/yaml go.yaml.in/yaml sigs.k8s.io/yaml \
         github.com/ghodss/yaml github.com/goccy/go-yaml github.com/goccy/go-json github.com/json-iterator/go \
         github.com/bytedance/sonic github.com/BurntSushi/toml github.com/pelletier/go-toml \
         github.com/mitchellh/mapstructure github.com/go-viper/mapstructure github.com/vmihailenco/msgpack \
         github.com/hashicorp/go-msgpack/codec github.com/ugorji/go/codec github.com/fxamacker/cbor \
         go.mongodb.org/mongo-driver/bson github.com/jinzhu/copier",
        "",
    ),
    (
        Role::StructCodec,
        "github.com/gin-gonic/gin github.com/labstack/echo github.com/gofiber/fiber github.com/go-chi/render \
         github.com/spf13/viper",
        "JSON IndentedJSON JSONPretty YAML XML Bind BindJSON ShouldBind ShouldBindJSON ShouldBindQuery \
         BodyParser DecodeJSON Unmarshal UnmarshalExact UnmarshalKey",
    ),
    (
        Role::ProtoJson,
        "google.golang.org/protobuf/encoding/protojson github.com/golang/protobuf/jsonpb \
         github.com/gogo/protobuf/jsonpb buf.build/go/protoyaml",
        "",
    ),
    (Role::TextFormat, "google.golang.org/protobuf/encoding/prototext", ""),
    (
        Role::TextFormat,
        "github.com/golang/protobuf/proto github.com/gogo/protobuf/proto",
        "MarshalText MarshalTextString CompactText CompactTextString UnmarshalText",
    ),
    (
        Role::Wire,
        "google.golang.org/protobuf/proto github.com/golang/protobuf/proto github.com/gogo/protobuf/proto \
         github.com/cosmos/gogoproto/proto google.golang.org/protobuf/encoding/protodelim",
        "Marshal MarshalAppend MarshalTo Unmarshal UnmarshalFrom UnmarshalMerge",
    ),
    (Role::Reflection, "reflect", "ValueOf TypeOf Indirect"),
    (Role::Template, "text/template html/template", "Execute ExecuteTemplate"),
    (Role::Any, "google.golang.org/protobuf/types/known/anypb", ""),
    (
        Role::Any,
        "github.com/golang/protobuf/ptypes github.com/gogo/protobuf/types github.com/containerd/typeurl \
         google.golang.org/grpc/status connectrpc.com/connect",
        "MarshalAny MarshalAnyToProto UnmarshalAny UnmarshalTo WithDetails NewErrorDetail",
    ),
    (Role::Mask, "google.golang.org/protobuf/types/known/fieldmaskpb", "New Append"),
    (Role::Formatting, "fmt", "Sprint Sprintf"),
    (Role::Logging, "fmt", "Errorf Print Printf Println"),
    (Role::Logging, "google.golang.org/grpc/status", "Error Errorf New Newf"),
    (
        Role::Logging,
        "errors log log/slog testing github.com/pkg/errors go.uber.org/zap github.com/sirupsen/logrus \
         github.com/rs/zerolog github.com/rs/zerolog/log k8s.io/klog github.com/golang/glog \
         github.com/go-logr/logr github.com/hashicorp/go-hclog github.com/go-kit/log github.com/go-kit/log/level",
        "",
    ),
];

/// The functions of the codecs above that read a value, and those that fill one.
const ENCODERS: &str = "Encode Format IndentedJSON JSON JSONPretty Marshal MarshalAny MarshalAnyToProto MarshalAppend \
    MarshalFrom MarshalIndent MarshalText MarshalTextString MarshalTo MarshalToString XML YAML";
const DECODERS: &str = "Bind BindJSON BodyParser Decode DecodeFile DecodeJSON ShouldBind ShouldBindJSON ShouldBindQuery \
    Unmarshal UnmarshalAny UnmarshalExact UnmarshalFrom UnmarshalKey UnmarshalMerge UnmarshalStrict UnmarshalString UnmarshalText \
    UnmarshalTo WeakDecode";

/// The methods by which a stream of gRPC or connect takes or gives a message, and those by which the code of
/// gogo or vtproto encodes one. Go knows an interface by its methods, so the package does not matter.
const CARRYING_METHODS: &str = "CloseAndReceive CloseAndRecv Msg Receive Recv RecvMsg Send SendAndClose SendMsg \
    Marshal MarshalTo MarshalToSizedBuffer MarshalVT Unmarshal UnmarshalVT";

impl Role {
    /// Of the function, or the method, `name` of `package`.
    pub fn of(package: &str, name: &str) -> Option<Self> {
        let package: String = without_version(package);
        let mut rows = TABLE.iter().filter(|(_, packages, _)| lists(packages, &package));
        rows.find(|(_, _, names)| names.is_empty() || lists(names, name)).map(|(role, ..)| *role)
    }

    fn is_codec(self) -> bool {
        matches!(self, Self::StructCodec | Self::ProtoJson | Self::TextFormat | Self::Wire | Self::Any)
    }
}

pub fn encodes(package: &str, name: &str) -> bool {
    lists(ENCODERS, name) && Role::of(package, name).is_some_and(Role::is_codec)
}

pub fn decodes(package: &str, name: &str) -> bool {
    lists(DECODERS, name) && Role::of(package, name).is_some_and(Role::is_codec)
}

/// Whether it makes text of what it is given, and changes none of it.
pub fn prints(package: &str, name: &str) -> bool {
    matches!(Role::of(package, name), Some(Role::Formatting | Role::Logging))
}

pub fn is_carrying_method(name: &str) -> bool {
    lists(CARRYING_METHODS, name)
}

/// `gopkg.in/yaml` for `gopkg.in/yaml.v3`, and `k8s.io/klog` for `k8s.io/klog/v2`.
fn without_version(package: &str) -> String {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let package: &str =
        package.rsplit_once('.').filter(|(_, end)| is_version(end)).map_or(package, |(start, _)| start);
    package.split('/').filter(|part| !is_version(part)).collect::<Vec<&str>>().join("/")
}
