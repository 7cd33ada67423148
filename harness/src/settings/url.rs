//! The addresses of problems and judges.

/// A web address without the parts that vary between visits to one page: the scheme, `www.`, the port and a last `/`.
#[derive(Debug, PartialEq, Eq)]
pub struct Url {
    host: String,
    /// Everything after the host, with the query and the fragment.
    path: String,
}

impl Url {
    /// The scheme is optional, as in `codeforces.com/gym`.
    pub fn parse(url: &str) -> Self {
        let url = url.trim();
        let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
        let host = host.split_once(':').map_or(host, |(host, _)| host);
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        Self {
            host: host.to_lowercase().trim_start_matches("www.").into(),
            path: path.trim_end_matches('/').into(),
        }
    }

    /// Whether it is on the host of `prefix` or on a subdomain, and its path starts like that of `prefix`.
    pub fn is_under(&self, prefix: &str) -> bool {
        let prefix = Self::parse(prefix);
        let is_on_host = self.host == prefix.host || self.host.ends_with(&format!(".{}", prefix.host));
        is_on_host && self.path.to_lowercase().starts_with(&prefix.path.to_lowercase())
    }
}
