//! The user's code as one text, in which the patterns of a judge's rules are looked for.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::base::{files, text};
use crate::settings::{Allowance, Pattern, Rule};
use crate::source::lexer::{Kind, tokenize};
use crate::source::{self, Syntax};

/// The most places that are named for one rule.
const MAX_PLACES: usize = 3;

pub struct Listing {
    /// Comments are blanked out, and every byte is still at its offset.
    text: String,
    literals: Vec<Range<usize>>,
    /// Where each line came from.
    places: Vec<Place>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    /// This is relative to the folder in which the compiler runs.
    pub file: PathBuf,
    pub line: usize,
}

impl Listing {
    /// `code` has one line for each of `places`.
    pub fn new(code: &[u8], places: Vec<Place>, syntax: Syntax) -> Self {
        let mut bytes = code.to_vec();
        let mut literals = Vec::new();
        for token in tokenize(code, syntax) {
            match token.kind {
                Kind::Literal => literals.push(token.range()),
                Kind::Comment => {
                    let letters = bytes[token.range()].iter_mut().filter(|byte| **byte != b'\n');
                    letters.for_each(|byte| *byte = b' ');
                }
                _ => {}
            }
        }
        // The source may be in any encoding.
        let ascii = |byte: u8| if byte.is_ascii() { char::from(byte) } else { '?' };
        let text = bytes.into_iter().map(ascii).collect();
        Self { text, literals, places }
    }

    /// A file that cannot be read is left for the compiler to report.
    pub fn of_files(paths: &[PathBuf], folder: &Path, syntax: Syntax) -> Self {
        let mut code = Vec::new();
        let mut places = Vec::new();
        for path in paths {
            let content = source::read(path).unwrap_or_default();
            let file = files::normalize(path.strip_prefix(folder).unwrap_or(path));
            let lines = 1..=text::line_at(&content, content.len());
            places.extend(lines.map(|line| Place {
                file: file.clone(),
                line,
            }));
            code.extend(content);
            code.push(b'\n');
        }
        Self::new(&code, places, syntax)
    }

    pub fn contains(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    pub fn is_exempt_from(&self, rule: &Rule) -> bool {
        !self.ranges_of(rule.unless.as_ref()).is_empty()
    }

    /// Returns `file:line` for the first places where a rule applies.
    pub fn find(&self, rule: &Rule) -> Vec<String> {
        let mut matches = self.ranges_of(rule.code.as_ref());
        if matches.is_empty() || self.is_exempt_from(rule) {
            return Vec::new();
        }
        let exceptions = self.ranges_of(rule.except.as_ref());
        matches.retain(|range| !self.is_in_literal(range.start) && !overlaps_any(range, &exceptions));
        matches.truncate(MAX_PLACES);
        let mut found: Vec<String> = matches
            .iter()
            .filter_map(|range| self.places.get(text::line_at(&self.text, range.start) - 1))
            .map(|place| format!("{}:{}", place.file.display(), place.line))
            .collect();
        found.dedup();
        found
    }

    /// Returns the ranges that an allowance matches, in order, each with its new text.
    pub fn replacements(&self, allowance: &Allowance) -> Vec<(Range<usize>, String)> {
        let Some(Pattern(pattern)) = &allowance.code else {
            return Vec::new();
        };
        let mut replacements = Vec::new();
        for groups in pattern.captures_iter(&self.text) {
            let Some(whole) = groups.get(0) else { continue };
            if self.is_in_literal(whole.start()) == allowance.in_strings {
                let mut text = String::new();
                groups.expand(allowance.replacement.as_deref().unwrap_or("$0"), &mut text);
                replacements.push((whole.range(), text));
            }
        }
        replacements
    }

    fn is_in_literal(&self, offset: usize) -> bool {
        overlaps_any(&(offset..offset + 1), &self.literals)
    }

    fn ranges_of(&self, pattern: Option<&Pattern>) -> Vec<Range<usize>> {
        let matches = pattern.into_iter().flat_map(|pattern| pattern.0.find_iter(&self.text));
        matches.map(|found| found.range()).collect()
    }
}

/// `others` are sorted, and do not overlap each other.
fn overlaps_any(range: &Range<usize>, others: &[Range<usize>]) -> bool {
    let next = others.partition_point(|other| other.end <= range.start);
    others.get(next).is_some_and(|other| other.start < range.end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Judge;

    fn has_pitfall(judge: &str, code: &str) -> bool {
        let judge = Judge::find(judge, &[]).unwrap().unwrap();
        let place = Place {
            file: "a.cpp".into(),
            line: 1,
        };
        let listing = Listing::new(code.as_bytes(), vec![place], Syntax::C);
        let mut rules = judge.pitfalls.values().filter(|rule| rule.languages.is_none());
        rules.any(|rule| !listing.find(rule).is_empty())
    }

    #[test]
    fn only_a_format_of_printf_is_the_pitfall_of_poj() {
        for (code, expected) in [
            (r#"printf("%.2lf\n", x);"#, true),
            (r#"sprintf(s + f(1), "%d%% " "%8lf", n, x);"#, true),
            (r#"fprintf(stdout, "\"%lf", x);"#, true),
            (r#"scanf("%lf", &x), printf("%f", x), scanf("%lf", &x);"#, false),
            (r#"printf("100%%lf %Lf %ld"); // printf("%lf")"#, false),
            ("long x;", false),
        ] {
            assert_eq!(has_pitfall("poj", code), expected, "{code}");
        }
    }

    #[test]
    fn only_a_plain_long_is_the_pitfall_of_codeforces() {
        assert!(has_pitfall("codeforces", "long long a; unsigned long int b;"));
        let fine = "long long a; long double b; long unsigned long c; int along; puts(\"long\"); /* long */";
        assert!(!has_pitfall("codeforces", fine));
    }
}
