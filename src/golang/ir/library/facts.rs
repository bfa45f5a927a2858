//! What can be known of a function whose code is not read.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Fact {
    Does(Effect),
    Is(Role),
    /// It takes values of any type, and makes text of them.
    Prints,
    /// It gives a pointer to its argument, as `proto.Int64` does.
    Boxes,
    /// It gives its argument as another type, as `durationpb.New` does.
    Wraps,
    /// Its result still refers to what its argument did, as that of `slices.Clone`.
    Shares,
    /// It only reads a message that it is given, or else empties it first.
    NeverMerges,
    /// It merges into its first argument, and only reads the others.
    MergesIntoFirst,
    /// It turns a value into JSON or YAML, or back.
    CodesText,
    /// A constant that it takes is a unit or a format, and so suits any value.
    TakesFormat,
    /// It takes any value of its parameter's type. An unlisted one with no error to give may panic instead.
    NeverFails,
    /// It panics where another function would give an error.
    Panics,
    /// The function that calls it does not go on.
    Exits,
    /// It fails a test.
    Fails,
    /// It fails a test unless its arguments are as expected.
    Asserts,
}

/// What running some code does, from the least to the most.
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

/// What it does with the names of a message's members.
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
