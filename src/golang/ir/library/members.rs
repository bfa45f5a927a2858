//! Methods and fields that are known by name alone, as they are the same on many types: those that plugins
//! generate, and those of the values that messages hold.

use crate::base::names::lists;
use crate::base::paths;

/// Whether a stream of gRPC or connect takes or gives a message by this method, or the code of gogo or vtproto
/// encodes one. Go knows an interface by its methods, so the package does not matter.
pub fn is_carrying_method(name: &str) -> bool {
    lists(
        "CloseAndReceive CloseAndRecv Msg Receive Recv RecvMsg Send SendAndClose SendMsg Marshal MarshalTo \
         MarshalToSizedBuffer MarshalVT Unmarshal UnmarshalVT",
        name,
    )
}

/// Whether this generated method writes to its message without emptying it first, or lets reflection do so.
pub fn is_merging_method(name: &str) -> bool {
    lists("ProtoReflect Unmarshal UnmarshalJSON UnmarshalVT UnmarshalVTUnsafe XXX_Merge XXX_Unmarshal", name)
}

/// Whether this generated method gives the descriptor of its type, or a way to it.
pub fn is_reflecting_method(name: &str) -> bool {
    lists("Descriptor ProtoReflect", name)
}

/// Whether this method of `reflect` or `protoreflect` finds a member by its name.
pub fn is_lookup_method(name: &str) -> bool {
    lists("ByName ByTextName FieldByName FieldByNameFunc MethodByName", name)
}

/// The options under which protobuf's JSON has the schema's names.
pub const PROTO_NAME_OPTIONS: [&str; 2] = ["UseProtoNames", "OrigName"];

/// A function that mentions one of these is handed the messages of every RPC.
pub const INTERCEPTOR_TYPES: [&str; 3] = ["UnaryServerInfo", "UnaryInvoker", "AnyRequest"];

/// Whether `package` declares *library values*: times, Kubernetes' objects or the well-known types.
pub fn has_values(package: &str) -> bool {
    let roots = ["time", "k8s.io/api", "k8s.io/apimachinery/pkg", "google.golang.org/protobuf/types/known"];
    roots.iter().any(|root| paths::below(package, root).is_some())
}

/// Whether this method of a library value changes nothing, and gives a result that shares nothing with it.
/// `Time.Add` gives a result and changes nothing, and `Quantity.Add` is the other way round.
pub fn is_reading_method(name: &str, is_result_used: bool) -> bool {
    let always: &str = "After AsDuration AsTime Before Cmp DeepCopy Equal Format GetName GetNamespace GetNanos \
        GetSeconds GetUID Hours In IntValue IsValid IsZero Local Location Marshal Microseconds Milliseconds \
        MilliValue Minutes Nanoseconds Round Seconds Sign Size String Truncate Unix UnixMilli UnixNano UTC Value";
    lists(always, name) || (is_result_used && lists("Add Sub", name))
}

/// Whether this field of a library value holds a string, a number or a time.
pub fn is_flat_field(name: &str) -> bool {
    lists(
        "Duration GenerateName Generation IntVal Name Namespace Nanos ResourceVersion Seconds StrVal Time UID",
        name,
    )
}

/// Whether this method or field of a library value gives the same time or duration as another type.
pub fn is_unwrapper(name: &str) -> bool {
    lists("AsDuration AsTime Duration Local Time UTC", name)
}
