//! Puts on a finding what the base and the search for a witness say about its gap.

use crate::base::finding::{Evidence, Finding};
use crate::base::source::Location;
use crate::drift::{Actor, Answer, ComparedField, Comparison, Conversion, Obstacle, Verdict, Witness};

/// `None` if the base has the gap too, if nothing sets the field, or if nothing reads it. A configured pair needs
/// no witness.
pub(super) fn witnessed<'a>(
    mut finding: Finding,
    comparison: &Comparison<'a>,
    go_field: &ComparedField<'a>,
    conversion: Option<&Conversion>,
) -> Option<Finding> {
    let (verdict, witness) =
        (comparison.verdict(go_field, conversion), comparison.witness(go_field, conversion));
    if verdict == Verdict::Old || witness.is_some_and(Witness::is_refuted) {
        return None;
    }
    if verdict.is_error() {
        finding.evidence = Evidence::Change;
    } else if let Some(proven) = witness.filter(|witness| witness.is_proven()) {
        finding.evidence = Evidence::Witness { losses: proven.losses };
    }
    let Some(Witness { set, lost, read, .. }) = witness else { return Some(finding) };
    finding = with_answer(finding, set, "set", "decoded");
    finding = match lost {
        // A crossed copy is a line within its conversion.
        Answer::Yes(..) if conversion.is_some() => {
            let place: Location = finding.location.clone();
            finding.related(place, "lost here")
        }
        // The base shows that this conversion had a use for the field.
        Answer::Unknown(_) if verdict.is_error() => finding,
        _ => with_answer(finding, lost, "lost", "lost"),
    };
    Some(with_answer(finding, read, "read", "encoded"))
}

fn with_answer(mut finding: Finding, answer: &Answer, verb: &str, by_codec: &str) -> Finding {
    match answer {
        Answer::Yes(place, actor) => {
            let message = match actor {
                Actor::Code => format!("{verb} here"),
                Actor::Codec => format!("{by_codec} here"),
                Actor::OtherEnd => format!("{verb} at the other end of this"),
                Actor::OtherModule => format!("{verb} by other modules, through this"),
            };
            finding.related(place.clone(), message)
        }
        Answer::Unknown(obstacle) => {
            finding.label += &match obstacle {
                Obstacle::Untraced => format!("; it was not seen to be {verb}"),
                Obstacle::Refilled => "; later code may fill it again".to_owned(),
                Obstacle::Replaced => "; that value may be meant".to_owned(),
                Obstacle::Excerpt => "; the code may want only a part of the value".to_owned(),
                Obstacle::Budget => format!("; the search for where it is {verb} reached its limit"),
            };
            finding
        }
        Answer::No => finding,
    }
}
