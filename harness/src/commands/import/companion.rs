//! What the Competitive Companion browser extension sends.

use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;

use super::offer::{Identity, Offer};
use crate::base::{Size, Time, decode, text};
use crate::settings::FileName;

pub const LARGEST: Size = Size::mib(64);
const MOST_TESTS: usize = 10_000;
const LONGEST_URL: usize = 2000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a problem")]
pub struct Post {
    pub name: Option<String>,
    pub url: Option<String>,
    interactive: Option<bool>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In MiB.
    memory_limit: Option<f64>,
    tests: Vec<PostedTest>,
    input: Option<Channel>,
    output: Option<Channel>,
    pub batch: Option<Batch>,
}

#[derive(Deserialize)]
struct PostedTest {
    input: String,
    output: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Channel {
    r#type: String,
    file_name: Option<String>,
}

/// A contest comes as several posts with one id.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

impl Post {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let json = decode::text(bytes).into_owned().into_bytes();
        serde_json::from_slice(&json).map_err(|error| anyhow!(text::clip(&text::escape(error.to_string()), 200)))
    }

    pub fn check_limits(&self) -> Result<()> {
        ensure!(self.tests.len() <= MOST_TESTS, "it has over {MOST_TESTS} tests");
        ensure!(
            self.url.as_ref().map_or(0, String::len) <= LONGEST_URL,
            "its url is over {LONGEST_URL} bytes long"
        );
        Ok(())
    }

    pub fn offer(&self) -> Result<Offer> {
        let mut offer = Offer::default();
        for test in &self.tests {
            offer.add_sample(&test.input, test.output.as_deref())?;
        }
        if self.tests.is_empty() {
            offer.warn("it has no samples");
        }
        offer.is_interactive = self.interactive == Some(true);
        if let Some(milliseconds) = self.time_limit {
            offer.time_limit = limit(&mut offer, "time", &format!("{milliseconds}ms"));
        }
        if let Some(mebibytes) = self.memory_limit {
            offer.memory_limit = limit(&mut offer, "memory", &format!("{mebibytes}M"));
        }
        if let Some(channel) = &self.input {
            offer.input_file = named_file(&mut offer, "input-file", channel);
        }
        if let Some(channel) = &self.output {
            offer.output_file = named_file(&mut offer, "output-file", channel);
        }
        offer.identity = Some(Identity {
            name: self.name.clone().unwrap_or_default(),
            url: self.url.clone().filter(|url| !url.is_empty()),
            is_part_of_contest: self.batch.as_ref().is_some_and(|batch| batch.size > 1),
        });
        Ok(offer)
    }
}

/// For three judges the extension sends limits that are Java's, or nobody's. `language` is the solution's.
pub fn correct_limits(offer: &mut Offer, language: &str) {
    let Some(url) = offer.identity.as_ref().and_then(|post| post.url.as_deref()) else {
        return;
    };
    let host = url.split('/').nth(2).unwrap_or_default();
    let is_on = |site: &str| host == site || host.ends_with(&format!(".{site}"));
    if is_on("hdu.edu.cn") {
        if language != "java" {
            offer.time_limit = offer.time_limit.map(|time| Time(time.0 / 2));
        }
        offer.warn(format!(
            "the extension sends HDU's limits for Java, and other languages usually get half the time and may get \
             less memory; the time is set for {language}, but check both on the page"
        ));
    } else if is_on("usaco.org") && offer.time_limit == Some(Time::seconds(4)) {
        if !matches!(language, "java" | "python") {
            offer.time_limit = Some(Time::seconds(2));
        }
        offer.warn(format!(
            "USACO gives Java and Python 4 s, and C and C++ 2 s; the time is set for {language}"
        ));
    } else if is_on("onlinejudge.org") && offer.memory_limit == Some(Size::mib(32)) {
        offer.memory_limit = None;
        offer.warn("the extension sends a memory limit of 32 MB for every problem of UVa, so that was left out");
    }
}

fn limit<T: FromStr>(offer: &mut Offer, kind: &str, text: &str) -> Option<T> {
    let limit = text.parse().ok();
    if limit.is_none() {
        offer.warn(format!("its {kind} limit makes no sense, and was left out"));
    }
    limit
}

fn named_file(offer: &mut Offer, key: &str, channel: &Channel) -> Option<FileName> {
    match (channel.r#type.as_str(), &channel.file_name) {
        ("stdin" | "stdout", _) => None,
        ("file", Some(name)) => offer.file_name(key, name),
        _ => {
            offer.warn(format!(
                "the judge wants a file whose name the post does not give; set `{key}` in problem.toml"
            ));
            None
        }
    }
}
