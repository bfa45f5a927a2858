//! What packages outside the checkout do with a message, by their exact paths. Any other is trusted to go by
//! no name that it is not given.

use crate::golang::typed::TypeName;
use crate::schema::Element;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Role {
    /// Encodes or decodes by the names and tags of Go's fields.
    StructCodec,
    /// Spells fields by their JSON names unless it is told otherwise, and enum values by their own.
    ProtoJson,
    TextFormat,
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
         BodyParser DecodeJSON Unmarshal UnmarshalKey",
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

/// The methods of a generated type that give its descriptor.
pub const REFLECTING_METHODS: [&str; 2] = ["ProtoReflect", "Descriptor"];

/// The methods of `reflect` and `protoreflect` that find a member by its name.
pub const LOOKUPS: [&str; 5] = ["FieldByName", "FieldByNameFunc", "MethodByName", "ByName", "ByTextName"];

/// The options under which JSON has the schema's names.
pub const PROTO_NAME_OPTIONS: [&str; 2] = ["UseProtoNames", "OrigName"];

/// A function that mentions one of these is handed the messages of every RPC.
pub const INTERCEPTOR_TYPES: [&str; 3] = ["UnaryServerInfo", "UnaryInvoker", "AnyRequest"];

impl Role {
    pub fn of(function: &TypeName) -> Option<Self> {
        let package: String = without_version(&function.package);
        let has = |list: &str, wanted: &str| list.split_whitespace().any(|word| word == wanted);
        let mut rows = TABLE.iter().filter(|(_, packages, _)| has(packages, &package));
        rows.find(|(_, _, names)| names.is_empty() || has(names, &function.name)).map(|(role, ..)| *role)
    }

    /// Whether the encoding always holds the name of such an element.
    pub fn spells_out(self, element: Element) -> bool {
        matches!(
            (self, element),
            (Self::StructCodec, Element::Field | Element::Oneof)
                | (Self::ProtoJson, Element::EnumValue)
                | (Self::TextFormat, Element::Field | Element::EnumValue)
        )
    }
}

/// `gopkg.in/yaml` for `gopkg.in/yaml.v3`, and `k8s.io/klog` for `k8s.io/klog/v2`.
fn without_version(package: &str) -> String {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let package: &str =
        package.rsplit_once('.').filter(|(_, end)| is_version(end)).map_or(package, |(start, _)| start);
    package.split('/').filter(|part| !is_version(part)).collect::<Vec<&str>>().join("/")
}
