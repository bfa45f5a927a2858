//! The rules that each want one spelling for one kind of declaration.

use super::spelling::Spelling::{self, *};
use super::{Scope, rule};
use crate::base::finding::Finding;
use crate::rules::Category::{Basic, StyleBasic};
use crate::rules::{Categories, Rule};
use crate::schema::Element::{self, *};

macro_rules! spelled {
    ($id:literal, $spelling:expr, $elements:expr, $summary:literal, $wrong:literal => $right:literal) => {
        rule(
            $id,
            Categories::of(&[Basic]).in_v1beta1(&[StyleBasic]),
            |scope| misspelled(scope, $spelling, &$elements),
            $summary,
            concat!(
                "Generators expect this spelling, and derive each language's own from it.\n\n",
                concat!("```diff\n-", $wrong, "\n+", $right, "\n```\n")
            ),
        )
    };
}

pub static RULES: &[Rule] = &[
    spelled!("enum-pascal-case", Pascal, [Enum], "An enum's name is not in PascalCase.", "enum order_state {" => "enum OrderState {"),
    spelled!("enum-value-upper-snake-case", UpperSnake, [EnumValue], "An enum value's name is not in UPPER_SNAKE_CASE.", "StatePaid = 1;" => "STATE_PAID = 1;"),
    spelled!("field-lower-snake-case", LowerSnake, [Field, Extension], "A field's name is not in lower_snake_case.", "string userName = 1;" => "string user_name = 1;"),
    spelled!("message-pascal-case", Pascal, [Message], "A message's name is not in PascalCase.", "message line_item {" => "message LineItem {"),
    spelled!("oneof-lower-snake-case", LowerSnake, [Oneof], "A oneof's name is not in lower_snake_case.", "oneof PaymentMethod {" => "oneof payment_method {"),
    spelled!("rpc-pascal-case", Pascal, [Rpc], "An RPC's name is not in PascalCase.", "rpc get_cart(GetCartRequest) returns (GetCartResponse);" => "rpc GetCart(GetCartRequest) returns (GetCartResponse);"),
    spelled!("service-pascal-case", Pascal, [Service], "A service's name is not in PascalCase.", "service cart_service {" => "service CartService {"),
];

fn misspelled(scope: &Scope<'_>, spelling: Spelling, elements: &[Element]) -> Vec<Finding> {
    let findings = scope.declarations(elements).filter_map(|declared| {
        let expected = Some(spelling.spell(declared.name)).filter(|expected| expected != declared.name)?;
        let message = format!("{declared} is not in {}", spelling.name());
        let finding = Finding::new(declared.subject(), declared.at_name(), message);
        Some(finding.label(format!("expected {}", spelling.name())).help(super::rename_to(&expected)))
    });
    findings.collect()
}
