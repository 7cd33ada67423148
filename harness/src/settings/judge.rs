//! What online judges take, and how they build and compare, as data. `harness/docs/judges.md` explains each key.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::mem;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

use super::{Allowance, Language, Layer, Origin, Rule, Values, Words, language, layer};
use crate::base::{Size, text};
use crate::check::{Leniency, Match, Strict};

/// The name that picks no judge.
pub const NONE: &str = "none";

pub(super) const JUDGES: [(&str, &str); 12] = [
    ("poj", include_str!("judges/poj.toml")),
    ("poj-vc", include_str!("judges/poj-vc.toml")),
    ("uva", include_str!("judges/uva.toml")),
    ("zoj", include_str!("judges/zoj.toml")),
    ("hdu", include_str!("judges/hdu.toml")),
    ("beecrowd", include_str!("judges/beecrowd.toml")),
    ("codeforces", include_str!("judges/codeforces.toml")),
    ("atcoder", include_str!("judges/atcoder.toml")),
    ("kattis", include_str!("judges/kattis.toml")),
    ("cses", include_str!("judges/cses.toml")),
    ("usaco", include_str!("judges/usaco.toml")),
    ("luogu", include_str!("judges/luogu.toml")),
];

/// Not judges, but what `like` may name beside them.
pub(super) const BASES: [(&str, &str); 1] = [("windows", include_str!("judges/windows.toml"))];
/// Lies under every judge.
const VERSIONS_OF_GCC: &str = include_str!("judges/gcc.toml");
const LONGEST_LIKENESS: usize = 8;
const VJUDGE: [&str; 2] = ["vjudge.net", "vjudge.net.cn"];
/// Standard C++ headers, under the version of GCC that brought them.
const NEWER_HEADERS: [(u32, &[&str]); 9] = [
    (7, &["any", "optional", "string_view", "variant"]),
    (8, &["charconv", "filesystem"]),
    (9, &["bit", "execution", "memory_resource", "version"]),
    (10, &["compare", "concepts", "coroutine", "numbers", "ranges", "span"]),
    (11, &["source_location"]),
    (12, &["expected", "spanstream", "stacktrace"]),
    (13, &["format", "stdfloat"]),
    (14, &["generator", "print"]),
    (15, &["flat_map", "flat_set"]),
];

/// One `[judges.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Judge {
    #[serde(skip)]
    pub name: String,
    /// As the judge calls itself, safe to show.
    pub title: String,
    like: Option<String>,
    addresses: Vec<String>,
    vjudge: Vec<String>,
    #[serde(rename = "match")]
    mode: Option<Match>,
    ignore_case: Option<bool>,
    strict: Option<Strict>,
    stack_limit: Option<Size>,
    /// What it is known to let pass.
    pub forgives: Vec<Leniency>,
    pub source_limit: Option<Size>,
    /// The variables that a solution runs with.
    pub env: BTreeMap<String, String>,
    other_languages: Option<bool>,
    pub languages: BTreeMap<String, Compiler>,
    /// The text of headers, by their names, that take the place of this machine's.
    pub stand_ins: BTreeMap<String, String>,
    /// What it will not compile.
    pub refusals: BTreeMap<String, Rule>,
    /// What it compiles, and then gets wrong.
    pub pitfalls: BTreeMap<String, Rule>,
    pub allowances: BTreeMap<String, Allowance>,
}

/// How a judge builds one language.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Compiler {
    /// The entry to pick in the judge's menu.
    pub menu: Option<String>,
    /// Of GCC, Python or Rust.
    pub version: Option<Version>,
    /// What `harness setup` takes from conda-forge for it.
    #[serde(deserialize_with = "package")]
    pub package: Vec<String>,
    /// A standard of C or C++, an edition of Rust, or a release of Java.
    pub standard: Option<String>,
    /// If set, `ONLINE_JUDGE` is defined only when it is among them.
    pub defines: Option<Vec<String>>,
    pub flags: Words,
    /// What `{stack}` stands for, where a runtime has a stack of its own.
    pub(super) stack: Option<Size>,
    /// The width of a pointer.
    #[serde(deserialize_with = "bits")]
    pub bits: Option<u8>,
    /// How the names of its own libraries' headers start; or, with a `$` after it, a whole name.
    pub headers: Vec<String>,
    missing_headers: Vec<String>,
    /// As Cargo's `[dependencies]`.
    pub crates: Table,
    pub main_class: Option<String>,
}

impl Judge {
    /// The one that the strongest layer names, if any does.
    pub(super) fn named_by(layers: &[Layer]) -> Result<Option<Self>> {
        // A mistake in a table is named where it stands, whether or not that judge is picked.
        for layer in layers {
            for (name, _) in layer.tables("judges") {
                Self::find(name, layers).with_context(|| layer.place_of(&format!("judges.{name}")))?;
            }
        }
        for layer in layers.iter().rev() {
            if let Some(name) = &layer.values.judge {
                return Self::find(name, layers).with_context(|| layer.place_of("judge"));
            }
        }
        Ok(None)
    }

    /// With all that the layers say about it. None for the name `none`.
    pub fn find(name: &str, layers: &[Layer]) -> Result<Option<Self>> {
        let name = name.to_lowercase();
        if name == NONE {
            return Ok(None);
        }
        let mut judge: Self = merged_table(&name, layers, 0)?.try_into()?;
        for (kind, rules) in [("refusals", &judge.refusals), ("pitfalls", &judge.pitfalls)] {
            if let Some((key, _)) = rules.iter().find(|(_, rule)| !rule.is_complete()) {
                let table = text::escape(format!("judges.{name}.{kind}.{key}"));
                bail!("[{table}] needs `why`, and `code`, `message` or `names`");
            }
        }
        judge.title = text::escape(if judge.title.is_empty() { &name } else { &judge.title });
        Ok(Some(Self { name, ..judge }))
    }

    /// The one that a problem's address belongs to, also behind vjudge. The user's own come first.
    pub fn at(url: &str, layers: &[Layer]) -> Option<Self> {
        let own = layers.iter().rev().flat_map(|layer| &layer.values.judges);
        let built_in = names().filter_map(|name| Self::find(name, &[]).ok()?);
        let mut all = own
            .map(|(name, judge)| Self {
                name: name.clone(),
                ..judge.clone()
            })
            .chain(built_in);
        Self::find(&all.find(|judge| judge.is_at(url))?.name, layers).ok()?
    }

    pub(super) fn is_at(&self, url: &str) -> bool {
        let address = HostAndPath::parse(url);
        if VJUDGE.iter().any(|host| address.is_on(host)) {
            let is_home = |name: &String| address.path.starts_with(&format!("problem/{}-", name.to_lowercase()));
            return self.vjudge.iter().any(is_home);
        }
        let mut sites = self.addresses.iter().map(|site| HostAndPath::parse(site));
        sites.any(|site| address.is_on(&site.host) && address.path.starts_with(&site.path))
    }

    pub(super) fn layer(&self) -> Layer {
        let Self {
            mode,
            ignore_case,
            strict,
            stack_limit,
            ..
        } = *self;
        Layer::new(
            Origin::Judge,
            Values {
                mode,
                ignore_case,
                strict,
                stack_limit,
                ..Values::default()
            },
        )
    }

    pub fn takes(&self, language: &Language) -> bool {
        self.other_languages.unwrap_or(self.languages.is_empty()) || self.languages.contains_key(&language.name)
    }

    /// A sentence for a language that it does not take.
    pub fn lack_of(&self, language: &Language) -> String {
        let titles: Vec<String> = self.languages.keys().map(|name| language::title(name)).collect();
        format!(
            "{} has no {}; it takes {}",
            self.title,
            language::title(&language.name),
            titles.join(", ")
        )
    }
}

fn bits<'de, D: Deserializer<'de>>(value: D) -> Result<Option<u8>, D::Error> {
    match u8::deserialize(value)? {
        bits @ (32 | 64) => Ok(Some(bits)),
        _ => Err(serde::de::Error::custom("expected 32 or 64")),
    }
}

/// Nothing that an installer would take for a flag, an address or another channel.
fn package<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    let Words(specs) = Words::deserialize(value)?;
    let is_plain = |spec: &String| {
        spec.starts_with(|c: char| c.is_ascii_alphabetic())
            && spec.chars().all(|c| c.is_ascii_alphanumeric() || "_-.=".contains(c))
    };
    if !specs.iter().all(is_plain) {
        return Err(serde::de::Error::custom("expected packages such as \"python=3.6\""));
    }
    Ok(specs)
}

impl Compiler {
    /// The rule against the headers that are listed as missing, and the standard ones that the GCC which is imitated
    /// is too old for.
    pub fn rule_on_headers(&self, language: &Language, imitated: Option<Version>) -> Option<Rule> {
        let mut lacking: Vec<&str> = self.missing_headers.iter().map(String::as_str).collect();
        if let Some(version) = imitated
            && language.name == "cpp"
        {
            let newer = NEWER_HEADERS.iter().filter(|(since, _)| *since > version.major);
            lacking.extend(newer.flat_map(|(_, names)| *names));
        }
        (!lacking.is_empty()).then(|| Rule::against_headers(&lacking))
    }

    pub fn has_macro(&self, name: &str) -> bool {
        let mut defines = self.defines.iter().flatten();
        defines.any(|define| define.split('=').next() == Some(name))
    }

    /// Not so where its macros are unknown.
    pub fn lacks_macro(&self, name: &str) -> bool {
        self.defines.is_some() && !self.has_macro(name)
    }

    /// What it offers, without what it insists on. Its standard still counts where it is the newer one.
    pub fn libraries_only(self) -> Self {
        Self {
            standard: self.standard,
            headers: self.headers,
            crates: self.crates,
            ..Self::default()
        }
    }
}

/// The built-in judges.
pub fn names() -> impl Iterator<Item = &'static str> {
    JUDGES.iter().map(|(name, _)| *name)
}

/// None for a header that is old, or not a standard one.
pub fn gcc_that_brought(header: &str) -> Option<Version> {
    let (major, _) = NEWER_HEADERS.iter().find(|(_, names)| names.contains(&header))?;
    Some(Version::new(*major, 0))
}

/// A judge's tables from all layers, over those of the judge that it is `like`.
fn merged_table(name: &str, layers: &[Layer], depth: usize) -> Result<Table> {
    let bases = if depth > 0 { &BASES[..] } else { &[] };
    let mut tables = Vec::new();
    if let Some((_, text)) = JUDGES.iter().chain(bases).find(|(own, _)| *own == name) {
        tables.push(text.parse::<Table>()?["judges"][name].clone().try_into()?);
    }
    for (written, table) in layers.iter().flat_map(|layer| layer.tables("judges")) {
        if written.to_lowercase() == name {
            tables.push(spelled_out(table.clone()));
        }
    }
    ensure!(!tables.is_empty(), unknown(name, layers));
    let mut judge = Table::new();
    for table in tables {
        layer::merge(&mut judge, table);
    }
    let mut base = match judge.get("like").and_then(Value::as_str) {
        Some(_) if depth >= LONGEST_LIKENESS => bail!(
            "[judges.{}] is `like` itself, or like a chain of over {LONGEST_LIKENESS} judges",
            text::escape(name)
        ),
        Some(like) => merged_table(&like.to_lowercase(), layers, depth + 1)?,
        None => VERSIONS_OF_GCC.parse()?,
    };
    base.remove("title");
    layer::merge(&mut base, judge);
    Ok(base)
}

/// With each language under its own name, and with the `standard` that its `flags` ask for.
fn spelled_out(mut judge: Table) -> Table {
    if let Some(Value::Table(languages)) = judge.get_mut("languages") {
        for (written, mut compiler) in mem::take(languages) {
            if let Value::Table(keys) = &mut compiler
                && let Some(Ok(flags)) = keys.get("flags").cloned().map(Words::try_from)
                && let Some(standard) = flags.standard()
            {
                keys.insert("standard".into(), standard.into());
            }
            languages.insert(language::canonical_name(&written), compiler);
        }
    }
    judge
}

fn unknown(name: &str, layers: &[Layer]) -> String {
    let own = layers
        .iter()
        .flat_map(|layer| layer.values.judges.keys())
        .map(String::as_str);
    let known: BTreeSet<&str> = own.chain(JUDGES.map(|(name, _)| name)).collect();
    let nearest = text::nearest(name, known.iter().copied()).unwrap_or(NONE);
    format!(
        "unknown judge `{}`; did you mean `{}`?\nthere are {} and {NONE}; add your own as [judges.NAME]",
        text::escape(name),
        text::escape(nearest),
        text::escape(Vec::from_iter(known).join(", "))
    )
}

/// A web address without its scheme and port.
struct HostAndPath {
    host: String,
    /// All that follows the slash after the host.
    path: String,
}

impl HostAndPath {
    fn parse(url: &str) -> Self {
        let url = url.trim();
        let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
        let (authority, path) = rest.split_once(['/', '?', '#']).unwrap_or((rest, ""));
        let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
        let host = host.split_once(':').map_or(host, |(host, _)| host);
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        Self {
            host: host.to_lowercase(),
            path: path.to_lowercase(),
        }
    }

    /// Whether it is on this host, or on a subdomain of it.
    fn is_on(&self, host: &str) -> bool {
        self.host == host || self.host.ends_with(&format!(".{host}"))
    }
}

/// A compiler's version, without its patch level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.trim().split(['.', '-']).map(str::parse);
        match (parts.next(), parts.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self { major, minor }),
            (Some(Ok(major)), None) => Ok(Self { major, minor: 0 }),
            _ => Err("expected a version such as \"1.48\""),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Lists the built-in names in `--help` and in completions, but lets the user's own through.
#[derive(Clone)]
pub struct NameParser;

impl TypedValueParser for NameParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(names().chain([NONE]).map(PossibleValue::new)))
    }
}
