//! The Go types that serve a service: the structs that embed its `Unimplemented…` type. Any other server stops
//! compiling when the service gains an RPC.

use anyhow::Result;

use super::{GoTree, Tests, Workspace};
use crate::base::paths;
use crate::base::source::{Location, Source};
use crate::golang::go_name;
use crate::golang::syntax::Declaration;
use crate::golang::typed::{GoType, PackageFile, Program, TypeName};
use crate::schema::{Method, ProtoFile, Schema, Service};
use crate::toolchain::Toolchain;

pub struct Server<'a> {
    pub name: String,
    /// Of that name.
    pub location: Location,
    /// The RPCs that it leaves to the embedded type.
    pub unhandled: Vec<&'a Method>,
}

impl Workspace {
    /// Tests are left out, as their servers handle only what they need.
    pub fn servers_of<'a>(
        &self,
        schema: &Schema,
        file: &ProtoFile,
        service: &'a Service,
        toolchain: &Toolchain,
    ) -> Result<Vec<Server<'a>>> {
        let tree: GoTree<'_> = GoTree::new(self, file.path(), toolchain, Tests::Excluded)?;
        let (program, packages): (Program<'_>, Vec<String>) =
            (tree.program(schema), tree.generated_packages(file));
        let stem: String = format!("Unimplemented{}", go_name(service.name.last()));
        // grpc-go writes the type beside the messages, and connect-go in a package below them.
        let is_fallback = |ty: &TypeName| {
            matches!(ty.name.strip_prefix(&stem), Some("Server" | "Handler"))
                && packages.iter().any(|package| paths::below(&ty.package, package).is_some())
        };
        let mut servers: Vec<Server<'a>> = Vec::new();
        for syntax in tree.users(&packages, &tree.files(), &|source: &Source| source.text.contains(&stem)) {
            let PackageFile { syntax, package, .. } = program.adopt(syntax?);
            for declaration in &syntax.declarations {
                let Declaration::Type(spec) = declaration else { continue };
                let name: &str = syntax.text(&spec.name);
                let ty: GoType = GoType::named(TypeName::new(package.clone(), name));
                let GoType::Struct(members) = program.underlying(&ty) else { continue };
                if !members
                    .fields
                    .iter()
                    .any(|it| it.is_embedded && it.ty.pointee().name().is_some_and(is_fallback))
                {
                    continue;
                }
                let is_unhandled = |rpc: &&Method| {
                    let handler = program.select(&ty, &go_name(rpc.name.last()));
                    handler.is_none_or(|handler| handler.owner.as_ref().is_some_and(is_fallback))
                };
                let unhandled: Vec<&Method> = service.methods.iter().filter(is_unhandled).collect();
                servers.push(Server { name: name.to_owned(), location: syntax.at(&spec.name), unhandled });
            }
        }
        Ok(servers)
    }
}
