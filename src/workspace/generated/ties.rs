//! Which `.proto` file a generated file came from.

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};

use super::{GeneratedFile, Index, Proto, source_names};
use crate::base::paths;

/// How well a source fits an output. The fields are in the order of their weight.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Fit {
    /// It lies beside the output, or its `go_package` leads there.
    is_placed: bool,
    has_whole_name: bool,
    shared_names: usize,
    nearness: usize,
}

impl Index {
    pub fn source_of(&self, output: &GeneratedFile) -> Option<&Proto> {
        if !output.is_go() && !output.has_gateway_name() {
            return self.source_of_non_go(output);
        }
        if !output.holds_messages {
            return self.source_by_messages(output).or_else(|| {
                let (path, _) = self.best_fit(output).filter(|_| output.is_go())?;
                self.proto(path)
            });
        }
        let (path, is_placed) = self.best_fit(output)?;
        // A source that has code in its own place is no source of a copy elsewhere.
        let has_rival = || self.messages_for(path).any(|(_, is_placed)| is_placed);
        self.proto(path).filter(|_| *is_placed || !has_rival())
    }

    /// The output that holds the messages of `proto`.
    pub fn messages_of(&self, proto: &Utf8Path) -> Option<&GeneratedFile> {
        let first_placed = self.messages_for(proto).min_by_key(|(_, is_placed)| !is_placed);
        first_placed.map(|(output, _)| output)
    }

    /// The outputs with messages that `proto` fits best, each with whether it is placed.
    fn messages_for<'a>(&'a self, proto: &Utf8Path) -> impl Iterator<Item = (&'a GeneratedFile, bool)> {
        let namesakes = self.files_named(&format!("{}.pb.go", proto.file_stem().unwrap_or_default()));
        namesakes.filter(|output| output.holds_messages).filter_map(move |output| {
            let (path, is_placed) = self.best_fit(output)?;
            (path.as_str() == proto.as_str()).then_some((output, *is_placed))
        })
    }

    fn best_fit<'o>(&self, output: &'o GeneratedFile) -> Option<&'o (Utf8PathBuf, bool)> {
        let search = || {
            let by_own_name = || Some(format!("{}.proto", output.path.file_name()?.split('.').next()?));
            let name = Utf8PathBuf::from(output.source_name().map(str::to_owned).or_else(by_own_name)?);
            let namesakes = self.protos_named(name.file_name()?);
            let fits = namesakes.filter_map(|file| Some((self.fit(file, output, &name)?, file)));
            fits.max_by_key(|(fit, _)| *fit).map(|(fit, file)| (file.path.clone(), fit.is_placed))
        };
        output.best_fit.get_or_init(search).as_ref()
    }

    /// A shared file name is not enough: the place or the embedded descriptor must also tie the two.
    fn fit(&self, file: &Proto, output: &GeneratedFile, name: &Utf8Path) -> Option<Fit> {
        let folder = paths::folder_of(&output.path);
        let is_beside = file.folder() == folder;
        let aims_here = file.schema.go_import_path().is_some_and(|path| {
            let is_relative_way =
                !path.trim_matches(['.', '/']).is_empty() && folder.ends_with(path.trim_start_matches("./"));
            is_relative_way || self.go_import_path(&output.path).as_deref() == Some(path)
        });
        let has_whole_name = file.path.ends_with(name);
        let is_placed = is_beside || aims_here || (has_whole_name && mirrors(folder, name));

        let schema = output.schema.as_ref().filter(|_| file.parsed.is_some());
        let shared_names = schema.map_or(0, |schema| schema.names.intersection(&file.schema.names).count());
        let fits = match schema {
            Some(schema) if schema.package == file.schema.package => {
                let has_same_go_package =
                    schema.go_package.is_some() && schema.go_package == file.schema.go_package;
                // Without a package, one shared name such as `Request` says nothing.
                let has_its_names =
                    shared_names > 0 && (!schema.package.is_empty() || shared_names == schema.names.len());
                is_placed || (has_whole_name && (has_same_go_package || has_its_names))
            }
            Some(_) => (is_placed && shared_names > 0) || (is_beside && aims_here),
            // A source that does not parse has to be reported, and nothing is written from it.
            None if file.parsed.is_none() => is_placed || has_whole_name,
            None => is_placed,
        };
        let nearness = paths::shared_depth(&file.path, folder);
        fits.then_some(Fit { is_placed, has_whole_name, shared_names, nearness })
    }

    /// For an output without messages: the source of the messages that it belongs with.
    fn source_by_messages(&self, output: &GeneratedFile) -> Option<&Proto> {
        let names: Vec<String> = match output.source_name() {
            Some(name) => vec![Utf8Path::new(name).file_name()?.to_owned()],
            None => source_names(output.path.file_name()?).collect(),
        };
        let namesakes = names.iter().flat_map(|name| self.protos_named(name));
        let tied = namesakes.filter_map(|file| Some((self.closeness(output, file)?, file)));
        tied.min_by_key(|(closeness, _)| Reverse(*closeness)).map(|(_, file)| file)
    }

    /// `None` if `output` does not belong with the messages of `source`.
    fn closeness(&self, output: &GeneratedFile, source: &Proto) -> Option<usize> {
        let messages = self.messages_of(&source.path)?;
        let (folder, home) = (paths::folder_of(&output.path), paths::folder_of(&messages.path));
        let is_tied = if output.is_go() {
            let is_imported =
                self.go_import_path(&messages.path).is_some_and(|package| output.imports(&package));
            let is_named_alike = output
                .source_name()
                .is_some_and(|name| source.path.ends_with(name) || messages.source_name() == Some(name));
            folder == home || (is_named_alike && (is_imported || folder.parent() == Some(home)))
        } else {
            let name = Utf8Path::new(messages.source_name()?);
            folder == home
                || folder == source.folder()
                || mirrors(folder, name)
                || output.text().contains(&format!("\"title\": \"{name}\""))
        };
        is_tied.then(|| paths::shared_depth(folder, home) + usize::from(folder == home))
    }
}

/// Whether `folder` ends in the folders of `name`, as `gen/shop/v1` does for `shop/v1/cart.proto`.
fn mirrors(folder: &Utf8Path, name: &Utf8Path) -> bool {
    name.components().count() > 1 && folder.ends_with(paths::folder_of(name))
}
