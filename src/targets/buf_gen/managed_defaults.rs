//! The values that managed mode derives from a file's name and package.

use camino::Utf8Path;

use crate::base::paths;

/// The words that PHP does not allow in a namespace.
const PHP_RESERVED: &str = "abstract and arithmeticerror array as assertionerror bool break callable case catch \
    class clone closure const continue declare default die directory divisionbyzeroerror do echo else elseif \
    empty enddeclare endfor endforeach endif endswitch endwhile error errorexception eval exception exit \
    extends false final finally float fn for foreach function generator global goto if implements include \
    include_once instanceof insteadof int interface isset iterable list match namespace new null or \
    parseerror print private protected public require require_once return static string switch throw \
    throwable trait true try typeerror unset use var void while xor yield";

/// A file as the rules see it.
pub struct Subject<'a> {
    pub path: &'a Utf8Path,
    pub name: &'a str,
    pub package: &'a str,
}

#[derive(Clone, Copy, Default)]
pub struct Affixes<'a> {
    pub prefix: &'a str,
    pub suffix: &'a str,
}

impl Affixes<'_> {
    pub fn usual(option: &str) -> Self {
        Self { prefix: if option == "java_package" { "com" } else { "" }, suffix: "" }
    }

    fn around(self, parts: impl Iterator<Item = String>, separator: &str) -> String {
        let all = [self.prefix.to_owned()].into_iter().chain(parts).chain([self.suffix.to_owned()]);
        all.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
    }
}

pub fn value(option: &str, subject: &Subject<'_>, affixes: Affixes<'_>) -> Option<String> {
    let parts = || subject.package.split('.');
    let name = Utf8Path::new(subject.name);
    Some(match option {
        "java_outer_classname" => pascal_case(name.file_name()?),
        "go_package" if !affixes.prefix.is_empty() => {
            let path = paths::slashed(affixes.prefix.trim_end_matches('/'), paths::folder_of(name).as_str());
            let path = path.trim_start_matches("./");
            match parts().collect::<Vec<_>>()[..] {
                [.., package, version] if is_version(version) => format!("{path};{package}{version}"),
                _ => path.to_owned(),
            }
        }
        _ if subject.package.is_empty() => return None,
        "java_package" if !(affixes.prefix.is_empty() && affixes.suffix.is_empty()) => {
            affixes.around(parts().map(str::to_owned), ".")
        }
        "objc_class_prefix" => objc_prefix(subject.package),
        "csharp_namespace" => affixes.around(parts().map(pascal_case), "."),
        "ruby_package" => affixes.around(parts().map(pascal_case), "::"),
        "php_namespace" => affixes.around(parts().map(php_name), "\\"),
        "php_metadata_namespace" => {
            let suffix = if affixes.suffix.is_empty() { "GPBMetadata" } else { affixes.suffix };
            Affixes { prefix: "", suffix }.around(parts().map(php_name), "\\")
        }
        _ => return None,
    })
}

/// Capitalises each word, and leaves its other letters as they are.
fn pascal_case(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(['.', '-', '_', ' ']).map(capitalised).collect()
}

fn php_name(part: &str) -> String {
    let is_reserved = PHP_RESERVED.split(' ').any(|word| word.eq_ignore_ascii_case(part));
    pascal_case(part) + if is_reserved { "_" } else { "" }
}

fn objc_prefix(package: &str) -> String {
    let named =
        package.rsplit_once('.').filter(|(_, last)| is_version(last)).map_or(package, |(rest, _)| rest);
    let initials: String = named.split('.').filter_map(|part| part.chars().next()).collect();
    match format!("{:X<3}", initials.to_uppercase()) {
        // Protobuf's own.
        prefix if prefix == "GPB" => "GPX".to_owned(),
        prefix => prefix,
    }
}

/// `v1`, `v1beta2`, `v1p1alpha` or `v1testfoo`.
fn is_version(part: &str) -> bool {
    let is_number = |digits: &str| digits.parse::<u32>().is_ok_and(|number| number > 0);
    let Some(version) = part.strip_prefix('v') else { return false };
    if let Some((major, _)) = version.split_once("test") {
        return is_number(major);
    }
    match version.split_once("alpha").or_else(|| version.split_once("beta")) {
        Some((release, count)) => {
            release.splitn(2, 'p').all(is_number) && (count.is_empty() || is_number(count))
        }
        None => is_number(version),
    }
}
