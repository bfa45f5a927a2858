//! The categories by which `buf.yaml` selects rules.

use crate::workspace::buf::Version;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Category {
    Minimal,
    Basic,
    Standard,
    Comments,
    UnaryRpc,
    // Only v1beta1 has these six.
    FileLayout,
    PackageAffinity,
    Sensible,
    StyleBasic,
    StyleStandard,
    Other,

    File,
    Package,
    WireJson,
    Wire,
    Csr,
}

impl Category {
    /// A category with two names has its present one first.
    pub const NAMES: [(&str, Self); 18] = [
        ("MINIMAL", Self::Minimal),
        ("BASIC", Self::Basic),
        ("STANDARD", Self::Standard),
        ("DEFAULT", Self::Standard),
        ("COMMENTS", Self::Comments),
        ("UNARY_RPC", Self::UnaryRpc),
        ("FILE_LAYOUT", Self::FileLayout),
        ("PACKAGE_AFFINITY", Self::PackageAffinity),
        ("SENSIBLE", Self::Sensible),
        ("STYLE_BASIC", Self::StyleBasic),
        ("STYLE_STANDARD", Self::StyleStandard),
        ("STYLE_DEFAULT", Self::StyleStandard),
        ("OTHER", Self::Other),
        ("FILE", Self::File),
        ("PACKAGE", Self::Package),
        ("WIRE_JSON", Self::WireJson),
        ("WIRE", Self::Wire),
        ("CSR", Self::Csr),
    ];

    /// Whether selecting this one selects all of `other`.
    fn covers(self, other: Self) -> bool {
        let parts: &[Self] = match self {
            Self::Standard => &[Self::Basic, Self::StyleStandard],
            Self::Basic => &[Self::Minimal, Self::StyleBasic],
            Self::Minimal => &[Self::FileLayout, Self::PackageAffinity, Self::Sensible],
            Self::StyleStandard => &[Self::StyleBasic],
            _ => &[],
        };
        self == other || parts.iter().any(|part| part.covers(other))
    }
}

/// The narrowest categories that a rule is in, under each version of `buf.yaml`.
#[derive(Clone, Copy)]
pub struct Categories {
    v1beta1: &'static [Category],
    v1: &'static [Category],
    v2: &'static [Category],
}

impl Categories {
    pub const fn of(categories: &'static [Category]) -> Self {
        Self { v1beta1: categories, v1: categories, v2: categories }
    }

    pub const fn since_v1(categories: &'static [Category]) -> Self {
        Self { v1beta1: &[], v1: categories, v2: categories }
    }

    pub const fn since_v2(categories: &'static [Category]) -> Self {
        Self { v1beta1: &[], v1: &[], v2: categories }
    }

    pub const fn in_v1beta1(self, categories: &'static [Category]) -> Self {
        Self { v1beta1: categories, ..self }
    }

    pub fn include(self, category: Category, version: Version) -> bool {
        let own = match version {
            Version::V1Beta1 => self.v1beta1,
            Version::V1 => self.v1,
            Version::V2 => self.v2,
        };
        own.iter().any(|own| category.covers(*own))
    }

    /// As `buf.yaml` spells them.
    pub fn names(self, version: Version) -> Vec<&'static str> {
        let mut found: Vec<(&str, Category)> = Category::NAMES.to_vec();
        found.retain(|(_, category)| self.include(*category, version));
        found.dedup_by_key(|(_, category)| *category);
        found.into_iter().map(|(name, _)| name).collect()
    }
}
