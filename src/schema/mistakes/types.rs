//! Types that nothing defines, or that cannot stand where they do.

use rustc_hash::FxHashSet;

use super::Mistakes;
use crate::base::names;
use crate::schema::{FullName, Scalar, Service, TypeKind, TypeRef, well_known};

const MOST_COMPARED: usize = 200;

impl Mistakes<'_> {
    pub(super) fn check_types(&mut self) {
        let file = self.file;
        for (_, field) in file.fields() {
            self.must_be_defined(&field.full_name, &field.ty);
            if let Some(key) =
                field.map_key.as_ref().filter(|key| !key.scalar().is_some_and(Scalar::can_be_key))
            {
                let fact = format!("`{}` cannot be the key of a map", key.written);
                self.add(&field.full_name, &key.span, fact, "use an integer, `bool` or `string`");
            }
        }
        for extend in &file.extends {
            self.must_be_message(&extend.extendee.name, &extend.extendee);
        }
        for service in &file.services {
            self.check_payloads(service);
        }
    }

    /// An RPC's types are looked up from inside its service, where the RPCs' own names come first.
    fn check_payloads(&mut self, service: &Service) {
        let rpcs: FxHashSet<&str> = service.methods.iter().map(|method| method.name.last()).collect();
        for method in &service.methods {
            for ty in [&method.request.ty, &method.response.ty] {
                if rpcs.contains(ty.written.as_str()) {
                    let fact = format!("`{}` means the RPC of that name here, and not a message", ty.written);
                    self.add(
                        &method.name,
                        &ty.span,
                        fact,
                        &format!("write `.{}`, or rename one of them", ty.name),
                    );
                } else {
                    self.must_be_message(&method.name, ty);
                }
            }
        }
    }

    fn must_be_message(&mut self, user: &FullName, ty: &TypeRef) {
        if matches!(ty.kind, TypeKind::Scalar(_) | TypeKind::Enum) {
            self.add(user, &ty.span, format!("`{}` is not a message", ty.written), "name a message here");
        }
        self.must_be_defined(user, ty);
    }

    fn must_be_defined(&mut self, user: &FullName, ty: &TypeRef) {
        let is_hidden = || self.schema.visible_from(self.file).iter().any(|file| file.damage.may_hide(ty));
        if ty.is_undefined() && !is_hidden() {
            self.add(user, &ty.span, format!("`{}` is not defined", ty.written), &self.cure_for(ty));
        }
    }

    fn cure_for(&self, ty: &TypeRef) -> String {
        const IMPORT_IT: &str = "define it, or import the file that does";
        if let Some(import) = well_known::file_of(ty.name.as_str()) {
            return format!("add `import \"{import}\";`");
        }
        if ty.written.contains('.') && !ty.written.ends_with(ty.name.as_str()) {
            return format!(
                "here it means `{}`; put a dot in front to start from the root, or {IMPORT_IT}",
                ty.name
            );
        }
        let messages = self.file.messages.iter().map(|message| message.name.last());
        let known = messages.chain(self.file.enums.iter().map(|declared| declared.name.last()));
        // Comparing every undefined name with every type of a huge file would be quadratic.
        let near = known.take(MOST_COMPARED).filter(|name| strsim::osa_distance(name, ty.name.last()) <= 2);
        names::did_you_mean(ty.name.last(), near.filter(|name| *name != ty.written))
            .unwrap_or_else(|| IMPORT_IT.to_owned())
    }
}
