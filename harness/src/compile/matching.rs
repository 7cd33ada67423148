//! Matches a judge's rules against source code and compiler messages.

use std::ops::Range;

use crate::base::text;
use crate::settings::{Allowance, Compiler, Language, Pattern, Rule, Version, judge, language};
use crate::source::Syntax;
use crate::source::lexer::{Kind, tokenize};

/// A source that matches this may take a different preprocessor branch on the judge.
const ASKS_FOR_PLATFORM: &str = r"__has_include|\b_*WIN(32|64)\b|\b__(linux|unix|MINGW)|__GNUC__\s*[<>]";

/// Source text as patterns see it: with comments blanked out, and each byte still in its place.
pub struct Code {
    text: String,
    literals: Vec<Range<usize>>,
}

impl Code {
    pub fn new(source: &[u8], syntax: Syntax) -> Self {
        let mut bytes = source.to_vec();
        let mut literals = Vec::new();
        for token in tokenize(source, syntax) {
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
        Self { text, literals }
    }

    /// The number of the line that holds a byte, from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        text::line_at(&self.text, offset)
    }

    pub fn contains(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    fn is_in_literal(&self, offset: usize) -> bool {
        overlaps_any(&(offset..offset + 1), &self.literals)
    }

    fn ranges_of(&self, pattern: Option<&Pattern>) -> Vec<Range<usize>> {
        let Some(pattern) = pattern else { return Vec::new() };
        pattern.0.find_iter(&self.text).map(|found| found.range()).collect()
    }
}

/// `others` are sorted, and do not overlap each other.
fn overlaps_any(range: &Range<usize>, others: &[Range<usize>]) -> bool {
    let next = others.partition_point(|other| other.end <= range.start);
    others.get(next).is_some_and(|other| other.start < range.end)
}

impl Rule {
    /// The rule against the headers that the judge lacks, including the standard ones that its GCC is too old for.
    pub fn against_headers(compiler: &Compiler, language: &Language, imitated: Option<Version>) -> Option<Self> {
        let mut missing = compiler.missing_headers.clone();
        if let Some(version) = imitated
            && language.name == "cpp"
        {
            let newer = judge::gcc_headers()
                .into_iter()
                .filter(|(_, since)| *since > version.major);
            missing.extend(newer.map(|(header, _)| header));
        }
        if missing.is_empty() {
            return None;
        }
        let names: Vec<String> = missing.iter().map(|name| regex_lite::escape(name)).collect();
        let include = format!(r#"#\s*include\s*[<"]({})[>"]"#, names.join("|"));
        Some(Self {
            code: Pattern::try_from(include).ok(),
            unless: Pattern::try_from(ASKS_FOR_PLATFORM.to_owned()).ok(),
            why: "it does not have this header".into(),
            ..Self::default()
        })
    }

    /// `imitated` is the version of the judge's compiler, unless that itself is asked.
    pub fn is_for(&self, language: &Language, imitated: Option<Version>) -> bool {
        is_among(&language.name, self.languages.as_deref()) && self.gcc.includes(imitated)
    }

    pub fn excuses(&self, code: &Code) -> bool {
        !code.ranges_of(self.unless.as_ref()).is_empty()
    }

    /// The offset of each place where it applies to a whole source.
    pub fn find(&self, code: &Code) -> Vec<usize> {
        let mut found = code.ranges_of(self.code.as_ref());
        if found.is_empty() || self.excuses(code) {
            return Vec::new();
        }
        let exceptions = code.ranges_of(self.except.as_ref());
        found.retain(|range| !code.is_in_literal(range.start) && !overlaps_any(range, &exceptions));
        found.iter().map(|range| range.start).collect()
    }

    pub fn reads_messages(&self) -> bool {
        self.message.is_some()
    }

    /// The file and line of the first of a compiler's messages that is about it.
    pub fn find_message<'a>(&self, log: &'a str) -> Option<&'a str> {
        if let Some(message) = &self.message {
            return find_message(message, log);
        }
        let (place, _) = undeclared(log).find(|(_, name)| self.names.iter().any(|it| it == name))?;
        Some(place)
    }
}

impl Allowance {
    pub fn is_for(&self, language: &Language, theirs: Option<Version>) -> bool {
        is_among(&language.name, self.languages.as_deref()) && self.gcc.includes(theirs)
    }

    pub fn is_needed_by(&self, code: &Code) -> bool {
        let is_everywhere = self.code.is_none();
        self.message.is_none() && (is_everywhere || !self.replacements(code).is_empty())
    }

    pub fn is_needed_after(&self, log: &str) -> bool {
        let message = self.message.as_ref();
        message.is_some_and(|message| find_message(message, log).is_some())
    }

    pub fn rewrites(&self) -> bool {
        self.replacement.is_some()
    }

    /// The ranges to replace, in order, each with its new text.
    pub fn replacements(&self, code: &Code) -> Vec<(Range<usize>, String)> {
        let Some(pattern) = &self.code else { return Vec::new() };
        let mut replacements = Vec::new();
        for groups in pattern.0.captures_iter(&code.text) {
            let Some(whole) = groups.get(0) else { continue };
            if code.is_in_literal(whole.start()) == self.in_strings.unwrap_or(false) {
                let mut text = String::new();
                groups.expand(self.replacement.as_deref().unwrap_or("$0"), &mut text);
                replacements.push((whole.range(), text));
            }
        }
        replacements
    }
}

/// A rule that names no languages is for C and C++.
fn is_among(language: &str, languages: Option<&[String]>) -> bool {
    match languages {
        Some(names) => names.iter().any(|name| language::canonical_name(name) == language),
        None => matches!(language, "c" | "cpp"),
    }
}

/// The place of each of a compiler's messages, and what it says there. Source lines that it quotes are skipped.
fn messages(log: &str) -> impl Iterator<Item = (&str, &str)> {
    const MARKERS: [&str; 4] = [": error", ": fatal error", ": warning", ": undefined reference"];
    log.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
        let start = MARKERS.iter().filter_map(|marker| line.find(marker)).min()?;
        Some(line.split_at(start))
    })
}

fn find_message<'a>(pattern: &Pattern, log: &'a str) -> Option<&'a str> {
    let (place, _) = messages(log).find(|(_, message)| pattern.0.is_match(message))?;
    Some(place)
}

/// The place and the name, for each name that GCC or Clang could not find. In C that may be a mere warning.
pub fn undeclared(log: &str) -> impl Iterator<Item = (&str, &str)> {
    const PHRASES: [&str; 8] = [
        "was not declared",
        "has not been declared",
        "does not name a type",
        "is not a namespace-name",
        "undeclared",
        "implicit declaration of function",
        "implicitly declaring",
        "unknown type name",
    ];
    messages(log).filter_map(|(place, message)| {
        let first_quoted = message.split(['\'', '‘', '’']).nth(1)?;
        let is_missing = PHRASES.iter().any(|phrase| message.contains(phrase));
        is_missing.then(|| (place, first_quoted.trim_start_matches("::")))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::settings::Judge;

    fn judge(name: &str) -> Judge {
        Judge::find(name, &[]).unwrap().unwrap()
    }

    fn applies(rules: &BTreeMap<String, Rule>, code: &str) -> bool {
        let code = Code::new(code.as_bytes(), Syntax::C);
        let cpp = Language {
            name: "cpp".into(),
            ..Language::default()
        };
        let mut rules = rules.values().filter(|rule| rule.is_for(&cpp, None));
        rules.any(|rule| !rule.find(&code).is_empty())
    }

    #[test]
    fn only_a_format_of_printf_is_the_pitfall_of_poj() {
        let pitfalls = judge("poj").pitfalls;
        for (code, expected) in [
            (r#"printf("%.2lf\n", x);"#, true),
            (r#"sprintf(s + f(1), "%d%% " "%8lf", n, x);"#, true),
            (r#"fprintf(stdout, "\"%lf", x);"#, true),
            (r#"scanf("%lf", &x), printf("%f", x), scanf("%lf", &x);"#, false),
            (r#"printf("100%%lf %Lf %ld"); // printf("%lf")"#, false),
            ("long x;", false),
        ] {
            assert_eq!(applies(&pitfalls, code), expected, "{code}");
        }
    }

    #[test]
    fn only_a_plain_long_is_the_pitfall_of_codeforces() {
        let pitfalls = judge("codeforces").pitfalls;
        assert!(applies(&pitfalls, "long long a; unsigned long int b;"));
        let fine = "long long a; long double b; long unsigned long c; int along; puts(\"long\"); /* long */";
        assert!(!applies(&pitfalls, fine));
    }
}
